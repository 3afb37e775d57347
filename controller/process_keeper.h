// A process between kiln and a shell command, which kills all that the command started when kiln
// ends, however it ends. The kernel can do that for a child, but not for the child's children.
#pragma once

namespace kiln {

/// Descriptors, all above those of the standard streams.
struct KeeperPipes {
  int input = -1;     ///< Becomes the command's standard input.
  int output = -1;    ///< Becomes the command's standard output.
  int lifeline = -1;  ///< When its far end closes, the command is killed.
  /// Is sent two ints: 0 or the errno of starting, and later the exit code or minus the signal.
  int status = -1;
};

/// Call it in a child that was just forked. It makes only calls that are safe there.
[[noreturn]] void become_keeper(const char* command, const KeeperPipes& pipes);

}  // namespace kiln
