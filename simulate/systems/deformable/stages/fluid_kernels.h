// Position-based fluids (PBF; Macklin and Mueller 2013), with one projection in each sub-step.
//
//   C_i  = (sum_j W_ij) / (the same sum at rest) + boundary density - 1,   at most 0.12
//   p_i  = max(relaxation u C_i / sum_k w_k |grad_k C_i|^2, -cohesion)
//   dx_i = w_i sum_j s_ij ((p_i + p_j) x_ij - (T_i + T_j) x_ij + viscosity (v_j - v_i))
//
// W and s = (1 - q)^3 are the SPH kernel and slope of particle_kernel.h, and -u s x_ij is the
// gradient of one neighbour's term in C. x_ij = x_i - x_j [m], and w is an inverse mass [1/kg].
// p is a scaled pressure [kg], whose divisor is no less than w_i times the sum in a lattice at
// rest.
//
// Density is number density, so phases of different mass meet without a gap (Solenthaler and
// Pajarola 2008). Grains also carry a deviatoric stress T, elastic up to the Drucker-Prager limit
// (Bui et al. 2008). Every force is equal and opposite between two particles, and each particle
// sums its own in list order.
#pragma once

#include "simulate/engine/record_lanes.h"
#include "simulate/systems/deformable/data/particle_kernel.h"
#include "simulate/systems/deformable/stages/contact_planes.h"

namespace kiln::deformable {

/// A block of particles and their neighbours. Shorter lists are padded with a distant node.
template <class F>
struct ParticleLanes : EnvNodes {
  std::int32_t first;  ///< The node of lane 0.
  std::int32_t block;  ///< Among all envs.
  std::int32_t owner;

  KILN_INLINE ParticleLanes(const View& arrays, std::int32_t item)
      : EnvNodes(arrays, item, arrays.deformable_sizes.particles.count),
        first(n.particles.first + index),
        block(item / block_lanes),
        owner(arrays.deformables.owners[first / block_lanes]) {}

  template <template <class> class Record>
  KILN_INLINE static Record<F> read(const Record<float>* records, const std::int32_t* nodes) {
    return gather<F, Record>([&](int lane) -> auto& { return records[nodes[lane]]; });
  }

  KILN_INLINE ParticleTraits<F> traits_of(const std::int32_t* nodes) const {
    return gather<F, ParticleTraits>([&](int lane) -> auto& {
      return params(w.deformables.owners[nodes[lane] / block_lanes]).particles.traits;
    });
  }

  /// Calls `visit(nodes)` with one neighbour for each lane.
  template <class Visit>
  KILN_INLINE void for_neighbours(Visit visit) const {
    const NeighbourRow* rows = &w.neighbours[block * n.neighbours];
    const std::int32_t count = w.neighbour_rows[block];
    for (std::int32_t k = 0; k < count; ++k) visit(rows[k].nodes + index % block_lanes);
  }
};

/// The gradient, and in `extra` the value, of the relative density that contact planes add. Each
/// plane stands for a mirror image of the particles.
KILN_INLINE NodeVector<float> boundary_density(const EnvNodes& e, std::int32_t node,
                                               const ParticleParams& params) {
  NodeVector<float> sum{};
  if (e.w.sizes.colliders == 0) return sum;
  const float radius = e.space().kernel_radius;
  for (int k = 0; k < e.contact_cache(node).plane_count; ++k) {
    ContactPlane& plane = e.plane(node, k);
    const float separation =
        plane_separation(e.w, plane, e.node(e.w.node_displacements, node).vector);
    const float near = clamp((radius - 2 * separation) / (radius - params.spacing), 0.0F, 1.0F);
    const float cube = params.boundary_share * near * near * near;
    plane.slope = 8 * cube / (radius - params.spacing);
    sum.vector -= plane.normal * plane.slope;
    sum.extra += (1 - sum.extra) * cube * near;
  }
  return sum;
}

/// Finds each particle's pressure, and a grain's shear stress.
struct ParticlePressures {
  template <class F>
  KILN_INLINE void run(const View& w, std::int32_t item) const {
    const ParticleLanes<F> p(w, item);
    if (!p.running()) return;
    const ParticleParams& params = p.params(p.owner).particles;
    const float inverse_radius = 1 / p.space().kernel_radius;
    const NodeVector<float>* positions = &p.point(w.point_ends, 0);
    const NodeVector<F> own = load_run<F>(w.point_ends, p.env * p.n.points + p.first);
    F sum = 1.0F;
    F others = 0.0F;
    Vec3<F> outward{0.0F, 0.0F, 0.0F};
    p.for_neighbours([&](const std::int32_t* nodes) {
      const NodeVector<F> other = p.read(positions, nodes);
      const Vec3<F> offset = own.vector - other.vector;
      const F squared = length_squared(offset);
      const KernelSample<F> kernel(squared, inverse_radius);
      sum += kernel.value();
      outward += offset * kernel.slope;
      others += other.extra * (kernel.slope * kernel.slope) * squared;
    });
    const auto boundary = assemble<F, NodeVector>(
        [&](int lane) { return boundary_density(p, p.first + lane, params); });

    const float unit = params.share * 20 * inverse_radius * inverse_radius;
    const F excess = min(sum * params.share + boundary.extra - 1.0F, F(0.12F));
    const F slopes = max(
        others * (unit * unit) + own.extra * length_squared(boundary.vector - outward * F(unit)),
        own.extra * params.slopes);
    const F pressure = max(excess * (params.relaxation * unit) * reciprocal_above(slopes, 0.0F),
                           F(-params.cohesion));
    const std::int32_t node = p.env * p.n.nodes + p.first;
    const Vec3<F> velocity = load_run<F>(w.node_velocities, node).vector;
    const bool granular = w.deformables.all[p.owner].method == Method::granular;
    // Grains stick together in shear alone.
    store_run(w.flow_states, node,
              NodeVector<F>{velocity, granular ? max(pressure, F(0.0F)) : pressure});
    if (!granular) return;
    const F stiffness =
        (params.relaxation * unit / params.slopes) * reciprocal_above(own.extra, 0.0F);
    shear_grains(p, own.vector, velocity, stiffness,
                 max(pressure, F(0.0F)) * params.yield_slope + params.cohesion);
  }

  template <class F>
  KILN_INLINE static void shear_grains(const ParticleLanes<F>& p, const Vec3<F>& position,
                                       const Vec3<F>& velocity, F bulk_modulus, F strength) {
    constexpr float shear_over_bulk = 0.4F;
    const View& w = p.w;
    const float inverse_radius = 1 / p.space().kernel_radius;
    const NodeVector<float>* positions = &p.point(w.point_ends, 0);
    const NodeVector<float>* velocities = &p.node(w.node_velocities, 0);
    Mat3<F> motion = Mat3<F>::diagonal({0.0F, 0.0F, 0.0F});
    p.for_neighbours([&](const std::int32_t* nodes) {
      const Vec3<F> offset = position - p.read(positions, nodes).vector;
      const KernelSample<F> kernel(length_squared(offset), inverse_radius);
      motion = motion + outer(velocity - p.read(velocities, nodes).vector, offset * kernel.slope);
    });
    motion = motion * F(w.settings.h / p.params(p.owner).particles.moment);

    const std::int32_t node = p.env * p.n.nodes + p.first;
    GrainStress<F> stress = load_run<F>(w.grain_stresses, node);
    // Jaumann rate: the stress rotates with the material.
    const Mat3<F> rotated = (motion - transposed(motion)) * to_matrix(stress.shear) * F(0.5F);
    const Mat3<F> half = rotated + motion * (bulk_modulus * shear_over_bulk);
    Symmetric3<F> s = stress.shear + to_symmetric(half + transposed(half));
    const F mean = (s.xx + s.yy + s.zz) * (1.0F / 3);
    s = {s.xx - mean, s.yy - mean, s.zz - mean, s.xy, s.xz, s.yz};
    const F size = sqrt(0.5F * (s.xx * s.xx + s.yy * s.yy + s.zz * s.zz) +
                        (s.xy * s.xy + s.xz * s.xz + s.yz * s.yz));
    stress.shear = s * min(strength / max(size, F(1e-30F)), F(1.0F));
    store_run(w.grain_stresses, node, stress);
  }
};

/// Moves each particle by pressure, viscosity and shear stress.
struct CorrectParticles {
  template <class F>
  KILN_INLINE void run(const View& w, std::int32_t item) const {
    const ParticleLanes<F> p(w, item);
    if (!p.running()) return;
    const std::int32_t node = p.env * p.n.nodes + p.first;
    NodeVector<F> displacement = load_run<F>(w.node_displacements, node);
    displacement.vector += (p.n.has_traits ? sum_corrections<true>(p) : sum_corrections<false>(p)) *
                           displacement.extra;
    store_run(w.node_displacements, node, displacement);
  }

  template <bool WithTraits, class F>
  KILN_INLINE static Vec3<F> sum_corrections(const ParticleLanes<F>& p) {
    const View& w = p.w;
    const ParticleParams& params = p.params(p.owner).particles;
    const float inverse_radius = 1 / p.space().kernel_radius;
    const NodeVector<float>* positions = &p.point(w.point_ends, 0);
    const NodeVector<float>* flow_states = &p.node(w.flow_states, 0);
    const std::int32_t node = p.env * p.n.nodes + p.first;
    const Vec3<F> position = load_run<F>(w.point_ends, p.env * p.n.points + p.first).vector;
    const NodeVector<F> flow = load_run<F>(w.flow_states, node);
    Symmetric3<F> shear{};
    if (p.n.has_grains) shear = load_run<F>(w.grain_stresses, node).shear;

    Vec3<F> sum{0.0F, 0.0F, 0.0F};
    p.for_neighbours([&](const std::int32_t* nodes) {
      const Vec3<F> offset = position - p.read(positions, nodes).vector;
      const NodeVector<F> other = p.read(flow_states, nodes);
      const KernelSample<F> kernel(length_squared(offset), inverse_radius);
      F apart = (flow.extra + other.extra) * kernel.slope;
      F viscosity = params.traits.viscosity;
      if constexpr (WithTraits) {
        const ParticleTraits<F> traits = p.traits_of(nodes);
        viscosity = min(viscosity, traits.viscosity);
        apart += min(F(params.traits.core), traits.core) * max(core_reach - kernel.q, F(0.0F));
        if (p.n.has_grains) {
          sum -=
              (shear + p.read(&p.node(w.grain_stresses, 0), nodes).shear) * offset * kernel.slope;
        }
      }
      sum += offset * apart + (other.vector - flow.vector) * (viscosity * kernel.slope);
    });
    return sum;
  }

  /// Within this share of the kernel's radius, particles that bear tension also repel.
  static constexpr float core_reach = 0.42F;
};

}  // namespace kiln::deformable
