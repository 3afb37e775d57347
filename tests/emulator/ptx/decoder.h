// Turns the text of one PTX function into instructions whose operands are all slots.
#pragma once

#include <unordered_map>
#include <vector>

#include "tests/emulator/machine/program.h"
#include "tests/emulator/ptx/module.h"
#include "tests/emulator/ptx/syntax.h"

namespace kiln::emulator {

class Decoder {
 public:
  Decoder(Module& module, std::string_view text, Function& function)
      : module_(module), tokens_(text), function_(function) {}

  void decode_header();
  void decode_body();

  // The rest serves the decoders of instructions.

  void emit(const Instruction& instruction);
  /// Emits `d = handler(a, b, c)` for the first operands of a statement, which has no others.
  void emit(Handler handler, const Statement& statement, std::size_t sources);
  void emit_move(std::uint32_t to, const Operand& from);
  /// The branch's immediate becomes the distance to the label.
  void emit_branch(Instruction branch, std::string_view label);

  /// A slot that holds an operand, after any instructions that this emits to fill it.
  std::uint32_t source(const Operand& operand);
  /// The same, but the first number stays in the instruction.
  std::uint32_t source(const Operand& operand, Instruction& user);
  std::uint32_t destination(std::string_view name);
  /// A slot that is free until the next statement.
  std::uint32_t temporary();

  std::optional<Symbol> find(std::string_view name);
  const CallSite& add_call(std::string_view callee, const Operand& arguments,
                           const Operand& result);

 private:
  /// `%r<9>` declares the family `%r`, with 9 members.
  struct Declared {
    std::string_view name;
    std::uint32_t members = 0;
    Symbol symbol;
  };
  struct Nesting {
    std::size_t declared;
    std::uint32_t slots, local_bytes;
  };
  struct Jump {
    std::size_t from;
    std::string_view label;
  };

  Extent declare_parameter(bool of_kernel);
  Extent declare_local(const Variable& variable);
  void declare(std::string_view directive);
  void declare_registers();
  void decode_statement(std::string_view first);
  void finish();
  Extent extent_of(const Operand& parameter);

  Module& module_;
  Tokens tokens_;
  Function& function_;
  bool is_kernel_ = false;
  Statement statement_;
  const char* source_ = nullptr;
  std::uint32_t slots_ = first_declared_slot, local_bytes_ = 0;
  std::uint32_t temporaries_ = first_temporary_slot;
  std::vector<Declared> declared_;
  std::vector<Nesting> nestings_;
  std::unordered_map<std::string_view, std::size_t> labels_;
  std::vector<Jump> jumps_;
};

}  // namespace kiln::emulator
