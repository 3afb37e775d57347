// Union-find in which a set is named by its lowest member.
//
// Parents only ever fall, so threads may find and join at once, and the roots do not depend on
// their order. `parent(item)` gives a reference; a parent at or above the item marks a root.
#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

#include "core/atomics.h"
#include "core/scalar.h"

namespace kiln {

/// The lowest member of the item's set, found with path halving.
template <class Parent>
KILN_INLINE std::int32_t find_root(Parent parent, std::int32_t item) {
  for (std::int32_t above; (above = atomic_load(parent(item))) < item;) {
    const std::int32_t next = min(atomic_load(parent(above)), above);
    // The item is no root and never becomes one, so any ancestor will do as its parent.
    if (next < above) atomic_set(parent(item), next);
    item = next;
  }
  return item;
}

/// Returns whether the two were in different sets.
template <class Parent>
KILN_INLINE bool join_sets(Parent parent, std::int32_t a, std::int32_t b) {
  for (bool apart = false;; apart = true) {
    a = find_root(parent, a);
    b = find_root(parent, b);
    if (a == b) return apart;
    const std::int32_t higher = max(a, b);
    b = min(a, b);
    // If another thread gave `higher` a parent first, that parent's set is joined next.
    const std::int32_t seen = atomic_load(parent(higher));
    if (seen >= higher && atomic_replace(parent(higher), seen, b)) return true;
    a = higher;
  }
}

/// The sets of 0 ... count - 1, for one thread.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t count) : parents_(count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  std::int32_t find(std::int32_t item) {
    return find_root([this](std::int32_t at) -> auto& { return parents_[at]; }, item);
  }

  /// It needs no atomic exchange, which would cost more than the search.
  void join(std::int32_t a, std::int32_t b) {
    a = find(a);
    b = find(b);
    parents_[max(a, b)] = min(a, b);
  }

  /// The set of each item.
  std::vector<std::int32_t> roots() && {
    for (std::int32_t& parent : parents_) parent = parents_[parent];  // Parents come first.
    return std::move(parents_);
  }

 private:
  std::vector<std::int32_t> parents_;
};

}  // namespace kiln
