// Instructions that move a value, or change its type or its address space.
#include <cmath>
#include <limits>

#include "tests/emulator/machine/memory.h"
#include "tests/emulator/ptx/instructions.h"

namespace kiln::emulator {
namespace {

enum class Rounding { nearest, zero, down, up };

template <Rounding Mode, class F>
F to_whole(F value) {
  if constexpr (Mode == Rounding::nearest) return canonical(std::nearbyint(value));
  if constexpr (Mode == Rounding::zero) return canonical(std::trunc(value));
  return canonical(Mode == Rounding::down ? std::floor(value) : std::ceil(value));
}

template <class D, class S>
D convert(S value) {
  return canonical(static_cast<D>(value));
}

/// Clamps to the integer's range.
template <Rounding Mode, class D, class F>
D to_integer(F value) {
  using Limits = std::numeric_limits<D>;
  if (std::isnan(value)) {
    return sizeof(F) == 8 || sizeof(D) == 8 ? static_cast<D>(Slot{1} << (8 * sizeof(D) - 1)) : 0;
  }
  const F whole = to_whole<Mode>(value);
  if (whole <= static_cast<F>(Limits::min())) return Limits::min();
  return whole >= static_cast<F>(Limits::max()) ? Limits::max() : static_cast<D>(whole);
}

template <class To, class From>
Handler plain_conversion(Type to, Type from) {
  return for_type(To(), to, [&]<class D>(D) {
    return for_type(From(), from, []<class S>(S) -> Handler { return Apply<convert<D, S>>::run; });
  });
}

template <Rounding Mode>
Handler rounding_conversion(Type to, Type from) {
  return for_type(Floats(), from, [&]<class F>(F) -> Handler {
    if (to == from) return Apply<to_whole<Mode, F>>::run;
    return for_type(Integers(), to,
                    []<class D>(D) -> Handler { return Apply<to_integer<Mode, D, F>>::run; });
  });
}

Handler conversion(Statement& statement) {
  const Type to = statement.take_type();
  const Type from = statement.take_type();
  if (statement.take("rni")) return rounding_conversion<Rounding::nearest>(to, from);
  if (statement.take("rzi")) return rounding_conversion<Rounding::zero>(to, from);
  if (statement.take("rmi")) return rounding_conversion<Rounding::down>(to, from);
  if (statement.take("rpi")) return rounding_conversion<Rounding::up>(to, from);
  if (!is_float(to)) return plain_conversion<AllIntegers, AllIntegers>(to, from);
  statement.take("rn");
  return is_float(from) ? plain_conversion<Floats, Floats>(to, from)
                        : plain_conversion<Floats, AllIntegers>(to, from);
}

/// `b` is the first bit of the part, and the immediate its mask.
const Instruction* unpack_part(const Instruction* in, Slot* r, Thread& thread) {
  r[in->d] = r[in->a] >> in->b & in->immediate;
  return proceed(in, r, thread);
}

const Instruction* pack_part(const Instruction* in, Slot* r, Thread& thread) {
  r[in->d] = (in->b == 0 ? 0 : r[in->d]) | (r[in->a] & in->immediate) << in->b;
  return proceed(in, r, thread);
}

void decode_move(Statement& statement, Decoder& decoder) {
  const std::uint32_t bits = 8 * size_of(statement.take_type());
  const Operand& to = statement[0];
  const Operand& from = statement[1];
  if (!to.is_list && !from.is_list) {
    decoder.emit_move(decoder.destination(to.name), from);
    return;
  }
  const std::vector<Operand>& parts = to.is_list ? to.items : from.items;
  if (parts.size() < 2) statement.refuse();
  const std::uint32_t width = bits / parts.size();
  const Slot mask = (Slot{1} << width) - 1;
  const std::uint32_t whole = to.is_list ? decoder.source(from) : decoder.destination(to.name);
  for (std::uint32_t i = 0; i < parts.size(); ++i) {
    if (to.is_list) {
      decoder.emit({unpack_part, mask, decoder.destination(parts[i].name), whole, i * width});
    } else {
      decoder.emit({pack_part, mask, whole, decoder.source(parts[i]), i * width});
    }
  }
}

/// Only in shared memory does an address differ from its generic form.
void decode_address_conversion(Statement& statement, Decoder& decoder) {
  const bool is_from_generic = statement.take("to");
  if (statement.take_type() != Type::u64) statement.refuse();
  const std::uint32_t result = decoder.destination(statement[0].name);
  if (statement.take("shared")) {
    decoder.emit({add_immediate, is_from_generic ? -shared_window : shared_window, result,
                  decoder.source(statement[1])});
  } else if (statement.take("global") || statement.take("local") || statement.take("param") ||
             statement.take("const")) {
    decoder.emit_move(result, statement[1]);
  } else {
    statement.refuse();
  }
}

}  // namespace

const Instruction* move_immediate(const Instruction* in, Slot* r, Thread& thread) {
  r[in->d] = in->immediate;
  return proceed(in, r, thread);
}

const Instruction* add_immediate(const Instruction* in, Slot* r, Thread& thread) {
  r[in->d] = r[in->a] + in->immediate;
  return proceed(in, r, thread);
}

const Instruction* negate_predicate(const Instruction* in, Slot* r, Thread& thread) {
  r[immediate_slot] = in->immediate;
  r[in->d] = to_slot(!from_slot<bool>(r[in->a]));
  return proceed(in, r, thread);
}

bool decode_conversion(Statement& statement, Decoder& decoder) {
  if (statement.name() == "mov") {
    decode_move(statement, decoder);
  } else if (statement.name() == "cvt") {
    decoder.emit(conversion(statement), statement, 1);
  } else if (statement.name() == "cvta") {
    decode_address_conversion(statement, decoder);
  } else {
    return false;
  }
  return true;
}

}  // namespace kiln::emulator
