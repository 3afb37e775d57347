#include <gtest/gtest.h>
#include <algorithm>
#include <array>
#include <random>
#include <thread>
#include <utility>

#include "core/union_find.h"

namespace kiln {

namespace {

TEST(UnionFind, ThreadsFindTheLowestMemberOfEachSet) {
  constexpr std::int32_t count = 2000;
  std::mt19937 random(1);
  std::vector<std::array<std::int32_t, 2>> edges(count / 2);
  for (auto& edge : edges)
    std::ranges::generate(edge, [&] { return static_cast<std::int32_t>(random() % count); });

  std::vector<std::int32_t> lowest(count);
  std::iota(lowest.begin(), lowest.end(), 0);
  std::vector<std::int32_t> parents = lowest;
  for (bool changed = true; std::exchange(changed, false);) {
    for (const auto [a, b] : edges) {
      changed = changed || lowest[a] != lowest[b];
      lowest[a] = lowest[b] = min(lowest[a], lowest[b]);
    }
  }

  const auto parent = [&](std::int32_t item) -> auto& { return parents[item]; };
  const auto join_all = [&] {
    for (const auto [a, b] : edges) join_sets(parent, a, b);
  };
  std::thread other(join_all);
  join_all();
  other.join();
  DisjointSets sets(count);
  for (const auto [a, b] : edges) sets.join(a, b);
  for (std::int32_t item = 0; item < count; ++item)
    ASSERT_EQ(find_root(parent, item), lowest[item]);
  EXPECT_EQ(std::move(sets).roots(), lowest);
}

}  // namespace

}  // namespace kiln
