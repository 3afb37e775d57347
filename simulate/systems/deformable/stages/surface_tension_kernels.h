// Surface tension as a continuum surface force: tension times curvature, along the normal.
//
//   curvature_i = 2 sum_j a_j (n_i - n_j) . x_ij / (sum_j a_j |x_ij|^2 + 0.1 spacing^2)
//   dx_i = -w_i tension exposure_i curvature_i n_i
//
// n is the outward normal, x_ij = x_i - x_j [m], w the inverse mass [1/kg], and a_j a neighbour's
// exposure times a kernel. After Morris 2000, "Simulating Surface Tension with Smoothed Particle
// Hydrodynamics". An attraction between particles would conserve momentum exactly, but it freezes
// them into a solid.
//
// The normals are kept in Arrays::node_lookaheads, which particles have no other use for.
#pragma once

#include "simulate/systems/deformable/stages/fluid_kernels.h"

namespace kiln::deformable {

/// Stores each particle's outward normal and its exposure: its share of the surface. Exposures sum
/// to 1 along a column of particles through a flat surface.
struct FindParticleNormals {
  template <class F>
  KILN_INLINE void run(const View& w, std::int32_t item) const {
    // Disorder alone gives less than this within the fluid.
    constexpr float least_exposure = 0.06F;
    const ParticleLanes<F> p(w, item);
    if (!p.running()) return;
    const ParticleParams& params = p.params(p.owner).particles;
    const float inverse_radius = 1 / p.space().kernel_radius;
    const NodeVector<float>* positions = &p.point(w.point_ends, 0);
    const Vec3<F> position = load_run<F>(w.point_ends, p.env * p.n.points + p.first).vector;
    Vec3<F> outward{0.0F, 0.0F, 0.0F};
    p.for_neighbours([&](const std::int32_t* nodes) {
      const Vec3<F> offset = position - p.read(positions, nodes).vector;
      const KernelSample<F> kernel(length_squared(offset), inverse_radius);
      outward +=
          offset * select(p.traits_of(nodes).phase == params.traits.phase, kernel.broad(), F(0.0F));
    });
    // Half a space of particles gives 4 pi / 105 R^5 / spacing^4 in such a column.
    const float cell = params.spacing * inverse_radius;
    const F size = length(outward);
    const F exposure =
        size * (static_cast<float>(105 / (4 * pi)) * (cell * cell * cell * cell) * inverse_radius);
    store_run(w.node_lookaheads, p.env * p.n.nodes + p.first,
              NodeVector<F>{
                  outward * (1.0F / (size + 1e-20F)),
                  max(exposure - 2 * least_exposure, F(0.0F)) * (1 / (1 - 2 * least_exposure))});
  }
};

struct SurfaceTension {
  template <class F>
  KILN_INLINE void run(const View& w, std::int32_t item) const {
    const ParticleLanes<F> p(w, item);
    if (!p.running()) return;
    const ParticleParams& params = p.params(p.owner).particles;
    if (params.traits.tension == 0) return;
    const float inverse_radius = 1 / p.space().kernel_radius;
    const NodeVector<float>* positions = &p.point(w.point_ends, 0);
    const std::int32_t node = p.env * p.n.nodes + p.first;
    const Vec3<F> position = load_run<F>(w.point_ends, p.env * p.n.points + p.first).vector;
    const NodeVector<F> normal = load_run<F>(w.node_lookaheads, node);
    F turning = 0.0F;
    F spread = 0.1F * params.spacing * params.spacing;
    p.for_neighbours([&](const std::int32_t* nodes) {
      const Vec3<F> offset = position - p.read(positions, nodes).vector;
      const NodeVector<F> other = p.read(&p.node(w.node_lookaheads, 0), nodes);
      const F squared = length_squared(offset);
      // The far side of a thin sheet is another surface.
      const auto counts = p.traits_of(nodes).phase == params.traits.phase &&
                          dot(normal.vector, other.vector) > -0.3F;
      const F weight =
          select(counts, other.extra * KernelSample<F>(squared, inverse_radius).broad(), F(0.0F));
      turning += weight * dot(normal.vector - other.vector, offset);
      spread += weight * squared;
    });
    NodeVector<F> displacement = load_run<F>(w.node_displacements, node);
    displacement.vector -= normal.vector * (2.0F * turning / spread * normal.extra *
                                            displacement.extra * params.traits.tension);
    store_run(w.node_displacements, node, displacement);
  }
};

}  // namespace kiln::deformable
