#pragma once

#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

namespace kiln {

/// Union-find over 0 ... count - 1. A set is named by its lowest member.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t count) : parent_(count) {
    std::iota(parent_.begin(), parent_.end(), 0);
  }

  std::int32_t find(std::int32_t item) {
    while (parent_[item] != item) item = parent_[item] = parent_[parent_[item]];
    return item;
  }

  void join(std::int32_t a, std::int32_t b) {
    a = find(a);
    b = find(b);
    if (a < b) parent_[b] = a;
    if (b < a) parent_[a] = b;
  }

  /// The set of each item.
  std::vector<std::int32_t> roots() && {
    for (std::int32_t& parent : parent_) parent = parent_[parent];  // Parents come first.
    return std::move(parent_);
  }

 private:
  std::vector<std::int32_t> parent_;
};

}  // namespace kiln
