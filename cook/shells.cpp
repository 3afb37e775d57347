#include "cook/shells.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "cook/box_tree.h"
#include "cook/boxes.h"
#include "cook/facets.h"
#include "cook/mesh_edit.h"

namespace kiln {
namespace {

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
  Corners facet(std::int32_t t) const {
    auto [a, b, c] = mesh_.triangles[t];
    if (shells_.reversed[t] != (volumes_[shells_.of_triangle[t]] < 0)) std::swap(b, c);
    return corners_of(mesh_, {a, b, c});
  }

  double tolerance(std::int32_t shell) const { return 1e-6 * farthest_coordinate(boxes_[shell]); }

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
      const Corners f = facet(members[i * members.size() / samples]);
      const Vec3d point = centroid_of(f) - facet_normal(f) * tolerance(other);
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
