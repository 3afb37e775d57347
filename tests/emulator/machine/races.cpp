#include "tests/emulator/machine/races.h"

#include <algorithm>

#include "tests/emulator/machine/failure.h"
#include "tests/emulator/machine/grid.h"

namespace kiln::emulator {
namespace {

constexpr std::uint32_t any_block = ~0U;

VectorClock join(const VectorClock& a, const VectorClock& b) {
  if (!a || a == b) return b;
  if (!b || std::ranges::equal(*a, *b, std::greater_equal())) return a;
  if (std::ranges::equal(*b, *a, std::greater_equal())) return b;
  auto joined = std::make_shared<std::vector<Time>>(*a);
  for (std::size_t i = 0; i < b->size(); ++i) (*joined)[i] = std::max((*a)[i], (*b)[i]);
  return joined;
}

/// The time before which barriers order the accesses of thread `index` of the same block.
Time barrier_horizon(const Thread& thread, std::uint32_t index) {
  const Time of_block = thread.block->barrier_time;
  if (index / warp_size != thread.index / warp_size) return of_block;
  const Warp& warp = *thread.warp;
  return std::max({of_block, warp.barrier_time, warp.lane_times[thread.lane()][index % warp_size]});
}

inline bool precedes(const PastAccess& past, const Thread& thread) {
  if (past.thread == thread.id) return true;
  const Block& block = *thread.block;
  const std::uint32_t index = past.thread - block.first_thread;
  if (block.has_synchronized && index < block.size && past.time < barrier_horizon(thread, index)) {
    return true;
  }
  return thread.clocks.acquired && past.time < (*thread.clocks.acquired)[past.thread];
}

[[gnu::cold, gnu::noinline]] void report_race(const Thread& thread, const Instruction* in,
                                              Address address, Access kind, PastAccess past) {
  LaunchCounts& counts = thread.grid->counts;
  if (counts.races++ > 0) return;
  const std::uint32_t size = thread.block->size;
  const std::string what =
      fmt::format("data race: it {} {}, which thread {} of block {} {}",
                  is_write(kind) ? "writes" : "reads", Memory::describe(address),
                  past.thread % size, past.thread / size, past.wrote ? "wrote" : "read");
  if (thread.grid->machine.to_races == Response::fail) fault(thread, in, what);
  counts.first_race = place_of(thread, in) + ": " + what;
}

}  // namespace

template <Access Kind>
void RaceDetector::check(Thread& thread, const Instruction* in, Address address, std::uint32_t size,
                         WordHistory* words, Time since) {
  const std::uint32_t bytes = size >= 4 ? 15 : ((1U << size) - 1) << (address % 4);
  const PastAccess present{now_, thread.id, bytes, is_write(Kind)};
  const auto require_order = [&](const PastAccess& past) {
    if (past.time >= since && (past.bytes & bytes) != 0 && !precedes(past, thread)) {
      report_race(thread, in, address, Kind, past);
    }
  };
  const auto is_superseded = [&](const PastAccess& past) {
    return past.time < since || precedes(past, thread);
  };
  for (WordHistory& word : std::span(words, (size + 3) / 4)) {
    require_order(word.write);
    if (!is_strong(Kind) && (is_write(Kind) || word.strong.wrote)) require_order(word.strong);
    if constexpr (is_write(Kind)) {
      require_order(word.reads[0]);
      require_order(word.reads[1]);
    }
    if constexpr (Kind == Access::read) {
      word.reads[is_superseded(word.reads[0]) ? 0 : 1] = present;
    } else if constexpr (Kind == Access::write) {
      word.write = present;
    } else if (is_write(Kind) || !word.strong.wrote || word.strong.time < since) {
      word.strong = present;
    }
  }
  if (is_strong(Kind) && has_clocks_) pass_clocks(thread, address, Kind);
}

template void RaceDetector::check<Access::read>(Thread&, const Instruction*, Address, std::uint32_t,
                                                WordHistory*, Time);
template void RaceDetector::check<Access::write>(Thread&, const Instruction*, Address,
                                                 std::uint32_t, WordHistory*, Time);
template void RaceDetector::check<Access::strong_read>(Thread&, const Instruction*, Address,
                                                       std::uint32_t, WordHistory*, Time);
template void RaceDetector::check<Access::strong_write>(Thread&, const Instruction*, Address,
                                                        std::uint32_t, WordHistory*, Time);
template void RaceDetector::check<Access::atomic>(Thread&, const Instruction*, Address,
                                                  std::uint32_t, WordHistory*, Time);

void RaceDetector::pass_clocks(Thread& thread, Address address, Access kind) {
  ThreadClocks& clocks = thread.clocks;
  for (const Scope scope : {block_scope, device_scope}) {
    if (scope == device_scope && window_of(address) == shared_window) continue;
    const std::pair key(address, scope == block_scope ? thread.block->index : any_block);
    const auto found = published_.find(key);
    const VectorClock before = found == published_.end() ? nullptr : found->second;
    if (kind != Access::strong_write) clocks.observed[scope] = join(clocks.observed[scope], before);
    if (kind == Access::strong_read) continue;
    // An atomic continues a release sequence, and a store ends it.
    const VectorClock after =
        join(kind == Access::atomic ? before : nullptr, clocks.released[scope]);
    if (after != before) published_[key] = after;
  }
}

void RaceDetector::release(Thread& thread, Scope scope) {
  has_clocks_ = true;
  const VectorClock& acquired = thread.clocks.acquired;
  auto times = acquired ? std::make_shared<std::vector<Time>>(*acquired)
                        : std::make_shared<std::vector<Time>>(threads_);
  for (std::uint32_t index = 0; index < thread.block->size; ++index) {
    Time& time = (*times)[thread.block->first_thread + index];
    time = std::max(time, barrier_horizon(thread, index));
  }
  (*times)[thread.id] = advance();
  thread.clocks.released[block_scope] = thread.clocks.released[scope] = times;
}

void RaceDetector::acquire(Thread& thread, Scope scope) {
  ThreadClocks& clocks = thread.clocks;
  clocks.acquired =
      join(join(clocks.acquired, clocks.observed[scope]), clocks.observed[block_scope]);
}

void RaceDetector::share_clocks(std::span<Thread* const> threads) const {
  if (!has_clocks_) return;
  ThreadClocks all;
  const ThreadClocks* previous = nullptr;
  for (const Thread* thread : threads) {
    const auto add = [&](auto part) {
      if (previous != nullptr && part(*previous) == part(thread->clocks)) return;
      part(all) = join(part(all), part(thread->clocks));
    };
    add([](auto& clocks) -> auto& { return clocks.acquired; });
    for (const Scope scope : {block_scope, device_scope}) {
      add([&](auto& clocks) -> auto& { return clocks.released[scope]; });
      add([&](auto& clocks) -> auto& { return clocks.observed[scope]; });
    }
    previous = &thread->clocks;
  }
  for (Thread* thread : threads) thread->clocks = all;
}

}  // namespace kiln::emulator
