// Parallel rays enter the solid at random points of its surface, evenly as seen along the rays.
// A ray is then drawn by the length of its chord through the solid, and a point on that chord.
#include "fracture/sites.h"

#include <algorithm>
#include <limits>

#include "cook/box_tree.h"
#include "cook/boxes.h"
#include "cook/mesh_edit.h"

namespace kiln {
namespace {

struct Chord {
  Vec3d entry;
  double length = std::numeric_limits<double>::infinity();
};

/// The axis with the largest shadow has the shortest chords, so fewest points share one.
int axis_of_largest_shadow(const Meshd& mesh) {
  Vec3d shadow{};
  for (const Triangle& triangle : mesh.triangles) shadow += abs(area_vector(mesh, triangle));
  return longest_axis(Boundsd{{}, shadow});
}

/// An index, with the chance of its step in the running sum.
std::size_t draw_weighted(const std::vector<double>& running_sum, RandomStream& random) {
  const auto found = std::ranges::upper_bound(running_sum, random.uniform(0, running_sum.back()));
  return std::min<std::size_t>(found - running_sum.begin(), running_sum.size() - 1);
}

std::vector<Chord> start_chords(const Meshd& mesh, int axis, std::size_t count,
                                RandomStream& random) {
  std::vector<double> shadow;
  shadow.reserve(mesh.triangles.size());
  double sum = 0;
  for (const Triangle& triangle : mesh.triangles) {
    sum += max(-area_vector(mesh, triangle)[axis], 0.0);
    shadow.push_back(sum);
  }
  std::vector<Chord> chords(count);
  for (Chord& chord : chords) {
    const auto [a, b, c] = mesh.triangles[draw_weighted(shadow, random)];
    const double reach = sqrt(random.uniform());
    const double across = random.uniform();
    const Vec3d base = mesh.vertices[b] + (mesh.vertices[c] - mesh.vertices[b]) * across;
    chord.entry = mesh.vertices[a] + (base - mesh.vertices[a]) * reach;
  }
  return chords;
}

/// Ends each chord at the nearest triangle that faces the way it runs.
void end_chords(const Meshd& mesh, int axis, std::vector<Chord>& chords) {
  // Rounding keeps the order of coordinates, so the float32 boxes miss nothing.
  const Vec3d origin = chords[0].entry;
  const auto flat = [&](const Vec3d& point) {
    Vec3f rounded = to_float(point - origin);
    rounded[axis] = 0;
    return Boundsf{rounded, rounded};
  };
  std::vector<BoxTree::Item> entries;
  entries.reserve(chords.size());
  for (std::int32_t i = 0; i < std::ssize(chords); ++i)
    entries.push_back({flat(chords[i].entry), i});
  const BoxTree tree(std::move(entries));
  for (const Triangle& triangle : mesh.triangles) {
    const Vec3d normal = area_vector(mesh, triangle);
    if (normal[axis] <= 0) continue;
    const Vec3d& a = mesh.vertices[triangle[0]];
    const Vec3d& b = mesh.vertices[triangle[1]];
    const Vec3d& c = mesh.vertices[triangle[2]];
    tree.for_each_overlap(merged(merged(flat(a), flat(b)), flat(c)), [&](std::int32_t i) {
      const Vec3d& p = chords[i].entry;
      if (cross(a - p, b - p)[axis] < 0 || cross(b - p, c - p)[axis] < 0 ||
          cross(c - p, a - p)[axis] < 0) {
        return;
      }
      const double length = dot(normal, a - p) / normal[axis];
      if (length > 0) chords[i].length = min(chords[i].length, length);
    });
  }
  std::erase_if(chords, [](const Chord& chord) { return !is_finite(chord.length); });
}

}  // namespace

std::vector<Vec3d> points_inside(const Meshd& mesh, int count, RandomStream& random) {
  const int axis = axis_of_largest_shadow(mesh);
  std::vector<Chord> chords =
      start_chords(mesh, axis, 8 * static_cast<std::size_t>(count) + 256, random);
  end_chords(mesh, axis, chords);
  if (chords.empty()) return {};

  std::vector<double> lengths;
  lengths.reserve(chords.size());
  double sum = 0;
  for (const Chord& chord : chords) lengths.push_back(sum += chord.length);
  std::vector<Vec3d> points(count);
  for (Vec3d& point : points) {
    const Chord& chord = chords[draw_weighted(lengths, random)];
    point = chord.entry;
    point[axis] += chord.length * random.uniform();
  }
  return points;
}

// Priority sampling from a large even pool. Duffield, Lund and Thorup 2007.
std::vector<Vec3d> points_around(const Meshd& mesh, int count, const std::vector<Vec3d>& centers,
                                 double radius, RandomStream& random) {
  const std::vector<Vec3d> pool = points_inside(mesh, min(64 * count, 2 * count + 100000), random);
  if (pool.empty()) return {};
  std::vector<std::pair<double, std::size_t>> ranks;
  ranks.reserve(pool.size());
  for (const Vec3d& point : pool) {
    double nearest = std::numeric_limits<double>::infinity();
    for (const Vec3d& center : centers) nearest = min(nearest, length_squared(point - center));
    const double spread = radius * radius + nearest;
    ranks.emplace_back((1 - random.uniform()) * spread * spread, ranks.size());
  }
  std::ranges::sort(ranks);
  std::vector<Vec3d> points(count);
  for (int i = 0; i < count; ++i) points[i] = pool[ranks[i].second];
  return points;
}

}  // namespace kiln
