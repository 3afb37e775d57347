// Instructions that compute a register from registers. Floats round to nearest, and only so.
#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "tests/emulator/ptx/instructions.h"

namespace kiln::emulator {
namespace {

template <class T>
constexpr std::uint32_t bits_of = 8 * sizeof(T);

/// Integers wrap around, so they are computed without a sign.
template <class T>
using Wrapping = std::conditional_t<std::is_integral_v<T>, std::uint64_t, T>;

template <class T>
using Wide = std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>;

template <class Operator>
struct Binary {
  template <class T>
  static T of(T a, T b) {
    return canonical(static_cast<T>(Operator()(Wrapping<T>(a), Wrapping<T>(b))));
  }
};

/// Division by zero has no defined result, and does not trap.
template <class Operator>
struct Division {
  template <class T>
  static T of(T a, T b) {
    if (b == 0) return static_cast<T>(-1);
    if (std::is_signed_v<T> && b == static_cast<T>(-1)) {
      return static_cast<T>(Operator()(Wide<T>(a), Wide<T>(b)));
    }
    return static_cast<T>(Operator()(a, b));
  }
};

struct MultiplyHigh {
  template <class T>
  static T of(T a, T b) {
    return static_cast<T>(Wide<T>(a) * Wide<T>(b) >> bits_of<T>);
  }
};

struct MultiplyWide {
  template <class T>
  static Slot of(T a, T b) {
    return Slot(a) * Slot(b);
  }
};

struct MultiplyAdd {
  template <class T>
  static Slot of(T a, T b, Slot c) {
    return Slot(a) * Slot(b) + c;
  }
};

struct FusedMultiplyAdd {
  template <class T>
  static T of(T a, T b, T c) {
    return canonical(std::fma(a, b, c));
  }
};

struct Negate {
  template <class T>
  static T of(T a) {
    return canonical(static_cast<T>(-Wrapping<T>(a)));
  }
};

struct Absolute {
  template <class T>
  static T of(T a) {
    if constexpr (std::is_floating_point_v<T>) {
      return canonical(std::fabs(a));
    } else {
      return a < 0 ? Negate::of(a) : a;
    }
  }
};

struct SquareRoot {
  template <class T>
  static T of(T a) {
    return canonical(std::sqrt(a));
  }
};

struct Reciprocal {
  template <class T>
  static T of(T a) {
    return canonical(1 / a);
  }
};

struct CopySign {
  template <class T>
  static T of(T a, T b) {
    return std::copysign(b, a);
  }
};

template <class Order>
struct First {
  template <class T>
  static T of(T a, T b) {
    return Order()(b, a) ? b : a;
  }
};

struct Complement {
  template <class T>
  static T of(T a) {
    return static_cast<T>(~a);
  }
};

struct ShiftLeft {
  template <class T>
  static T of(T a, std::uint32_t by) {
    return by >= bits_of<T> ? 0 : static_cast<T>(Slot(a) << by);
  }
};

struct ShiftRight {
  template <class T>
  static T of(T a, std::uint32_t by) {
    if (std::is_unsigned_v<T> && by >= bits_of<T>) return 0;
    return static_cast<T>(a >> std::min(by, bits_of<T> - 1));
  }
};

struct CountOnes {
  template <class T>
  static int of(T a) {
    return std::popcount(a);
  }
};

struct CountLeadingZeros {
  template <class T>
  static int of(T a) {
    return std::countl_zero(a);
  }
};

template <bool AsShift>
struct FindHighestBit {
  template <class T>
  static int of(T a) {
    if (a == 0) return -1;
    return AsShift ? std::countl_zero(a) : bits_of<T> - 1 - std::countl_zero(a);
  }
};

struct ReverseBits {
  template <class T>
  static T of(T a) {
    Slot reversed = 0;
    for (std::uint32_t bit = 0; bit < bits_of<T>; ++bit) reversed = reversed << 1 | (a >> bit & 1);
    return static_cast<T>(reversed);
  }
};

Slot low_bits(std::uint32_t count) { return ~ShiftLeft::of(~Slot{0}, count); }

struct ExtractField {
  template <class T>
  static T of(T a, std::uint8_t first, std::uint8_t length) {
    const Slot field = Slot(ShiftRight::of(a, first)) & low_bits(length);
    const bool is_negative =
        std::is_signed_v<T> && length > 0 && (ShiftRight::of(a, first + length - 1) & 1) != 0;
    return static_cast<T>(is_negative ? field | ~low_bits(length) : field);
  }
};

const Instruction* insert_field(const Instruction* in, Slot* r, Thread& thread) {
  r[immediate_slot] = in->immediate;
  const std::uint32_t first = r[in->c] & 0xFF;
  const Slot mask = ShiftLeft::of(low_bits(r[extra_slot] & 0xFF), first);
  r[in->d] = (r[in->b] & ~mask) | (ShiftLeft::of(r[in->a], first) & mask);
  return proceed(in, r, thread);
}

template <bool Left, bool Wraps>
std::uint32_t funnel_shift(std::uint32_t low, std::uint32_t high, std::uint32_t amount) {
  const std::uint32_t by = Wraps ? amount % 32 : std::min(amount, 32U);
  const Slot both = Slot{high} << 32 | low;
  return static_cast<std::uint32_t>(Left ? both << by >> 32 : both >> by);
}

std::uint32_t permute_bytes(std::uint32_t low, std::uint32_t high, std::uint32_t selectors) {
  const Slot both = Slot{high} << 32 | low;
  std::uint32_t result = 0;
  for (int i = 0; i < 4; ++i, selectors >>= 4) {
    const std::uint32_t byte = both >> 8 * (selectors & 7) & 0xFF;
    result |= ((selectors & 8) != 0 ? (byte >> 7) * 0xFF : byte) << 8 * i;
  }
  return result;
}

Slot select(Slot a, Slot b, bool first) { return first ? a : b; }

/// `Unordered` is the result if either operand is a NaN.
template <class Order, bool Unordered>
struct Compare {
  template <class T>
  static bool of(T a, T b) {
    if constexpr (std::is_floating_point_v<T>) {
      if (std::isunordered(a, b)) return Unordered;
    }
    return Order()(a, b);
  }
};

template <bool Result>
struct Always {
  bool operator()(double /*a*/, double /*b*/) const { return Result; }
};

template <class Operation, class List>
Handler handler_of(Type type) {
  return for_type(List(), type,
                  []<class T>(T) -> Handler { return Apply<&Operation::template of<T>>::run; });
}

/// For an operation in which no bit depends on a higher one, and so none on the type.
template <class Operator>
Handler on_slots(Type /*type*/) {
  return Apply<&Binary<Operator>::template of<Slot>>::run;
}

template <Handler Run>
Handler untyped(Type /*type*/) {
  return Run;
}

Handler complement(Type type) {
  return type == Type::pred ? negate_predicate : handler_of<Complement, Unsigned>(type);
}

/// A form of an instruction. The first whose modifiers the statement has is used.
struct Form {
  std::string_view name;
  std::array<std::string_view, 2> modifiers;
  std::size_t sources;
  Handler (*handler)(Type);
};

using std::equal_to, std::greater, std::greater_equal, std::less, std::less_equal,
    std::not_equal_to;
using WideUnsigned = TypeList<std::uint32_t, std::uint64_t>;
using Narrow = TypeList<std::uint16_t, std::uint32_t, std::int16_t, std::int32_t>;
using Signed = TypeList<std::int16_t, std::int32_t, std::int64_t, float, double>;

// Without .rn, the assembler may fuse a float's add or mul, so no result could be promised.
constexpr auto forms = std::to_array<Form>({
    {"add", {"rn"}, 2, handler_of<Binary<std::plus<>>, Floats>},
    {"add", {}, 2, handler_of<Binary<std::plus<>>, Integers>},
    {"mul", {"rn"}, 2, handler_of<Binary<std::multiplies<>>, Floats>},
    {"mul", {"lo"}, 2, handler_of<Binary<std::multiplies<>>, Integers>},
    {"mul", {"hi"}, 2, handler_of<MultiplyHigh, Integers>},
    {"mul", {"wide"}, 2, handler_of<MultiplyWide, Narrow>},
    {"sub", {"rn"}, 2, handler_of<Binary<std::minus<>>, Floats>},
    {"sub", {}, 2, handler_of<Binary<std::minus<>>, Integers>},
    {"setp", {"eq"}, 2, handler_of<Compare<equal_to<>, false>, Numbers>},
    {"setp", {"ne"}, 2, handler_of<Compare<not_equal_to<>, false>, Numbers>},
    {"setp", {"lt"}, 2, handler_of<Compare<less<>, false>, Numbers>},
    {"setp", {"le"}, 2, handler_of<Compare<less_equal<>, false>, Numbers>},
    {"setp", {"gt"}, 2, handler_of<Compare<greater<>, false>, Numbers>},
    {"setp", {"ge"}, 2, handler_of<Compare<greater_equal<>, false>, Numbers>},
    {"setp", {"equ"}, 2, handler_of<Compare<equal_to<>, true>, Floats>},
    {"setp", {"neu"}, 2, handler_of<Compare<not_equal_to<>, true>, Floats>},
    {"setp", {"ltu"}, 2, handler_of<Compare<less<>, true>, Floats>},
    {"setp", {"leu"}, 2, handler_of<Compare<less_equal<>, true>, Floats>},
    {"setp", {"gtu"}, 2, handler_of<Compare<greater<>, true>, Floats>},
    {"setp", {"geu"}, 2, handler_of<Compare<greater_equal<>, true>, Floats>},
    {"setp", {"num"}, 2, handler_of<Compare<Always<true>, false>, Floats>},
    {"setp", {"nan"}, 2, handler_of<Compare<Always<false>, true>, Floats>},
    {"selp", {}, 3, untyped<Apply<select>::run>},
    {"and", {}, 2, on_slots<std::bit_and<>>},
    {"or", {}, 2, on_slots<std::bit_or<>>},
    {"xor", {}, 2, on_slots<std::bit_xor<>>},
    {"not", {}, 1, complement},
    {"shl", {}, 2, handler_of<ShiftLeft, Unsigned>},
    {"shr", {}, 2, handler_of<ShiftRight, Integers>},
    {"mad", {"lo"}, 3, handler_of<MultiplyAdd, Integers>},
    {"mad", {"wide"}, 3, handler_of<MultiplyAdd, Narrow>},
    {"fma", {"rn"}, 3, handler_of<FusedMultiplyAdd, Floats>},
    {"div", {"rn"}, 2, handler_of<Binary<std::divides<>>, Floats>},
    {"div", {}, 2, handler_of<Division<std::divides<>>, Integers>},
    {"rem", {}, 2, handler_of<Division<std::modulus<>>, Integers>},
    {"rcp", {"rn"}, 1, handler_of<Reciprocal, Floats>},
    {"sqrt", {"rn"}, 1, handler_of<SquareRoot, Floats>},
    {"neg", {}, 1, handler_of<Negate, Signed>},
    {"abs", {}, 1, handler_of<Absolute, Signed>},
    {"copysign", {}, 2, handler_of<CopySign, Floats>},
    {"min", {}, 2, handler_of<First<less<>>, Integers>},
    {"max", {}, 2, handler_of<First<greater<>>, Integers>},
    {"prmt", {}, 3, untyped<Apply<permute_bytes>::run>},
    {"popc", {}, 1, handler_of<CountOnes, WideUnsigned>},
    {"clz", {}, 1, handler_of<CountLeadingZeros, WideUnsigned>},
    {"brev", {}, 1, handler_of<ReverseBits, WideUnsigned>},
    {"bfind", {"shiftamt"}, 1, handler_of<FindHighestBit<true>, WideUnsigned>},
    {"bfind", {}, 1, handler_of<FindHighestBit<false>, WideUnsigned>},
    {"bfe", {}, 3, handler_of<ExtractField, Words>},
    {"bfi", {}, 4, untyped<insert_field>},
    {"shf", {"l", "wrap"}, 3, untyped<Apply<funnel_shift<true, true>>::run>},
    {"shf", {"l", "clamp"}, 3, untyped<Apply<funnel_shift<true, false>>::run>},
    {"shf", {"r", "wrap"}, 3, untyped<Apply<funnel_shift<false, true>>::run>},
    {"shf", {"r", "clamp"}, 3, untyped<Apply<funnel_shift<false, false>>::run>},
});

}  // namespace

bool decode_arithmetic(Statement& statement, Decoder& decoder) {
  const auto has = [&](std::string_view modifier) {
    return modifier.empty() || statement.has(modifier);
  };
  for (const Form& form : forms) {
    if (form.name != statement.name() || !std::ranges::all_of(form.modifiers, has)) continue;
    for (const std::string_view modifier : form.modifiers) statement.take(modifier);
    decoder.emit(form.handler(statement.take_type()), statement, form.sources);
    return true;
  }
  return false;
}

}  // namespace kiln::emulator
