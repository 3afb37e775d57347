#include "cook/convex_hull.h"

#include <fmt/core.h>
#include <libqhull_r/qhull_ra.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <new>

#include "cook/boxes.h"
#include "cook/hull_subset.h"
#include "cook/lists.h"
#include "core/bounds.h"
#include "core/error.h"

namespace kiln {
namespace {

using HullPolygons = std::vector<std::vector<std::int32_t>>;

/// Two units in the last place of a float32, relative to its size.
constexpr double hull_rounding = 2.4e-7;

/// One run of Qhull, whose messages go to memory.
class QhullRun {
 public:
  QhullRun(std::vector<Vec3d> points, std::string command)
      : points_(std::move(points)), log_(fmemopen(nullptr, 256, "w+")) {
    if (log_ == nullptr) throw std::bad_alloc();
    qh_zero(qh_.get(), log_);
    status_ = qh_new_qhull(qh_.get(), 3, static_cast<int>(points_.size()), &points_[0].x, False,
                           command.data(), nullptr, log_);
  }
  QhullRun(const QhullRun&) = delete;
  QhullRun& operator=(const QhullRun&) = delete;
  ~QhullRun() {
    int unfreed_blocks = 0;
    int unfreed_bytes = 0;
    qh_freeqhull(qh_.get(), False);
    qh_memfreeshort(qh_.get(), &unfreed_blocks, &unfreed_bytes);
    std::fclose(log_);
  }

  /// Empty if the run failed.
  HullPolygons polygons() {
    if (status_ == qh_ERRmem) throw std::bad_alloc();
    HullPolygons result;
    if (status_ != qh_ERRnone) return result;
    qhT* qh = qh_.get();
    // Walking a broken face jumps back here. Nothing that needs destroying is made in between.
    qh->NOerrexit = False;
    result.resize(qh->num_facets);
    if (setjmp(qh->errexit) != 0) return {};  // NOLINT(cert-err52-cpp)
    read_faces(result.data());
    qh->NOerrexit = True;
    return result;
  }

 private:
  void read_faces(std::vector<std::int32_t>* polygon) {
    qhT* qh = qh_.get();
    for (facetT* facet = qh->facet_list; facet->next != nullptr; facet = facet->next, ++polygon) {
      setT* corners = qh_facet3vertex(qh, facet);
      // Qhull lists them clockwise.
      for (int k = qh_setsize(qh, corners) - 1; k >= 0; --k) {
        polygon->push_back(qh_pointid(qh, SETelemt_(corners, k, vertexT)->point));
      }
      qh_settempfree(qh, &corners);
    }
  }

  std::vector<Vec3d> points_;
  std::unique_ptr<qhT> qh_ = std::make_unique<qhT>();
  FILE* log_;
  int status_ = 0;
};

/// Removes the vertices that merging left in the middle of an edge. False if that breaks a face.
bool drop_edge_vertices(HullPolygons& polygons, std::size_t point_count) {
  std::vector<int> faces_at(point_count, 0);
  std::size_t corner_count = 0;
  for (const auto& polygon : polygons) {
    for (const std::int32_t corner : polygon) ++faces_at[corner];
  }
  for (auto& polygon : polygons) {
    std::erase_if(polygon, [&](std::int32_t corner) { return faces_at[corner] < 3; });
    if (polygon.size() < 3) return false;
    corner_count += polygon.size();
  }
  const std::size_t vertex_count = std::ranges::count_if(faces_at, [](int n) { return n >= 3; });
  return 2 * (vertex_count + polygons.size()) == corner_count + 4;  // Euler's formula.
}

/// Merging can fail on nearly degenerate input, so each try merges less, and the last joggles.
HullPolygons hull_polygons(const std::vector<Vec3d>& points, double tolerance) {
  for (const std::string& command : {fmt::format("qhull Pp Q5 C-{:.3e}", tolerance),
                                     fmt::format("qhull Pp Q5 C-{:.3e}", tolerance / 30),
                                     std::string("qhull Pp"), std::string("qhull Pp QJ")}) {
    HullPolygons polygons = QhullRun(points, command).polygons();
    if (drop_edge_vertices(polygons, points.size())) return polygons;
  }
  throw InputError({}, "no convex hull could be built", "check the mesh, or cook with --hulls 0");
}

/// The points about their own centre, in units of their size, and spread out if they are flat.
struct HullInput {
  std::vector<Vec3d> points;
  Vec3d center{};
  double size = 0;
  double tolerance = 0;
  int copies = 1;  ///< How many points each input point became.
};

/// Replaces each point by two, on either side of the plane through `origin`.
void thicken_across(HullInput& input, const Vec3d& origin, const Vec3d& normal, double thickness) {
  std::vector<Vec3d> spread;
  spread.reserve(2 * input.points.size());
  for (const Vec3d& point : input.points) {
    const Vec3d on_plane = point - normal * dot(point - origin, normal);
    spread.push_back(on_plane - normal * (thickness / 2));
    spread.push_back(on_plane + normal * (thickness / 2));
  }
  input.points = std::move(spread);
  input.copies *= 2;
}

HullInput hull_input(std::span<const Vec3d> points) {
  Boundsd box{points[0], points[0]};
  for (const Vec3d& point : points) box = merged(box, point);
  const double reach = farthest_coordinate(box);
  const double extent = max_component(box.size());
  HullInput input{.center = box.center(), .size = extent > 0 ? extent : max(reach, 1.0)};
  input.points.reserve(points.size());
  for (const Vec3d& point : points) input.points.push_back((point - input.center) / input.size);

  const double rounding = hull_rounding * reach / input.size;
  const double noise = clamp(rounding, 1e-6, 1e-3);
  const double thickness = max(1e-4, 4 * rounding);
  const auto [a, b, c, d] = spanning_points(input.points);
  const Vec3d origin = input.points[a];
  const Vec3d along = extent > 0 ? normalized(input.points[b] - origin) : Vec3d{1, 0, 0};
  const Vec3d across = cross(along, input.points[c] - origin);
  const bool is_line = length(across) <= noise;
  const Vec3d normal = is_line ? perpendicular(along) : normalized(across);
  const double height = abs(dot(normal, input.points[d] - origin));
  const bool is_flat = is_line || height <= noise;
  if (is_flat) thicken_across(input, origin, normal, thickness);
  if (is_line) thicken_across(input, origin, cross(along, normal), thickness);
  if (extent == 0) thicken_across(input, origin, along, thickness);
  input.tolerance = min(min(noise, 1e-5), 0.01 * (is_flat ? thickness : height));
  return input;
}

std::vector<std::int32_t> points_in_use(const HullPolygons& polygons) {
  std::vector<std::int32_t> used;
  for (const auto& polygon : polygons) used.insert(used.end(), polygon.begin(), polygon.end());
  sort_distinct(used);
  return used;
}

/// The points that stand out most: those that Qhull, adding the farthest each time, takes first.
std::vector<std::int32_t> outstanding_points(const HullInput& input, std::int64_t count) {
  const std::string command = fmt::format("qhull Pp Q5 Q9 TA{} C-{:.3e}", count, input.tolerance);
  return points_in_use(QhullRun(input.points, command).polygons());
}

HullPolygons polygons_of_subset(const HullInput& input, const std::vector<std::int32_t>& subset) {
  HullPolygons polygons = hull_polygons(items_at<Vec3d>(input.points, subset), input.tolerance);
  for (auto& polygon : polygons) {
    for (std::int32_t& corner : polygon) corner = subset[corner];
  }
  return polygons;
}

/// The full hull of a dense scan takes seconds, and a limited one needs only a part of it.
HullPolygons limited_polygons(const HullInput& input, int limit) {
  const std::int64_t enough = std::int64_t{24} * max(limit, 64);
  std::vector<std::int32_t> candidates;
  if (std::ssize(input.points) > enough) candidates = outstanding_points(input, enough);
  if (candidates.empty() || std::ssize(candidates) <= limit) {
    HullPolygons polygons = candidates.empty() ? hull_polygons(input.points, input.tolerance)
                                               : polygons_of_subset(input, candidates);
    candidates = points_in_use(polygons);
    if (std::ssize(candidates) <= limit) return polygons;
  }
  std::vector<std::int32_t> chosen =
      largest_hull_subset(items_at<Vec3d>(input.points, candidates), limit);
  for (std::int32_t& index : chosen) index = candidates[index];
  return polygons_of_subset(input, chosen);
}

ConvexFace convex_face(const std::vector<Vec3d>& vertices, std::vector<std::int32_t> corners) {
  const Vec3d origin = vertices[corners[0]];
  Vec3d area{};
  for (std::size_t k = 2; k < corners.size(); ++k) {
    area += cross(vertices[corners[k - 1]] - origin, vertices[corners[k]] - origin);
  }
  const Vec3d normal = length_squared(area) > 0 ? normalized(area) : Vec3d{0, 0, 1};
  double offset = dot(normal, origin);
  for (const std::int32_t corner : corners) offset = max(offset, dot(normal, vertices[corner]));
  return {normal, offset, std::move(corners)};
}

}  // namespace

ConvexHull convex_hull(std::span<const Vec3d> points, int max_vertices) {
  if (points.empty()) return {};
  const HullInput input = hull_input(points);
  HullPolygons polygons = max_vertices > 0 ? limited_polygons(input, max(max_vertices, 4))
                                           : hull_polygons(input.points, input.tolerance);
  const std::vector<std::int32_t> used = points_in_use(polygons);

  ConvexHull hull{.thickened = input.copies > 1};
  for (const std::int32_t index : used) {
    hull.source.push_back(index / input.copies);
    hull.vertices.push_back(hull.thickened ? input.center + input.points[index] * input.size
                                           : points[index]);
  }
  // The order in which Qhull found the faces must not reach the result.
  for (auto& polygon : polygons) {
    for (std::int32_t& corner : polygon) {
      corner = static_cast<std::int32_t>(std::ranges::lower_bound(used, corner) - used.begin());
    }
    std::ranges::rotate(polygon, std::ranges::min_element(polygon));
  }
  std::ranges::sort(polygons);
  for (auto& polygon : polygons)
    hull.faces.push_back(convex_face(hull.vertices, std::move(polygon)));
  return hull;
}

ConvexHull convex_hull(std::span<const Vec3f> points, int max_vertices) {
  return convex_hull(widened(points), max_vertices);
}

Meshd hull_mesh(const ConvexHull& hull) {
  Meshd mesh{.vertices = hull.vertices};
  for (const ConvexFace& face : hull.faces) {
    for (std::size_t k = 2; k < face.corners.size(); ++k) {
      mesh.triangles.push_back({face.corners[0], face.corners[k - 1], face.corners[k]});
    }
  }
  return mesh;
}

double hull_volume(const ConvexHull& hull) {
  double six_volumes = 0;
  for (const ConvexFace& face : hull.faces) {
    const auto corner = [&](std::size_t k) {
      return hull.vertices[face.corners[k]] - hull.vertices[0];
    };
    for (std::size_t k = 2; k < face.corners.size(); ++k) {
      six_volumes += dot(corner(0), cross(corner(k - 1), corner(k)));
    }
  }
  return six_volumes / 6;
}

Hull to_hull(const ConvexHull& hull) { return narrowed(hull.vertices); }

}  // namespace kiln
