#include "fracture/bonds.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/threads.h"

namespace kiln {
namespace {

struct OutlinePoint {
  double x, y;
  std::size_t index;
};

/// Counter-clockwise about the normal. Andrew's monotone chain.
std::vector<Vec3f> convex_outline(const std::vector<Vec3d>& corners, const Bond& bond) {
  const Vec3d u = perpendicular(bond.normal);
  const Vec3d v = cross(bond.normal, u);
  std::vector<OutlinePoint> points;
  points.reserve(corners.size());
  for (std::size_t i = 0; i < corners.size(); ++i) {
    points.push_back({dot(u, corners[i] - bond.centroid), dot(v, corners[i] - bond.centroid), i});
  }
  std::ranges::sort(points, {}, [](const auto& p) { return std::tuple{p.x, p.y, p.index}; });
  const auto turn = [](const OutlinePoint& a, const OutlinePoint& b, const OutlinePoint& c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
  };
  std::vector<OutlinePoint> chain;
  for (int half = 0; half < 2; ++half) {
    const std::size_t base = chain.size();
    for (const OutlinePoint& p : points) {
      while (chain.size() >= base + 2 && turn(chain[chain.size() - 2], chain.back(), p) <= 0) {
        chain.pop_back();
      }
      chain.push_back(p);
    }
    chain.pop_back();
    std::ranges::reverse(points);
  }
  // Rounding leaves corners in the middle of straight sides.
  for (std::size_t i = 0; i < chain.size();) {
    const OutlinePoint& before = chain[(i + chain.size() - 1) % chain.size()];
    if (turn(before, chain[i], chain[(i + 1) % chain.size()]) > 1e-6 * bond.area) {
      ++i;
    } else {
      chain.erase(chain.begin() + static_cast<std::ptrdiff_t>(i));
    }
  }
  std::vector<Vec3f> outline;
  outline.reserve(chain.size());
  for (const OutlinePoint& p : chain) outline.push_back(to_float(corners[p.index]));
  return outline;
}

/// The two pieces in rising order, and the interface.
using BondKey = std::array<std::int32_t, 3>;

Bond bond_over(std::span<const BondKey> keys, const Interfaces& interfaces) {
  AreaMoments moments{interfaces.shared[keys[0][2]].moments.origin};
  Vec3d mean_normal{};
  Vec3d normal{};
  std::vector<Vec3d> corners;
  for (const BondKey& key : keys) {
    const Interface& common = interfaces.shared[key[2]];
    const CutPatch& patch = interfaces.patches[common.patches[0]];
    normal = patch.piece == key[0] ? patch.cut.normal : -patch.cut.normal;
    moments.add(common.moments);
    mean_normal += normal * common.moments.area;
    corners.insert(corners.end(), common.corners.begin(), common.corners.end());
  }
  // Chunks meet across several walls where a face is noisy or bent, or one took in a crumb.
  if (keys.size() > 1 && length(mean_normal) > 1e-3 * moments.area) {
    normal = normalized(mean_normal);
  }
  return bond_of_face({keys[0][0], keys[0][1]}, moments, normal, corners);
}

Bond merged_bond(std::span<const Bond> parts) {
  if (parts.size() == 1) return parts[0];
  AreaMoments moments{parts[0].centroid};
  Vec3d mean_normal{};
  std::vector<Vec3d> corners;
  for (const Bond& part : parts) {
    moments.add({.origin = part.centroid, .area = part.area, .second = part.second_moment});
    mean_normal += part.normal * part.area;
    for (const Vec3f& corner : part.outline) corners.push_back(to_double(corner));
  }
  // Faces on opposite sides of a chunk have no mean direction.
  const Bond& largest = *std::ranges::max_element(parts, {}, &Bond::area);
  const bool has_mean = length(mean_normal) > 1e-3 * moments.area;
  const Bond bond = bond_of_face(parts[0].chunks, moments,
                                 has_mean ? normalized(mean_normal) : largest.normal, corners);
  return bond.outline.size() >= 3 ? bond : largest;
}

}  // namespace

Bond bond_of_face(const std::array<std::int32_t, 2>& chunks, const AreaMoments& moments,
                  const Vec3d& normal, const std::vector<Vec3d>& corners) {
  Bond bond{.chunks = chunks,
            .area = moments.area,
            .normal = normal + Vec3d{},  // Adding zero turns -0 into 0.
            .centroid = moments.centroid(),
            .second_moment = moments.about_centroid()};
  bond.outline = convex_outline(corners, bond);
  return bond;
}

void order_ends(Bond& bond) {
  if (bond.chunks[0] <= bond.chunks[1]) return;
  std::swap(bond.chunks[0], bond.chunks[1]);
  bond.normal = Vec3d{} - bond.normal;
  std::ranges::reverse(bond.outline);
}

std::vector<Bond> merge_bonds(std::vector<Bond> bonds) {
  std::erase_if(bonds, [](const Bond& bond) { return bond.chunks[0] == bond.chunks[1]; });
  std::vector<std::pair<std::array<std::int32_t, 2>, std::size_t>> order;
  order.reserve(bonds.size());
  for (Bond& bond : bonds) {
    order_ends(bond);
    order.emplace_back(bond.chunks, order.size());
  }
  std::ranges::sort(order);
  std::vector<Bond> result;
  for (std::size_t first = 0, end = 0; first < order.size(); first = end) {
    std::vector<Bond> parts;
    for (; end < order.size() && order[end].first == order[first].first; ++end) {
      parts.push_back(std::move(bonds[order[end].second]));
    }
    result.push_back(merged_bond(parts));
  }
  return result;
}

std::vector<Bond> bonds_of(const Interfaces& interfaces, std::int32_t first_chunk) {
  std::vector<BondKey> keys;
  for (std::int32_t i = 0; i < std::ssize(interfaces.shared); ++i) {
    const Interface& common = interfaces.shared[i];
    const auto [a, b] = pieces_at(common, interfaces);
    if (a != b && common.moments.area > 0) keys.push_back({min(a, b), max(a, b), i});
  }
  std::ranges::sort(keys);
  std::vector<std::span<const BondKey>> pairs;
  for (std::size_t first = 0, end = 0; first < keys.size(); first = end) {
    while (end < keys.size() && keys[end][0] == keys[first][0] && keys[end][1] == keys[first][1]) {
      ++end;
    }
    pairs.emplace_back(&keys[first], end - first);
  }
  std::vector<Bond> bonds(pairs.size());
  parallel_for(pairs.size(), [&](std::size_t i) {
    bonds[i] = bond_over(pairs[i], interfaces);
    for (std::int32_t& chunk : bonds[i].chunks) chunk += first_chunk;
  });
  std::erase_if(bonds, [](const Bond& bond) { return bond.outline.size() < 3; });
  return bonds;
}

}  // namespace kiln
