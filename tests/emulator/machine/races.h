// Finds accesses by two threads of a launch that nothing orders, in whatever order they ran.
//
// One counter, the time, rises at each barrier and fence. A thread knows for every other a time
// before which that one's accesses precede its own: from its block's last barrier, from its warp's,
// or from a vector clock that came through a fence, a strong write, a strong read and a fence.
// Strong accesses are those that are atomic, volatile, relaxed, acquiring or releasing.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "tests/emulator/machine/memory.h"
#include "tests/emulator/machine/program.h"

namespace kiln::emulator {

using Time = std::uint32_t;

enum class Access { read, write, strong_read, strong_write, atomic };

constexpr bool is_write(Access access) {
  return access != Access::read && access != Access::strong_read;
}
constexpr bool is_strong(Access access) {
  return access != Access::read && access != Access::write;
}

inline constexpr std::uint32_t max_checked_threads = 1U << 27;

struct PastAccess {
  Time time;
  std::uint32_t thread : 27;
  std::uint32_t bytes : 4;  ///< A bit for each byte of the word.
  std::uint32_t wrote : 1;
};

/// Some of the latest accesses to four bytes. Dropping the rest can hide a race, but invents none.
struct WordHistory {
  PastAccess write, strong;
  std::array<PastAccess, 2> reads;
};

inline WordHistory* history_at(const Place& place) {
  return place.allocation->history + place.offset / 4;
}

/// A time for each thread of the launch, or null for none. It never changes once it is made.
using VectorClock = std::shared_ptr<const std::vector<Time>>;

enum Scope { block_scope, device_scope };

struct ThreadClocks {
  VectorClock acquired;
  std::array<VectorClock, 2> released;  ///< By Scope: what its strong writes pass on.
  std::array<VectorClock, 2> observed;  ///< By Scope: what its next fence acquires.
};

class RaceDetector {
 public:
  /// Histories from before `now` belong to earlier launches.
  RaceDetector(Time now, std::uint32_t threads) : now_(now), start_(now), threads_(threads) {}

  Time now() const { return now_; }
  Time start() const { return start_; }
  Time advance() { return ++now_; }
  bool has_clocks() const { return has_clocks_; }

  /// `since` is when the memory's present use began.
  template <Access Kind>
  void check(Thread& thread, const Instruction* in, Address address, std::uint32_t size,
             WordHistory* words, Time since);

  /// Does the work of check() for a plain access to whole words, unless another thread's access
  /// might conflict with it. Returns whether it did.
  template <Access Kind, std::uint32_t Words>
  bool check_uncontended(std::uint32_t thread, WordHistory* words) const {
    const auto is_harmless = [&](const PastAccess& past) {
      return past.thread == thread || past.time < start_;
    };
    const PastAccess present{now_, thread, 15, is_write(Kind)};
    for (WordHistory& word : std::span(words, Words)) {
      if (!is_harmless(word.write) || word.strong.time >= start_) return false;
      if constexpr (is_write(Kind)) {
        if (!is_harmless(word.reads[0]) || !is_harmless(word.reads[1])) return false;
        word.write = present;
      } else {
        word.reads[is_harmless(word.reads[0]) ? 0 : 1] = present;
      }
    }
    return true;
  }

  void release(Thread& thread, Scope scope);
  static void acquire(Thread& thread, Scope scope);
  /// Gives the threads at a barrier all that any of them has from fences.
  void share_clocks(std::span<Thread* const> threads) const;

 private:
  void pass_clocks(Thread& thread, Address address, Access kind);

  Time now_, start_;
  std::uint32_t threads_;
  bool has_clocks_ = false;
  /// What a strong read of an address observes, by the reader's block or `any_block`.
  std::map<std::pair<Address, std::uint32_t>, VectorClock> published_;
};

}  // namespace kiln::emulator
