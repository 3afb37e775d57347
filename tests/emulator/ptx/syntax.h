// The parts of PTX that are parsed the same way wherever they stand.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "tests/emulator/ptx/tokens.h"

namespace kiln::emulator {

/// The untyped b8 to b64 count as unsigned.
enum class Type { pred, u8, u16, u32, u64, s8, s16, s32, s64, f32, f64 };

std::optional<Type> type_named(std::string_view name);
std::uint32_t size_of(Type type);

inline std::uint32_t round_up(std::uint32_t value, std::uint32_t step) {
  return (value + step - 1) / step * step;
}

/// What follows the state space, as in `.param .align 8 .b8 name[24]`.
struct Variable {
  std::string_view name;
  Type type = Type::u8;
  std::uint32_t alignment = 1;
  std::uint32_t size = 0;  ///< 0 for an array of no given length.
};

Variable parse_variable(Tokens& tokens);

/// `name`, `number`, `name+number`, any of these in square brackets, or a list.
struct Operand {
  std::string_view name;
  std::uint64_t number = 0;
  bool is_negated = false;
  std::string_view second;  ///< The p of `d|p`.
  bool is_list = false;
  std::vector<Operand> items;
};

/// An instruction. Its decoder takes the modifiers that it knows, and any that remain are an error.
class Statement {
 public:
  /// Parses what follows the opcode.
  void parse(std::string_view opcode, Tokens& tokens);

  std::string_view name() const { return name_; }
  bool has(std::string_view modifier) const;
  bool take(std::string_view modifier);
  /// Takes the first modifier that is a type.
  Type take_type();

  std::size_t size() const { return operands_.size(); }
  const Operand& operator[](std::size_t index) const;

  void require_all_taken() const;
  [[noreturn]] void refuse() const;

 private:
  std::string_view text_, name_;
  std::vector<std::string_view> modifiers_;
  std::vector<Operand> operands_;
};

}  // namespace kiln::emulator
