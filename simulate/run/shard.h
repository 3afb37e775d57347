#pragma once

#include <cstdint>

namespace kiln {

/// One of `count` contiguous ranges of episodes, whose sizes differ by at most one.
struct Shard {
  std::int64_t index = 0;
  std::int64_t count = 1;

  std::int64_t first(std::int64_t episodes) const { return episodes * index / count; }
  std::int64_t size(std::int64_t episodes) const {
    return Shard{index + 1, count}.first(episodes) - first(episodes);
  }
};

}  // namespace kiln
