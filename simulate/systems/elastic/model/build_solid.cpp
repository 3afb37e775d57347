// A solid's cells. Linear tetrahedra lock in bending, so those of each cube of the lattice form one
// hybrid-stress element: Pian and Tong 1986, "Relations between Incompatible Displacement Model and
// Hybrid Stress Model". It needs no further nodes, and is exact in pure bending with one across.
//
// Its stress is a constant, plus twelve fields P that are in equilibrium and have no mean:
//
//   G = integral over the boundary of (P n) . u,     H = integral of P^T C^-1 P,     K = G^T H^-1 G
//
// K acts on the hourglass modes: what is left of u without its affine part. The constant takes the
// mean deformation gradient, so the cell has one constraint on its volume and does not lock there.
#include <map>
#include <numeric>

#include "simulate/systems/deformable/plan/matter.h"
#include "simulate/systems/elastic/model/build.h"

namespace kiln::elastic {
namespace {

constexpr int stress_fields = 12;
using Tetrahedron = std::array<std::int32_t, 4>;
using Fields = std::array<Symmetric3<double>, stress_fields>;

Fields fields_at(const Vec3d& p) {
  return {{{.xx = p.y},
           {.xx = p.z},
           {.xx = p.y * p.z},
           {.yy = p.z},
           {.yy = p.x},
           {.yy = p.z * p.x},
           {.zz = p.x},
           {.zz = p.y},
           {.zz = p.x * p.y},
           {.xy = p.z},
           {.xz = p.y},
           {.yz = p.x}}};
}

/// Wound outward.
std::array<Triangle, 4> faces_of(const Tetrahedron& t) {
  return {{{t[1], t[2], t[3]}, {t[0], t[3], t[2]}, {t[0], t[1], t[3]}, {t[0], t[2], t[1]}}};
}

Triangle sorted(Triangle corners) {
  std::ranges::sort(corners);
  return corners;
}

/// The sum of the numbers, from 1, of the cells on the two sides of each face.
using FaceSides = std::map<Triangle, std::int32_t>;

class CellBuilder {
 public:
  CellBuilder(const Given& given, const Deformable& own, Range tetrahedra)
      : rest_(own.rest),
        tetrahedra_(std::span(given.mesh.cells).subspan(tetrahedra.first, tetrahedra.count)) {
    double volume = 0;
    for (const Tetrahedron& t : tetrahedra_) {
      for (const std::int32_t node : t) {
        if (corner_of(node) == cell_.count) cell_.nodes[cell_.count++] = node;
      }
      volume += volume_of(t);
      center_ += (centroid_of(t) - center_) * (volume_of(t) / volume);
    }
    size_ = cbrt(volume);
  }

  /// `roundness` is what roundness_of() gives.
  Cell build(const FaceSides& sides, std::int32_t number, const Solid& solid, double roundness) {
    add_boundary(sides, number);
    for (Vec3d& gradient : cell_.gradients) gradient = gradient / cell_.volume;
    find_modes();
    if (cell_.modes() > 0) find_stiffness(solid, roundness);
    return cell_;
  }

  /// Call it after build().
  StressPoint stress_point(const Tetrahedron& t, std::int32_t cell) const {
    StressPoint point{.cell = cell};
    const Fields fields = fields_at((centroid_of(t) - center_) / size_);
    for (int mode = 0; mode < cell_.modes(); ++mode) {
      for (int k = 0; k < 3 * stress_fields; ++k) {
        Symmetric3<double>& sum = point.of_mode[mode][k % 3];
        sum = sum + fields[k / 3] * amplitudes_[k / 3][mode][k % 3];
      }
    }
    return point;
  }

 private:
  /// A point of the boundary, as weights of the cell's nodes.
  using Weights = std::array<double, most_cell_nodes>;

  int corner_of(std::int32_t node) const {
    return static_cast<int>(std::find(cell_.nodes, cell_.nodes + cell_.count, node) - cell_.nodes);
  }
  Vec3d place(int corner) const { return rest_[cell_.nodes[corner]] - center_; }
  Vec3d centroid_of(const Tetrahedron& t) const {
    return (rest_[t[0]] + rest_[t[1]] + rest_[t[2]] + rest_[t[3]]) / 4;
  }
  double volume_of(const Tetrahedron& t) const {
    return dot(cross(rest_[t[1]] - rest_[t[0]], rest_[t[2]] - rest_[t[0]]),
               rest_[t[3]] - rest_[t[0]]) /
           6;
  }
  Weights mean_of(std::initializer_list<std::int32_t> nodes) const {
    Weights weights{};
    for (const std::int32_t node : nodes)
      weights[corner_of(node)] = 1.0 / static_cast<double>(nodes.size());
    return weights;
  }

  /// Integrates over a flat triangle at the middles of its edges.
  void add_patch(const std::array<Weights, 3>& corners) {
    Vec3d at[3] = {};
    for (int k = 0; k < 3 * cell_.count; ++k) at[k % 3] += place(k / 3) * corners[k % 3][k / 3];
    const Vec3d third = cross(at[1] - at[0], at[2] - at[0]) / 6;
    cell_.volume += dot(at[0], third);
    for (int k = 0; k < 3; ++k) {
      const Fields fields = fields_at((at[k] + at[(k + 1) % 3]) / (2 * size_));
      for (int i = 0; i < cell_.count; ++i) {
        const Vec3d area = third * ((corners[k][i] + corners[(k + 1) % 3][i]) / 2);
        cell_.gradients[i] += area;
        for (int field = 0; field < stress_fields; ++field)
          loads_[field][i] += fields[field] * area;
      }
    }
  }

  /// The triangle, turned so that its longest edge comes first.
  Triangle from_longest_edge(Triangle t) const {
    const auto edge = [&](int k) { return length_squared(rest_[t[k]] - rest_[t[(k + 1) % 3]]); };
    const int longest = edge(0) >= max(edge(1), edge(2)) ? 0 : edge(1) >= edge(2) ? 1 : 2;
    std::ranges::rotate(t, t.begin() + longest);
    return t;
  }

  /// Two halves of a cube's side are joined about its centre, so that no diagonal is favoured. The
  /// cell behind them does the same.
  void add_boundary(const FaceSides& sides, std::int32_t number) {
    std::vector<std::pair<Triangle, std::int32_t>> faces;
    for (const Tetrahedron& t : tetrahedra_) {
      for (const Triangle& face : faces_of(t)) {
        const std::int32_t behind = sides.at(sorted(face)) - number;
        if (behind != number) faces.emplace_back(from_longest_edge(face), behind);
      }
    }
    const auto normal = [&](const Triangle& t) {
      return normalized(cross(rest_[t[1]] - rest_[t[0]], rest_[t[2]] - rest_[t[0]]));
    };
    for (const auto& own : faces) {
      const auto [a, b, c] = own.first;
      for (int axis = 0; axis < 3 && own.second == 0; ++axis) {
        const double along = normal(own.first)[axis];
        if (abs(along) > 0.99) free_sides_[axis] |= along > 0 ? 2 : 1;
      }
      const auto other = std::ranges::find_if(faces, [&](const auto& face) {
        return face.second == own.second && face.first[0] == own.first[1] &&
               face.first[1] == own.first[0] && dot(normal(face.first), normal(own.first)) > 0.8;
      });
      if (other == faces.end()) {
        add_patch({mean_of({a}), mean_of({b}), mean_of({c})});
        continue;
      }
      const Weights middle = mean_of({a, b, c, other->first[2]});
      add_patch({middle, mean_of({b}), mean_of({c})});
      add_patch({middle, mean_of({c}), mean_of({a})});
    }
  }

  /// An orthonormal basis of the weights that no affine field excites, by Gram and Schmidt.
  void find_modes() {
    std::vector<Weights> basis;
    const auto remainder = [&](Weights weights) {
      for (const Weights& unit : basis) {
        const double along = std::inner_product(unit.begin(), unit.end(), weights.begin(), 0.0);
        for (int i = 0; i < cell_.count; ++i) weights[i] -= along * unit[i];
      }
      return std::pair(std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0),
                       weights);
    };
    for (int k = 0; k < cell_.count; ++k) {
      std::pair<double, Weights> best{};
      for (int trial = 0; trial < (k < 4 ? 1 : cell_.count); ++trial) {
        Weights weights{};
        for (int i = 0; i < cell_.count; ++i)
          weights[i] = k == 0 ? 1 : k < 4 ? place(i)[k - 1] : i == trial ? 1 : 0;
        if (const auto left = remainder(weights); left.first > best.first) best = left;
      }
      for (double& weight : best.second) weight /= sqrt(best.first);
      basis.push_back(best.second);
      if (k >= 4) std::ranges::copy(best.second, cell_.hourglass[k - 4]);
    }
  }

  /// The mode's displacements of the nodes, less their mean gradient.
  Weights shape_of(int mode) const {
    Vec3d mean{};
    for (int i = 0; i < cell_.count; ++i) mean += cell_.gradients[i] * cell_.hourglass[mode][i];
    Weights shape{};
    for (int i = 0; i < cell_.count; ++i) shape[i] = cell_.hourglass[mode][i] - dot(mean, place(i));
    return shape;
  }

  /// H, by a rule of four points in each tetrahedron.
  void integrate_compliance(const Solid& solid,
                            double (&sums)[stress_fields][stress_fields]) const {
    constexpr double outward = 0.4472135954999579;  // 1 / sqrt(5)
    const double lateral = solid.lambda / (3 * solid.lambda + 2 * solid.mu);
    for (const Tetrahedron& t : tetrahedra_) {
      for (const std::int32_t node : t) {
        const Fields f = fields_at(
            (centroid_of(t) + (rest_[node] - centroid_of(t)) * outward - center_) / size_);
        const double weight = volume_of(t) / (8 * solid.mu);
        for (int k = 0; k < stress_fields * stress_fields; ++k) {
          const Symmetric3<double>& a = f[k / stress_fields];
          const Symmetric3<double>& b = f[k % stress_fields];
          sums[k / stress_fields][k % stress_fields] +=
              weight * (a.xx * b.xx + a.yy * b.yy + a.zz * b.zz +
                        2 * (a.xy * b.xy + a.xz * b.xz + a.yz * b.yz) -
                        lateral * (a.xx + a.yy + a.zz) * (b.xx + b.yy + b.zz));
        }
      }
    }
  }

  /// A bar that is one cell across cannot warp as a rectangle does in torsion. This is a fit to
  /// Saint-Venant's constant over the cell's, for the bar along an axis. It is 1 for no such bar.
  double warping_share(int axis) const {
    const int b = (axis + 1) % 3;
    const int c = (axis + 2) % 3;
    if (free_sides_[b] != 3 || free_sides_[c] != 3) return 1;
    Boundsd box = Boundsd::empty();
    for (int i = 0; i < cell_.count; ++i) box = merged(box, place(i));
    const Vec3d size = box.size();
    return 1 - 0.156 * sqrt(2 * size[b] * size[c] / (size[b] * size[b] + size[c] * size[c]));
  }

  void find_stiffness(const Solid& solid, double roundness) {
    Vec3d work[stress_fields][most_modes] = {};
    for (int mode = 0; mode < cell_.modes(); ++mode) {
      const Weights shape = shape_of(mode);
      for (int field = 0; field < stress_fields; ++field) {
        for (int i = 0; i < cell_.count; ++i) work[field][mode] += loads_[field][i] * shape[i];
        amplitudes_[field][mode] = work[field][mode];
      }
    }
    double compliance[stress_fields][stress_fields] = {};
    integrate_compliance(solid, compliance);
    // The last three fields are the shears that leave out z, y and x.
    for (int left_out = 0; left_out < 3 && roundness == 1; ++left_out) {
      const int field = stress_fields - 1 - left_out;
      compliance[field][field] /=
          min(warping_share((left_out + 1) % 3), warping_share((left_out + 2) % 3));
    }
    for (int pivot = 0; pivot < stress_fields; ++pivot) {  // Gauss-Jordan, as H is definite.
      const double unit = 1 / (compliance[pivot][pivot] + 1e-9 * cell_.volume / solid.mu);
      for (double& entry : compliance[pivot]) entry *= unit;
      for (Vec3d& entry : amplitudes_[pivot]) entry = entry * unit;
      for (int row = 0; row < stress_fields; ++row) {
        const double factor = row == pivot ? 0 : compliance[row][pivot];
        for (int k = 0; k < stress_fields; ++k) compliance[row][k] -= factor * compliance[pivot][k];
        for (int k = 0; k < most_modes; ++k) amplitudes_[row][k] -= amplitudes_[pivot][k] * factor;
      }
    }
    // The twelve fields may miss a mode of a part of a cube, or of a skewed one.
    const double least = (cell_.count < most_cell_nodes ? 2e-2 : 1e-3) * solid.mu * size_;
    for (int a = 0; a < cell_.modes(); ++a) {
      for (int b = 0; b < cell_.modes(); ++b) {
        Mat3d& sum = cell_.stiffness[a][b] = Mat3d::identity() * (a == b ? least : 0);
        for (int field = 0; field < stress_fields; ++field)
          sum = sum + (outer(work[field][a], amplitudes_[field][b]) +
                       outer(amplitudes_[field][a], work[field][b])) *
                          (0.5 * roundness);
      }
    }
  }

  std::span<const Vec3d> rest_;
  std::span<const Tetrahedron> tetrahedra_;
  Cell cell_{};
  Vec3d center_{};
  double size_ = 0;
  int free_sides_[3] = {};  ///< For each axis, a bit for each end that no cell lies behind.
  Vec3d loads_[stress_fields][most_cell_nodes] = {};  ///< G.
  Vec3d amplitudes_[stress_fields][most_modes] = {};  ///< H^-1 G, for each mode.
};

/// Cells cut off a round section's curves, and the moduli make up for the area that is lost. The
/// second moment has lost that share twice. The hourglass modes hold 1 / n^2 of it, for n cells
/// across, and make up for the rest by this factor. A square in a circle needs the most.
double roundness_of(const deformable::RestMesh& mesh, const FaceSides& sides,
                    std::span<const Range> groups) {
  double outer_triangles = 0;
  for (std::int32_t cell = 0; cell < std::ssize(groups); ++cell) {
    for (const Tetrahedron& t :
         std::span(mesh.cells).subspan(groups[cell].first, groups[cell].count)) {
      for (const Triangle& face : faces_of(t))
        outer_triangles += sides.at(sorted(face)) == cell + 1 ? 1 : 0;
    }
  }
  const double across = max(8 * static_cast<double>(groups.size()) / outer_triangles, 1.0);
  return clamp(1 + (mesh.shortfall - 1) * across * across, 1.0, 1.5);
}

}  // namespace

std::vector<Range> group_tetrahedra(const deformable::RestMesh& mesh) {
  std::vector<Range> groups;
  std::vector<std::int32_t> nodes;
  const auto shared = [](const Tetrahedron& t, std::span<const std::int32_t> others) {
    return std::ranges::count_if(
        t, [&](std::int32_t node) { return std::ranges::count(others, node) > 0; });
  };
  for (std::int32_t i = 0; i < std::ssize(mesh.cells); ++i) {
    const Tetrahedron& t = mesh.cells[i];
    // The mesher writes each cube's tetrahedra in a row, its middle one first.
    const bool joins = !groups.empty() && shared(t, mesh.cells[groups.back().first]) == 3 &&
                       std::ssize(nodes) + 4 - shared(t, nodes) <= most_cell_nodes;
    if (!joins) {
      groups.push_back({i, 0});
      nodes.clear();
    }
    ++groups.back().count;
    for (const std::int32_t node : t) {
      if (std::ranges::count(nodes, node) == 0) nodes.push_back(node);
    }
  }
  return groups;
}

void build_solid(const Given& given, Deformable& out) {
  constexpr double highest_poisson = 0.4999;
  const auto& plastic = added_keys<deformable::PlasticKeys>();
  const auto [young, given_poisson] = deformable::solid_moduli(given.material);
  const double poisson = min(given_poisson, highest_poisson);
  Solid& solid = out.solid;
  solid.mu = given.mesh.shortfall * young / (2 * (1 + poisson));
  solid.lambda = 2 * solid.mu * poisson / (1 - 2 * poisson);
  solid.yield_stress = given.mesh.shortfall * given.material[plastic.yield_stress];
  solid.plastic_modulus = given.mesh.shortfall * young * given.material[plastic.hardening] /
                          (1 - given.material[plastic.hardening] + 1e-9);
  solid.is_neo_hookean =
      given.mesh.method == deformable::Method::neo_hookean && solid.yield_stress == 0;

  const std::vector<Range> groups = group_tetrahedra(given.mesh);
  FaceSides sides;
  for (std::int32_t cell = 0; cell < std::ssize(groups); ++cell) {
    for (std::int32_t i = groups[cell].first; i < groups[cell].end(); ++i) {
      for (const Triangle& face : faces_of(given.mesh.cells[i])) sides[sorted(face)] += cell + 1;
    }
  }
  const double roundness = roundness_of(given.mesh, sides, groups);
  for (std::int32_t cell = 0; cell < std::ssize(groups); ++cell) {
    CellBuilder builder(given, out, groups[cell]);
    solid.cells.push_back(builder.build(sides, cell + 1, solid, roundness));
    for (std::int32_t i = groups[cell].first; given.layout.records_stress && i < groups[cell].end();
         ++i)
      solid.stress_points.push_back(builder.stress_point(given.mesh.cells[i], cell));
  }
  for (const Cell& cell : solid.cells) solid.volume += cell.volume;
  solid.sound_speed = sqrt(2 * solid.mu * (1 + poisson) * solid.volume / out.mass);
  out.first_orientations.assign(
      groups.size(), keys_of<deformable::SoftBodyKeys>().matter.pose.read(given.own).orientation);
}

}  // namespace kiln::elastic
