// The elements of a cloth, from a grid or a mesh.
#include <fmt/core.h>

#include <algorithm>

#include "cook/adjacency.h"
#include "cook/triangle_tree.h"
#include "simulate/deformable/fabric.h"
#include "simulate/scene/plan.h"

namespace kiln {
namespace {

template <std::size_t Count>
double fabric_area(const Fabric& fabric, const std::array<std::int32_t, Count>& nodes,
                   int apex = 2) {
  return length(vector_area({fabric.at(nodes[0]), fabric.at(nodes[1]), fabric.at(nodes[apex])}));
}

double fabric_distance(const Fabric& fabric, std::int32_t a, std::int32_t b) {
  return length(fabric.at(a) - fabric.at(b));
}

bool has_springs(const Fabric& fabric) { return fabric.method <= Method::implicit; }

/// A hinge, or for springs one across it. Its weight makes a plate's energy of B / 2 curvature^2.
void add_fold(Fabric& fabric, const std::array<std::int32_t, 4>& nodes, double share) {
  const double edge = fabric_distance(fabric, nodes[0], nodes[1]);
  const double area = fabric_area(fabric, nodes) + fabric_area(fabric, nodes, 3);
  fabric.hinges.push_back({nodes, share * edge * edge / area});
}

/// As stiff along its length as a strip of the plate is across it.
void add_bend_spring(Fabric& fabric, std::int32_t a, std::int32_t b, double width) {
  const double span = fabric_distance(fabric, a, b);
  if (span > 0)
    fabric.edges.push_back({{{a, b}, 48 * width / (span * span * span)}, EdgeKind::bend});
}

class GridWeaver {
 public:
  GridWeaver(Fabric& fabric, const Drawn& grid)
      : fabric_(fabric),
        counts_(grid[keys_.vertices]),
        has_both_(grid.option<int>(keys_.diagonals) == 0),
        steps_{grid.component(keys_.size, 0) / (counts_[0] - 1),
               grid.component(keys_.size, 1) / (counts_[1] - 1)} {}

  void weave(const Entry& entry) {
    Planner::check_count(std::int64_t{counts_[0]} * counts_[1], entry, "vertices");
    for (int j = 0; j < counts_[1]; ++j) {
      for (int i = 0; i < counts_[0]; ++i) {
        fabric_.nodes.push_back(to_float(Vec3d{(i - 0.5 * (counts_[0] - 1)) * steps_[0],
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
    fabric_.edges.push_back({{{node(0, 0), node(1, 0)}, width / steps_[axis]},
                             EdgeKind::stretch,
                             4 + 2 * axis + parity(axis, along)});
    if (has_springs(fabric_)) {
      if (along + 2 < counts_[axis]) add_bend_spring(fabric_, node(0, 0), node(2, 0), width);
    } else if (!is_border) {
      // Over both triangulations, hinges along the axes alone bend alike in every direction.
      add_fold(fabric_, {node(0, 0), node(1, 0), node(1, 1), node(0, -1)}, has_both_ ? 0.5 : 1);
      if (has_both_) add_fold(fabric_, {node(0, 0), node(1, 0), node(0, 1), node(1, -1)}, 0.5);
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
      fabric_.edges.push_back({{{first[0], first[2]}, weight}, EdgeKind::shear, family});
      for (const Triangle& half : {first, second}) {
        fabric_.faces.push_back({half, has_both_ ? 0.5 : 1});
        if (collides) fabric_.surface.push_back(half);
      }
    };
    const bool rises = !has_both_ || (i + j) % 2 == 0;
    split({a, b, c}, {a, c, d}, rises);
    if (has_both_) split({b, c, d}, {b, d, a}, !rises);
  }

  const ClothGridKeys& keys_ = keys_of<ClothGridKeys>();
  Fabric& fabric_;
  std::vector<int> counts_;
  bool has_both_;
  double steps_[2];
};

void weave_mesh(Fabric& fabric, const Mesh& mesh) {
  fabric.nodes = mesh.vertices;
  fabric.surface = mesh.triangles;
  for (const Triangle& triangle : mesh.triangles) fabric.faces.push_back({triangle});
  const EdgeRings rings = edge_rings(mesh.triangles);
  for (std::int32_t last = 0; last < std::ssize(rings); ++last) {
    if (rings[last] > last) continue;
    const std::int32_t a = edge_start(mesh.triangles, last);
    const std::int32_t b = edge_end(mesh.triangles, last);
    const double edge = fabric_distance(fabric, a, b);
    double area = fabric_area(fabric, mesh.triangles[last / 3]);
    for (std::int32_t other = rings[last]; other != last; other = rings[other]) {
      area += fabric_area(fabric, mesh.triangles[other / 3]);
      const std::int32_t apex = edge_apex(mesh.triangles, last);
      const std::int32_t wing = edge_apex(mesh.triangles, other);
      if (has_springs(fabric)) {
        add_bend_spring(fabric, apex, wing, 0.5 * edge);
      } else {
        add_fold(fabric, {a, b, apex, wing}, 1);
      }
    }
    fabric.edges.push_back({{{a, b}, area / (edge * edge)}});
  }
}

/// Returns Gershgorin's bound for elements that add `rate(element, corner)` to each of their nodes.
/// Slivers would set the sub-step for the whole cloth, so they are first made softer.
template <class Elements, class Rate>
double bound_rate(const Fabric& fabric, Elements&& elements, Rate rate) {
  constexpr double most_over_median = 8;
  const auto node_rates = [&] {
    std::vector<double> sums(fabric.nodes.size());
    for (const auto& element : elements) {
      for (std::size_t k = 0; k < element.nodes.size(); ++k) {
        sums[element.nodes[k]] +=
            element.weight * rate(element, k) / fabric.measures[element.nodes[k]];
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

/// The size of the angle's gradient at each corner, times their sum.
double hinge_rate(const Fabric& fabric, const FabricElement<4>& hinge, std::size_t corner) {
  const Vec3d edge = fabric.at(hinge.nodes[1]) - fabric.at(hinge.nodes[0]);
  double slopes[4] = {};
  for (const int wing : {2, 3}) {
    const double along =
        dot(fabric.at(hinge.nodes[wing]) - fabric.at(hinge.nodes[0]), edge) / length_squared(edge);
    slopes[wing] = length(edge) / (2 * fabric_area(fabric, hinge.nodes, wing));
    slopes[0] += abs(1 - along) * slopes[wing];
    slopes[1] += abs(along) * slopes[wing];
  }
  return slopes[corner] * (slopes[0] + slopes[1] + slopes[2] + slopes[3]);
}

void bound_cloth_rates(Fabric& fabric) {
  FabricRates& rates = fabric.rates;
  std::ranges::sort(fabric.edges, {}, [](const FabricEdge& edge) {
    return std::tuple(edge.kind == EdgeKind::stretch, edge.kind, edge.family, edge.nodes,
                      edge.weight);
  });
  for (auto first = fabric.edges.begin(); first != fabric.edges.end();) {
    const auto end = std::find_if(first, fabric.edges.end(),
                                  [&](const FabricEdge& edge) { return edge.kind != first->kind; });
    // About half of a node's springs lie along any one direction.
    rates.edges[static_cast<int>(first->kind)] =
        bound_rate(fabric, std::span(first, end), [](const auto&, std::size_t) { return 1.2; });
    first = end;
  }
  rates.bending = bound_rate(fabric, fabric.hinges, [&](const auto& hinge, std::size_t corner) {
    return hinge_rate(fabric, hinge, corner);
  });
  // Flanagan and Belytschko 1984: the area times the sum of the squared gradients.
  rates.lambda = bound_rate(fabric, fabric.membranes, [&](const auto& face, std::size_t) {
    double squares = 0;
    for (int k = 0; k < 3; ++k) {
      squares += length_squared(fabric.at(face.nodes[k]) - fabric.at(face.nodes[(k + 1) % 3]));
    }
    return squares / (4 * fabric_area(fabric, face.nodes));
  });
  rates.mu = 1.5 * rates.lambda;
}

}  // namespace

Fabric cloth_fabric(const Drawn& cloth, const Mesh* mesh) {
  const auto& keys = keys_of<ClothKeys>();
  Fabric fabric{.method = cloth.option<Method>(keys.method)};
  if (mesh != nullptr) {
    weave_mesh(fabric, *mesh);
  } else if (cloth.has(keys.grid)) {
    GridWeaver(fabric, cloth[keys.grid]).weave(cloth.entry());
  } else {
    throw InputError({}, "it has no shape",
                     "add 'grid: {size: [1, 1], vertices: [32, 32]}' or 'asset: NAME'");
  }
  fabric.measures.resize(fabric.nodes.size());
  for (const auto& face : fabric.faces) {
    const double area = fabric_area(fabric, face.nodes);
    if (!(area > 0)) throw InputError({}, "a triangle has no area", "cook the mesh again");
    for (const std::int32_t node : face.nodes) fabric.measures[node] += face.weight * area / 3;
  }
  if (fabric.method == Method::membrane) {
    fabric.edges.clear();
    fabric.membranes = fabric.faces;
  }
  if (cloth.has(keys.pressure) && mesh == nullptr) {
    throw InputError(cloth.where(keys.pressure), "a grid has no inside to hold a pressure",
                     "use an 'asset' that is closed");
  }
  if (cloth.has(keys.pressure)) require_volume({fabric.nodes, fabric.surface});
  fabric.feature = median_edge(fabric.nodes, fabric.surface);
  bound_cloth_rates(fabric);
  return fabric;
}

}  // namespace kiln
