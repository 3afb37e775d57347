// The failures that the program reports. Library code throws them; only cli/ prints them.
#pragma once

#include <stdexcept>
#include <string>

namespace kiln {

/// A place in a user's file. Lines and columns count from 1; 0 means unknown.
struct Location {
  std::string file;
  int line = 0;
  int column = 0;
};

/// what() is "file:line:column: error: cause", then the remedy on a line of its own.
class Error : public std::runtime_error {
 public:
  Error(Location at, std::string why, std::string fix);

  Location where;
  std::string cause;
  std::string remedy;
};

/// Bad usage or bad input (exit 2). An algorithm leaves `where` empty, for its caller to fill in.
class InputError : public Error {
 public:
  using Error::Error;
};

/// The machine failed: disk full, out of memory, no GPU (exit 4).
class MachineError : public Error {
 public:
  using Error::Error;
};

}  // namespace kiln
