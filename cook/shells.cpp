#include "cook/shells.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "cook/box_tree.h"
#include "cook/mesh_edit.h"

namespace kiln {
namespace {

using ShellFacet = std::array<Vec3d, 3>;

Vec3d facet_normal(const ShellFacet& f) { return normalized(cross(f[1] - f[0], f[2] - f[0])); }

/// The heights of the corners over a plane, with those within `tolerance` of it set to zero.
Vec3d facet_heights(const ShellFacet& f, const Vec3d& origin, const Vec3d& normal,
                    double tolerance) {
  Vec3d heights{};
  for (int k = 0; k < 3; ++k) {
    const double height = dot(f[k] - origin, normal);
    heights[k] = abs(height) > tolerance ? height : 0;
  }
  return heights;
}

/// Where along `line` a facet meets the plane over which its corners have these heights.
std::pair<double, double> facet_span(const ShellFacet& f, const Vec3d& heights, const Vec3d& line) {
  std::pair<double, double> span{1e300, -1e300};
  for (int k = 0; k < 3; ++k) {
    const int next = (k + 1) % 3;
    if (heights[k] * heights[next] > 0 || heights[k] == heights[next]) continue;
    const double at =
        dot(f[k] + (f[next] - f[k]) * (heights[k] / (heights[k] - heights[next])), line);
    span = {min(span.first, at), max(span.second, at)};
  }
  return span;
}

/// For facets in one plane: whether `other` lies wholly outside an edge of `f`.
bool has_separating_edge(const ShellFacet& f, const ShellFacet& other, double tolerance) {
  for (int k = 0; k < 3; ++k) {
    const Vec3d inward = normalized(cross(facet_normal(f), f[(k + 1) % 3] - f[k]));
    if (max_component(facet_heights(other, f[k], inward, tolerance)) <= 0) return true;
  }
  return false;
}

/// Whether two outward facets pass through each other, or share area and face the same way.
/// Moller 1997, "A Fast Triangle-Triangle Intersection Test".
bool facets_cross(const ShellFacet& a, const ShellFacet& b, double tolerance) {
  const Vec3d normal_a = facet_normal(a);
  const Vec3d normal_b = facet_normal(b);
  const Vec3d heights_a = facet_heights(a, b[0], normal_b, tolerance);
  if (heights_a == Vec3d{}) {
    return dot(normal_a, normal_b) > 0.99 && !has_separating_edge(a, b, tolerance) &&
           !has_separating_edge(b, a, tolerance);
  }
  const Vec3d heights_b = facet_heights(b, a[0], normal_a, tolerance);
  const auto straddles = [](const Vec3d& h) {
    return min_component(h) < 0 && max_component(h) > 0;
  };
  if (!straddles(heights_a) || !straddles(heights_b)) return false;
  const Vec3d line = normalized(cross(normal_a, normal_b));
  const auto [low_a, high_a] = facet_span(a, heights_a, line);
  const auto [low_b, high_b] = facet_span(b, heights_b, line);
  return min(high_a, high_b) - max(low_a, low_b) > tolerance;
}

/// Whether the ray up from `point` passes through a facet. A ray through an edge or a corner counts
/// for just one of the facets that meet there.
bool ray_up_hits(const ShellFacet& f, const Vec3d& point) {
  bool is_under = false;
  for (int k = 0; k < 3; ++k) {
    Vec3d low = f[k] - point;
    Vec3d high = f[(k + 1) % 3] - point;
    if (low.y > high.y) std::swap(low, high);
    if (low.y <= 0 && high.y > 0 && low.x * high.y > high.x * low.y) is_under = !is_under;
  }
  const Vec3d normal = cross(f[1] - f[0], f[2] - f[0]);
  return is_under && dot(f[0] - point, normal) * normal.z > 0;
}

std::vector<double> closed_shell_volumes(const Mesh& mesh, const Shells& shells) {
  std::vector<double> volumes(shells.closed, 0.0);
  std::vector<std::int32_t> apex(shells.closed, -1);
  for (std::size_t t = 0; t < mesh.triangles.size(); ++t) {
    const std::int32_t shell = shells.of_triangle[t];
    if (shell >= shells.closed) continue;
    const Triangle& corners = mesh.triangles[t];
    if (apex[shell] < 0) apex[shell] = corners[0];
    const Vec3d arm = to_double(mesh.vertices[corners[0]]) - to_double(mesh.vertices[apex[shell]]);
    const double six_volumes = dot(arm, area_vector(mesh, corners));
    volumes[shell] += shells.reversed[t] ? -six_volumes : six_volumes;
  }
  return volumes;
}

/// Boxes that can be switched on and off. A search spends no time on those that are off.
class SwitchedBoxes {
 public:
  explicit SwitchedBoxes(const std::vector<Boundsf>& boxes)
      : tree_(numbered(boxes)),
        on_within_(tree_.nodes().size()),
        place_(boxes.size()),
        is_on_(boxes.size()) {
    std::int32_t place = 0;
    for (const BoxTree::Item& item : tree_.items(tree_.nodes()[0])) place_[item.id] = place++;
  }

  void toggle(std::int32_t id) {
    is_on_[id].flip();
    const std::vector<BoxTree::Node>& nodes = tree_.nodes();
    for (std::int32_t node = 0;;) {
      on_within_[node] += is_on_[id] ? 1 : -1;
      const std::int32_t child = nodes[node].child;
      if (child == 0) return;
      node = place_[id] < nodes[child + 1].first ? child : child + 1;
    }
  }

  /// Appends those that are on and overlap `box`.
  void find(const Boundsf& box, std::vector<std::int32_t>& found, std::int32_t from = 0) const {
    const BoxTree::Node& node = tree_.nodes()[from];
    if (on_within_[from] == 0 || !overlaps(node.box, box)) return;
    if (node.child != 0) {
      find(box, found, node.child);
      find(box, found, node.child + 1);
      return;
    }
    for (const BoxTree::Item& item : tree_.items(node)) {
      if (is_on_[item.id] && overlaps(item.box, box)) found.push_back(item.id);
    }
  }

 private:
  static std::vector<BoxTree::Item> numbered(const std::vector<Boundsf>& boxes) {
    std::vector<BoxTree::Item> items;
    items.reserve(boxes.size());
    for (std::int32_t id = 0; id < std::ssize(boxes); ++id) items.push_back({boxes[id], id});
    return items;
  }

  BoxTree tree_;
  std::vector<std::int32_t> on_within_;  ///< For each node.
  std::vector<std::int32_t> place_;      ///< Among the tree's items.
  std::vector<bool> is_on_;
};

/// Takes the shells from small to large. Each is compared only with those that nothing encloses
/// yet, since it cannot reach what lies deeper without crossing them. So deep nesting costs
/// nothing.
class ShellSearch {
 public:
  ShellSearch(const Mesh& mesh, const Shells& shells, const std::vector<double>& volumes)
      : mesh_(mesh),
        shells_(shells),
        volumes_(volumes),
        boxes_(shells.closed, Boundsf::empty()),
        members_(shells.closed) {
    for (std::int32_t t = 0; t < std::ssize(shells.of_triangle); ++t) {
      const std::int32_t shell = shells.of_triangle[t];
      if (shell >= shells.closed) continue;
      boxes_[shell] = merged(boxes_[shell], triangle_box(t));
      members_[shell].push_back(t);
    }
  }

  void run(ShellLayout& layout) const {
    SwitchedBoxes outermost(boxes_);
    std::vector<std::int32_t> near;
    for (const std::int32_t shell : layout.smallest_first) {
      near.clear();
      outermost.find(boxes_[shell], near);
      outermost.toggle(shell);
      if (layout.surfaces_cross)
        std::erase_if(near, [&](std::int32_t other) { return !may_enclose(shell, other); });
      std::vector<BoxTree::Item> facets = facets_in_or_above(shell, near);
      if (facets.empty()) continue;
      const BoxTree tree(std::move(facets));
      for (const std::int32_t other : near) {
        layout.surfaces_cross = layout.surfaces_cross || crosses(shell, tree, other);
        if (!may_enclose(shell, other) || !encloses(tree, other)) continue;
        layout.parent[other] = shell;
        outermost.toggle(other);
      }
    }
  }

 private:
  Boundsf triangle_box(std::int32_t t) const {
    const auto [a, b, c] = mesh_.triangles[t];
    return merged(merged(Boundsf{mesh_.vertices[a], mesh_.vertices[a]}, mesh_.vertices[b]),
                  mesh_.vertices[c]);
  }

  /// Facing away from the space that its shell encloses.
  ShellFacet facet(std::int32_t t) const {
    auto [a, b, c] = mesh_.triangles[t];
    if (shells_.reversed[t] != (volumes_[shells_.of_triangle[t]] < 0)) std::swap(b, c);
    return {to_double(mesh_.vertices[a]), to_double(mesh_.vertices[b]),
            to_double(mesh_.vertices[c])};
  }

  double tolerance(std::int32_t shell) const {
    return 1e-6 * max_component(max(abs(boxes_[shell].low), abs(boxes_[shell].high)));
  }

  bool may_enclose(std::int32_t shell, std::int32_t other) const {
    return abs(volumes_[shell]) > abs(volumes_[other]) && contains(boxes_[shell], boxes_[other]);
  }

  /// The facets of `shell` that the others, or rays up from them, can meet.
  std::vector<BoxTree::Item> facets_in_or_above(std::int32_t shell,
                                                const std::vector<std::int32_t>& others) const {
    std::vector<BoxTree::Item> facets;
    if (others.empty()) return facets;
    auto reach = Boundsf::empty();
    for (const std::int32_t other : others) reach = merged(reach, boxes_[other]);
    reach.high.z = boxes_[shell].high.z;
    for (const std::int32_t t : members_[shell]) {
      if (const Boundsf box = triangle_box(t); overlaps(box, reach)) facets.push_back({box, t});
    }
    return facets;
  }

  bool crosses(std::int32_t shell, const BoxTree& facets, std::int32_t other) const {
    const double gap = max(tolerance(shell), tolerance(other));
    return std::ranges::any_of(members_[other], [&](std::int32_t t) {
      bool found = false;
      facets.for_each_overlap(triangle_box(t), [&](std::int32_t own) {
        found = found || facets_cross(facet(t), facet(own), gap);
      });
      return found;
    });
  }

  bool encloses(const BoxTree& facets, std::int32_t other) const {
    constexpr std::size_t samples = 8;
    const std::vector<std::int32_t>& members = members_[other];
    for (std::size_t i = 0; i < samples; ++i) {
      // Just inside, in case it touches the shell around it.
      const ShellFacet f = facet(members[i * members.size() / samples]);
      const Vec3d point = (f[0] + f[1] + f[2]) / 3 - facet_normal(f) * tolerance(other);
      Boundsf ray{to_float(point), to_float(point)};
      ray.high.z = facets.nodes()[0].box.high.z;
      bool is_inside = false;
      facets.for_each_overlap(
          ray, [&](std::int32_t t) { is_inside = is_inside != ray_up_hits(facet(t), point); });
      if (!is_inside) return false;
    }
    return true;
  }

  const Mesh& mesh_;
  const Shells& shells_;
  const std::vector<double>& volumes_;
  std::vector<Boundsf> boxes_;
  std::vector<std::vector<std::int32_t>> members_;
};

}  // namespace

ShellLayout find_shell_layout(const Mesh& mesh, const Shells& shells) {
  ShellLayout layout{.volumes = closed_shell_volumes(mesh, shells),
                     .smallest_first = std::vector<std::int32_t>(shells.closed),
                     .parent = std::vector<std::int32_t>(shells.closed, -1)};
  std::iota(layout.smallest_first.begin(), layout.smallest_first.end(), 0);
  std::ranges::sort(layout.smallest_first, {},
                    [&](std::int32_t s) { return std::pair{abs(layout.volumes[s]), s}; });
  if (shells.closed > 1) ShellSearch(mesh, shells, layout.volumes).run(layout);
  return layout;
}

}  // namespace kiln
