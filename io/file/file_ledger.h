// The files that a command reads and writes, so that no output replaces an input or another output.
//
// Input and Output enter themselves. Inputs go by device and inode, so links and other spellings
// of a path change nothing. Any thread may call these.
#pragma once

#include <set>
#include <string>

namespace kiln {

/// Until this is called nothing is kept or refused, since a program that uses the library may well
/// save over what it loaded. A forked child keeps no ledger.
void start_file_ledger();

/// "-" is standard input. Throws InputError if the file is claimed as an output.
void note_input(const std::string& path);

/// The inputs' paths, as they were spelt.
std::set<std::string> noted_input_paths();

/// Throws InputError if `path` is an input, or is claimed as an output.
void require_free_to_write(const std::string& path);

/// Holds a path for one output.
class OutputClaim {
 public:
  /// Throws as require_free_to_write() does.
  explicit OutputClaim(std::string path);
  OutputClaim(const OutputClaim&) = delete;
  OutputClaim& operator=(const OutputClaim&) = delete;
  ~OutputClaim();

  /// Throws InputError if the file has been read since.
  void check() const;

 private:
  std::string path_;
};

}  // namespace kiln
