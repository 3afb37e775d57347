// The elements of a cloth, from a grid or a mesh.
#include <fmt/core.h>

#include <algorithm>

#include "cook/adjacency.h"
#include "cook/triangle_tree.h"
#include "simulate/scene/plan.h"
#include "simulate/systems/deformable/plan/rest_mesh.h"

namespace kiln::deformable {
namespace {

template <std::size_t Count>
double rest_area(const RestMesh& rest_mesh, const std::array<std::int32_t, Count>& nodes,
                 int apex = 2) {
  return length(
      vector_area({rest_mesh.at(nodes[0]), rest_mesh.at(nodes[1]), rest_mesh.at(nodes[apex])}));
}

double rest_distance(const RestMesh& rest_mesh, std::int32_t a, std::int32_t b) {
  return length(rest_mesh.at(a) - rest_mesh.at(b));
}

bool has_springs(const RestMesh& rest_mesh) { return rest_mesh.method <= Method::implicit; }

/// The hinge's weight gives a plate's bending energy, B / 2 curvature^2.
void add_hinge(RestMesh& rest_mesh, const std::array<std::int32_t, 4>& nodes, double share) {
  const double edge = rest_distance(rest_mesh, nodes[0], nodes[1]);
  const double area = rest_area(rest_mesh, nodes) + rest_area(rest_mesh, nodes, 3);
  rest_mesh.hinges.push_back({nodes, share * edge * edge / area});
}

/// A spring across a hinge, whose axial stiffness is a plate strip's bending stiffness, 48 B b /
/// L^3.
void add_bend_spring(RestMesh& rest_mesh, std::int32_t a, std::int32_t b, double width) {
  const double span = rest_distance(rest_mesh, a, b);
  if (span > 0)
    rest_mesh.edges.push_back({{{a, b}, 48 * width / (span * span * span)}, EdgeKind::bend});
}

class GridBuilder {
 public:
  GridBuilder(RestMesh& rest_mesh, const SampledEntry& grid)
      : rest_mesh_(rest_mesh),
        counts_(grid[keys_.vertices]),
        has_both_(grid.option<int>(keys_.diagonals) == 0),
        steps_{grid.component(keys_.size, 0) / (counts_[0] - 1),
               grid.component(keys_.size, 1) / (counts_[1] - 1)} {}

  void build(const Entry& entry) {
    Planner::check_count(std::int64_t{counts_[0]} * counts_[1], entry, "vertices");
    for (int j = 0; j < counts_[1]; ++j) {
      for (int i = 0; i < counts_[0]; ++i) {
        rest_mesh_.nodes.push_back(to_float(Vec3d{(i - 0.5 * (counts_[0] - 1)) * steps_[0],
                                                  (j - 0.5 * (counts_[1] - 1)) * steps_[1], 0}));
      }
    }
    for (int j = 0; j < counts_[1]; ++j) {
      for (int i = 0; i < counts_[0]; ++i) {
        add_along(0, i, j);
        add_along(1, j, i);
        if (i + 1 < counts_[0] && j + 1 < counts_[1]) add_cell(i, j);
      }
    }
  }

 private:
  /// The same for a cell and its mirror image, so that the order of colours favours no side.
  int parity(int axis, int cell) const { return std::min(cell, counts_[axis] - 2 - cell) % 2; }

  void add_along(int axis, int along, int across) {
    if (along + 1 == counts_[axis]) return;
    const auto node = [&](int ahead, int aside) {
      return axis == 0 ? (across + aside) * counts_[0] + along + ahead
                       : (along + ahead) * counts_[0] + across + aside;
    };
    const bool is_border = across == 0 || across + 1 == counts_[1 - axis];
    const double width = steps_[1 - axis] * (is_border ? 0.5 : 1);
    rest_mesh_.edges.push_back({{{node(0, 0), node(1, 0)}, width / steps_[axis]},
                                EdgeKind::stretch,
                                4 + 2 * axis + parity(axis, along)});
    if (has_springs(rest_mesh_)) {
      if (along + 2 < counts_[axis]) add_bend_spring(rest_mesh_, node(0, 0), node(2, 0), width);
    } else if (!is_border) {
      // Over both triangulations, hinges along the axes alone bend alike in every direction.
      add_hinge(rest_mesh_, {node(0, 0), node(1, 0), node(1, 1), node(0, -1)}, has_both_ ? 0.5 : 1);
      if (has_both_) add_hinge(rest_mesh_, {node(0, 0), node(1, 0), node(0, 1), node(1, -1)}, 0.5);
    }
  }

  void add_cell(int i, int j) {
    const std::int32_t a = j * counts_[0] + i;
    const std::int32_t b = a + 1;
    const std::int32_t d = a + counts_[0];
    const std::int32_t c = d + 1;
    const double weight =
        2 * steps_[0] * steps_[1] / (steps_[0] * steps_[0] + steps_[1] * steps_[1]);
    const int family = has_both_ ? 2 * parity(1, j) + parity(0, i) : j % 2;
    const auto split = [&](const Triangle& first, const Triangle& second, bool collides) {
      rest_mesh_.edges.push_back({{{first[0], first[2]}, weight}, EdgeKind::shear, family});
      for (const Triangle& half : {first, second}) {
        rest_mesh_.faces.push_back({half, has_both_ ? 0.5 : 1});
        if (collides) rest_mesh_.surface.push_back(half);
      }
    };
    const bool rises = !has_both_ || (i + j) % 2 == 0;
    split({a, b, c}, {a, c, d}, rises);
    if (has_both_) split({b, c, d}, {b, d, a}, !rises);
  }

  const ClothGridKeys& keys_ = keys_of<ClothGridKeys>();
  RestMesh& rest_mesh_;
  std::vector<int> counts_;
  bool has_both_;
  double steps_[2];
};

void add_mesh_elements(RestMesh& rest_mesh, const Mesh& mesh) {
  rest_mesh.nodes = mesh.vertices;
  rest_mesh.surface = mesh.triangles;
  for (const Triangle& triangle : mesh.triangles) rest_mesh.faces.push_back({triangle});
  const EdgeRings rings = edge_rings(mesh.triangles);
  for (std::int32_t last = 0; last < std::ssize(rings); ++last) {
    if (rings[last] > last) continue;
    const std::int32_t a = edge_start(mesh.triangles, last);
    const std::int32_t b = edge_end(mesh.triangles, last);
    const double edge = rest_distance(rest_mesh, a, b);
    double area = rest_area(rest_mesh, mesh.triangles[last / 3]);
    for (std::int32_t other = rings[last]; other != last; other = rings[other]) {
      area += rest_area(rest_mesh, mesh.triangles[other / 3]);
      const std::int32_t apex = edge_apex(mesh.triangles, last);
      const std::int32_t wing = edge_apex(mesh.triangles, other);
      if (has_springs(rest_mesh)) {
        add_bend_spring(rest_mesh, apex, wing, 0.5 * edge);
      } else {
        add_hinge(rest_mesh, {a, b, apex, wing}, 1);
      }
    }
    rest_mesh.edges.push_back({{{a, b}, area / (edge * edge)}});
  }
}

/// Returns Gershgorin's bound for elements that add `rate(element, corner)` to each of their nodes.
/// Slivers would set the sub-step for the whole cloth, so they are first made softer.
template <class Elements, class Rate>
double gershgorin_bound(const RestMesh& rest_mesh, Elements&& elements, Rate rate) {
  constexpr double most_over_median = 8;
  const auto node_rates = [&] {
    std::vector<double> sums(rest_mesh.nodes.size());
    for (const auto& element : elements) {
      for (std::size_t k = 0; k < element.nodes.size(); ++k) {
        sums[element.nodes[k]] +=
            element.weight * rate(element, k) / rest_mesh.measures[element.nodes[k]];
      }
    }
    return sums;
  };
  const std::vector<double> before = node_rates();
  std::vector<double> sorted = before;
  std::erase(sorted, 0.0);
  if (sorted.empty()) return 0;
  std::ranges::sort(sorted);
  const double cap = most_over_median * sorted[sorted.size() / 2];
  for (auto& element : elements) {
    double worst = cap;
    for (const std::int32_t node : element.nodes) worst = max(worst, before[node]);
    element.weight *= cap / worst;
  }
  return std::ranges::max(node_rates());
}

/// A corner's Gershgorin row sum: the size of the angle's gradient there, times the sum over all
/// corners.
double hinge_row_sum(const RestMesh& rest_mesh, const RestElement<4>& hinge, std::size_t corner) {
  const Vec3d edge = rest_mesh.at(hinge.nodes[1]) - rest_mesh.at(hinge.nodes[0]);
  double slopes[4] = {};
  for (const int wing : {2, 3}) {
    const double along = dot(rest_mesh.at(hinge.nodes[wing]) - rest_mesh.at(hinge.nodes[0]), edge) /
                         length_squared(edge);
    slopes[wing] = length(edge) / (2 * rest_area(rest_mesh, hinge.nodes, wing));
    slopes[0] += abs(1 - along) * slopes[wing];
    slopes[1] += abs(along) * slopes[wing];
  }
  return slopes[corner] * (slopes[0] + slopes[1] + slopes[2] + slopes[3]);
}

void bound_cloth_eigenvalues(RestMesh& rest_mesh) {
  EigenvalueBounds& eigenvalues = rest_mesh.eigenvalues;
  std::ranges::sort(rest_mesh.edges, {}, [](const RestEdge& edge) {
    return std::tuple(edge.kind == EdgeKind::stretch, edge.kind, edge.family, edge.nodes,
                      edge.weight);
  });
  for (auto first = rest_mesh.edges.begin(); first != rest_mesh.edges.end();) {
    const auto end = std::find_if(first, rest_mesh.edges.end(),
                                  [&](const RestEdge& edge) { return edge.kind != first->kind; });
    // About half of a node's springs lie along any one direction.
    eigenvalues.edges[static_cast<int>(first->kind)] = gershgorin_bound(
        rest_mesh, std::span(first, end), [](const auto&, std::size_t) { return 1.2; });
    first = end;
  }
  eigenvalues.bending =
      gershgorin_bound(rest_mesh, rest_mesh.hinges, [&](const auto& hinge, std::size_t corner) {
        return hinge_row_sum(rest_mesh, hinge, corner);
      });
  // Flanagan and Belytschko 1984: the area times the sum of the squared gradients.
  eigenvalues.lambda =
      gershgorin_bound(rest_mesh, rest_mesh.membranes, [&](const auto& face, std::size_t) {
        double squares = 0;
        for (int k = 0; k < 3; ++k) {
          squares +=
              length_squared(rest_mesh.at(face.nodes[k]) - rest_mesh.at(face.nodes[(k + 1) % 3]));
        }
        return squares / (4 * rest_area(rest_mesh, face.nodes));
      });
  eigenvalues.mu = 1.5 * eigenvalues.lambda;
}

}  // namespace

RestMesh cloth_rest_mesh(const SampledEntry& cloth, const Mesh* mesh, Solution solution) {
  const auto& keys = keys_of<ClothKeys>();
  const int word = cloth.option<int>(keys.method);
  RestMesh rest_mesh{.method = word == 0 ? Method::xpbd : static_cast<Method>(word - 1)};
  if (mesh != nullptr) {
    add_mesh_elements(rest_mesh, *mesh);
  } else if (cloth.has(keys.grid)) {
    GridBuilder(rest_mesh, cloth[keys.grid]).build(cloth.entry());
  } else {
    throw InputError({}, "it has no shape",
                     "add 'grid: {size: [1, 1], vertices: [32, 32]}' or 'asset: NAME'");
  }
  rest_mesh.measures.resize(rest_mesh.nodes.size());
  for (const auto& face : rest_mesh.faces) {
    const double area = rest_area(rest_mesh, face.nodes);
    if (!(area > 0)) throw InputError({}, "a triangle has no area", "cook the mesh again");
    for (const std::int32_t node : face.nodes) rest_mesh.measures[node] += face.weight * area / 3;
  }
  if (rest_mesh.method == Method::membrane) {
    rest_mesh.edges.clear();
    rest_mesh.membranes = rest_mesh.faces;
  }
  if (cloth.has(keys.pressure) && mesh == nullptr) {
    throw InputError(cloth.where(keys.pressure), "a grid has no inside to hold a pressure",
                     "use an 'asset' that is closed");
  }
  if (cloth.has(keys.pressure)) require_volume({rest_mesh.nodes, rest_mesh.surface});
  rest_mesh.feature_size = median_edge(rest_mesh.nodes, rest_mesh.surface);
  if (solution == Solution::substeps) bound_cloth_eigenvalues(rest_mesh);
  return rest_mesh;
}

}  // namespace kiln::deformable
