// A sparse symmetric matrix of 3 x 3 blocks, whose pattern grows as blocks are added.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/matrix.h"

namespace kiln::elastic {

class BlockMatrix {
 public:
  /// A block below the diagonal.
  struct Entry {
    std::int32_t row, column;
    std::int32_t next;  ///< In its column, or -1.

    bool operator==(const Entry&) const = default;
  };

  std::int32_t size() const { return static_cast<std::int32_t>(diagonal.size()); }
  /// How many of `entries` keep_pattern() has kept.
  std::size_t kept_count() const { return kept_count_; }

  /// Makes the present pattern the one that reset() returns to.
  void keep_pattern() {
    kept_heads_ = heads_;
    kept_count_ = entries.size();
  }

  void reset(std::int32_t size) {
    heads_ = kept_heads_;
    heads_.resize(size, -1);
    diagonal.resize(size);
    entries.resize(kept_count_);
    values.resize(kept_count_);
  }

  void set_zero() {
    std::ranges::fill(diagonal, Mat3d{});
    std::ranges::fill(values, Mat3d{});
  }

  /// Adds `block` at (row, column), and so its transpose at (column, row) if those differ.
  KILN_INLINE void add(std::int32_t row, std::int32_t column, const Mat3d& block) {
    Mat3d& sum = row == column ? diagonal[row] : at(std::max(row, column), std::min(row, column));
    sum = sum + (row < column ? transposed(block) : block);
  }

  std::vector<Mat3d> diagonal;
  std::vector<Entry> entries;
  std::vector<Mat3d> values;  ///< For each entry.

 private:
  KILN_INLINE Mat3d& at(std::int32_t row, std::int32_t column) {
    for (std::int32_t i = heads_[column]; i >= 0; i = entries[i].next) {
      if (entries[i].row == row) return values[i];
    }
    return insert(row, column);
  }

  [[gnu::noinline]] Mat3d& insert(std::int32_t row, std::int32_t column) {
    entries.push_back({row, column, heads_[column]});
    heads_[column] = static_cast<std::int32_t>(values.size());
    return values.emplace_back();
  }

  std::vector<std::int32_t> heads_, kept_heads_;
  std::size_t kept_count_ = 0;
};

}  // namespace kiln::elastic
