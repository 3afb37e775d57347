#include "tests/emulator/ptx/decoder.h"

#include <algorithm>
#include <charconv>

#include "tests/emulator/machine/failure.h"
#include "tests/emulator/ptx/instructions.h"

namespace kiln::emulator {
namespace {

/// nvcc relies on a variable's alignment: it adds offsets to the address with `or`.
constexpr std::uint32_t frame_alignment = 128;
constexpr std::uint32_t dynamic_shared_alignment = 16;

}  // namespace

void Decoder::decode_header() {
  Signature& signature = function_.signature;
  is_kernel_ = tokens_.take() == ".entry";
  if (tokens_.take("(")) {
    signature.result = declare_parameter(false);
    tokens_.expect(")");
  }
  function_.name = tokens_.take();
  function_.file = module_.path();
  function_.file_text = module_.text();
  function_.shared_bytes = module_.shared_bytes();
  tokens_.expect("(");
  while (!tokens_.take(")")) {
    if (!signature.parameters.empty()) tokens_.expect(",");
    signature.parameters.push_back(declare_parameter(is_kernel_));
  }
  while (tokens_.peek() != "{") {
    const std::string_view directive = tokens_.take();
    if (directive == ".maxntid") {
      signature.max_threads = tokens_.take_number();
      while (tokens_.take(",")) signature.max_threads *= tokens_.take_number();
    } else if (directive == ".minnctapersm" || directive == ".maxnreg") {
      tokens_.take_number();
    } else if (directive != ".noreturn") {
      fail("unknown PTX directive {}", directive);
    }
  }
}

Extent Decoder::declare_parameter(bool of_kernel) {
  tokens_.expect(".param");
  const Variable variable = parse_variable(tokens_);
  if (!of_kernel) return declare_local(variable);
  const std::uint32_t offset = round_up(function_.signature.bytes, variable.alignment);
  function_.signature.bytes = offset + variable.size;
  declared_.push_back(
      {variable.name, 0, {Symbol::Kind::constant, parameter_window + offset, variable.size}});
  return {offset, variable.size};
}

Extent Decoder::declare_local(const Variable& variable) {
  if (variable.alignment > frame_alignment) fail("the alignment of {} is too large", variable.name);
  const std::uint32_t offset = round_up(local_bytes_, variable.alignment);
  local_bytes_ = offset + variable.size;
  function_.local_bytes = std::max(function_.local_bytes, round_up(local_bytes_, frame_alignment));
  declared_.push_back({variable.name, 0, {Symbol::Kind::local, offset, variable.size}});
  return {offset, variable.size};
}

void Decoder::declare_registers() {
  tokens_.take();  // Every type fits in a slot.
  do {
    Declared family{tokens_.take(), 0, {Symbol::Kind::slot, slots_}};
    if (tokens_.take("<")) {
      family.members = tokens_.take_number();
      tokens_.expect(">");
    }
    slots_ += std::max(family.members, 1U);
    declared_.push_back(family);
  } while (tokens_.take(","));
  function_.slots = std::max(function_.slots, slots_);
}

void Decoder::declare(std::string_view directive) {
  if (directive == ".reg") {
    declare_registers();
  } else if (directive == ".local" || directive == ".param") {
    declare_local(parse_variable(tokens_));
  } else if (directive == ".shared" && is_kernel_) {
    const Variable variable = parse_variable(tokens_);
    const std::uint32_t offset = round_up(function_.shared_bytes, variable.alignment);
    function_.shared_bytes = offset + variable.size;
    declared_.push_back({variable.name, 0, {Symbol::Kind::constant, offset, variable.size}});
  } else if (directive == ".pragma") {
    tokens_.take();
  } else {
    fail("unknown PTX directive {}", directive);
  }
  tokens_.expect(";");
}

void Decoder::decode_body() {
  function_.slots = slots_;
  do {
    const std::string_view token = tokens_.take();
    if (token == "{") {
      nestings_.push_back({declared_.size(), slots_, local_bytes_});
    } else if (token == "}") {
      declared_.resize(nestings_.back().declared);
      slots_ = nestings_.back().slots;
      local_bytes_ = nestings_.back().local_bytes;
      nestings_.pop_back();
    } else if (token.starts_with('.')) {
      declare(token);
    } else if (tokens_.take(":")) {
      if (!labels_.emplace(token, function_.code.size()).second) fail("two PTX labels {}", token);
    } else {
      decode_statement(token);
    }
  } while (!nestings_.empty());
  finish();
}

/// A guarded instruction becomes a branch around it.
void Decoder::decode_statement(std::string_view first) {
  source_ = first.data();
  temporaries_ = first_temporary_slot;
  const bool is_guarded = first == "@";
  const bool runs_if = !(is_guarded && tokens_.take("!"));
  const std::uint32_t guard = is_guarded ? destination(tokens_.take()) : 0;
  statement_.parse(is_guarded ? tokens_.take() : first, tokens_);

  if (is_guarded && statement_.name() == "bra") {
    emit_branch({.run = branch_if(runs_if), .a = guard}, statement_[0].name);
    return;
  }
  const std::size_t start = function_.code.size();
  if (is_guarded) emit({.run = branch_if(!runs_if), .a = guard});
  if (!decode_access(statement_, *this) && !decode_arithmetic(statement_, *this) &&
      !decode_conversion(statement_, *this) && !decode_control(statement_, *this) &&
      !decode_collective(statement_, *this)) {
    statement_.refuse();
  }
  statement_.require_all_taken();
  if (is_guarded) function_.code[start].immediate = function_.code.size() - start;
}

void Decoder::finish() {
  emit({.run = return_from_function()});
  for (const Jump& jump : jumps_) {
    const auto label = labels_.find(jump.label);
    if (label == labels_.end()) fail("unknown PTX label {}", jump.label);
    function_.code[jump.from].immediate = label->second - jump.from;
  }
  for (const CallSite& call : function_.calls) {
    function_.stack_slots = std::max(function_.stack_slots, call.callee->stack_slots);
    function_.stack_bytes = std::max(function_.stack_bytes, call.callee->stack_bytes);
  }
  function_.stack_slots += function_.slots;
  function_.stack_bytes += function_.local_bytes;
  function_.shared_bytes = round_up(function_.shared_bytes, dynamic_shared_alignment);
}

void Decoder::emit(const Instruction& instruction) {
  if (instruction.run == nullptr) statement_.refuse();
  function_.code.push_back(instruction);
  function_.sources.push_back(source_);
}

void Decoder::emit(Handler handler, const Statement& statement, std::size_t sources) {
  if (statement.size() != sources + 1 || !statement[0].second.empty()) statement.refuse();
  Instruction instruction{handler,    0,          destination(statement[0].name),
                          extra_slot, extra_slot, extra_slot};
  instruction.a = source(statement[1], instruction);
  if (sources > 1) instruction.b = source(statement[2], instruction);
  if (sources > 2) instruction.c = source(statement[3], instruction);
  if (sources > 3) emit_move(extra_slot, statement[4]);
  emit(instruction);
}

void Decoder::emit_branch(Instruction branch, std::string_view label) {
  jumps_.push_back({function_.code.size(), label});
  emit(branch);
}

void Decoder::emit_move(std::uint32_t to, const Operand& from) {
  if (from.is_list) statement_.refuse();
  const std::optional<Symbol> symbol =
      from.name.empty() ? Symbol{Symbol::Kind::constant} : find(from.name);
  if (!symbol) {
    emit({.run = special_register(from.name), .d = to});
    return;
  }
  const auto slot = static_cast<std::uint32_t>(symbol->value);
  switch (symbol->kind) {
    case Symbol::Kind::slot:
      emit({from.is_negated ? negate_predicate : add_immediate, from.number, to, slot});
      break;
    case Symbol::Kind::local:
      emit({add_immediate, symbol->value + from.number, to, frame_slot});
      break;
    case Symbol::Kind::constant:
      emit({move_immediate, symbol->value + from.number, to});
      break;
    case Symbol::Kind::dynamic_shared:
      emit({dynamic_shared_address(), from.number, to});
      break;
  }
}

std::uint32_t Decoder::source(const Operand& operand) {
  if (!operand.name.empty() && !operand.is_negated && operand.number == 0) {
    const std::optional<Symbol> symbol = find(operand.name);
    if (symbol && symbol->kind == Symbol::Kind::slot) return symbol->value;
  }
  const std::uint32_t slot = temporary();
  emit_move(slot, operand);
  return slot;
}

std::uint32_t Decoder::source(const Operand& operand, Instruction& user) {
  const bool is_taken = user.a == immediate_slot || user.b == immediate_slot;
  if (!operand.name.empty() || operand.is_list || is_taken) return source(operand);
  user.immediate = operand.number;
  return immediate_slot;
}

std::uint32_t Decoder::destination(std::string_view name) {
  if (name == "_") return temporary();
  const std::optional<Symbol> symbol = find(name);
  if (!symbol || symbol->kind != Symbol::Kind::slot) statement_.refuse();
  return symbol->value;
}

std::uint32_t Decoder::temporary() {
  if (temporaries_ == first_declared_slot) statement_.refuse();
  return temporaries_++;
}

std::optional<Symbol> Decoder::find(std::string_view name) {
  const std::string_view family = name.substr(0, name.find_last_not_of("0123456789") + 1);
  std::uint32_t member = ~0U;
  std::from_chars(name.data() + family.size(), name.data() + name.size(), member);
  for (std::size_t i = declared_.size(); i-- > 0;) {
    const Declared& declared = declared_[i];
    if (declared.members == 0 && declared.name == name) return declared.symbol;
    if (member < declared.members && declared.name == family) {
      return Symbol{Symbol::Kind::slot, declared.symbol.value + member};
    }
  }
  if (name == "WARP_SZ") return Symbol{Symbol::Kind::constant, 32};
  return module_.variable(name);
}

Extent Decoder::extent_of(const Operand& parameter) {
  const std::optional<Symbol> symbol = find(parameter.name);
  if (!symbol || symbol->kind != Symbol::Kind::local) statement_.refuse();
  return {static_cast<std::uint32_t>(symbol->value), symbol->size};
}

const CallSite& Decoder::add_call(std::string_view callee, const Operand& arguments,
                                  const Operand& result) {
  CallSite call{&function_, &module_.function(callee)};
  for (const Operand& argument : arguments.items) call.arguments.push_back(extent_of(argument));
  if (!result.items.empty()) call.result = extent_of(result.items[0]);
  if (call.arguments.size() != call.callee->signature.parameters.size()) statement_.refuse();
  return function_.calls.emplace_back(std::move(call));
}

}  // namespace kiln::emulator
