// The elements of cloth: springs, XPBD distance constraints, hinges, membranes, drag and pressure.
//
//   spring:    f = k (|x_b - x_a| - rest length), along the edge
//   hinge:     torque = -2 k sin((angle - rest angle) / 2)
//   membrane:  f_k = -A P(F) g_k, for rest area A and shape-function gradient g_k
//   air:       f = A_now (p_0 V_0 / V - air_drag |v_n| v_n) n, for normal speed v_n against the
//   wind
//
// k is the cloth's stiffness times the element's weight. Forces are explicit, but for iterated
// springs, and are stored as impulses h f [N s] that nodes gather. ProjectEdges moves nodes itself.
#pragma once

#include "simulate/compute/fixed_point.h"
#include "simulate/systems/deformable/stages/env_nodes.h"

namespace kiln::deformable {

/// Added to squared lengths, so that a collapsed element does not divide by zero [m^2].
inline constexpr float least_square = 1e-30F;

/// Hooke's springs, or for `jacobi` each edge's share of a projection.
struct SpringForces {
  Range blocks;
  std::int32_t iteration;  ///< Negative for explicit springs, which act once, before prediction.

  template <class F>
  KILN_INLINE void run(const View& w, std::int32_t item) const {
    const EnvNodes e(w, item, blocks.count * block_lanes);
    const EdgeBlock& block = w.deformables.edges[blocks.first + e.index / block_lanes];
    const Deformable& cloth = w.deformables.all[block.ends.owner];
    if (!e.running() || iteration >= cloth.iterations) return;
    const DeformableParams& params = e.params(block.ends.owner);
    const ElementLanes<F, 2> edge(e, block.ends,
                                  iteration < 0 ? w.node_lookaheads : w.node_displacements);
    const Vec3<F> side = edge.side(1);
    const F distance = sqrt(length_squared(side) + least_square);
    const F strain = (distance - edge.at(block.length) * params.scale) / distance;
    const auto kind = static_cast<int>(block.kind);
    const F gain = cloth.method == Method::jacobi
                       ? reciprocal_above(edge.corners[0].extra + edge.corners[1].extra, 0.0F) *
                             (params.edge_share[kind] / w.settings.h)
                       : F(params.edge_stiffness[kind] * w.settings.h);
    const Vec3<F> impulse = side * (strain * gain * edge.at(block.weight));
    edge.add_impulse(0, impulse);
    edge.add_impulse(1, -impulse);
  }
};

/// Moves the ends of each edge of one colour towards its rest length. They share no node.
///
///   change of lambda = -(C + alpha lambda) / (w_a + w_b + alpha),   alpha = 1 / (k h^2)
///
/// Macklin et al. 2016, "XPBD", in the small steps of Macklin et al. 2019. PBD has alpha 0.
struct ProjectEdges {
  Range blocks;
  std::int32_t iteration;

  template <class F>
  KILN_INLINE void run(const View& w, std::int32_t item) const {
    const EnvNodes e(w, item, blocks.count * block_lanes);
    const std::int32_t index = blocks.first + e.index / block_lanes;
    const EdgeBlock& block = w.deformables.edges[index];
    const std::int32_t iterations = w.deformables.all[block.ends.owner].iterations;
    if (!e.running() || iteration >= iterations) return;
    const DeformableParams& params = e.params(block.ends.owner);
    ElementLanes<F, 2> edge(e, block.ends, w.node_displacements);
    NodeVector<F>& a = edge.corners[0];
    NodeVector<F>& b = edge.corners[1];
    const Vec3<F> side = edge.side(1);
    const F distance = sqrt(length_squared(side) + least_square);
    const F error = distance - edge.at(block.length) * params.scale;
    const auto kind = static_cast<int>(block.kind);

    F pull;  // The change of the multiplier, over the distance [kg].
    if (const float stiffness = params.edge_stiffness[kind]; stiffness > 0) {
      const F gain = edge.at(block.weight) * (stiffness * w.settings.h * w.settings.h);
      Block& kept =
          w.edge_multipliers[e.env * e.n.coloured_edges.count + index - e.n.coloured_edges.first];
      const F before = iteration > 0 ? edge.at(kept) : F(0.0F);
      pull = (gain * error - before) / ((gain * (a.extra + b.extra) + 1.0F) * distance);
      if (iterations > 1) edge.at.store(kept, before + pull * distance);
    } else {
      pull = error * params.edge_share[kind] / max((a.extra + b.extra) * distance, F(1e-20F));
    }
    a.vector += side * (pull * a.extra);
    b.vector -= side * (pull * b.extra);
    store(edge, 0);
    store(edge, 1);
  }

  template <class F>
  KILN_INLINE static void store(const ElementLanes<F, 2>& edge, int corner) {
    NodeVector<float>* own = &edge.e.node(edge.e.w.node_displacements, 0);
    const std::int32_t* nodes = edge.block.nodes[corner] + edge.at.first;
    const int count = edge.block.count - edge.at.first;
    if (count >= lane_count<F>) {
      scatter(edge.corners[corner], [&](int lane) -> NodeVector<float>* {
        if (own == nullptr) __builtin_unreachable();
        return &own[nodes[lane]];
      });
    } else {
      scatter(edge.corners[corner],
              [&](int lane) { return lane < count ? &own[nodes[lane]] : nullptr; });
    }
  }
};

/// Grinspun et al. 2003, "Discrete Shells", with a torque of k 2 sin(angle / 2).
struct HingeForces {
  template <class F>
  KILN_INLINE void run(const View& w, std::int32_t item) const {
    const EnvNodes e(w, item, w.deformable_sizes.hinges * block_lanes);
    if (!e.running()) return;
    const HingeBlock& block = w.deformables.hinges[e.index / block_lanes];
    const ElementLanes<F, 4> hinge(e, block.ends, w.node_lookaheads);
    const F inverse_edge = 1.0F / sqrt(length_squared(hinge.side(1)) + least_square);
    // In units of the edge's length.
    const Vec3<F> axis = hinge.side(1) * inverse_edge;
    const Vec3<F> a = hinge.side(2) * inverse_edge;
    const Vec3<F> b = hinge.side(3) * inverse_edge;
    const Vec3<F> normal_a = cross(axis, a);
    const Vec3<F> normal_b = cross(b, axis);
    const F square_a = max(length_squared(normal_a), hinge.at(block.thinnest));
    const F square_b = max(length_squared(normal_b), hinge.at(block.thinnest));
    const F unit = 1.0F / sqrt(square_a * square_b);
    const F cosine = dot(normal_a, normal_b) * unit;
    const F sine = dot(normal_a, b) * unit;
    const F cosine_off = cosine * hinge.at(block.cosine) + sine * hinge.at(block.sine);
    const F sine_off = sine * hinge.at(block.cosine) - cosine * hinge.at(block.sine);
    const F chord = sine_off / sqrt(max(0.5F + 0.5F * cosine_off, F(0.02F)));

    // Next to a clamped triangle, all the bending falls on half the width.
    const auto inverse_mass = [&](int k) { return hinge.corners[k].extra; };
    const auto clamped =
        inverse_mass(0) + inverse_mass(1) + min(inverse_mass(2), inverse_mass(3)) == 0.0F;
    const F torque = chord * hinge.at(block.weight) * select(clamped, F(2.0F), F(1.0F)) *
                     (-e.params(block.ends.owner).bending * w.settings.h);
    const F scale = torque * inverse_edge * unit * unit;
    const Vec3<F> on_a = normal_a * (scale * square_b);
    const Vec3<F> on_b = normal_b * (scale * square_a);
    const Vec3<F> on_end = -(on_a * dot(a, axis) + on_b * dot(b, axis));
    hinge.add_impulse(0, -(on_end + on_a + on_b));
    hinge.add_impulse(1, on_end);
    hinge.add_impulse(2, on_a);
    hinge.add_impulse(3, on_b);
  }
};

/// Co-rotational plane stress: P = 2 mu (F - R) + lambda (trace S - 2) R, where F = R S.
struct MembraneForces {
  template <class F>
  KILN_INLINE void run(const View& w, std::int32_t item) const {
    const EnvNodes e(w, item, w.deformable_sizes.membranes * block_lanes);
    if (!e.running()) return;
    const FaceBlock& block = w.deformables.faces[e.index / block_lanes];
    const DeformableParams& params = e.params(block.ends.owner);
    const ElementLanes<F, 3> face(e, block.ends, w.node_lookaheads);
    const F inverse_base = face.at(block.inverse_base);
    const F inverse_height = face.at(block.inverse_height);
    const F apex_x = face.at(block.apex_x);
    const Vec3<F> u = face.side(1) * (inverse_base * (1 / params.scale));
    const Vec3<F> v = (face.side(2) * F(1 / params.scale) - u * apex_x) * inverse_height;
    const F uu = dot(u, u);
    const F uv = dot(u, v);
    const F vv = dot(v, v);
    const F area = sqrt(max(uu * vv - uv * uv, F(0.01F)));
    const F trace = sqrt(uu + vv + 2.0F * area);
    const F turning = (params.lambda * (trace - 2.0F) - 2 * params.mu) / (area * trace);
    const Vec3<F> stress_u = u * F(2 * params.mu) + (u * (vv + area) - v * uv) * turning;
    const Vec3<F> stress_v = v * F(2 * params.mu) + (v * (uu + area) - u * uv) * turning;

    const F size = face.at(block.weight) * (-0.5F * params.scale * w.settings.h) /
                   (inverse_base * inverse_height);
    const Vec3<F> on_apex = stress_v * (size * inverse_height);
    const Vec3<F> on_base = (stress_u * size - on_apex * apex_x) * inverse_base;
    face.add_impulse(0, -(on_base + on_apex));
    face.add_impulse(1, on_base);
    face.add_impulse(2, on_apex);
  }
};

/// The fixed-point unit of an enclosed volume, as a share of the rest volume.
inline constexpr double volume_unit = 0x1p-40;

/// Aerodynamic drag of a flat plate on the normal velocity, and Boyle's law on the gauge pressure.
struct AerodynamicForces {
  template <class F>
  KILN_INLINE void run(const View& w, std::int32_t item) const {
    const EnvNodes e(w, item, w.deformable_sizes.aero_faces * block_lanes);
    if (!e.running()) return;
    const FaceBlock& block = w.deformables.faces[e.n.membranes + e.index / block_lanes];
    const DeformableParams& params = e.params(block.ends.owner);
    const ElementLanes<F, 3> face(e, block.ends, w.node_lookaheads);
    const Vec3<F> normal = cross(face.side(1), face.side(2));
    Vec3<F> velocity{-3 * params.wind.x, -3 * params.wind.y, -3 * params.wind.z};
    for (int k = 0; k < 3; ++k) velocity += face.read(w.node_velocities, k).vector;
    const F speed = dot(velocity, normal) / (3.0F * sqrt(length_squared(normal) + least_square));
    // Drag is limited to what brings the face to the wind's speed.
    const F drag = min(abs(speed) * (params.air_drag * w.settings.h), F(params.areal_density));
    float pressure = 0;
    if (w.deformables.all[block.ends.owner].inflated) {
      const double sum = fixed_value(w.volumes[e.env * e.n.count + block.ends.owner]);
      pressure = params.pressure / max(static_cast<float>(sum * volume_unit), 0.1F);
    }
    const Vec3<F> impulse =
        normal * ((pressure * w.settings.h - drag * speed) * face.at(block.weight) * (1.0F / 6));
    for (int k = 0; k < 3; ++k) face.add_impulse(k, impulse);
  }
};

}  // namespace kiln::deformable
