// The threads that share one item of a for_each_group stage: a warp on a GPU, and one thread on a
// CPU.
//
// Every thread runs the whole kernel, so it must write memory only within each() and once(), and
// branch only on what all threads agree on.
#pragma once

#include <cstdint>
#include <utility>

#include "core/scalar.h"
#include "core/span.h"

namespace kiln {

class Group {
 public:
  static constexpr std::int32_t threads = 32;

  /// `backwards` lets a CPU show that a kernel does not depend on the order within each().
  KILN_INLINE explicit Group(bool backwards = false) : backwards_(backwards) {}

  /// Calls `work(i)` for each i below `count`, in any order. All see what it wrote afterwards.
  template <class Work>
  KILN_INLINE void each(std::int32_t count, Work work) const {
#ifdef __CUDA_ARCH__
    __syncwarp();  // No thread may still be reading what this overwrites.
    for (std::int32_t i = lane(); i < count; i += threads) work(i);
    __syncwarp();
#else
    for (std::int32_t i = 0; i < count; ++i) work(backwards_ ? count - 1 - i : i);
#endif
  }

  template <class Work>
  KILN_INLINE void once(Work work) const {
    each(1, [&](std::int32_t /*i*/) { work(); });
  }

  /// Within each(): adds to a count that other threads of the group add to. Returns its old value.
  KILN_INLINE static std::int32_t add(std::int32_t& count, std::int32_t more) {
#ifdef __CUDA_ARCH__
    return atomicAdd(&count, more);
#else
    return (count += more) - more;
#endif
  }

  /// Stream compaction: calls `put(place, i)` for each i below `count` for which `keeps(i)`, with
  /// places that rise from 0, and returns how many there are. A CPU, to spare a branch, also calls
  /// it for the others, with the place of the next.
  template <class Keeps, class Put>
  KILN_INLINE std::int32_t select(std::int32_t count, Keeps keeps, Put put) const {
    std::int32_t kept = 0;
#ifdef __CUDA_ARCH__
    __syncwarp();
    for (std::int32_t first = 0; first < count; first += threads) {
      const bool is_kept = first + lane() < count && keeps(first + lane());
      const std::uint32_t votes = __ballot_sync(~0U, is_kept);
      if (is_kept) put(kept + __popc(votes & ((1U << lane()) - 1)), first + lane());
      kept += __popc(votes);
    }
    __syncwarp();
#else
    for (std::int32_t i = 0; i < count; ++i) {
      put(kept, i);
      kept += static_cast<std::int32_t>(keeps(i));
    }
#endif
    return kept;
  }

  /// Replaces each value with the sum of those before it, and returns the sum of all. A value
  /// consists of integers, so that the order of the additions does not matter.
  template <class T>
  KILN_INLINE T scan(Span<T> values) const {
    T sum{};
#ifdef __CUDA_ARCH__
    __syncwarp();
    for (std::int32_t first = 0; first < values.size; first += threads) {
      const std::int32_t own = first + lane();
      T through = own < values.size ? values[own] : T{};
      for (int apart = 1; apart < threads; apart *= 2) {
        const T earlier = from_lane(through, lane() - apart);
        if (lane() >= apart) through = earlier + through;
      }
      const T before = from_lane(through, lane() - 1);
      if (own < values.size) values[own] = lane() == 0 ? sum : sum + before;
      sum = sum + from_lane(through, threads - 1);
    }
    __syncwarp();
#else
    for (T& value : values) value = std::exchange(sum, sum + value);
#endif
    return sum;
  }

  /// The ordered sum of `term(i)`, which has the same bits on every backend: each thread adds every
  /// 32nd term in turn, and their sums are added in a fixed tree.
  template <class Term>
  KILN_INLINE double sum(std::int32_t count, Term term) const {
    return reduce(count, 0, term, [](double a, double b) { return a + b; });
  }

  /// The largest of 0 and `term(i)`, for stopping tests.
  template <class Term>
  KILN_INLINE double largest(std::int32_t count, Term term) const {
    return reduce(count, 0, term, [](double a, double b) { return max(b, a); });
  }

 private:
#ifdef __CUDA_ARCH__
  __device__ static std::int32_t lane() { return static_cast<std::int32_t>(threadIdx.x % threads); }

  template <class T>
  __device__ static T from_lane(T value, std::int32_t source) {
    std::int32_t words[sizeof(T) / sizeof(std::int32_t)];
    memcpy(words, &value, sizeof value);
    for (std::int32_t& word : words) word = __shfl_sync(~0U, word, source & (threads - 1));
    memcpy(&value, words, sizeof value);
    return value;
  }
#endif

  template <class Term, class Combine>
  KILN_INLINE static double reduce(std::int32_t count, double start, Term term, Combine combine) {
    const auto share_of = [&](std::int32_t thread) {
      double share = start;
      for (std::int32_t i = thread; i < count; i += threads) share = combine(share, term(i));
      return share;
    };
#ifdef __CUDA_ARCH__
    double share = share_of(lane());
    for (int apart = threads / 2; apart > 0; apart /= 2) {
      share = combine(share, __shfl_down_sync(~0U, share, apart));
    }
    return __shfl_sync(~0U, share, 0);
#else
    double shares[threads];
    for (std::int32_t thread = 0; thread < threads; ++thread) shares[thread] = share_of(thread);
    for (int apart = threads / 2; apart > 0; apart /= 2) {
      for (int i = 0; i < apart; ++i) shares[i] = combine(shares[i], shares[i + apart]);
    }
    return shares[0];
#endif
  }

  [[maybe_unused]] bool backwards_;
};

}  // namespace kiln
