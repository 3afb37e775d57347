#include "cook/open_shells.h"

#include <algorithm>
#include <utility>

#include "cook/triangle_tree.h"
#include "core/threads.h"

namespace kiln {
namespace {

/// A cube without one face reaches about 0.38, and half a sphere about 0.25.
constexpr double decisive_winding = 0.3;

/// Sums over triangles, with positions from any one origin.
struct SurfaceSums {
  double area = 0;
  Vec3d facing{};   ///< The sum of vector areas.
  Vec3d moment{};   ///< The sum of area times position.
  double flux = 0;  ///< The sum of vector area dot position.

  void add(const Vec3d& position, const Vec3d& vector) {
    const double size = length(vector);
    *this = {area + size, facing + vector, moment + position * size, flux + dot(vector, position)};
  }

  /// 1 for a surface that wraps round its centroid and faces away, -1 if it faces it, otherwise 0.
  int side() const {
    if (!(length(facing) < 0.5 * area)) return 0;
    return flux < dot(facing, moment) / area ? -1 : 1;
  }
};

Triangle as_its_shell_winds(const Mesh& mesh, const Shells& shells, std::size_t t) {
  const auto [a, b, c] = mesh.triangles[t];
  return shells.reversed[t] ? Triangle{a, c, b} : Triangle{a, b, c};
}

/// One for each shell, and a last for the whole mesh.
std::vector<SurfaceSums> shell_sums(const Mesh& mesh, const Shells& shells) {
  std::vector<SurfaceSums> sums(shells.count + 1);
  for (std::size_t t = 0; t < mesh.triangles.size(); ++t) {
    const Corners corners = corners_of(mesh, as_its_shell_winds(mesh, shells, t));
    const Vec3d position = centroid_of(corners) - to_double(mesh.vertices[0]);
    sums[shells.of_triangle[t]].add(position, vector_area(corners));
    sums.back().add(position, vector_area(corners));
  }
  return sums;
}

/// For each shell, the mean winding number on it, from triangles picked evenly by area.
std::vector<double> winding_on_shells(Mesh mesh, const Shells& shells,
                                      const std::vector<SurfaceSums>& sums) {
  constexpr double picks_per_shell = 32;
  for (std::size_t t = 0; t < mesh.triangles.size(); ++t)
    mesh.triangles[t] = as_its_shell_winds(mesh, shells, t);
  const TriangleTree tree(mesh);
  std::vector<double> picks_due(shells.count, 0.5);
  std::vector<std::pair<std::size_t, double>> picks;  // A triangle, and its weight.
  for (std::size_t t = 0; t < mesh.triangles.size(); ++t) {
    const std::int32_t shell = shells.of_triangle[t];
    const double area = length(vector_area(tree.triangles()[t]));
    if (area == 0) continue;
    picks_due[shell] += picks_per_shell * area / sums[shell].area;
    const int count = static_cast<int>(picks_due[shell]);
    picks_due[shell] -= count;
    if (count > 0) picks.emplace_back(t, count / picks_per_shell);
  }
  std::vector<double> in_front(picks.size());
  parallel_for(picks.size(), [&](std::size_t i) {
    const Corners& corners = tree.triangles()[picks[i].first];
    const Vec3d normal = vector_area(corners);
    in_front[i] =
        tree.winding_number(centroid_of(corners) + normal * (1e-4 / sqrt(length(normal))));
  });
  std::vector<double> means(shells.count);
  for (std::size_t i = 0; i < picks.size(); ++i)
    means[shells.of_triangle[picks[i].first]] += (in_front[i] + 0.5) * picks[i].second;
  return means;
}

}  // namespace

OpenShellVerdict judge_open_shells(const Mesh& mesh, const Shells& shells) {
  OpenShellVerdict verdict{std::vector<bool>(shells.count), std::vector<bool>(shells.count)};
  if (shells.closed == shells.count) return verdict;
  const std::vector<SurfaceSums> sums = shell_sums(mesh, shells);
  if (std::ranges::none_of(sums, [](const SurfaceSums& s) { return s.side() < 0; })) return verdict;

  const std::vector<double> winding = winding_on_shells(mesh, shells, sums);
  // A solid or a sheet that stands in front of a surface all round it shows that to be a room.
  bool is_room = false;
  for (std::int32_t shell = 0; shell < shells.count; ++shell) {
    const int side = sums[shell].side();
    is_room = is_room || (side >= 0 && winding[shell] - 0.5 * side < -0.5 - decisive_winding);
  }
  for (std::int32_t shell = 0; shell < shells.count; ++shell) {
    if (shell >= shells.closed) {
      verdict.is_inside_out[shell] = !is_room && winding[shell] < -decisive_winding;
    } else {
      verdict.is_in_open_solid[shell] = sums[shell].side() < 0 && winding[shell] > 0;
    }
  }
  return verdict;
}

}  // namespace kiln
