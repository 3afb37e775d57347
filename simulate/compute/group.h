// The threads that share one item of a for_each_group stage: a warp on a GPU, and one thread on a
// CPU.
//
// Every thread runs the whole kernel, so it must write memory only within each() and once(), and
// branch only on what all threads agree on.
#pragma once

#include <cstdint>

#include "core/scalar.h"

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
    for (auto i = static_cast<std::int32_t>(threadIdx.x % threads); i < count; i += threads)
      work(i);
    __syncwarp();
#else
    for (std::int32_t i = 0; i < count; ++i) work(backwards_ ? count - 1 - i : i);
#endif
  }

  template <class Work>
  KILN_INLINE void once(Work work) const {
    each(1, [&](std::int32_t /*i*/) { work(); });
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
  template <class Term, class Combine>
  KILN_INLINE static double reduce(std::int32_t count, double start, Term term, Combine combine) {
    const auto share_of = [&](std::int32_t thread) {
      double share = start;
      for (std::int32_t i = thread; i < count; i += threads) share = combine(share, term(i));
      return share;
    };
#ifdef __CUDA_ARCH__
    double share = share_of(static_cast<std::int32_t>(threadIdx.x % threads));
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
