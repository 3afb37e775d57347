// The sampled parameters, state and scratch records of deformables.
//
// Positions are double between steps. Within one, kernels add up each node's displacement in float.
#pragma once

#include "core/pose.h"
#include "simulate/engine/body.h"
#include "simulate/systems/deformable/data/topology.h"

namespace kiln::deformable {

/// Coefficients of a particle's action on its neighbours in one sub-step.
template <class T>
struct ParticleTraits {
  T viscosity, tension, core;  ///< [kg s], [kg m^2], and the short-range repulsion [kg].
  T phase;                     ///< The index of its particle set.
};

struct ParticleParams {
  ParticleTraits<float> traits;
  float spacing;         ///< [m]
  float share;           ///< 1 over the kernel's sum in a lattice at rest.
  float boundary_share;  ///< The share of that sum that lies behind a flat boundary.
  float slopes;          ///< The sum of the squared gradients of density at rest [1/m^2].
  float moment;          ///< The sum of slope times x^2 at rest [m^2].
  float relaxation;      ///< The share of a full density projection.
  float cohesion;        ///< As a scaled pressure [kg].
  float pascals;         ///< Converts scaled pressure to pressure [Pa/kg].
  float yield_slope;     ///< Shear strength over pressure.
  float boundary_drag;   ///< The share of its slip that a fluid loses to a boundary in a sub-step.
  Vec3f emit_velocity;   ///< The velocity of an emitted particle, world frame [m/s].
  /// For how many sub-steps an emitted particle is held at that velocity.
  std::int32_t nozzle_substeps;
};

struct DeformableParams {
  float scale;
  float rest_offset;  ///< [m]
  /// How far a point may leave its trajectory before pairs are listed again [m].
  float verlet_skin;
  float static_friction, dynamic_friction;
  std::uint32_t group, mask;
  float decay;        ///< The factor on velocity from `damping`, for one sub-step.
  float inner_decay;  ///< The factor on non-rigid velocity from `internal_damping`, for one step.
  float lookahead;    ///< Forces are taken this far ahead, which damps the fastest modes [s].
  float edge_stiffness[3];    ///< By EdgeKind, for a weight of 1 [N/m]. 0: rigid, if projected.
  float edge_share[3];        ///< By EdgeKind, the share of a full projection: PBD's stiffness.
  float bending;              ///< [N m]
  float mu, lambda;           ///< Lame's [Pa], or times a membrane's thickness [N/m].
  float step_size, momentum;  ///< Of the heavy-ball iteration that solves `implicit`.
  Vec3f wind;                 ///< World frame [m/s].
  float air_drag;             ///< Half the air's density times the drag coefficient [kg/m^3].
  float areal_density;        ///< [kg/m^2]
  float pressure;             ///< At `volume` [Pa].
  float volume;               ///< Enclosed at rest [m^3].
  Quatf orientation;          ///< At step 0.
  ParticleParams particles;
};

/// Constants shared by all of an episode's deformables.
struct DeformableSpace {
  Vec3d center;          ///< The origin of the float positions that contacts use, world frame [m].
  double impulse_scale;  ///< Fixed-point units for each kg m that a body receives.
  float kernel_radius;   ///< Of particles [m].
  bool filters_particles;  ///< Some sets of them pass through each other.
};

inline constexpr std::int64_t never_born = INT64_MAX;

struct NodeParams {
  float mass;          ///< [kg]
  float inverse_mass;  ///< 0 if it is pinned [1/kg].
  std::int64_t birth;  ///< The sub-step of the episode in which it appears; negative for none.
};

struct NodeState {
  Vec3d position;  ///< World frame [m].
  Vec3f velocity;  ///< World frame [m/s].
  float pressure;  ///< Of a particle [Pa].
};

/// Holds a weighted sum of nodes at a point of a body, or at zero.
struct Attachment {
  static constexpr std::int32_t between_deformables = -2;

  std::int32_t count;
  std::int32_t column;  ///< Or `world_body`, or `between_deformables`.
  std::int32_t nodes[8];
  float weights[8];
  Vec3d anchor;  ///< In the frame of the body or the world [m].
};

/// A grain's deviatoric stress, in the unit of its scaled pressure [kg].
template <class T>
struct GrainStress {
  Symmetric3<T> shear;
  T unused[2];  ///< Padding to eight values.
};

/// A node's sum of contact corrections. It is in fixed point, so the order does not matter.
struct NodeCorrection {
  /// Displacement in `shift_unit`s; at a zone's root, the zone's momentum.
  std::uint64_t shift[3];
  std::uint64_t mass;        ///< At the root of an impact zone, the zone's mass.
  std::int32_t split_total;  ///< The sum of the mass-splitting weights of its contacts.
  std::int32_t zone;         ///< Its union-find parent: a lower node, itself, or `no_zone`.
  std::int32_t anchored;     ///< Its impact zone cannot move.
};
inline constexpr std::int32_t no_zone = INT32_MAX;

/// A rigid body as deformables see it in one sub-step. World frame.
struct Obstacle {
  Twist<float> delta_pose;  ///< Translation [m] and rotation [rad] since the step's start.
  Twist<float> step;        ///< Unconstrained translation and rotation in this sub-step.
  Twist<float> received;    ///< Impulse wrench from deformables in this sub-step [N s, N m s].
  Quatf orientation;
  Vec3f inverse_mass;                 ///< Along each axis [1/kg].
  Symmetric3<float> inverse_inertia;  ///< [1/(kg m^2)]
  /// The slot whose Reaction counts its contacts: for a link, its root's.
  std::int32_t split_slot;
};

/// The wrench that deformables put on a body in one pass, about its centre of mass.
struct Reaction {
  std::uint64_t impulse[6];  ///< Linear and angular impulse times the sub-step, in fixed point.
  std::int32_t split_total;  ///< The number of contacts that the body's mass is split among.
};

inline constexpr int max_planes = 4;

/// The tangent plane of a rigid collider near a point or a triangle. World axes.
struct ContactPlane {
  Vec3f normal;
  float offset;           ///< The separation, if neither side had moved since the step began [m].
  Vec3f arm;              ///< From the body's centre of mass to the contact [m].
  Vec3f weights;          ///< Barycentric weights of the contact in the triangle.
  Vec3f friction_anchor;  ///< The displacement relative to the body that static friction holds [m].
  std::int32_t collider, slot;
  float depth;                ///< Penetration to remove in this sub-step; negative while apart [m].
  float initial_penetration;  ///< The penetration when the plane was found [m].
  float slope;  ///< The gradient of a particle's relative density towards the plane [1/m].
};

/// Says how long the contact planes of a point or a triangle stay valid.
struct ContactCache {
  float margin_left;  ///< The relative motion left before the planes are searched for again [m].
  float near_speed;   ///< The speed of the fastest rigid surface nearby [m/s].
  std::int32_t plane_count;
};

/// A point and a triangle, or two edges, that may touch before pairs are listed again.
struct SurfacePair {
  std::int32_t points[4];
  float weights[4];           ///< Barycentric: positive on the first side, negative on the other.
  Vec3f normal;               ///< Towards the first side.
  float gap;                  ///< The distance that they keep [m].
  float initial_penetration;  ///< The penetration when the pair was listed [m].
  float depth;                ///< Penetration to remove in this pass [m].
  std::int32_t first_side;    ///< The number of points on the first side: 1 or 2.
};

/// The straight line that a point was moving along when pairs were listed.
struct Trajectory {
  NodeVector<float> start, step;  ///< Position, and displacement in each sub-step [m].
};

/// The state of an env's pair list and neighbour lists within a step.
struct SearchState {
  std::int32_t pairs;
  std::int32_t pairs_stale, neighbours_stale;
  std::int32_t found_at;    ///< The sub-step in which pairs were found.
  std::int32_t horizon;     ///< For how many sub-steps the list is valid.
  std::int32_t overflowed;  ///< The pairs did not fit, so they are listed with a tenth of the skin.
  std::int32_t zones_grew;
};

/// The scan over the spatial hash sums this many cells in one work item.
inline constexpr std::int32_t cells_per_run = 64;

struct NeighbourRow {
  std::int32_t nodes[block_lanes];
};

}  // namespace kiln::deformable
