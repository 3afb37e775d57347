// Loads, stores, atomics and fences. An access is to the address in `a` plus the immediate, and `c`
// has the bits of that address that must be 0.
#include <algorithm>
#include <cstring>

#include "tests/emulator/machine/failure.h"
#include "tests/emulator/machine/grid.h"
#include "tests/emulator/ptx/instructions.h"

namespace kiln::emulator {
namespace {

/// A loop that polls memory soon lets the other threads run.
constexpr std::int32_t cost_of_strong_access = turn_length / 64;

[[noreturn, gnu::noinline]] void bad_address(const Thread& thread, const Instruction* in,
                                             Address address, Access kind) {
  std::string what = thread.grid->machine.memory.explain(address);
  if (window_of(address) == local_window) what = "local memory out of bounds";
  if (window_of(address) == shared_window) what = "shared memory out of bounds";
  if (window_of(address) == parameter_window) {
    what = is_write(kind) ? "a parameter of the kernel" : "parameters out of bounds";
  }
  if (window_of(address) != 0 && (address & in->c) != 0) {
    what =
        fmt::format("a misaligned address, {}, as {} bytes", Memory::describe(address), in->c + 1);
  }
  fault(thread, in, fmt::format("it {} {}", is_write(kind) ? "writes" : "reads", what));
}

[[gnu::noinline]] void note_poison(const Thread& thread, const Instruction* in, Address address) {
  const Response response = thread.grid->machine.to_poison;
  if (response == Response::report) ++thread.grid->counts.poison_reads;
  if (response == Response::fail) {
    fault(thread, in, "it reads unwritten memory, " + Memory::describe(address));
  }
}

/// Checks an access to memory that other threads can reach.
template <Access Kind>
[[gnu::noinline]] std::byte* locate_common(Thread& thread, const Instruction* in, Address address,
                                           std::uint32_t size) {
  Grid& grid = *thread.grid;
  const Memory& memory = grid.machine.memory;
  if ((address & in->c) != 0) bad_address(thread, in, address, Kind);
  Place place = memory.find(address, size);
  Time since = grid.races.start();
  Allocation shared;
  if (!place) [[unlikely]] {
    Block& block = *thread.block;
    if (window_of(address) == shared_window &&
        address - shared_window + size <= block.shared.size()) {
      shared = {block.shared.data(), block.shared.size(), block.shared_history.data()};
      place = {&shared, address - shared_window};
      since = block.start_time;
    } else {
      place = memory.find_pinned(address, size);
      if (!place) bad_address(thread, in, address, Kind);
    }
  }
  std::byte* bytes = place.bytes();
  if (grid.machine.to_races != Response::ignore) {
    grid.races.check<Kind>(thread, in, address, size, history_at(place), since);
  }
  if (is_write(Kind)) ++grid.counts.writes;
  if (is_strong(Kind)) thread.turn_left -= cost_of_strong_access;
  if (Kind != Access::write && Kind != Access::strong_write && size >= sizeof poison &&
      std::memcmp(bytes, &poison, sizeof poison) == 0) {
    note_poison(thread, in, address);
  }
  return bytes;
}

/// The bytes in local memory or the kernel's parameters, or null if they lie elsewhere.
template <Access Kind>
[[gnu::always_inline]] inline std::byte* locate_private(Thread& thread, const Instruction* in,
                                                        Address address) {
  // Both end at a multiple of 16, so an aligned access that starts within them also ends there.
  if ((address & in->c) != 0) return nullptr;
  if (address - local_window < thread.local_top) {
    if (is_write(Kind)) thread.wrote_local = true;
    return thread.local + (address - local_window);
  }
  if (is_write(Kind) || address >= global_window) return nullptr;
  const std::span<const std::byte> parameters = thread.grid->launch.parameters;
  if (address - parameter_window >= parameters.size()) return nullptr;
  return const_cast<std::byte*>(&parameters[address - parameter_window]);
}

template <class T>
T read(const std::byte* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <class T, Access Kind>
void transfer(const Instruction* in, Slot* r, std::byte* bytes) {
  if constexpr (is_write(Kind)) {
    const T value = from_slot<T>(r[in->b]);
    std::memcpy(bytes, &value, sizeof value);
  } else {
    r[in->d] = to_slot(read<T>(bytes));
  }
}

template <class T, Access Kind>
[[gnu::noinline]] const Instruction* access_slowly(const Instruction* in, Slot* r, Thread& thread) {
  transfer<T, Kind>(in, r, locate_common<Kind>(thread, in, r[in->a] + in->immediate, sizeof(T)));
  return proceed(in, r, thread);
}

/// Most accesses are plain ones to whole words of global memory, with nothing to report.
template <class T, Access Kind>
[[gnu::noinline]] const Instruction* access_common(const Instruction* in, Slot* r, Thread& thread) {
  if constexpr (!is_strong(Kind) && sizeof(T) >= 4) {
    Grid& grid = *thread.grid;
    const Address address = r[in->a] + in->immediate;
    const Place place = grid.machine.memory.find(address, sizeof(T));
    if (place && (address & in->c) == 0 &&
        (is_write(Kind) || read<std::uint32_t>(place.bytes()) != poison) &&
        (place.allocation->history == nullptr ||
         grid.races.check_uncontended<Kind, sizeof(T) / 4>(thread.id, history_at(place)))) {
      if (is_write(Kind)) ++grid.counts.writes;
      transfer<T, Kind>(in, r, place.bytes());
      return proceed(in, r, thread);
    }
  }
  return access_slowly<T, Kind>(in, r, thread);
}

template <class T, Access Kind>
const Instruction* access_any(const Instruction* in, Slot* r, Thread& thread) {
  std::byte* bytes = locate_private<Kind>(thread, in, r[in->a] + in->immediate);
  if (bytes == nullptr) return access_common<T, Kind>(in, r, thread);
  transfer<T, Kind>(in, r, bytes);
  return proceed(in, r, thread);
}

template <Access Kind>
Handler access_handler(Type type, bool may_be_private) {
  if (is_float(type)) type = type == Type::f32 ? Type::u32 : Type::u64;
  return for_type(AllIntegers(), type, [&]<class T>(T) -> Handler {
    using Bits = std::conditional_t<is_write(Kind), std::make_unsigned_t<T>, T>;
    return may_be_private ? access_any<Bits, Kind> : access_common<Bits, Kind>;
  });
}

enum class Update { add, min, max, bit_and, bit_or, bit_xor, exchange, increment, decrement, swap };

template <class T>
T updated(Update update, T old, T value, T replacement) {
  switch (update) {
    case Update::add:
      return static_cast<T>(Slot(old) + Slot(value));
    case Update::min:
      return std::min(old, value);
    case Update::max:
      return std::max(old, value);
    case Update::bit_and:
      return old & value;
    case Update::bit_or:
      return old | value;
    case Update::bit_xor:
      return old ^ value;
    case Update::exchange:
      return value;
    case Update::increment:
      return old >= value ? 0 : old + 1;
    case Update::decrement:
      return old == 0 || old > value ? value : old - 1;
    case Update::swap:
      return old == value ? replacement : old;
  }
  return old;
}

/// Its immediate is the Update, and the address has no offset.
template <class T>
const Instruction* atomic(const Instruction* in, Slot* r, Thread& thread) {
  std::byte* bytes = locate_common<Access::atomic>(thread, in, r[in->a], sizeof(T));
  const T old = read<T>(bytes);
  const T value = updated(static_cast<Update>(in->immediate), old, from_slot<T>(r[in->b]),
                          from_slot<T>(r[extra_slot]));
  if (value == old) --thread.grid->counts.writes;  // Polling with an atomic is no progress.
  std::memcpy(bytes, &value, sizeof value);
  r[in->d] = to_slot(old);
  return proceed(in, r, thread);
}

/// The immediate of these two is the Scope.
const Instruction* acquire(const Instruction* in, Slot* r, Thread& thread) {
  RaceDetector::acquire(thread, static_cast<Scope>(in->immediate));
  return proceed(in, r, thread);
}

const Instruction* release(const Instruction* in, Slot* r, Thread& thread) {
  Grid& grid = *thread.grid;
  if (grid.machine.to_races != Response::ignore)
    grid.races.release(thread, static_cast<Scope>(in->immediate));
  return proceed(in, r, thread);
}

const Instruction* shared_to_generic(const Instruction* in, Slot* r, Thread& thread) {
  r[in->d] = shared_window + static_cast<std::uint32_t>(r[in->a] + in->immediate);
  return proceed(in, r, thread);
}

struct Ordering {
  bool is_strong = false, acquires = false, releases = false;
  Scope scope = device_scope;
};

Ordering take_ordering(Statement& statement) {
  Ordering ordering;
  const bool does_both = statement.take("acq_rel") || statement.take("sc");
  ordering.acquires = does_both || statement.take("acquire");
  ordering.releases = does_both || statement.take("release");
  ordering.is_strong = ordering.acquires || ordering.releases || statement.take("relaxed") ||
                       statement.take("volatile");
  if (statement.take("cta")) ordering.scope = block_scope;
  for (const std::string_view scope : {"gpu", "gl", "sys"}) statement.take(scope);
  return ordering;
}

struct Target {
  std::uint32_t base = 0;
  Slot offset = 0;
  bool may_be_private = false;
};

Target take_target(Statement& statement, Decoder& decoder, const Operand& address) {
  const bool is_shared = statement.take("shared") || statement.take("shared::cta");
  const bool is_common = is_shared || statement.take("global") || statement.take("const");
  if (!is_common && !statement.take("local")) statement.take("param");
  const std::optional<Symbol> symbol = decoder.find(address.name);
  if (symbol && symbol->kind == Symbol::Kind::local) {
    return {frame_slot, symbol->value + address.number, true};
  }
  const std::uint32_t base = decoder.source({.name = address.name});
  if (!is_shared) return {base, address.number, !is_common};
  const std::uint32_t generic = decoder.temporary();
  decoder.emit({shared_to_generic, address.number, generic, base});
  return {generic};
}

/// A vector becomes an access for each element, the first of which checks the whole's alignment.
void decode_load_or_store(Statement& statement, Decoder& decoder, bool is_strong) {
  const bool stores = statement.name() == "st";
  for (const std::string_view hint : {"nc", "ca", "cg", "cs", "cv", "lu", "wb", "wt", "weak"}) {
    statement.take(hint);
  }
  const Operand& values = statement[stores ? 1 : 0];
  const std::uint32_t count = statement.take("v4") ? 4 : statement.take("v2") ? 2 : 1;
  if (values.is_list ? values.items.size() != count : count != 1) statement.refuse();
  const Type type = statement.take_type();
  Target target = take_target(statement, decoder, statement[stores ? 0 : 1]);
  const auto choose =
      stores ? (is_strong ? access_handler<Access::strong_write> : access_handler<Access::write>)
             : (is_strong ? access_handler<Access::strong_read> : access_handler<Access::read>);
  for (std::uint32_t i = 0; i < count; ++i) {
    const Operand& value = values.is_list ? values.items[i] : values;
    const std::uint32_t slot = stores ? decoder.source(value) : decoder.destination(value.name);
    if (!stores && slot == target.base && i + 1 < count) {
      target.base = decoder.temporary();
      decoder.emit({add_immediate, 0, target.base, slot});
    }
    decoder.emit({choose(type, target.may_be_private), target.offset + i * size_of(type), slot,
                  target.base, slot, (i == 0 ? count : 1) * size_of(type) - 1});
  }
}

Update take_update(Statement& statement) {
  int update = 0;
  for (const std::string_view name :
       {"add", "min", "max", "and", "or", "xor", "exch", "inc", "dec", "cas"}) {
    if (statement.take(name)) return static_cast<Update>(update);
    ++update;
  }
  statement.refuse();
}

void decode_atomic(Statement& statement, Decoder& decoder) {
  const std::size_t first = statement.name() == "atom" ? 1 : 0;
  const Update update = take_update(statement);
  const Type type = statement.take_type();
  const Target target = take_target(statement, decoder, statement[first]);
  const std::uint32_t address = decoder.temporary();
  decoder.emit({add_immediate, target.offset, address, target.base});
  if (update == Update::swap) decoder.emit_move(extra_slot, statement[first + 2]);
  decoder.emit({for_type(Words(), type, []<class T>(T) -> Handler { return atomic<T>; }),
                static_cast<Slot>(update),
                decoder.destination(first == 1 ? statement[0].name : "_"), address,
                decoder.source(statement[first + 1]), size_of(type) - 1});
}

}  // namespace

bool decode_access(Statement& statement, Decoder& decoder) {
  const std::string_view name = statement.name();
  if (name == "membar" || name == "fence") {
    const Ordering ordering = take_ordering(statement);
    if (ordering.acquires || !ordering.releases) decoder.emit({acquire, ordering.scope});
    if (ordering.releases || !ordering.acquires) decoder.emit({release, ordering.scope});
    return true;
  }
  const bool is_atomic = name == "atom" || name == "red";
  if (name != "ld" && name != "st" && !is_atomic) return false;
  const Ordering ordering = take_ordering(statement);
  if (ordering.releases) decoder.emit({release, ordering.scope});
  if (is_atomic) {
    decode_atomic(statement, decoder);
  } else {
    decode_load_or_store(statement, decoder, ordering.is_strong);
  }
  if (ordering.acquires) decoder.emit({acquire, ordering.scope});
  return true;
}

}  // namespace kiln::emulator
