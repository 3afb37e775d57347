// What an episode draws and carries for its deformables, and what a step works on.
//
// Positions are double between steps. Within one, kernels add up each node's travel in float.
#pragma once

#include "core/pose.h"
#include "simulate/deformable/topology.h"
#include "simulate/rigid/body.h"

namespace kiln {

/// How a particle acts on its neighbours, as displacement times mass in one sub-step.
template <class T>
struct ParticleTraits {
  T viscosity, tension, core;
  T phase;  ///< Its owner.
};

struct ParticleParams {
  ParticleTraits<float> traits;
  float spacing;
  float share;          ///< 1 over the kernel's sum in a lattice at rest.
  float wall_share;     ///< The part of that sum which lies behind a wall.
  float slopes;         ///< The sum of the squared gradients of density at rest [1/m^2].
  float moment;         ///< The sum of slope times x^2 at rest [m^2].
  float relaxation;     ///< The share of a full density projection.
  float cohesion;       ///< In the unit of a particle's pressure.
  float pascals;        ///< That unit [Pa].
  float yield_slope;    ///< Shear strength over pressure.
  float wall_drag;      ///< The share of its slip that a fluid loses to a wall in a sub-step.
  Vec3f jet;            ///< The velocity of an emitted particle.
  std::int32_t guided;  ///< For how many sub-steps it keeps that, as if in a nozzle.
};

struct DeformableParams {
  float scale;
  float rest_offset;  ///< [m]
  float leash;        ///< How far a point may stray from its course before pairs are found again.
  float static_friction, dynamic_friction;
  std::uint32_t group, mask;
  float decay;              ///< What `damping` leaves of a velocity after one sub-step.
  float inner_decay;        ///< Likewise for `internal_damping`, after one step.
  float lookahead;          ///< Forces are taken this far ahead, which damps the fastest modes [s].
  float edge_stiffness[3];  ///< By EdgeKind, for a weight of 1 [N/m]. 0: rigid, if projected.
  float edge_share[3];      ///< Likewise, of a full projection.
  float bending;            ///< [N m]
  float mu, lambda;         ///< Lame's [Pa], or times a membrane's thickness [N/m].
  float step_size, momentum;  ///< Of the heavy-ball iteration that solves `implicit`.
  Vec3f wind;
  float air_drag;       ///< Half the air's density times the drag coefficient [kg/m^3].
  float areal_density;  ///< [kg/m^2]
  float pressure;       ///< At `volume` [Pa].
  float volume;
  Quatf orientation;  ///< At step 0.
  ParticleParams particles;
};

/// What holds for all of an episode's deformables.
struct DeformableSpace {
  Vec3d center;          ///< Points meet each other in float coordinates from here.
  double impulse_scale;  ///< Fixed-point units for each kg m that a body receives.
  float kernel_radius;   ///< Of particles [m].
};

inline constexpr std::int64_t never_born = INT64_MAX;

struct NodeParams {
  float mass;
  float inverse_mass;  ///< 0 if it is pinned.
  std::int64_t birth;  ///< The sub-step of the episode in which it appears; negative for none.
};

struct NodeState {
  Vec3d position;
  Vec3f velocity;
  float pressure;  ///< Of a particle [Pa].
};

/// Holds a weighted sum of nodes at a point of a body, or at zero.
struct Attachment {
  static constexpr std::int32_t between_deformables = -2;

  std::int32_t count;
  std::int32_t column;  ///< Or `world_body`, or `between_deformables`.
  std::int32_t nodes[8];
  float weights[8];
  Vec3d anchor;  ///< In the frame of the body or the world.
};

/// A grain's shear stress, in the unit of its pressure.
template <class T>
struct GrainStress {
  Symmetric3<T> shear;
  T unused[2];
};

/// Contacts add to a node in fixed point, and so in any order.
struct NodePush {
  std::uint64_t shift[3];
  std::uint64_t mass;     ///< Of the zone that it heads, whose momentum is then in `shift`.
  std::int32_t load;      ///< The claims of the contacts that share it.
  std::int32_t zone;      ///< A lower node of its zone, or itself; `no_zone` if it is in none.
  std::int32_t anchored;  ///< Its zone cannot move.
};
inline constexpr std::int32_t no_zone = INT32_MAX;

/// A rigid body as deformables see it in one sub-step. World frame.
struct Obstacle {
  Twist<float> travel;    ///< Since the start of the step.
  Twist<float> step;      ///< In this sub-step, if nothing holds it.
  Twist<float> received;  ///< The impulse from deformables.
  Quatf orientation;
  Vec3f inverse_mass;
  Symmetric3<float> inverse_inertia;
  std::int32_t load_slot;  ///< Whose Reaction counts its contacts: for a link, its root's.
};

struct Reaction {
  std::uint64_t impulse[6];
  std::int32_t load;
};

inline constexpr int max_walls = 4;

/// A plane of a rigid body near a point, or near some point of a triangle.
struct Wall {
  Vec3f normal;
  float offset;   ///< The separation, if neither side had moved since the step began [m].
  Vec3f arm;      ///< From the body's centre.
  Vec3f weights;  ///< Within the triangle.
  Vec3f grip;     ///< The travel against the body that friction holds it at.
  std::int32_t collider, slot;
  float depth;    ///< What this sub-step must remove; negative while they are apart [m].
  float excused;  ///< The overlap that it was found with [m].
  float slope;    ///< Of a particle's density, towards the wall [1/m].
};

struct Feeler {
  float budget;      ///< How much more motion its walls hold for [m].
  float near_speed;  ///< Of the fastest surface about it [m/s].
  std::int32_t walls;
};

/// A point and a triangle, or two edges, that may meet before pairs are found again.
struct SurfacePair {
  std::int32_t points[4];
  float weights[4];  ///< Of the nearest points: positive on the first side, negative on the other.
  Vec3f normal;      ///< Towards the first side.
  float gap;         ///< The distance that they keep [m].
  float excused;     ///< The overlap that it was found with [m].
  float depth;
  std::int32_t first_side;  ///< How many of the points.
};

/// The course that a point was on when pairs were found.
struct Course {
  NodeVector<float> start, step;
};

/// The state of an env's searches within a step.
struct Searches {
  std::int32_t pairs;
  std::int32_t pairs_stale, neighbours_stale;
  std::int32_t found_at;  ///< The sub-step in which pairs were found.
  std::int32_t horizon;   ///< For how many sub-steps they hold.
  std::int32_t cramped;   ///< They did not fit, so they are found with the shortest leash.
  std::int32_t zones_grew;
};

/// Particles are counted into a table of cells, this many of which are summed as one item.
inline constexpr std::int32_t cells_per_run = 64;

struct NeighbourRow {
  std::int32_t nodes[block_lanes];
};

}  // namespace kiln
