// Everything that kernels see: flat arrays over all of a world's envs.
//
// Env e owns items [e n, (e + 1) n) of an array with n items for each env. Indices that are stored
// in the episode's and the state's arrays are local to the episode, so that an env can be copied.
// world/array_list.h gives each array its size and its role.
#pragma once

#include <cstdint>

#include "simulate/articulation/state.h"
#include "simulate/backend/atomics.h"
#include "simulate/character/params.h"
#include "simulate/collide/geometry.h"
#include "simulate/collide/query_params.h"
#include "simulate/control/sensor.h"
#include "simulate/deformable/state.h"
#include "simulate/destruction/state.h"
#include "simulate/plugin/state.h"
#include "simulate/rigid/contact_rows.h"
#include "simulate/rigid/joint.h"
#include "simulate/vehicle/params.h"

namespace kiln {

inline constexpr std::int32_t no_fault = INT32_MAX;
inline constexpr std::int32_t too_many_pairs = -1;
inline constexpr std::int32_t too_many_surface_pairs = -2;
inline constexpr std::int32_t too_many_neighbours = -3;

/// What the host did to an env since the last step.
enum class Change : std::int32_t { none, restored, replaced };

struct Env {
  std::int64_t step;
  Vec3f gravity;
  std::int32_t running;
  /// The lowest body whose state is not finite, with deformables counted after the bodies, or one
  /// of the `too_many` codes.
  std::int32_t fault;
  Change change;
  float cell;                  ///< The size of a typical moving collider [m].
  std::int32_t has_obstacles;  ///< There is something that a fast body could tunnel through.
};

/// A contact spring and its damper, in the terms of Catto 2011, "Soft Constraints":
/// impulse change = -mass_scale m (speed + rate error) - leak impulse.
struct Softness {
  float rate, mass_scale, leak;
};

struct StepSettings {
  double dt;
  float h;  ///< One sub-step [s].
  std::int32_t substeps, solve_passes, relax_passes;
  Softness contact, fixed_contact, joint;
  float restitution_threshold;
  bool sleep, has_triggers, has_debris;
};

inline constexpr int max_tree_levels = 8;

/// Items in each env, but for `envs` and `contacts`.
struct Sizes {
  std::int32_t envs;
  std::int32_t bodies, colliders, keyframes, joints, events, queries, destructibles, bonds;
  std::int32_t inputs;
  SensorSizes sensors;
  RobotSizes robots;
  std::int32_t tree_levels, tree_nodes;
  std::int32_t chunks, damages;
  Range tree_level[max_tree_levels];  ///< Leaves first.
  std::int32_t contacts;              ///< The capacity of the whole world.
  std::int32_t characters, waypoints, vehicles, wheels;
  DeformableSizes deformables;
  PluginSizes plugins;

  /// The env of an item in an array with `each` for each env. One large world needs no division.
  KILN_INLINE std::int32_t env_of(std::int32_t item, std::int32_t each) const {
    return envs == 1 ? 0 : item / each;
  }
  /// An episode with more pairs of overlapping fat boxes than this is invalid.
  KILN_INLINE std::int64_t pair_capacity() const {
    return (1 << 20) + std::int64_t{128} * colliders;
  }
  /// After all real bodies comes one that stands for the world.
  KILN_INLINE std::int32_t world_slot() const { return envs * bodies; }
  KILN_INLINE std::int32_t body_slots() const { return padded(world_slot() + 1); }
  KILN_INLINE static std::int32_t padded(std::int32_t count) {
    return (count + block_lanes - 1) / block_lanes * block_lanes;
  }
};

/// Rows are grouped by colour. Within one they go by regions of bodies, so that a thread meets the
/// same bodies in every colour, and then by 1, 2 or more points, so that lanes stay full.
inline constexpr std::int32_t max_regions = 8;
inline constexpr std::int32_t point_classes = 3;
inline constexpr std::int32_t max_buckets = (colour_count + 1) * max_regions * point_classes;

/// Rows are counted and placed for this many contact slots at a time.
inline constexpr std::int32_t slots_per_batch = 1024;

/// The contacts of one batch that go to the solver.
struct BatchRows {
  struct Entry {
    std::uint16_t slot, bucket;
  };
  std::int32_t count;
  Entry entries[slots_per_batch];
  std::int32_t starts[max_buckets];  ///< Where the batch's rows begin within each bucket.
};

/// Indices into Arrays::counters. None of them may change a result.
struct Counter {
  enum : std::int32_t {
    contact_slots = 0,
    free_slots,
    sleepy,  ///< Some body sleeps, or is about to.
    faulted,
    refused,  ///< The lowest item of an exchange that cannot be taken, or `no_fault`.
    live_slots,
    plain_colliders,
    listed_colliders,
    listed_lanes,
    placings,  ///< Of listed colliders, since the tree was sorted.
    // Those from here to the buckets start each step at 0.
    refitted,
    rebodied,  ///< Some collider rides on another body than it did.
    new_contacts,
    needed_slots,
    uncoloured,
    still_uncoloured,
    crowded,  ///< Some contact in the solver has no colour.
    crowded_bodies,
    crowd_entries,
    bouncy,
    saturated,
    link_rows,  ///< They come before those of any colour.
    split,
    still_sparing,
    breaks,
    expired,
    relist,
    reports,
    substep,  ///< Counted only in a world with deformables.
    more_substeps,
    touching,
    holding,
    searching,
    stale_pairs,
    stale_neighbours,
    /// For each colour and the crowd, its first row; then the end of all rows.
    colour_rows,
    crowded_rows = colour_rows + colour_count,
    all_rows,
    bucket_sizes,
    bucket_rows = bucket_sizes + max_buckets,
    count = bucket_rows + max_buckets,
  };
};

/// A point that carried an impulse, or a collider that is or was inside a trigger.
struct ContactReport {
  std::int32_t collider_a, collider_b;
  std::int32_t column_a, column_b;
  std::int32_t order;  ///< Among those of the pair; for a trigger, the Contact's flags.
  float separation;
  Vec3d position;
  Vec3f normal, impulse;
};

/// Arrays::penetrations counts in this unit, downwards from 0 [m].
inline constexpr float penetration_unit = 1e-7F;

struct Arrays {
  Sizes sizes;
  StepSettings settings;
  GeometryView geometry;
  RobotView robots;
  DeformableView deformables;
  const PluginHost* plugins;
  Span<std::int32_t> counters;

  // What the episode drew.
  Span<BodyParams> columns;
  Span<SensorParams> sensors;
  Span<Collider> colliders;
  Span<Keyframe> keyframes;
  Span<JointParams> joint_params;
  Span<JointedPair> jointed_pairs;
  Span<RobotAxisParams> robot_axis_params;
  Span<CharacterParams> character_params;
  Span<Vec3d> waypoints;
  Span<VehicleParams> vehicle_params;
  Span<WheelParams> wheel_params;
  Span<EventParams> events;
  Span<QueryParams> queries;
  Span<DestructibleParams> destructibles;
  Span<BondParams> bond_params;
  Span<ChunkParams> chunk_params;
  Span<std::int32_t> chunk_owners;  ///< For each column, its fractured body from 1, or 0.
  Span<DamageParams> damages;
  Span<DeformableSpace> deformable_spaces;
  Span<DeformableParams> deformable_params;
  Span<NodeParams> node_params;
  Span<Attachment> attachments;

  // What a step carries over, with `contacts` and `links`.
  Span<Env> envs;
  Span<float> inputs;         ///< What actions write between steps.
  Span<float> former_inputs;  ///< As the step before left them.
  Span<float> sensor_values;
  Span<Body> bodies;
  Span<std::int32_t> carriers;  ///< For each column, the body that it rides on.
  Span<std::uint32_t> body_colours;
  Span<ColliderState> collider_states;
  Span<CharacterState> characters;
  Span<VehicleState> vehicles;
  Span<WheelState> wheels;
  Span<JointState> joints;
  Span<JointLoad> joint_loads;
  Span<JointImpulses<float>> joint_impulses;
  Span<RobotAxisState> robot_axes;
  Span<ChunkState> chunks;
  Span<BondState> bonds;
  Span<IslandState> chunk_islands;
  Span<NodeState> nodes;
  Span<Quat<Block>> cell_turns;
  Span<Symmetric3<Block>> cell_stresses;    ///< Cauchy's, in the world frame [Pa].
  Span<GrainStress<float>> grain_stresses;  ///< For each node.
  Span<Vec3f> deformable_forces;            ///< On each body, averaged over the last step [N].
  Span<PluginJointState> plugin_joints;
  Span<double> plugin_memory;

  Span<Contact> contacts;
  Span<Link> links;
  Span<std::int32_t> free_contacts;

  // Scratch.
  Span<ContactTally> contact_tallies;
  Span<Placed> placed;
  Span<ColliderFrame<float>> collider_frames;
  Span<ColliderFrame<float>> ruled_frames;  ///< Two for each contact, as rules left them.
  Span<FormerProxy> former_proxies;
  Span<std::uint64_t> tree_order;
  Span<TreeNode> tree;
  Span<NewContact> new_contacts;
  Span<std::int32_t> uncoloured;
  Span<std::uint64_t> colour_ranks;
  Span<std::uint64_t> colour_claims;
  Span<std::uint8_t> awake;
  Span<std::int32_t> nudged;  ///< Something that moves is acting on the body.
  Span<std::int32_t> islands;
  Span<std::int32_t> restless;
  Span<SolverBody<float>> solver_bodies;  ///< Then the copies that crowded contacts work on.
  Span<Twist<float>> travels;             ///< Likewise.
  Span<Twist<float>> kicks;               ///< What forces add to a velocity in one sub-step.
  Span<Flight<float>> flights;            ///< A copy that sub-steps read in order.
  Span<Twist<float>> unconstrained;       ///< The velocity before this sub-step's constraints.
  Span<Quatf> orientations;
  Span<SharedFraction> free_travel;   ///< The share of its travel that a fast body may keep.
  Span<SharedFraction> kept_impulse;  ///< The share of this step's impulses that a body keeps.
  Span<Range> crowds;
  Span<std::int32_t> crowded_bodies;
  Span<CrowdEntry> crowd_entries;
  Span<BatchRows> batch_rows;
  Span<RowEnds> row_ends;
  Span<ContactRows> contact_rows;
  Span<ExtraRows> extra_rows;
  Span<DriveRows> drive_rows;
  Span<WheelRows> wheel_rows;
  Span<std::int32_t> joint_order;  ///< By colour. ~joint pads a block.
  Span<JointWork> joint_work;
  Span<JointTally> joint_tallies;
  Span<JointAxes<float>> joint_axes;
  Span<RobotLinkWork> robot_link_work;
  Span<RobotAxisWork> robot_axis_work;
  Span<RobotDofWork> robot_dof_work;
  Span<FactorEntry> robot_factors;
  Span<LinkBasis<Block>> link_bases;
  Span<Range> link_contacts;  ///< For each env, rows that lie `block_lanes` apart.
  Span<Saturation> saturations;
  Span<ChunkLoad> chunk_loads;
  Span<ChunkWork> chunk_work;
  Span<IslandWork> island_work;
  Span<DestructibleWork> destructible_work;
  Span<StressNode> stress_nodes;
  Span<Spring> springs;
  Span<BreakReport> breaks;
  // These five are for worlds with fractured bodies: see destruction/live.h.
  Span<std::int32_t> live_blocks;  ///< Of body slots.
  Span<std::int32_t> idle_blocks;
  Span<std::int32_t> listed_colliders;
  Span<std::int32_t> tree_places;  ///< Where each collider is in `tree_order`.
  Span<std::uint8_t> stale_nodes;
  Span<ContactReport> reports;
  Span<ColumnState> exchange;
  Span<AxisExchange> axis_exchange;  ///< Without the axes of floating bases.
  Span<std::int32_t> penetrations;
  Span<std::uint64_t> pair_counts;

  // The scratch of deformables. A node's vectors have its inverse mass with them, but for velocity.
  Span<NodeVector<float>> node_origins;      ///< From the env's centre, at the start of the step.
  Span<NodeVector<float>> node_travels;      ///< Since then.
  Span<NodeVector<float>> node_starts;       ///< The travel at the start of the sub-step.
  Span<NodeVector<float>> node_predictions;  ///< The travel before constraints.
  Span<NodeVector<float>> node_probes;       ///< The travel at which forces are taken.
  Span<NodeVector<float>> node_velocities;
  Span<NodeVector<float>> flows;  ///< A particle's velocity and pressure.
  Span<NodePush> node_pushes;
  Span<Vec3<Block>> spans;  ///< The sides of elements at the start of the step.
  Span<NodeVector<float>> corner_pushes;
  Span<Block> edge_multipliers;
  Span<Block> cell_swellings;
  Span<std::uint64_t> volumes;
  Span<NodeVector<float>> point_starts, point_ends;  ///< Of the sub-step, from the env's centre.
  Span<Course> courses;
  Span<TreeNode> primitive_tree;
  Span<SurfacePair> surface_pairs;
  Span<Searches> searches;
  Span<Feeler> feelers;
  Span<Wall> walls;
  Span<Obstacle> obstacles;
  Span<Reaction> reactions;
  Span<std::int32_t> cell_ends, cell_runs;  ///< Of the particles' grid.
  Span<std::int32_t> sorted_particles;
  Span<float> sorted_places;
  Span<Vec3f> listed_places;
  Span<std::int32_t> neighbour_counts;
  Span<std::int32_t> neighbour_rows;  ///< For each block of particles, its longest list.
  Span<NeighbourRow> neighbours;
};

KILN_INLINE float& input_of(const Arrays& w, std::int32_t env, std::int32_t input) {
  return w.inputs[env * w.sizes.inputs + input];
}

KILN_INLINE bool input_changed(const Arrays& w, std::int32_t env, std::int32_t input) {
  return input_of(w, env, input) != w.former_inputs[env * w.sizes.inputs + input];
}

/// The slot of the body that a column of env `env` rides on; the world's for `world_body`.
KILN_INLINE std::int32_t carrier_slot(const Arrays& w, std::int32_t env, std::int32_t column) {
  const std::int32_t first = env * w.sizes.bodies;
  return column == world_body ? w.sizes.world_slot() : first + w.carriers[first + column];
}

/// The body slot of an item of live_slots().
KILN_INLINE std::int32_t live_slot(const Arrays& w, std::int32_t item) {
  if (w.sizes.destructibles == 0) return item;
  return w.live_blocks[item / block_lanes] * block_lanes + item % block_lanes;
}

KILN_INLINE BodyEnd end_of(const Arrays& w, std::int32_t slot) {
  return w.bodies[slot].type == BodyType::dynamic ? slot : read_only_end(slot);
}

/// Names a contact within its episode, whichever env that runs in.
KILN_INLINE std::uint64_t contact_key(const Arrays& w, const Contact& contact) {
  const std::int32_t first = contact.collider_a / w.sizes.colliders * w.sizes.colliders;
  return static_cast<std::uint64_t>(contact.collider_a - first) << 34 |
         static_cast<std::uint64_t>(contact.collider_b - first) << 4 | contact.part;
}

}  // namespace kiln
