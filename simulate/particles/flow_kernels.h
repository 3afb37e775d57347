// Position-based fluids (Macklin and Mueller 2013), with one projection in each small step.
//
// Density counts particles, so phases of different mass meet without a gap (Solenthaler and
// Pajarola 2008). Grains also carry a shear stress, elastic up to Drucker and Prager's limit (Bui
// et al. 2008). Every force is equal and opposite between two particles, and each sums its own in
// list order.
#pragma once

#include "simulate/deformable/walls.h"
#include "simulate/particles/kernel.h"
#include "simulate/rigid/body_kernels.h"

namespace kiln {

/// A block of particles and their neighbours. Lanes with fewer end on a node that is far away.
template <class F>
struct ParticleLanes : EnvNodes {
  std::int32_t first;  ///< The node of lane 0.
  std::int32_t block;  ///< Among all envs.
  std::int32_t owner;

  KILN_INLINE ParticleLanes(const Arrays& arrays, std::int32_t item)
      : EnvNodes(arrays, item, arrays.sizes.deformables.particles.count),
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

/// The density that walls add, and its gradient. Each stands for a mirror image of the particles.
KILN_INLINE NodeVector<float> wall_density(const EnvNodes& e, std::int32_t node,
                                           const ParticleParams& params) {
  NodeVector<float> sum{};
  if (e.w.sizes.colliders == 0) return sum;
  const float radius = e.space().kernel_radius;
  for (int k = 0; k < e.feeler(node).walls; ++k) {
    Wall& wall = e.wall(node, k);
    const float separation = wall_separation(e.w, wall, e.node(e.w.node_travels, node).vector);
    const float near = clamp((radius - 2 * separation) / (radius - params.spacing), 0.0F, 1.0F);
    const float cube = params.wall_share * near * near * near;
    wall.slope = 8 * cube / (radius - params.spacing);
    sum.vector -= wall.normal * wall.slope;
    sum.extra += (1 - sum.extra) * cube * near;
  }
  return sum;
}

/// Finds each particle's pressure, and a grain's shear stress.
struct MeasureParticles {
  template <class F>
  KILN_INLINE void run(const Arrays& w, std::int32_t item) const {
    const ParticleLanes<F> p(w, item);
    if (!p.running()) return;
    const ParticleParams& params = p.params(p.owner).particles;
    const float inverse_radius = 1 / p.space().kernel_radius;
    const NodeVector<float>* places = &p.point(w.point_ends, 0);
    const NodeVector<F> own = load_run<F>(w.point_ends, p.env * p.n.points + p.first);
    F sum = 1.0F;
    F others = 0.0F;
    Vec3<F> outward{0.0F, 0.0F, 0.0F};
    p.for_neighbours([&](const std::int32_t* nodes) {
      const NodeVector<F> other = p.read(places, nodes);
      const Vec3<F> offset = own.vector - other.vector;
      const F squared = length_squared(offset);
      const KernelSample<F> kernel(squared, inverse_radius);
      sum += kernel.value();
      outward += offset * kernel.slope;
      others += other.extra * (kernel.slope * kernel.slope) * squared;
    });
    const auto walls =
        assemble<F, NodeVector>([&](int lane) { return wall_density(p, p.first + lane, params); });

    const float unit = params.share * 20 * inverse_radius * inverse_radius;
    const F excess = min(sum * params.share + walls.extra - 1.0F, F(0.12F));
    const F slopes =
        max(others * (unit * unit) + own.extra * length_squared(walls.vector - outward * F(unit)),
            own.extra * params.slopes);
    const F pressure = max(excess * (params.relaxation * unit) * reciprocal_above(slopes, 0.0F),
                           F(-params.cohesion));
    const std::int32_t node = p.env * p.n.nodes + p.first;
    const Vec3<F> velocity = load_run<F>(w.node_velocities, node).vector;
    const bool granular = w.deformables.all[p.owner].method == Method::granular;
    // Grains stick together in shear alone.
    store_run(w.flows, node, NodeVector<F>{velocity, granular ? max(pressure, F(0.0F)) : pressure});
    if (!granular) return;
    const F stiffness =
        (params.relaxation * unit / params.slopes) * reciprocal_above(own.extra, 0.0F);
    shear_grains(p, own.vector, velocity, stiffness,
                 max(pressure, F(0.0F)) * params.yield_slope + params.cohesion);
  }

  template <class F>
  KILN_INLINE static void shear_grains(const ParticleLanes<F>& p, const Vec3<F>& place,
                                       const Vec3<F>& velocity, F bulk_modulus, F strength) {
    constexpr float shear_over_bulk = 0.4F;
    const Arrays& w = p.w;
    const float inverse_radius = 1 / p.space().kernel_radius;
    const NodeVector<float>* places = &p.point(w.point_ends, 0);
    const NodeVector<float>* velocities = &p.node(w.node_velocities, 0);
    Mat3<F> motion = Mat3<F>::diagonal({0.0F, 0.0F, 0.0F});
    p.for_neighbours([&](const std::int32_t* nodes) {
      const Vec3<F> offset = place - p.read(places, nodes).vector;
      const KernelSample<F> kernel(length_squared(offset), inverse_radius);
      motion = motion + outer(velocity - p.read(velocities, nodes).vector, offset * kernel.slope);
    });
    motion = motion * F(w.settings.h / p.params(p.owner).particles.moment);

    const std::int32_t node = p.env * p.n.nodes + p.first;
    GrainStress<F> stress = load_run<F>(w.grain_stresses, node);
    // Jaumann's rate: the stress turns with the material.
    const Mat3<F> turned = (motion - transposed(motion)) * to_matrix(stress.shear) * F(0.5F);
    const Mat3<F> half = turned + motion * (bulk_modulus * shear_over_bulk);
    Symmetric3<F> s = stress.shear + to_symmetric(half + transposed(half));
    const F mean = (s.xx + s.yy + s.zz) * (1.0F / 3);
    s = {s.xx - mean, s.yy - mean, s.zz - mean, s.xy, s.xz, s.yz};
    const F size = sqrt(0.5F * (s.xx * s.xx + s.yy * s.yy + s.zz * s.zz) +
                        (s.xy * s.xy + s.xz * s.xz + s.yz * s.yz));
    stress.shear = s * min(strength / max(size, F(1e-30F)), F(1.0F));
    store_run(w.grain_stresses, node, stress);
  }
};

struct PushParticles {
  template <class F>
  KILN_INLINE void run(const Arrays& w, std::int32_t item) const {
    const ParticleLanes<F> p(w, item);
    if (!p.running()) return;
    const std::int32_t node = p.env * p.n.nodes + p.first;
    NodeVector<F> travel = load_run<F>(w.node_travels, node);
    travel.vector += (p.n.has_traits ? sum_pushes<true>(p) : sum_pushes<false>(p)) * travel.extra;
    store_run(w.node_travels, node, travel);
  }

  template <bool WithTraits, class F>
  KILN_INLINE static Vec3<F> sum_pushes(const ParticleLanes<F>& p) {
    const Arrays& w = p.w;
    const ParticleParams& params = p.params(p.owner).particles;
    const float inverse_radius = 1 / p.space().kernel_radius;
    const NodeVector<float>* places = &p.point(w.point_ends, 0);
    const NodeVector<float>* flows = &p.node(w.flows, 0);
    const std::int32_t node = p.env * p.n.nodes + p.first;
    const Vec3<F> place = load_run<F>(w.point_ends, p.env * p.n.points + p.first).vector;
    const NodeVector<F> flow = load_run<F>(w.flows, node);
    Symmetric3<F> shear{};
    if (p.n.has_grains) shear = load_run<F>(w.grain_stresses, node).shear;

    Vec3<F> sum{0.0F, 0.0F, 0.0F};
    p.for_neighbours([&](const std::int32_t* nodes) {
      const Vec3<F> offset = place - p.read(places, nodes).vector;
      const NodeVector<F> other = p.read(flows, nodes);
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

}  // namespace kiln
