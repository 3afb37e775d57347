#include "cook/shells.h"

#include <algorithm>
#include <array>

#include "cook/box_tree.h"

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

class ShellSearch {
 public:
  ShellSearch(const Mesh& mesh, const Components& shells, const std::vector<double>& volumes,
              const std::vector<bool>& reversed)
      : mesh_(mesh),
        shell_of_(shells.of_triangle),
        volumes_(volumes),
        reversed_(reversed),
        boxes_(shells.count, Boundsf::empty()),
        members_(shells.count) {
    for (std::int32_t t = 0; t < std::ssize(shell_of_); ++t) {
      if (shell_of_[t] < 0) continue;
      boxes_[shell_of_[t]] = merged(boxes_[shell_of_[t]], triangle_box(t));
      members_[shell_of_[t]].push_back(t);
    }
  }

  ShellLayout run() const {
    ShellLayout layout{.parent = std::vector<std::int32_t>(boxes_.size(), -1)};
    std::vector<BoxTree::Item> items;
    items.reserve(boxes_.size());
    for (std::int32_t s = 0; s < std::ssize(boxes_); ++s) items.push_back({boxes_[s], s});
    const BoxTree shell_tree(std::move(items));
    std::vector<bool> is_boxed_in(boxes_.size());
    std::vector<BoxTree::Item> facets = facets_near_other_shells(shell_tree, is_boxed_in);
    if (facets.empty()) return layout;
    const BoxTree facet_tree(std::move(facets));
    layout.surfaces_cross = any_facets_cross(facet_tree);
    for (std::int32_t s = 0; s < std::ssize(boxes_); ++s) {
      if (is_boxed_in[s]) layout.parent[s] = smallest_shell_around(s, facet_tree);
    }
    return layout;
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
    if (reversed_[t] != (volumes_[shell_of_[t]] < 0)) std::swap(b, c);
    return {to_double(mesh_.vertices[a]), to_double(mesh_.vertices[b]),
            to_double(mesh_.vertices[c])};
  }

  double tolerance(std::int32_t shell) const {
    return 1e-6 * max_component(max(abs(boxes_[shell].low), abs(boxes_[shell].high)));
  }

  /// The facets that lie in or above the box of another shell, where a search can meet them.
  std::vector<BoxTree::Item> facets_near_other_shells(const BoxTree& shell_tree,
                                                      std::vector<bool>& is_boxed_in) const {
    std::vector<BoxTree::Item> facets;
    for (std::int32_t shell = 0; shell < std::ssize(boxes_); ++shell) {
      auto others = Boundsf::empty();
      shell_tree.for_each_overlap(boxes_[shell], [&](std::int32_t other) {
        if (other == shell) return;
        others = merged(others, boxes_[other]);
        if (contains(boxes_[other], boxes_[shell])) is_boxed_in[shell] = true;
      });
      others.high.z = boxes_[shell].high.z;
      for (const std::int32_t t : members_[shell]) {
        if (const Boundsf box = triangle_box(t); overlaps(box, others)) facets.push_back({box, t});
      }
    }
    return facets;
  }

  bool any_facets_cross(const BoxTree& tree) const {
    constexpr std::int32_t mixed = -1;
    const std::vector<BoxTree::Node>& nodes = tree.nodes();
    std::vector<std::int32_t> only_shell(nodes.size());
    for (auto n = std::ssize(nodes) - 1; n >= 0; --n) {
      const std::int32_t child = nodes[n].child;
      const std::int32_t shell = shell_of_[tree.items(nodes[n])[0].id];
      const auto is_of_shell = [&](const BoxTree::Item& i) { return shell_of_[i.id] == shell; };
      const bool is_pure = child == 0
                               ? std::ranges::all_of(tree.items(nodes[n]), is_of_shell)
                               : only_shell[child] == shell && only_shell[child + 1] == shell;
      only_shell[n] = is_pure ? shell : mixed;
    }
    bool found = false;
    const auto enter = [&](std::int32_t a, std::int32_t b) {
      return !found && (only_shell[a] == mixed || only_shell[a] != only_shell[b]) &&
             overlaps(nodes[a].box, nodes[b].box);
    };
    tree.for_each_pair(enter, [&](const BoxTree::Item& a, const BoxTree::Item& b) {
      if (found || shell_of_[a.id] == shell_of_[b.id] || !overlaps(a.box, b.box)) return;
      const auto [first, second] = std::minmax(a.id, b.id);
      found = facets_cross(facet(first), facet(second),
                           max(tolerance(shell_of_[first]), tolerance(shell_of_[second])));
    });
    return found;
  }

  /// The larger shells whose boxes hold that of `shell`, and that enclose `point`; in rising order.
  std::vector<std::int32_t> shells_around(const Vec3d& point, std::int32_t shell,
                                          const BoxTree& tree) const {
    Boundsf ray{to_float(point), to_float(point)};
    ray.high.z = tree.nodes()[0].box.high.z;
    std::vector<std::int32_t> hits;
    tree.for_each_overlap(ray, [&](std::int32_t t) {
      const std::int32_t other = shell_of_[t];
      if (abs(volumes_[other]) > abs(volumes_[shell]) && contains(boxes_[other], boxes_[shell]) &&
          ray_up_hits(facet(t), point)) {
        hits.push_back(other);
      }
    });
    std::ranges::sort(hits);
    std::vector<std::int32_t> odd;
    for (const std::int32_t hit : hits) {
      if (!odd.empty() && odd.back() == hit) {
        odd.pop_back();
      } else {
        odd.push_back(hit);
      }
    }
    return odd;
  }

  std::int32_t smallest_shell_around(std::int32_t shell, const BoxTree& tree) const {
    constexpr std::size_t samples = 8;
    const std::vector<std::int32_t>& members = members_[shell];
    std::vector<std::int32_t> around;
    for (std::size_t i = 0; i < samples && (i == 0 || !around.empty()); ++i) {
      // Just inside the shell, in case it touches the one around it.
      const ShellFacet f = facet(members[i * members.size() / samples]);
      const Vec3d point = (f[0] + f[1] + f[2]) / 3 - facet_normal(f) * tolerance(shell);
      const std::vector<std::int32_t> here = shells_around(point, shell, tree);
      if (i == 0) around = here;
      std::erase_if(around, [&](std::int32_t s) { return !std::ranges::binary_search(here, s); });
    }
    if (around.empty()) return -1;
    return std::ranges::min(around, {}, [&](std::int32_t s) { return abs(volumes_[s]); });
  }

  const Mesh& mesh_;
  const std::vector<std::int32_t>& shell_of_;
  const std::vector<double>& volumes_;
  const std::vector<bool>& reversed_;
  std::vector<Boundsf> boxes_;
  std::vector<std::vector<std::int32_t>> members_;
};

}  // namespace

ShellLayout find_shell_layout(const Mesh& mesh, const Components& shells,
                              const std::vector<double>& volumes,
                              const std::vector<bool>& reversed) {
  if (shells.count < 2) return {.parent = std::vector<std::int32_t>(shells.count, -1)};
  return ShellSearch(mesh, shells, volumes, reversed).run();
}

}  // namespace kiln
