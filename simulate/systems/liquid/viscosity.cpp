// Implicit viscosity, with no slip at walls and no stress at the free surface. The velocities of
// the wet faces and of the movers minimise
//
//   sum of mass (u - u*)^2 + h sum of viscosity x volume x strain rate^2
//
// over normal rates at nodes, shear rates at their edges, and slip at patches. So a rigid motion
// loses nothing. Batty and Bridson 2008, "Accurate Viscous Free Surfaces for Buckling, Coiling, and
// Rotating Liquids".
#include <algorithm>

#include "simulate/systems/liquid/pool.h"

namespace kiln::liquid {
namespace {

/// A rate of strain times a cell: the first two faces' velocities less the other two's [m/s].
struct Strain {
  std::array<std::int32_t, 4> faces;  ///< -1 for none.
  double weight;                      ///< [kg/m^3]
};

/// A face's velocity less that of a wall.
struct Slip {
  std::int32_t face, mover;
  Spatial row;
  double belt, weight;
};

class Diffuser {
 public:
  explicit Diffuser(Pool& pool)
      : pool_(pool),
        grid_(pool.grid),
        movers_(pool.movers.all),
        faces_(count_of(grid_.faces)),
        scale_(pool.h / (pool.cell * pool.cell)) {}

  void run() {
    for (const std::int32_t node : pool_.projection.nodes) add_strains(node);
    for (const Patch& patch : grid_.patches) add_slips(patch);
    const std::vector<double> changes = solve();
    for (std::int32_t i = 0; i < faces_; ++i) grid_.flows[i].velocity += changes[i];
    std::vector<Spatial> impulses(movers_.size());
    for (const Slip& slip : slips_) {
      const Spatial velocity = movers_[slip.mover].velocity + twist_in(changes, slip.mover);
      const double rate = grid_.flows[slip.face].velocity - dot(slip.row, velocity) - slip.belt;
      impulses[slip.mover] += slip.row * (slip.weight * rate * pool_.cell_volume());
    }
    for (std::int32_t k = 0; k < count_of(movers_); ++k) {
      if (dot(impulses[k], impulses[k]) > 0) movers_[k].push(impulses[k]);
    }
  }

 private:
  bool is_wet(std::int32_t face) const { return grid_.flows[face].mobility > 0; }

  double weight_of(std::int32_t node) const {
    const Content& content = grid_.contents[node];
    return scale_ * content.viscosity * min(content.fill, 1.0F);
  }

  void add_strains(std::int32_t index) {
    const Node& node = grid_.nodes[index];
    for (int axis = 0; axis < 3; ++axis) {
      const std::int32_t low = node.faces[2 * axis];
      const std::int32_t high = node.faces[2 * axis + 1];
      if (is_wet(low) && is_wet(high))
        strains_.push_back({{high, -1, low, -1}, 2 * weight_of(index) * node.volume});
      // Three of the four nodes at an edge may be dry, but not the two across it from each other.
      const int a = 2 * axis + 1;
      const int b = 2 * ((axis + 1) % 3) + 1;
      add_shear(index, a, b);
      if (const std::int32_t before = node.next[a - 1]; !grid_.contents[before].is_wet())
        add_shear(before, a, b);
    }
  }

  /// At the edge between a node's high sides `a` and `b`.
  void add_shear(std::int32_t index, int a, int b) {
    const Node& node = grid_.nodes[index];
    if (node.next[a] == index || node.next[b] == index) return;
    const std::array faces{grid_.nodes[node.next[b]].faces[a], grid_.nodes[node.next[a]].faces[b],
                           node.faces[a], node.faces[b]};
    double volume = 1;
    for (const std::int32_t face : faces)
      volume = min(volume, is_wet(face) ? double{grid_.flows[face].volume} : 0);
    const double viscosity =
        (grid_.contents[node.next[a]].viscosity + grid_.contents[node.next[b]].viscosity) / 2;
    if (volume > 0) strains_.push_back({faces, scale_ * viscosity * volume});
  }

  void add_slips(const Patch& patch) {
    if (!grid_.contents[patch.node].is_wet()) return;
    const Node& node = grid_.nodes[patch.node];
    const Solid& solid = pool_.solids[patch.solid];
    const Vec3d place = pool_.place_of(node.at, patch.centroid);
    const int across = patch.side / 2;
    const double width = max(abs(patch.centroid[across] - node.reach[patch.side ^ 1]), 0.25F);
    for (int side = 0; side < 6; ++side) {
      if (side == patch.side || !is_wet(node.faces[side])) continue;
      // Along the wall, two faces share half the width. Across it, one has twice the viscosity.
      const double weight =
          (side / 2 == across ? 2 : 1) * weight_of(patch.node) * patch.area / width;
      const Vec3d direction = direction_of(side | 1);
      slips_.push_back({node.faces[side], solid.mover,
                        movers_[solid.mover].row_at(place, direction),
                        side / 2 == across ? 0 : dot(solid.belt, direction), weight});
    }
  }

  Spatial twist_in(const std::vector<double>& x, std::int32_t mover) const {
    const double* own = &x[faces_ + 6 * mover];
    return {{own[0], own[1], own[2]}, {own[3], own[4], own[5]}};
  }

  void add_to(std::vector<double>& x, std::int32_t mover, const Spatial& wrench) const {
    for (int k = 0; k < 6; ++k) x[faces_ + 6 * mover + k] += wrench[k];
  }

  /// `belts` is 1 if `x` holds velocities, and 0 if it holds their changes.
  void add_stresses(const std::vector<double>& x, double belts, std::vector<double>& out) const {
    for (const auto& [faces, weight] : strains_) {
      const bool is_shear = faces[1] >= 0;
      const double stress =
          weight * (x[faces[0]] - x[faces[2]] + (is_shear ? x[faces[1]] - x[faces[3]] : 0));
      for (int k = 0; k < 4; k += is_shear ? 1 : 2) out[faces[k]] += k < 2 ? stress : -stress;
    }
    for (const Slip& slip : slips_) {
      const double stress =
          slip.weight * (x[slip.face] - dot(slip.row, twist_in(x, slip.mover)) - belts * slip.belt);
      out[slip.face] += stress;
      if (movers_[slip.mover].is_dynamic) add_to(out, slip.mover, slip.row * -stress);
    }
  }

  std::vector<double> solve() const {
    constexpr int most_iterations = 400;
    const std::size_t size = faces_ + 6 * movers_.size();
    std::vector<double> masses(size);
    std::vector<double> velocities(size);
    for (std::int32_t i = 0; i < faces_; ++i) {
      const Flow& flow = grid_.flows[i];
      masses[i] = is_wet(i) ? flow.density * max(flow.volume, 0.05F) : 1;
      velocities[i] = flow.velocity;
    }
    std::vector<double> diagonal = masses;
    std::vector<SpatialMatrix> inertias(movers_.size());
    for (std::int32_t k = 0; k < count_of(movers_); ++k) {
      add_to(velocities, k, movers_[k].velocity);
      inertias[k].add(movers_[k].mass, 1 / pool_.cell_volume());
      inertias[k].add(movers_[k].attached, 1 / pool_.cell_volume());
      for (int j = 0; j < 6; ++j) diagonal[faces_ + 6 * k + j] = inertias[k].rows[j][j] + 1e-30;
    }
    for (const Strain& strain : strains_) {
      for (const std::int32_t face : strain.faces) {
        if (face >= 0) diagonal[face] += strain.weight;
      }
    }
    for (const Slip& slip : slips_) {
      diagonal[slip.face] += slip.weight;
      for (int j = 0; j < 6; ++j)
        diagonal[faces_ + 6 * slip.mover + j] += slip.weight * slip.row[j] * slip.row[j];
    }
    std::vector<double> residuals(size);
    add_stresses(velocities, 1, residuals);
    for (double& residual : residuals) residual = -residual;
    const auto norm = [&](const std::vector<double>& values) {
      double sum = 0;
      for (std::size_t i = 0; i < size; ++i) sum += values[i] * values[i] / diagonal[i];
      return sqrt(sum);
    };
    const double tolerance = 1e-4 * norm(residuals) + 1e-30;
    std::vector<double> changes(size);
    pool_.projection.solver.solve(
        changes, residuals, most_iterations,
        [&](const std::vector<double>& x, std::vector<double>& out) {
          for (std::size_t i = 0; i < size; ++i) out[i] = masses[i] * x[i];
          for (std::int32_t k = 0; k < count_of(movers_); ++k)
            add_to(out, k, inertias[k] * twist_in(x, k));
          add_stresses(x, 0, out);
        },
        [&](const std::vector<double>& right, std::vector<double>& out) {
          for (std::size_t i = 0; i < size; ++i) out[i] = right[i] / diagonal[i];
        },
        [&](const std::vector<double>& left) { return norm(left) / tolerance; });
    return changes;
  }

  Pool& pool_;
  Grid& grid_;
  std::vector<Mover>& movers_;
  std::int32_t faces_;
  double scale_;  ///< From a viscosity to a weight [s/m^2].
  std::vector<Strain> strains_;
  std::vector<Slip> slips_;
};

}  // namespace

bool diffuse_momentum(Pool& pool) {
  // Less is lost among the transfers' own damping [1/s].
  constexpr double least_rate = 0.05;
  const auto matters = [&](std::int32_t set) {
    return pool.sets[set].viscosity > least_rate * pool.sets[set].density * pool.cell * pool.cell;
  };
  if (pool.projection.nodes.empty() || std::ranges::none_of(pool.members, matters)) return false;
  Diffuser(pool).run();
  return true;
}

}  // namespace kiln::liquid
