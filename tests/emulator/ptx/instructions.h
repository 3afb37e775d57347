// The instruction set. Each decode function returns whether it knows the statement's name.
#pragma once

#include <cstdint>
#include <utility>

#include "tests/emulator/ptx/decoder.h"

namespace kiln::emulator {

bool decode_arithmetic(Statement& statement, Decoder& decoder);
bool decode_conversion(Statement& statement, Decoder& decoder);
bool decode_access(Statement& statement, Decoder& decoder);
bool decode_control(Statement& statement, Decoder& decoder);
bool decode_collective(Statement& statement, Decoder& decoder);

/// d = immediate
const Instruction* move_immediate(const Instruction* in, Slot* r, Thread& thread);
/// d = a + immediate
const Instruction* add_immediate(const Instruction* in, Slot* r, Thread& thread);
/// d = !a
const Instruction* negate_predicate(const Instruction* in, Slot* r, Thread& thread);

/// A branch that is taken if the predicate in `a` has this value.
Handler branch_if(bool value);
/// d = a special register, such as %tid.x. Null for an unknown name.
Handler special_register(std::string_view name);
Handler dynamic_shared_address();
Handler return_from_function();

/// d = F(a), F(a, b) or F(a, b, c), with the operands read as the types of F's parameters.
template <auto F>
struct Apply;
template <class D, class... Sources, D (*F)(Sources...)>
struct Apply<F> {
  static const Instruction* run(const Instruction* in, Slot* r, Thread& thread) {
    r[immediate_slot] = in->immediate;
    r[in->d] = [&]<std::size_t... I>(std::index_sequence<I...>) {
      return to_slot(F(from_slot<Sources>(r[I == 0 ? in->a : I == 1 ? in->b : in->c])...));
    }(std::index_sequence_for<Sources...>());
    return proceed(in, r, thread);
  }
};

template <class... Types>
struct TypeList {};
using Unsigned = TypeList<std::uint16_t, std::uint32_t, std::uint64_t>;
using Integers =
    TypeList<std::uint16_t, std::uint32_t, std::uint64_t, std::int16_t, std::int32_t, std::int64_t>;
using Words = TypeList<std::uint32_t, std::uint64_t, std::int32_t, std::int64_t>;
using Floats = TypeList<float, double>;
using Numbers = TypeList<std::uint16_t, std::uint32_t, std::uint64_t, std::int16_t, std::int32_t,
                         std::int64_t, float, double>;
using AllIntegers = TypeList<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t, std::int8_t,
                             std::int16_t, std::int32_t, std::int64_t>;

template <class T>
constexpr Type type_of() {
  if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? Type::f32 : Type::f64;
  } else {
    const Type smallest = std::is_signed_v<T> ? Type::s8 : Type::u8;
    return static_cast<Type>(static_cast<int>(smallest) + std::countr_zero(sizeof(T)));
  }
}

inline bool is_float(Type type) { return type == Type::f32 || type == Type::f64; }

/// Returns `choose(T())` for the T of the list that `type` names, or null if it has none.
template <class... Types, class Choose>
Handler for_type(TypeList<Types...> /*list*/, Type type, Choose choose) {
  Handler handler = nullptr;
  ((handler = type == type_of<Types>() ? choose(Types()) : handler), ...);
  return handler;
}

/// Single precision has only one NaN as a result.
template <class T>
T canonical(T value) {
  if constexpr (std::is_same_v<T, float>) {
    if (value != value) [[unlikely]] {
      return std::bit_cast<float>(0x7FFFFFFFU);
    }
  }
  return value;
}

}  // namespace kiln::emulator
