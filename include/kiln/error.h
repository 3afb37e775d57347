#pragma once

#include <kiln/export.h>

#include <cstdint>
#include <stdexcept>
#include <string>

namespace kiln::api {

/// What the library throws, apart from std::bad_alloc. what() is the message that the `kiln`
/// program would print.
class KILN_EXPORT Error : public std::runtime_error {
 public:
  enum class Kind : std::uint8_t {
    input,    ///< A bad file, scene or argument.
    machine,  ///< A full disk, or no GPU.
  };

  using std::runtime_error::runtime_error;

  Kind kind = Kind::input;
  std::string file;  ///< Empty if no file is at fault.
  int line = 0;      ///< From 1, or 0 if unknown.
  std::string cause;
  std::string remedy;
};

}  // namespace kiln::api
