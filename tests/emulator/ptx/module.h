// A PTX file. Its functions are decoded, and its variables allocated, when they are first needed.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "tests/emulator/machine/memory.h"
#include "tests/emulator/machine/program.h"

namespace kiln::emulator {

struct Symbol {
  enum class Kind {
    slot,
    local,           ///< An offset in the function's local memory.
    constant,        ///< An address that is the same for all threads.
    dynamic_shared,  ///< It follows the kernel's other shared memory.
  };
  Kind kind = Kind::slot;
  std::uint64_t value = 0;
  std::uint32_t size = 0;
};

class Module {
 public:
  Module(std::string path, Memory& memory);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  std::string_view path() const { return path_; }
  std::string_view text() const { return text_; }
  /// 90 for sm_90.
  int target() const { return target_; }
  /// That of the variables outside functions.
  std::uint32_t shared_bytes() const { return shared_bytes_; }

  bool defines(std::string_view function) const { return definitions_.contains(function); }
  Signature signature(std::string_view function);
  const Function& function(std::string_view name);
  std::optional<Symbol> variable(std::string_view name);

 private:
  void index(std::string_view declaration);
  Address allocate(std::string_view declaration);

  std::string path_, text_;
  Memory& memory_;
  int target_ = 0;
  std::uint32_t shared_bytes_ = 0;
  std::map<std::string_view, std::string_view> definitions_, unallocated_;
  std::map<std::string_view, std::unique_ptr<Function>> functions_;
  std::map<std::string_view, Symbol> variables_;
};

}  // namespace kiln::emulator
