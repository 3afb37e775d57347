// A shell command that answers each line on its standard input with one on its standard output.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace kiln {

class LineProcess {
 public:
  using Seconds = std::chrono::duration<double>;

  enum class Outcome : std::uint8_t { answered, closed, late, endless, unasked };
  struct Reply {
    Outcome outcome = Outcome::answered;
    std::string text;  ///< The line without its end, or what had come when it went wrong.
  };

  /// Its standard error is ours. Throws MachineError if no process can start.
  explicit LineProcess(const std::string& command);
  LineProcess(const LineProcess&) = delete;
  LineProcess& operator=(const LineProcess&) = delete;
  /// Kills it, and all that it started. So does the end of this process, even by SIGKILL.
  ~LineProcess();

  /// `line` ends in a newline. Once `stop` is set, it waits for two seconds at most.
  Reply exchange(std::string_view line, Seconds patience, const std::atomic<bool>& stop);

  /// Closes its input, and waits for it to end. Gives the exit code, or minus the signal.
  std::optional<int> finish(Seconds patience);

 private:
  class Descriptor {
   public:
    Descriptor() = default;
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() { reset(); }

    void reset(int number = -1);
    operator int() const { return number_; }  // NOLINT(google-explicit-constructor)

   private:
    int number_ = -1;
  };

  static void open_pipe(Descriptor& reader, Descriptor& writer);
  void end_keeper();
  /// Appends what is there now. Returns false at the end of the output.
  bool receive(std::string& text) const;
  std::optional<int> exit_status();

  /// We hold the far end of its input too, so that writing to a dead process raises no SIGPIPE.
  Descriptor its_input_;
  Descriptor to_it_;
  Descriptor from_it_;
  Descriptor lifeline_;  ///< See KeeperPipes.
  Descriptor statuses_;
  int keeper_ = -1;
  std::optional<int> status_;
};

}  // namespace kiln
