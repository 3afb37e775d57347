#include "cook/tet_fit.h"

#include <algorithm>
#include <numeric>

#include "cook/tetrahedra.h"

namespace kiln {
namespace {

/// Leaves room for rounding to float32.
constexpr double fitted_quality_floor = least_tet_quality + 0.02;
constexpr double fitted_quality_goal = 0.5;

/// The cells around each node.
class NodeStars {
 public:
  explicit NodeStars(TetCage& cage) : cage_(cage), first_(cage.nodes.size() + 1) {
    for (const TetCell& cell : cage.cells) {
      for (const std::int32_t node : cell) ++first_[node];
    }
    std::partial_sum(first_.begin(), first_.end(), first_.begin());
    cells_.resize(first_.back());
    for (const TetCell& cell : cage.cells) {
      for (const std::int32_t node : cell) cells_[--first_[node]] = &cell;
    }
  }

  std::span<const TetCell* const> star(std::int32_t node) const {
    return std::span(cells_).subspan(first_[node], first_[node + 1] - first_[node]);
  }

  /// The worst quality around a node, were it at `place`.
  double quality_at(std::int32_t node, const Vec3d& place) const {
    double worst = 1;
    for (const TetCell* cell : star(node)) {
      std::array<Vec3d, 4> corners = cage_.corners(*cell);
      corners[std::ranges::find(*cell, node) - cell->begin()] = place;
      worst = min(worst, tet_quality(corners));
    }
    return worst;
  }

  bool try_move(std::int32_t node, const Vec3d& place, double least_quality) {
    if (quality_at(node, place) < least_quality) return false;
    cage_.nodes[node] = place;
    return true;
  }

  /// Around an inner node each face belongs to two cells, which wind it opposite ways.
  bool is_on_outside(std::int32_t node) const {
    std::vector<std::pair<std::int32_t, std::int32_t>> faces;
    for (const TetCell* cell : star(node)) {
      for (int a = 0; a < 4; ++a) {
        for (int b = 0; b < a; ++b) {
          if ((*cell)[a] != node && (*cell)[b] != node)
            faces.emplace_back(std::minmax((*cell)[a], (*cell)[b]));
        }
      }
    }
    std::ranges::sort(faces);
    return 2 * static_cast<std::size_t>(std::unique(faces.begin(), faces.end()) - faces.begin()) !=
           faces.size();
  }

 private:
  TetCage& cage_;
  std::vector<std::int32_t> first_;
  std::vector<const TetCell*> cells_;
};

/// Tries a step each way along each axis, and keeps those that improve the node's worst cell.
/// `constrain` turns a trial place into an allowed one.
template <class Constrain>
void relax_tet_node(NodeStars& stars, TetCage& cage, std::int32_t node, double step,
                    Constrain constrain) {
  double quality = stars.quality_at(node, cage.nodes[node]);
  for (int trial = 0; trial < 6 && quality < fitted_quality_goal; ++trial) {
    Vec3d place = cage.nodes[node];
    place[trial / 2] += trial % 2 == 0 ? step : -step;
    place = constrain(place);
    if (const double moved = stars.quality_at(node, place); moved > quality) {
      quality = moved;
      cage.nodes[node] = place;
    }
  }
}

}  // namespace

void snap_near_nodes(TetCage& cage, const TriangleTree& surface, double reach) {
  NodeStars stars(cage);
  std::vector<bool> snapped(cage.nodes.size());
  // The nearest go first, since they cost the least quality.
  for (const double share : {0.25, 0.5, 0.75, 1.0}) {
    for (std::int32_t node = 0; node < std::ssize(cage.nodes); ++node) {
      if (snapped[node]) continue;
      const auto foot = surface.nearest(cage.nodes[node], share * reach);
      snapped[node] = foot && stars.try_move(node, foot->point, fitted_quality_floor);
    }
  }
}

void fit_outside_to_surface(TetCage& cage, const TriangleTree& surface, double cell_size) {
  constexpr int rounds = 12;
  NodeStars stars(cage);
  std::vector<std::int32_t> outer;
  std::vector<std::int32_t> inner;
  for (std::int32_t node = 0; node < std::ssize(cage.nodes); ++node) {
    if (!surface.nearest(cage.nodes[node], 2.5 * cell_size)) continue;
    (stars.is_on_outside(node) ? outer : inner).push_back(node);
  }
  const auto onto_surface = [&](const Vec3d& point) { return surface.nearest(point)->point; };
  for (int round = 0; round < rounds; ++round) {
    const double step = cell_size * (round % 2 == 0 ? 0.12 : 0.05);
    for (const std::int32_t node : outer) {
      const Vec3d gap = onto_surface(cage.nodes[node]) - cage.nodes[node];
      for (const double share : {1.0, 0.5, 0.2}) {
        if (stars.try_move(node, cage.nodes[node] + gap * share, fitted_quality_floor)) break;
      }
    }
    for (const std::int32_t node : outer) {
      // A node slides at the distance that it has reached.
      const Vec3d height = cage.nodes[node] - onto_surface(cage.nodes[node]);
      relax_tet_node(stars, cage, node, step,
                     [&](const Vec3d& place) { return onto_surface(place - height) + height; });
    }
    for (const std::int32_t node : inner) {
      relax_tet_node(stars, cage, node, step, [](const Vec3d& place) { return place; });
    }
  }
}

}  // namespace kiln
