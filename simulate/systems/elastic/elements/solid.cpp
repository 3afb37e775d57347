// The cells of solids. With the mean deformation gradient F = R S, its determinant J, and the
// hourglass amplitudes q in the frame R, a cell of volume V has the energy
//
//   corotated:     V (mu |S - I|^2 + lambda (J - 1)^2 / 2) + q . K q / 2
//   neo-Hookean:   V (mu (|F|^2 - 3) / 2 - mu ln J + lambda (J - 1)^2 / 2) + q . K q / 2
//
// Yielding is von Mises's, by radial return on the energy of distortion, which includes q: Simo and
// Hughes 1998, "Computational Inelasticity". Each sub-step's plastic strain joins the rest shape.
#include "simulate/engine/keyframes.h"
#include "simulate/systems/elastic/elements/elements.h"

namespace kiln::elastic {
namespace {

using Tensor = Symmetric3<double>;

/// Below this J, the neo-Hookean's 1 / J goes on along its tangent.
constexpr double crushed_volume = 0.2;

KILN_INLINE Tensor isotropic(double value) { return {value, value, value, 0, 0, 0}; }
KILN_INLINE double trace_of(const Tensor& a) { return a.xx + a.yy + a.zz; }
KILN_INLINE Tensor deviator(const Tensor& a) { return a + isotropic(trace_of(a) / -3); }
KILN_INLINE double contracted(const Tensor& a, const Tensor& b) {
  return a.xx * b.xx + a.yy * b.yy + a.zz * b.zz + 2 * (a.xy * b.xy + a.xz * b.xz + a.yz * b.yz);
}
KILN_INLINE Tensor symmetric_part(const Mat3d& a) {
  return {a.x.x, a.y.y, a.z.z, (a.x.y + a.y.x) / 2, (a.x.z + a.z.x) / 2, (a.y.z + a.z.y) / 2};
}
KILN_INLINE Mat3d cofactors_of(const Mat3d& f) {
  return {cross(f.y, f.z), cross(f.z, f.x), cross(f.x, f.y)};
}

/// (tr(S) I - S)^-1, which gives the change of R. It is kept finite in a cell that is inside out.
KILN_INLINE Tensor turning_compliance(const Tensor& stretch) {
  Tensor sums = isotropic(2 + trace_of(stretch)) + stretch * -1.0;
  const double least =
      min(sums.xx - abs(sums.xy) - abs(sums.xz),
          min(sums.yy - abs(sums.xy) - abs(sums.yz), sums.zz - abs(sums.xz) - abs(sums.yz)));
  if (least < 0.3) sums = sums + isotropic(0.3 - least);
  return inverse(sums);
}

/// A cell's weights for its present rest shape.
class CellShape {
 public:
  KILN_INLINE CellShape(const Cell& cell, const PlasticState* plastic) : cell_(&cell) {
    if (plastic == nullptr || plastic->strain == 0) return;
    cell_ = &(yielded_ = cell);
    for (int i = 0; i < cell.count; ++i) {
      yielded_.gradients[i] = transposed_times(plastic->inverse, cell.gradients[i]);
      for (int mode = 0; mode < cell.modes(); ++mode)
        yielded_.hourglass[mode][i] -= dot(plastic->modes[mode], yielded_.gradients[i]);
    }
  }
  KILN_INLINE const Cell& operator*() const { return *cell_; }

 private:
  const Cell* cell_;
  Cell yielded_;
};

const PlasticState* plastic_of(const Member& member, std::size_t cell) {
  return member.state.plastic.empty() ? nullptr : &member.state.plastic[cell];
}

/// The mean gradient of some values at the nodes, and their hourglass amplitudes.
KILN_INLINE Mat3d gradient_of(const Cell& cell, const Vec3d* values, Vec3d* modes) {
  Mat3d sum{};
  for (int mode = 0; mode < most_modes; ++mode) modes[mode] = {};
  for (int i = 1; i < cell.count; ++i) {
    const Vec3d value = values[cell.nodes[i]] - values[cell.nodes[0]];
    sum = sum + outer(value, cell.gradients[i]);
    for (int mode = 0; mode < cell.modes(); ++mode) modes[mode] += value * cell.hourglass[mode][i];
  }
  return sum;
}

/// R comes from the last one by Newton's method: Kugelstadt et al. 2018, "Fast Corotated FEM using
/// Operator Splitting".
CellWork measure_cell(const Cell& cell, const Vec3d* positions, Quatd& rotation) {
  constexpr int most_iterations = 12;
  CellWork work;
  const Mat3d f = gradient_of(cell, positions, work.strain.modes);
  for (int iteration = 1;; ++iteration) {
    work.rotation = to_matrix(rotation);
    const Mat3d local = transposed(work.rotation) * f;
    work.strain.stretch = symmetric_part(local) + isotropic(-1);
    const Vec3d axial{local.z.y - local.y.z, local.x.z - local.z.x, local.y.x - local.x.y};
    if (length_squared(axial) < 1e-20 || iteration == most_iterations) break;
    Vec3d half = turning_compliance(work.strain.stretch) * axial * 0.5;
    if (length_squared(half) > 0.25) half = normalized(half) * 0.5;
    rotation = normalized(rotation * Quatd{half.x, half.y, half.z, 1});
  }
  for (Vec3d& mode : work.strain.modes) mode = transposed_times(work.rotation, mode);
  work.cofactors = cofactors_of(f);
  work.strain.dilation = dot(f.x, work.cofactors.x) - 1;
  return work;
}

/// The stress of distortion, times the volume, and the hourglass forces.
struct Distortion {
  KILN_INLINE Distortion(const Solid& solid, const Cell& cell, const CellStrain& strain)
      : stress(deviator(strain.stretch) * (2 * solid.mu * cell.volume)) {
    for (int a = 0; a < cell.modes(); ++a) {
      for (int b = 0; b < cell.modes(); ++b) forces[a] += cell.stiffness[a][b] * strain.modes[b];
    }
  }

  KILN_INLINE double work_on(const CellStrain& strain) const {
    double sum = contracted(stress, strain.stretch);
    for (int mode = 0; mode < most_modes; ++mode) sum += dot(forces[mode], strain.modes[mode]);
    return sum;
  }

  Tensor stress;
  Vec3d forces[most_modes] = {};
};

struct Yielding {
  double kept = 1;       ///< The share of the trial distortion that stays elastic.
  double softening = 0;  ///< `kept`, less the share of its stiffness along the flow.
  double flow = 0;       ///< Equivalent plastic strain.
};

Yielding yielding_at(const Solid& solid, const Cell& cell, const PlasticState* plastic,
                     const CellStrain& strain) {
  if (solid.yield_stress == 0) return {};
  const double stress =
      sqrt(3 * solid.mu * max(Distortion(solid, cell, strain).work_on(strain), 0.0) / cell.volume);
  const double excess = stress - solid.yield_stress - solid.plastic_modulus * plastic->strain;
  if (!(excess > 0)) return {};
  const double flow = excess / (3 * solid.mu + solid.plastic_modulus);
  const double kept = 1 - 3 * solid.mu * flow / stress;
  return {kept, kept - solid.plastic_modulus / (3 * solid.mu + solid.plastic_modulus), flow};
}

/// The factor of cof(F) in the stress, and its derivative by J [Pa].
struct Tension {
  KILN_INLINE Tension(const Solid& solid, double dilation)
      : value(solid.lambda * dilation), slope(solid.lambda) {
    if (!solid.is_neo_hookean) return;
    const double inverse_volume = 1 / max(1 + dilation, crushed_volume);
    const double square = inverse_volume * inverse_volume;
    value -= solid.mu * (inverse_volume + clamp(crushed_volume - 1 - dilation, 0.0, 2.0) * square);
    slope += solid.mu * square;
  }

  double value, slope;
};

/// The rest of the stress, in the frame R [Pa].
KILN_INLINE Tensor stretch_stress(const Solid& solid, const CellStrain& strain, double kept) {
  const Tensor& stretch = strain.stretch;
  // A crushed cell is also driven towards R, or it would stay a point.
  if (solid.is_neo_hookean)
    return (stretch + isotropic(clamp((1 + strain.dilation) / crushed_volume, 0.0, 1.0))) *
           solid.mu;
  return (deviator(stretch) * kept + isotropic(trace_of(stretch) / 3)) * (2 * solid.mu);
}

/// Adds the energy's gradient, for a stress times the volume and hourglass forces in the frame R.
KILN_INLINE void add_gradient(const Cell& cell, const CellWork& work, const Tensor& stress,
                              const Vec3d* forces, const Mat3d& world_stress, Vec3d* out) {
  Vec3d torque{};
  Vec3d turned[most_modes];
  for (int mode = 0; mode < cell.modes(); ++mode) {
    torque += cross(forces[mode], work.strain.modes[mode]);
    turned[mode] = work.rotation * forces[mode];
  }
  const Mat3d piola =
      world_stress +
      work.rotation * (to_matrix(stress) + skew(turning_compliance(work.strain.stretch) * torque));
  for (int i = 0; i < cell.count; ++i) {
    out[i] = piola * cell.gradients[i];
    for (int mode = 0; mode < cell.modes(); ++mode)
      out[i] += turned[mode] * cell.hourglass[mode][i];
  }
}

using CellBlocks = Mat3d[most_cell_nodes][most_cell_nodes];

void set_hourglass_stiffness(const Cell& cell, const Mat3d& rotation, double kept,
                             CellBlocks& blocks) {
  Mat3d turned[most_modes][most_modes];
  const Mat3d back = transposed(rotation) * kept;
  for (int a = 0; a < cell.modes(); ++a) {
    for (int b = 0; b <= a; ++b) {
      turned[a][b] = rotation * cell.stiffness[a][b] * back;
      turned[b][a] = transposed(turned[a][b]);
    }
  }
  for (int i = 0; i < cell.count; ++i) {
    Mat3d rows[most_modes] = {};
    for (int a = 0; a < cell.modes(); ++a) {
      for (int b = 0; b < cell.modes(); ++b)
        rows[b] = rows[b] + turned[a][b] * cell.hourglass[a][i];
    }
    for (int j = 0; j <= i; ++j) {
      Mat3d sum{};
      for (int b = 0; b < cell.modes(); ++b) sum = sum + rows[b] * cell.hourglass[b][j];
      blocks[i][j] = sum;
    }
  }
}

/// The stiffness of the mean gradient. Its geometric terms take the unknown `strain`.
void add_mean_stiffness(const Solid& solid, const Cell& cell, const CellWork& work,
                        const CellStrain& strain, double kept, bool is_exact, CellBlocks& blocks) {
  const Tension tension(solid, strain.dilation);
  const Tensor stress = stretch_stress(solid, strain, kept);
  const double shear = solid.mu * kept * cell.volume;
  const double bulk = 2.0 / 3 * solid.mu * (1 - kept) * cell.volume;
  const Mat3d stretch = to_matrix(strain.stretch + isotropic(1));
  const Mat3d pulled = work.rotation * stretch * (tension.value * cell.volume);
  double identity = shear;
  Tensor turning{};
  if (!is_exact) {
    const Tensor whole = stress + symmetric_part(cofactors_of(stretch)) * tension.value;
    identity += cell.volume *
                max(trace_of(whole) / 3 + sqrt(contracted(deviator(whole), deviator(whole))), 0.0);
  } else if (!solid.is_neo_hookean) {
    const Mat3d sums = to_matrix(isotropic(trace_of(stress)) + stress * -1.0);
    turning = rotated(symmetric_part(sums * to_matrix(turning_compliance(strain.stretch))),
                      work.rotation) *
              (0.5 * cell.volume);
  }
  const double flip = is_exact && solid.is_neo_hookean ? 0 : shear;
  Vec3d turned[most_cell_nodes];
  Vec3d swelling[most_cell_nodes];
  for (int i = 0; i < cell.count; ++i) {
    turned[i] = work.rotation * cell.gradients[i];
    swelling[i] = work.cofactors * cell.gradients[i];
    const Mat3d left = skew(turned[i]) * to_matrix(turning);
    for (int j = 0; j <= i; ++j) {
      Mat3d block = diagonal_matrix(identity * dot(cell.gradients[i], cell.gradients[j])) +
                    outer(turned[j], turned[i] * flip) +
                    outer(swelling[i] * (tension.slope * cell.volume), swelling[j]);
      if (kept < 1) block = block + outer(turned[i] * bulk, turned[j]);
      if (is_exact) {
        block = block + skew(pulled * cross(cell.gradients[j], cell.gradients[i])) +
                Mat3d{cross(turned[j], left.x), cross(turned[j], left.y), cross(turned[j], left.z)};
      }
      blocks[i][j] = blocks[i][j] + block;
    }
  }
}

void add_cell(Member& member, std::size_t index, Substep& s) {
  const Solid& solid = member.own.solid;
  const CellShape shape(solid.cells[index], plastic_of(member, index));
  const Cell& cell = *shape;
  CellState& state = member.state.cells[index];
  const CellWork& work = member.cells[index] =
      measure_cell(cell, s.blocks.now.data() + member.first, state.rotation);
  const Yielding yielding = yielding_at(solid, cell, plastic_of(member, index), state.strain);
  const Tension tension(solid, state.strain.dilation);
  Distortion present(solid, cell, work.strain);
  for (Vec3d& force : present.forces) force = force * yielding.kept;
  Vec3d gradient[most_cell_nodes];
  add_gradient(
      cell, work, stretch_stress(solid, work.strain, yielding.kept) * cell.volume, present.forces,
      work.cofactors * (cell.volume * (tension.value + tension.slope * (work.strain.dilation -
                                                                        state.strain.dilation))),
      gradient);
  Vec3d flow[most_cell_nodes];
  double softening = 0;
  if (yielding.flow > 0) {
    const Distortion trial(solid, cell, state.strain);
    add_gradient(cell, work, trial.stress, trial.forces, {}, flow);
    softening = 0.999 * yielding.softening / trial.work_on(state.strain);
    const double relief = softening * (trial.work_on(work.strain) - trial.work_on(state.strain));
    for (int i = 0; i < cell.count; ++i) gradient[i] -= flow[i] * relief;
  }
  for (int i = 0; i < cell.count; ++i) s.system.forces[member.first + cell.nodes[i]] -= gradient[i];

  CellBlocks blocks;
  set_hourglass_stiffness(cell, work.rotation, yielding.kept, blocks);
  add_mean_stiffness(solid, cell, work, state.strain, yielding.kept, s.system.is_exact, blocks);
  for (int i = 0; i < cell.count; ++i) {
    for (int j = 0; j <= i; ++j) {
      if (softening > 0) blocks[i][j] = blocks[i][j] - outer(flow[i] * softening, flow[j]);
      s.system.add(member.first + cell.nodes[i], member.first + cell.nodes[j], blocks[i][j]);
    }
  }
}

}  // namespace

void add_solid(Member& member, Substep& s) {
  member.cells.resize(member.own.solid.cells.size());
  for (std::size_t i = 0; i < member.cells.size(); ++i) add_cell(member, i, s);
}

void follow_solid(Member& member, Substep& s) {
  const Solid& solid = member.own.solid;
  for (std::size_t index = 0; index < solid.cells.size(); ++index) {
    const CellShape shape(solid.cells[index], plastic_of(member, index));
    const CellWork& work = member.cells[index];
    CellStrain& strain = member.state.cells[index].strain;
    const double kept = yielding_at(solid, *shape, plastic_of(member, index), strain).kept;
    const CellStrain last = strain;
    const Mat3d change = gradient_of(*shape, s.system.forces.data() + member.first, strain.modes);
    strain.stretch = s.relaxed(
        last.stretch, work.strain.stretch + symmetric_part(transposed(work.rotation) * change));
    strain.dilation = s.relaxed(
        last.dilation, work.strain.dilation + dot(work.cofactors.x, change.x) +
                           dot(work.cofactors.y, change.y) + dot(work.cofactors.z, change.z));
    for (int mode = 0; mode < most_modes; ++mode)
      strain.modes[mode] =
          s.relaxed(last.modes[mode],
                    work.strain.modes[mode] + transposed_times(work.rotation, strain.modes[mode]));
    // A stiff cell that begins to yield has barely moved, but is far from its answer.
    const double kept_now = yielding_at(solid, *shape, plastic_of(member, index), strain).kept;
    s.mismatch = max(s.mismatch,
                     0.02 * member.own.feature_size * abs(kept_now - kept) / max(kept, kept_now));
  }
}

double finish_solid(Member& member) {
  double most = 0;
  const Solid& solid = member.own.solid;
  for (std::size_t index = 0; index < member.state.plastic.size(); ++index) {
    PlasticState& plastic = member.state.plastic[index];
    CellStrain& strain = member.state.cells[index].strain;
    const Yielding yielding = yielding_at(solid, solid.cells[index], &plastic, strain);
    if (yielding.flow == 0) continue;
    const Tensor elastic =
        deviator(strain.stretch) * yielding.kept + isotropic(strain.dilation / 3);
    Mat3d flow =
        inverse(to_matrix(elastic + isotropic(1))) * to_matrix(strain.stretch + isotropic(1));
    if (!(determinant(flow) > 0.5)) continue;
    flow = flow * (1 / kiln::cbrt(determinant(flow)));
    plastic.inverse = plastic.inverse * inverse(flow);
    for (int mode = 0; mode < most_modes; ++mode) {
      plastic.modes[mode] = flow * plastic.modes[mode] + strain.modes[mode] * (1 - yielding.kept);
      strain.modes[mode] = strain.modes[mode] * yielding.kept;
    }
    strain.stretch = elastic;
    plastic.strain += yielding.flow;
    most = max(most, yielding.flow);
  }
  return most;
}

CellState first_cell_state(const Deformable& own, std::int32_t cell) {
  CellState state{.rotation = own.first_orientations[cell]};
  state.strain =
      measure_cell(own.solid.cells[cell], own.first_positions.data(), state.rotation).strain;
  return state;
}

double solid_energy(const Solid& solid, ConstSpan<CellState> cells) {
  double energy = 0;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const CellStrain& strain = cells[i].strain;
    const double swelling = trace_of(strain.stretch);
    const double square = contracted(strain.stretch, strain.stretch);
    const double shear =
        solid.is_neo_hookean
            ? swelling + square / 2 - kiln::log(max(1 + strain.dilation, crushed_volume))
            : square;
    Distortion hourglass(solid, solid.cells[i], strain);
    hourglass.stress = {};
    energy += solid.cells[i].volume *
                  (solid.mu * shear + solid.lambda * strain.dilation * strain.dilation / 2) +
              hourglass.work_on(strain) / 2;
  }
  return energy;
}

Symmetric3<double> stress_at(const Solid& solid, const StressPoint& point, const CellState& state) {
  const CellStrain& strain = state.strain;
  Tensor stress = symmetric_part(to_matrix(stretch_stress(solid, strain, 1)) *
                                 to_matrix(strain.stretch + isotropic(1))) *
                      (1 / max(abs(1 + strain.dilation), 0.01)) +
                  isotropic(Tension(solid, strain.dilation).value);
  for (int k = 0; k < 3 * most_modes; ++k)
    stress = stress + point.of_mode[k / 3][k % 3] * strain.modes[k / 3][k % 3];
  return rotated(stress, to_matrix(state.rotation));
}

}  // namespace kiln::elastic
