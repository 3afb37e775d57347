#include "tests/emulator/ptx/syntax.h"

#include <algorithm>
#include <array>

#include "tests/emulator/machine/failure.h"

namespace kiln::emulator {
namespace {

struct TypeName {
  std::string_view name;
  Type type;
  std::uint32_t size;
};

/// The first are in the order of Type.
constexpr std::array<TypeName, 15> type_names{{
    {"pred", Type::pred, 1},
    {"u8", Type::u8, 1},
    {"u16", Type::u16, 2},
    {"u32", Type::u32, 4},
    {"u64", Type::u64, 8},
    {"s8", Type::s8, 1},
    {"s16", Type::s16, 2},
    {"s32", Type::s32, 4},
    {"s64", Type::s64, 8},
    {"f32", Type::f32, 4},
    {"f64", Type::f64, 8},
    {"b8", Type::u8, 1},
    {"b16", Type::u16, 2},
    {"b32", Type::u32, 4},
    {"b64", Type::u64, 8},
}};

Operand parse_operand(Tokens& tokens) {
  Operand operand;
  if (tokens.peek() == "{" || tokens.peek() == "(") {
    const std::string_view closing = tokens.take() == "{" ? "}" : ")";
    operand.is_list = true;
    while (!tokens.take(closing)) {
      if (!operand.items.empty()) tokens.expect(",");
      operand.items.push_back(parse_operand(tokens));
    }
    return operand;
  }
  const bool is_address = tokens.take("[");
  operand.is_negated = tokens.take("!");
  if (!tokens.is_at_number()) operand.name = tokens.take();
  if (operand.name.empty() || tokens.take("+")) operand.number = tokens.take_number();
  if (tokens.take("|")) operand.second = tokens.take();
  if (is_address) tokens.expect("]");
  return operand;
}

}  // namespace

std::optional<Type> type_named(std::string_view name) {
  const auto* const found = std::ranges::find(type_names, name, &TypeName::name);
  if (found == type_names.end()) return std::nullopt;
  return found->type;
}

std::uint32_t size_of(Type type) { return type_names[static_cast<std::size_t>(type)].size; }

Variable parse_variable(Tokens& tokens) {
  Variable variable;
  bool is_pointer = false;  // The space and alignment after .ptr are those of what it points to.
  while (tokens.peek().starts_with('.')) {
    const std::string_view word = tokens.take().substr(1);
    if (word == "align") {
      const auto alignment = static_cast<std::uint32_t>(tokens.take_number());
      if (!is_pointer) variable.alignment = alignment;
    } else if (const std::optional<Type> type = type_named(word)) {
      variable.type = *type;
    } else if (word == "ptr") {
      is_pointer = true;
    } else if (!is_pointer) {
      fail("unknown PTX attribute .{}", word);
    }
  }
  variable.name = tokens.take();
  variable.size = size_of(variable.type);
  variable.alignment = std::max(variable.alignment, variable.size);
  if (tokens.take("[")) {
    variable.size *= tokens.is_at_number() ? static_cast<std::uint32_t>(tokens.take_number()) : 0;
    tokens.expect("]");
  }
  return variable;
}

void Statement::parse(std::string_view opcode, Tokens& tokens) {
  modifiers_.clear();
  operands_.clear();
  name_ = opcode.substr(0, opcode.find('.'));
  for (std::string_view rest = opcode.substr(name_.size()); !rest.empty();) {
    modifiers_.push_back(rest.substr(1, rest.find('.', 1) - 1));
    rest.remove_prefix(modifiers_.back().size() + 1);
  }
  while (tokens.peek() != ";") {
    if (!operands_.empty()) tokens.expect(",");
    operands_.push_back(parse_operand(tokens));
  }
  text_ = {opcode.begin(), tokens.take().begin()};
}

bool Statement::has(std::string_view modifier) const {
  return std::ranges::find(modifiers_, modifier) != modifiers_.end();
}

bool Statement::take(std::string_view modifier) {
  const auto found = std::ranges::find(modifiers_, modifier);
  if (found == modifiers_.end()) return false;
  modifiers_.erase(found);
  return true;
}

Type Statement::take_type() {
  for (const std::string_view modifier : modifiers_) {
    if (const std::optional<Type> type = type_named(modifier)) {
      take(modifier);
      return *type;
    }
  }
  refuse();
}

const Operand& Statement::operator[](std::size_t index) const {
  if (index >= operands_.size()) refuse();
  return operands_[index];
}

void Statement::require_all_taken() const {
  if (!modifiers_.empty()) refuse();
}

void Statement::refuse() const { fail("unknown PTX instruction '{}'", text_); }

}  // namespace kiln::emulator
