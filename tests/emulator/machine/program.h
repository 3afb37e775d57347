// Decoded PTX, as the threads run it.
#pragma once

#include <bit>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace kiln::emulator {

/// A register of any type.
using Slot = std::uint64_t;

/// The first slots of every function.
inline constexpr std::uint32_t immediate_slot = 0;  ///< The running instruction's number.
inline constexpr std::uint32_t frame_slot = 1;      ///< The address of the function's local memory.
inline constexpr std::uint32_t extra_slot = 2;      ///< A fourth operand, or a second result.
inline constexpr std::uint32_t first_temporary_slot = 3;
inline constexpr std::uint32_t first_declared_slot = 24;

template <class T>
T from_slot(Slot slot) {
  if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(slot));
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<double>(slot);
  } else if constexpr (std::is_same_v<T, bool>) {
    return (slot & 1) != 0;
  } else {
    return static_cast<T>(slot);
  }
}

template <class T>
Slot to_slot(T value) {
  if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<std::uint32_t>(value);
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<Slot>(value);
  } else {
    return static_cast<Slot>(value);
  }
}

struct Instruction;
struct Thread;

/// Runs an instruction and those after it, up to a call, a return or a backward branch. Returns
/// where to go on, or null if the thread has stopped.
using Handler = const Instruction* (*)(const Instruction* in, Slot* r, Thread& thread);

struct Instruction {
  Handler run = nullptr;
  Slot immediate = 0;
  std::uint32_t d = 0, a = 0, b = 0, c = 0;  ///< The slots of the result and the operands.
};

/// A handler's tail call.
[[gnu::always_inline]] inline const Instruction* proceed(const Instruction* in, Slot* r,
                                                         Thread& thread) {
  return in[1].run(in + 1, r, thread);
}

struct Extent {
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
};

struct Function;

/// The extents lie in the caller's local memory.
struct CallSite {
  const Function* caller = nullptr;
  const Function* callee = nullptr;
  std::vector<Extent> arguments;
  Extent result;
};

/// A kernel's parameters lie in those of the launch, and another function's in its local memory.
struct Signature {
  std::vector<Extent> parameters;
  Extent result;
  std::uint32_t bytes = 0;
  std::uint32_t max_threads = 1024;
};

struct Function {
  std::string_view name;
  std::string_view file;
  Signature signature;
  std::vector<Instruction> code;
  std::vector<const char*> sources;  ///< Where each instruction stands in `file_text`.
  std::string_view file_text;
  std::deque<CallSite> calls;
  std::uint32_t slots = 0, local_bytes = 0;
  std::uint32_t stack_slots = 0, stack_bytes = 0;  ///< With those of the deepest chain of calls.
  std::uint32_t shared_bytes = 0;
};

/// A C++ name without its parameters and kiln's namespace.
std::string readable_name(std::string_view mangled);

}  // namespace kiln::emulator
