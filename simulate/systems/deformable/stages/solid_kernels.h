// Explicit finite elements for soft bodies: linear tetrahedra.
//
//   F = sum_k (x_k - x_0) g_k^T,    impulse on corner k = -h V P(F) g_k
//   e_node = sum(V_now - V) / sum(V) over the node's cells,    e = the mean of a cell's four e_node
//
// g_k is a shape-function gradient [1/m], V the rest volume [m^3], h the sub-step [s] and P the
// first Piola-Kirchhoff stress [Pa], given at CellForces. Averaging the volume strain e at the
// nodes avoids locking as Poisson's ratio nears 1/2: Bonet and Burton 1998, "A Simple Average Nodal
// Pressure Tetrahedral Element".
//
// Matrices here hold their columns as rows.
#pragma once

#include "simulate/systems/deformable/stages/env_nodes.h"

namespace kiln::deformable {

template <class F>
KILN_INLINE Mat3<F> deformation_gradient(const ElementLanes<F, 4>& cell, const CellBlock& block,
                                         float scale) {
  const F shrink = 1 / scale;
  Mat3<F> sum = outer(cell.at(block.gradients[0]), cell.side(1));
  sum = sum + outer(cell.at(block.gradients[1]), cell.side(2));
  return (sum + outer(cell.at(block.gradients[2]), cell.side(3))) * shrink;
}

struct CellVolumeChanges {
  template <class F>
  KILN_INLINE void run(const View& w, std::int32_t item) const {
    const EnvNodes e(w, item, w.deformable_sizes.cells * block_lanes);
    if (!e.running()) return;
    const CellBlock& block = w.deformables.cells[e.index / block_lanes];
    const ElementLanes<F, 4> cell(e, block.ends, w.node_lookaheads);
    const float scale = e.params(block.ends.owner).scale;
    const F volume =
        dot(cross(cell.side(1), cell.side(2)), cell.side(3)) * (1 / (6 * scale * scale * scale));
    cell.at.store(w.cell_volume_changes[item / block_lanes], volume - cell.at(block.volume));
  }
};

/// Stores each node's volume strain in `extra` of its lookahead. Cells have the first impulse
/// slots, so a slot's index gives its cell.
struct NodalVolumeStrain {
  template <class F>
  KILN_INLINE void run(const View& w, std::int32_t item) const {
    const EnvNodes e(w, item, w.deformable_sizes.particles.first);
    const Deformable& owner = w.deformables.all[w.deformables.owners[e.index / block_lanes]];
    if (!e.running() || owner.cells.count == 0) return;
    const Block* changes = &w.cell_volume_changes[e.env * e.n.cells];
    for (std::int32_t node = e.index; node < min(e.index + lane_count<F>, owner.nodes.end());
         ++node) {
      const Range corners = w.deformables.forces[node];
      float sum = 0;
      for (std::int32_t i = corners.first; i < corners.end(); ++i) {
        const auto corner = static_cast<std::uint32_t>(w.deformables.corners[i]);
        sum += changes[corner / (4 * block_lanes)].lane[corner % block_lanes];
      }
      e.node(w.node_lookaheads, node).extra = 0.25F * sum / w.deformables.measures[node];
    }
  }
};

///   corotated:    P = 2 mu R (S - I)        + lambda e cof F
///   neo_hookean:  P = mu (F - cof F / J)    + lambda e cof F
///
/// F = R S and J = det F. R follows F by one Newton step in each sub-step, so it stays a rotation
/// when a cell inverts: Mueller et al. 2016, "A Robust Method to Extract the Rotational Part of
/// Deformations".
struct CellForces {
  template <class F>
  KILN_INLINE void run(const View& w, std::int32_t item) const {
    const EnvNodes e(w, item, w.deformable_sizes.cells * block_lanes);
    if (!e.running()) return;
    const CellBlock& block = w.deformables.cells[e.index / block_lanes];
    const Deformable& body = w.deformables.all[block.ends.owner];
    const DeformableParams& params = e.params(block.ends.owner);
    const ElementLanes<F, 4> cell(e, block.ends, w.node_lookaheads);
    const Mat3<F> f = deformation_gradient(cell, block, params.scale);
    const Mat3<F> r = update_rotation(f, w.cell_rotations[item / block_lanes], cell.at);
    const Mat3<F> cofactors{cross(f.y, f.z), cross(f.z, f.x), cross(f.x, f.y)};
    const F volume = dot(f.x, cofactors.x);

    const auto volume_strain = [&](int k) { return cell.corners[k].extra; };
    F tension = ((volume_strain(0) + volume_strain(1)) + (volume_strain(2) + volume_strain(3))) *
                (params.lambda / 4);
    Mat3<F> stress;
    if (body.method == Method::corotated) {
      const F xy = dot(r.x, f.y) + dot(r.y, f.x);
      const F xz = dot(r.x, f.z) + dot(r.z, f.x);
      const F yz = dot(r.y, f.z) + dot(r.z, f.y);
      const auto own = [&](int k) { return 2.0F * (dot(r[k], f[k]) - 1.0F); };
      stress = Mat3<F>{{own(0), xy, xz}, {xy, own(1), yz}, {xz, yz, own(2)}} * r * F(params.mu);
    } else {
      // Below `knee`, 1 / J goes on along its tangent. A flat cell is also driven towards R.
      constexpr float knee = 0.6F;
      const F crushed = clamp(knee - volume, F(0.0F), F(2.0F));
      tension -= params.mu * (1.0F / max(volume, F(knee)) + crushed * (1 / (knee * knee)));
      stress = (f - r * clamp(1.0F - 5.0F * volume, F(0.0F), F(1.0F))) * F(params.mu);
    }
    // A cell that is stretched far would stiffen past what the sub-step can follow.
    stress = stress + cofactors * (tension * (6.0F / max(squared_norm(cofactors), F(6.0F))));

    const F size = cell.at(block.volume) * (-params.scale * params.scale * w.settings.h);
    Vec3<F> sum{0.0F, 0.0F, 0.0F};
    KILN_UNROLL
    for (int k = 0; k < 3; ++k) {
      const Vec3<F> impulse = transposed_times(stress, cell.at(block.gradients[k])) * size;
      cell.add_impulse(k + 1, impulse);
      sum += impulse;
    }
    cell.add_impulse(0, -sum);
    if (!body.records_stress || w.counters[Counter::substep] + 1 < w.settings.substeps) return;
    cell.at.store(w.cell_stresses[item / block_lanes],
                  to_symmetric(transposed(stress) * f) * (1.0F / max(abs(volume), F(0.01F))));
  }

  template <class F>
  KILN_INLINE static F squared_norm(const Mat3<F>& m) {
    return length_squared(m.x) + length_squared(m.y) + length_squared(m.z);
  }

  template <class F>
  KILN_INLINE static Mat3<F> update_rotation(const Mat3<F>& f, Quat<Block>& kept,
                                             BlockAccess<F> at) {
    Quat<F> q{at(kept.x), at(kept.y), at(kept.z), at(kept.w)};
    const Mat3<F> r = transposed(to_matrix(q));
    // The divisor is twice Newton's for an unstrained cell, and never small enough to overshoot.
    const Vec3<F> half_angle = (cross(r.x, f.x) + cross(r.y, f.y) + cross(r.z, f.z)) *
                               (1.0F / sqrt(squared_norm(f) * (16.0F / 3) + 1e-6F));
    q = normalized(Quat<F>{half_angle.x, half_angle.y, half_angle.z, 1.0F} * q);
    at.store(kept.x, q.x);
    at.store(kept.y, q.y);
    at.store(kept.z, q.z);
    at.store(kept.w, q.w);
    return transposed(to_matrix(q));
  }
};

}  // namespace kiln::deformable
