// Small operations on whole lists.
#pragma once

#include <algorithm>
#include <iterator>
#include <span>
#include <vector>

#include "core/vector.h"

namespace kiln {

/// Sorts, and keeps one of each.
template <class T>
void sort_distinct(std::vector<T>& items) {
  std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

template <class T>
std::vector<T> concatenated(std::vector<std::vector<T>> lists) {
  std::size_t count = 0;
  for (const std::vector<T>& list : lists) count += list.size();
  std::vector<T> all;
  all.reserve(count);
  for (std::vector<T>& list : lists) std::ranges::move(list, std::back_inserter(all));
  return all;
}

template <class T>
std::vector<T> items_at(std::span<const T> items, std::span<const std::int32_t> indices) {
  std::vector<T> chosen;
  chosen.reserve(indices.size());
  for (const std::int32_t index : indices) chosen.push_back(items[index]);
  return chosen;
}

inline std::vector<Vec3d> widened(std::span<const Vec3f> points) {
  std::vector<Vec3d> wide;
  wide.reserve(points.size());
  for (const Vec3f& point : points) wide.push_back(to_double(point));
  return wide;
}

inline std::vector<Vec3f> narrowed(std::span<const Vec3d> points) {
  std::vector<Vec3f> narrow;
  narrow.reserve(points.size());
  for (const Vec3d& point : points) narrow.push_back(to_float(point));
  return narrow;
}

}  // namespace kiln
