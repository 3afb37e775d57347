#include "fracture/touch.h"

#include <algorithm>
#include <iterator>
#include <optional>

#include "cook/boxes.h"
#include "cook/lists.h"
#include "cook/mass.h"
#include "cook/triangle_tree.h"
#include "core/threads.h"
#include "fracture/bonds.h"
#include "fracture/flat_polygon.h"

namespace kiln {
namespace {

/// Where a triangle of the solid passes through the plane of a face.
struct SurfaceTrace {
  std::array<Vec3d, 2> ends;
  Vec3d across;  ///< A unit vector in the plane.
};

std::optional<SurfaceTrace> trace_of(const Corners& triangle, const Vec3d& origin,
                                     const Vec3d& normal) {
  SurfaceTrace trace{};
  std::size_t count = 0;
  for (int k = 0; k < 3; ++k) {
    const Vec3d& a = triangle[k];
    const Vec3d& b = triangle[(k + 1) % 3];
    const double over_a = dot(normal, a - origin);
    const double over_b = dot(normal, b - origin);
    if ((over_a > 0) != (over_b > 0)) {
      trace.ends[count++] = a + (b - a) * (over_a / (over_a - over_b));
    }
  }
  if (count == 0) return std::nullopt;
  const Vec3d across = cross(normal, cross(vector_area(triangle), normal));
  if (!(length_squared(across) > 0)) return std::nullopt;
  trace.across = normalized(across);
  return trace;
}

/// Sums the parts of faces that lie inside a solid.
class BuriedFaces {
 public:
  BuriedFaces(const TriangleTree& solid, const Boundsd& box, double gap)
      : solid_(solid), box_(box), gap_(gap), moments_{box.center()} {}

  void add(const Corners& face) {
    if (!(length_squared(vector_area(face)) > 0)) return;
    const Vec3d normal = normalized(vector_area(face));
    Fragment whole;
    for (const Vec3d& corner : face) whole.polygon.push_back(corner + normal * gap_);
    const Boundsd reach = box_of_points(whole.polygon);
    if (!overlaps(reach, box_)) return;
    solid_.for_each_near_segment(reach.low, reach.high, [&](std::int32_t t) {
      if (const auto trace = trace_of(solid_.triangles()[t], whole.polygon[0], normal)) {
        whole.traces.push_back(*trace);
      }
    });
    for (std::vector<Fragment> open{std::move(whole)}; !open.empty();) {
      Fragment fragment = std::move(open.back());
      open.pop_back();
      if (fragment.traces.empty()) {
        add_if_inside(fragment.polygon, normal);
      } else {
        divide(fragment, open);
      }
    }
  }

  [[nodiscard]] std::optional<Bond> bond(const std::array<std::int32_t, 2>& chunks) const {
    if (corners_.empty() || moments_.area <= abs(gap_) * length(box_of_points(corners_).size())) {
      return std::nullopt;
    }
    // A peg in a hole has no mean direction.
    const bool has_mean = length(mean_normal_) > 1e-3 * moments_.area;
    Bond result =
        bond_of_face(chunks, moments_, normalized(has_mean ? mean_normal_ : largest_), corners_);
    if (result.outline.size() < 3) return std::nullopt;
    return result;
  }

 private:
  /// A convex part of a face, and the traces that may cross it.
  struct Fragment {
    std::vector<Vec3d> polygon;
    std::vector<SurfaceTrace> traces;
  };

  void divide(const Fragment& fragment, std::vector<Fragment>& open) const {
    const SurfaceTrace& knife = fragment.traces[fragment.traces.size() / 2];
    const double slack = 1e-3 * abs(gap_);
    for (const Vec3d& inward : {knife.across, -knife.across}) {
      const auto is_in = [&](const Vec3d& p) { return dot(inward, p - knife.ends[0]) > slack; };
      if (std::ranges::none_of(fragment.polygon, is_in)) continue;
      Fragment& side = open.emplace_back(Fragment{fragment.polygon});
      clip_flat_polygon(side.polygon, knife.ends[0], inward);
      const Boundsd reach = inflated(box_of_points(side.polygon), slack);
      for (const SurfaceTrace& trace : fragment.traces) {
        if (&trace != &knife && std::ranges::any_of(trace.ends, is_in) &&
            overlaps(reach, box_of_points(trace.ends))) {
          side.traces.push_back(trace);
        }
      }
    }
  }

  void add_if_inside(std::vector<Vec3d>& polygon, const Vec3d& normal) {
    Vec3d middle{};
    for (const Vec3d& corner : polygon) middle += corner / static_cast<double>(polygon.size());
    if (!contains(box_, {middle, middle}) || solid_.winding_number(middle) < 0.5) return;
    for (Vec3d& corner : polygon) corners_.push_back(corner -= normal * gap_);
    for (std::size_t k = 2; k < polygon.size(); ++k) {
      const double area = dot(normal, vector_area({polygon[0], polygon[k - 1], polygon[k]}));
      moments_.add_triangle(polygon[0], polygon[k - 1], polygon[k], area);
      mean_normal_ += normal * area;
      if (area > length(largest_)) largest_ = normal * area;
    }
  }

  const TriangleTree& solid_;
  Boundsd box_;
  double gap_;
  AreaMoments moments_;
  Vec3d mean_normal_{};
  Vec3d largest_{};
  std::vector<Vec3d> corners_;
};

}  // namespace

std::vector<Bond> bonds_where_parts_touch(const std::vector<Chunk>& chunks,
                                          std::span<const PartChunk> leaves, double gap) {
  std::vector<BoxTree::Item> items;
  for (const PartChunk& leaf : leaves) {
    items.push_back({bounds_of(chunks[leaf.chunk].mesh), static_cast<std::int32_t>(items.size())});
  }
  const BoxTree tree(items);
  std::vector<std::vector<Bond>> of_leaf(leaves.size());
  parallel_for(leaves.size(), [&](std::size_t i) {
    const Boundsf& box = items[i].box;
    std::optional<TriangleTree> solid;
    tree.for_each_overlap(inflated(box, static_cast<float>(abs(gap))), [&](std::int32_t other) {
      if (leaves[other].part >= leaves[i].part) return;
      if (!solid) solid.emplace(chunks[leaves[i].chunk].mesh);
      BuriedFaces buried(*solid, to_double(box), gap);
      const Chunk& lender = chunks[leaves[other].chunk];
      for (std::size_t t = 0; t < lender.interior.size(); ++t) {
        if (lender.interior[t] == 0) buried.add(corners_of(lender.mesh, lender.mesh.triangles[t]));
      }
      if (auto bond = buried.bond({leaves[other].chunk, leaves[i].chunk})) {
        of_leaf[i].push_back(std::move(*bond));
      }
    });
  });
  return concatenated(std::move(of_leaf));
}

}  // namespace kiln
