// Instructions at which the threads of a warp or a block wait for each other. Only barriers order
// memory. A warp's mask is in the extra slot, which also takes a result that is a predicate.
#include <algorithm>

#include "tests/emulator/machine/grid.h"
#include "tests/emulator/ptx/instructions.h"

namespace kiln::emulator {
namespace {

using Threads = std::span<Thread* const>;

const Instruction& awaited_at(const Thread* thread) { return thread->next[-1]; }
Slot operand_of(const Thread* thread) { return thread->registers[awaited_at(thread).a]; }
Slot& result_of(Thread* thread) { return thread->registers[awaited_at(thread).d]; }

template <Collective What>
const Instruction* in_warp(const Instruction* in, Slot* r, Thread& thread) {
  thread.grid->wait_for_warp(thread, in, static_cast<std::uint32_t>(r[extra_slot]), What);
  return nullptr;
}

template <Collective What>
const Instruction* in_block(const Instruction* in, Slot* /*r*/, Thread& thread) {
  thread.grid->wait_for_block(thread, in, What);
  return nullptr;
}

void block_barrier(Threads threads) {
  RaceDetector& races = threads[0]->grid->races;
  threads[0]->block->has_synchronized = true;
  threads[0]->block->barrier_time = races.advance();
  races.share_clocks(threads);
}

void warp_barrier(Threads threads) {
  RaceDetector& races = threads[0]->grid->races;
  Warp& warp = *threads[0]->warp;
  threads[0]->block->has_synchronized = true;
  races.share_clocks(threads);
  const Time now = races.advance();
  if (threads[0]->awaited_lanes == ~0U) {
    warp.barrier_time = now;
    return;
  }
  std::array<Time, warp_size> times{};
  for (const Thread* thread : threads) {
    for (std::uint32_t lane = 0; lane < warp_size; ++lane) {
      times[lane] = std::max(times[lane], warp.lane_times[thread->lane()][lane]);
    }
    times[thread->lane()] = now;
  }
  for (const Thread* thread : threads) warp.lane_times[thread->lane()] = times;
}

enum class Vote { all, any, uniform, count, ballot };

template <Vote Kind>
void vote(Threads threads) {
  std::uint32_t ballot = 0;
  std::size_t count = 0;
  for (const Thread* thread : threads) {
    if (!from_slot<bool>(operand_of(thread))) continue;
    ballot |= 1U << thread->lane();
    ++count;
  }
  const bool all = count == threads.size();
  const std::array results{to_slot(all), to_slot(count > 0), to_slot(all || count == 0),
                           to_slot(count), to_slot(ballot)};
  for (Thread* thread : threads) result_of(thread) = results[static_cast<int>(Kind)];
}

template <Vote Kind>
void voting_barrier(Threads threads) {
  block_barrier(threads);
  vote<Kind>(threads);
}

/// The operand of each lane. One that takes no part has an undefined value.
template <class T>
std::array<T, warp_size> operands_by_lane(Threads threads) {
  std::array<T, warp_size> values{};
  values.fill(poison);
  for (const Thread* thread : threads) values[thread->lane()] = from_slot<T>(operand_of(thread));
  return values;
}

enum class Shuffle { up, down, butterfly, index };

template <Shuffle Kind>
void shuffle(Threads threads) {
  const auto values = operands_by_lane<std::uint32_t>(threads);
  for (Thread* thread : threads) {
    Slot* r = thread->registers;
    const auto lane = static_cast<int>(thread->lane());
    const auto b = static_cast<int>(r[awaited_at(thread).b] & 31);
    const auto c = static_cast<int>(r[awaited_at(thread).c] & 0xFFFF);
    const int segment = c >> 8 & 31;
    const int limit = (lane & segment) | (c & 31 & ~segment);
    const std::array sources{lane - b, lane + b, lane ^ b, (lane & segment) | (b & ~segment)};
    const int source = sources[static_cast<int>(Kind)];
    const bool is_in_range = Kind == Shuffle::up ? source >= limit : source <= limit;
    result_of(thread) = values[is_in_range ? source : lane];
    r[extra_slot] = to_slot(is_in_range);
  }
}

template <class T, bool NeedsAll>
void match(Threads threads) {
  const auto values = operands_by_lane<T>(threads);
  for (Thread* thread : threads) {
    std::uint32_t same = 0;
    for (const Thread* other : threads) {
      if (values[other->lane()] == values[thread->lane()]) same |= 1U << other->lane();
    }
    const bool all = std::popcount(same) == static_cast<int>(threads.size());
    result_of(thread) = NeedsAll && !all ? 0 : same;
    thread->registers[extra_slot] = to_slot(all);
  }
}

/// A thread gives the rest of its warp one turn in which to reach the same activemask.
const Instruction* await_active_lanes(const Instruction* in, Slot* /*r*/, Thread& thread) {
  thread.warp->at_activemask |= 1U << thread.lane();
  thread.grid->yield(thread, in + 1);
  return nullptr;
}

/// The first lane to go on gives the result to all that wait here.
const Instruction* gather_active_lanes(const Instruction* in, Slot* /*r*/, Thread& thread) {
  Warp& warp = *thread.warp;
  if ((warp.at_activemask >> thread.lane() & 1) == 0) return in + 1;
  std::uint32_t active = 0;
  for (std::uint32_t lane = 0; lane < warp_size; ++lane) {
    if ((warp.at_activemask >> lane & 1) != 0 && warp.threads[lane]->next == in) {
      active |= 1U << lane;
    }
  }
  for (std::uint32_t lane = 0; lane < warp_size; ++lane) {
    if ((active >> lane & 1) != 0) warp.threads[lane]->registers[in->d] = active;
  }
  warp.at_activemask &= ~active;
  return in + 1;
}

/// For `d, sources..., mask` and `d|p, sources..., mask`.
void emit_in_warp(Handler handler, Statement& statement, Decoder& decoder, std::size_t sources) {
  if (!statement.take("sync") || statement.size() != sources + 2) statement.refuse();
  Instruction instruction{handler, 0, decoder.destination(statement[0].name),
                          decoder.source(statement[1])};
  if (sources == 3) {
    instruction.b = decoder.source(statement[2]);
    instruction.c = decoder.source(statement[3]);
  }
  decoder.emit_move(extra_slot, statement[sources + 1]);
  decoder.emit(instruction);
  if (!statement[0].second.empty()) {
    decoder.emit({add_immediate, 0, decoder.destination(statement[0].second), extra_slot});
  }
}

Handler shuffle_handler(Statement& statement) {
  statement.take("b32");
  if (statement.take("up")) return in_warp<shuffle<Shuffle::up>>;
  if (statement.take("down")) return in_warp<shuffle<Shuffle::down>>;
  if (statement.take("bfly")) return in_warp<shuffle<Shuffle::butterfly>>;
  return statement.take("idx") ? in_warp<shuffle<Shuffle::index>> : nullptr;
}

Handler vote_handler(Statement& statement) {
  statement.take_type();
  if (statement.take("all")) return in_warp<vote<Vote::all>>;
  if (statement.take("any")) return in_warp<vote<Vote::any>>;
  if (statement.take("uni")) return in_warp<vote<Vote::uniform>>;
  return statement.take("ballot") ? in_warp<vote<Vote::ballot>> : nullptr;
}

Handler match_handler(Statement& statement) {
  const bool needs_all = statement.take("all");
  if (!needs_all && !statement.take("any")) return nullptr;
  using Bits = TypeList<std::uint32_t, std::uint64_t>;
  return for_type(Bits(), statement.take_type(), [&]<class T>(T) -> Handler {
    return needs_all ? in_warp<match<T, true>> : in_warp<match<T, false>>;
  });
}

Handler voting_barrier_handler(Statement& statement) {
  statement.take_type();
  if (statement.take("and")) return in_block<voting_barrier<Vote::all>>;
  if (statement.take("or")) return in_block<voting_barrier<Vote::any>>;
  return statement.take("popc") ? in_block<voting_barrier<Vote::count>> : nullptr;
}

/// Of a block's barriers, only number 0 is known, for all of its threads.
void decode_barrier(Statement& statement, Decoder& decoder) {
  const auto is_zero = [](const Operand& barrier) {
    return barrier.name.empty() && barrier.number == 0;
  };
  statement.take("cta");
  statement.take("aligned");
  if (statement.take("warp") && statement.take("sync")) {
    decoder.emit_move(extra_slot, statement[0]);
    decoder.emit({in_warp<warp_barrier>});
  } else if (statement.take("sync") && statement.size() == 1 && is_zero(statement[0])) {
    decoder.emit({in_block<block_barrier>});
  } else if (statement.take("red") && statement.size() == 3 && is_zero(statement[1])) {
    decoder.emit({voting_barrier_handler(statement), 0, decoder.destination(statement[0].name),
                  decoder.source(statement[2])});
  } else {
    statement.refuse();
  }
}

}  // namespace

bool decode_collective(Statement& statement, Decoder& decoder) {
  const std::string_view name = statement.name();
  if (name == "bar" || name == "barrier") {
    decode_barrier(statement, decoder);
  } else if (name == "shfl") {
    emit_in_warp(shuffle_handler(statement), statement, decoder, 3);
  } else if (name == "vote") {
    emit_in_warp(vote_handler(statement), statement, decoder, 1);
  } else if (name == "match") {
    emit_in_warp(match_handler(statement), statement, decoder, 1);
  } else if (name == "activemask") {
    statement.take("b32");
    decoder.emit({await_active_lanes});
    decoder.emit({gather_active_lanes, 0, decoder.destination(statement[0].name)});
  } else {
    return false;
  }
  return true;
}

}  // namespace kiln::emulator
