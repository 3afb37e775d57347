#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "core/vector.h"

namespace kiln {

/// Numbers distinct positions in the order in which they first come. -0 and +0 are one.
class VertexMerger {
 public:
  explicit VertexMerger(std::size_t expected);

  /// Writes the number of each position. Hundreds at a time hide the wait for memory.
  void add(std::span<const Vec3f> positions, std::int32_t* numbers);

  std::size_t size() const { return vertices_.size(); }
  std::vector<Vec3f> take() && { return std::move(vertices_); }

 private:
  void add_batch(std::span<const Vec3f> positions, std::int32_t* numbers);
  void grow();

  /// 0 if empty. The bits that index the table hold a vertex's number plus one, and those above
  /// hold the rest of its hash, so most wrong guesses never touch `vertices_`.
  std::vector<std::uint32_t> slots_;
  std::vector<Vec3f> vertices_;
};

}  // namespace kiln
