// The sets of particles that share a grid, while they take a step, and the stages of a sub-step.
#pragma once

#include <functional>
#include <optional>

#include "simulate/compute/crew.h"
#include "simulate/systems/liquid/conjugate_gradients.h"
#include "simulate/systems/liquid/movers.h"
#include "simulate/systems/liquid/multigrid.h"
#include "simulate/systems/liquid/solids.h"

namespace kiln::liquid {

/// Where a node's pressure acts on a mover.
struct Wall {
  std::int32_t node, mover;
  Spatial row;   ///< The wrench of a unit pressure, over the area of a cell's side.
  Vec3d offset;  ///< From the node's centre [cells].
};

/// How one unknown of the pressure solve acts on one mover: its wrench for a value of 1, over the
/// volume of a cell. Anything with a velocity and an inverse mass could stand in for the mover.
struct Link {
  std::int32_t unknown, mover;
  Spatial row;
};

/// The same for a point of a deformable.
struct PointLink {
  std::int32_t unknown, point;
  Vec3d row;
};

/// The liquid's own copy of the points of the forecast, which it takes through its sub-steps.
struct SoftWalls {
  Corners corners(std::int32_t triangle, const std::vector<Vec3d>& of) const {
    const auto [a, b, c] = triangles[triangle];
    return {of[a], of[b], of[c]};
  }

  elastic::Forecast* forecast = nullptr;  ///< Null if no deformable is near.
  std::span<const std::array<std::int32_t, 3>> triangles;
  double lead = 0;                   ///< How long the forecast's turning forces have acted [s].
  std::vector<std::int32_t> movers;  ///< [triangles]. -1 for none.
  // For each point.
  std::vector<Vec3d> places, before;  ///< Now, and where the particles last met it [m].
  std::vector<Vec3d> mean_places;     ///< Of the sub-steps' starts [m].
  std::vector<Vec3d> velocities;      ///< [m/s]
  std::vector<Vec3d> pending;         ///< Impulses that the velocities lack [N s].
  std::vector<Vec3d> impulses;        ///< In this step, without those [N s].
  std::vector<double> damping;        ///< The mean over the step of FluidLoad::damping [kg/s].
  std::vector<Vec3d> flows;           ///< For a rod: the sum of that times the liquid's velocity.
  std::vector<Vec3d> work;
};

/// The pressure solve. Its unknowns are those of wet nodes, and then those of the free rows.
struct Projection {
  Laplacian matrix;
  Multigrid whole, partial;  ///< The second leaves out the nodes that are at their bound.
  bool is_partial = false;
  std::vector<std::int32_t> nodes;  ///< The wet ones.
  std::vector<Link> links;          ///< Those of dynamic movers come first.
  std::int32_t dynamic_links = 0;
  std::vector<PointLink> point_links;
  /// [wet nodes]. What `matrix` has on its diagonal only to precondition the point links.
  std::vector<double> stand_ins;
  std::vector<double> mean_excesses;  ///< [wet nodes], with point links: see volume.cpp [cells^3].
  std::vector<double> values, lows, compliances;  ///< [wet nodes]
  std::vector<double> changes, residuals;         ///< [unknowns]
  std::vector<std::int8_t> bounds;  ///< [wet nodes]. 1 where the liquid has parted, at its `lows`.
  std::vector<Spatial> twists;      ///< [movers]
  ConjugateGradients solver;
};

/// The surfaces that a particle has met in one sub-step.
struct Touches {
  std::int32_t count;
  float depth;  ///< How far it remains inside a solid [m].
  std::array<std::int32_t, 3> solids;
  std::array<Vec3f, 3> normals;
};

struct Pool {
  /// The place of a node's centre, or one at an offset from it in cells. World frame [m].
  Vec3d place_of(const Index3& at, const Vec3f& offset = {}) const {
    return origin + (to_double(at) + to_double(offset) + Vec3d{0.5, 0.5, 0.5}) * cell;
  }
  double cell_volume() const { return cell * cell * cell; }
  /// The column whose body a column moves with: a chunk's may be another's.
  std::int32_t owner_of(std::int32_t column) const {
    return w->owners[env * w->sizes.bodies + column];
  }
  const Body& body_of(std::int32_t column) const { return w->bodies[owner_slot(*w, env, column)]; }

  // These hold only within one kernel.
  const View* w = nullptr;
  Crew crew;
  std::int32_t env = 0;
  Span<const SetParams> sets;
  Span<const Birth> births;
  Span<Particle> particles;

  std::vector<std::int32_t> members;  ///< Its own sets.
  Vec3d origin{};                     ///< Of the grid [m].
  double cell = 0;                    ///< [m]
  double rest_offset = 0;             ///< The least of its sets' [m].
  double lightest = 0, heaviest = 0;  ///< [kg/m^3]
  double tension = 0;                 ///< The highest [N/m].
  bool is_viscous = false;            ///< Enough so to be solved for.
  Vec3d gravity{};
  double calm = 0;   ///< From 1 at rest to 0 for a flow whose waves the particles resolve.
  double clock = 0;  ///< At the start of the step [s].
  double time = 0;   ///< At the start of the sub-step, since that of the step [s].
  double h = 0;      ///< The sub-step [s].

  std::vector<Marker> markers;
  std::vector<Touches> touches;  ///< [markers]
  std::vector<Vec3f> ballistic;  ///< [markers]. The velocity that gravity alone would give.
  Vec3d first_impulse{};         ///< On all movers, as the sub-step began.
  Movers movers;
  SoftWalls soft;
  std::vector<Solid> solids;
  Grid grid;
  Projection projection;
};

// The kernels: step.cpp.
void advance_liquids(const View& w, std::int32_t env, Crew crew);
void correct_paths(const View& w, std::int32_t env);
void finish_liquids(const View& w, std::int32_t env, Crew crew);

// sleep.cpp
/// Wakes the liquids if anything disturbs them, and returns whether they sleep on.
bool stays_asleep(const View& w, std::int32_t env);
/// Call it once bodies have their new state.
void update_rest(const View& w, std::int32_t env, bool has_drained);

// movers.cpp
/// Adds the mover of the column's owner if there is none.
std::int32_t mover_of(Pool& pool, std::int32_t column, bool is_dynamic);
/// The same for a body that the liquid may touch, or that carries an emitter.
std::int32_t near_mover_of(Pool& pool, std::int32_t column);
/// All that a block's particles or cells may meet lies within this.
Boundsd reach_of_block(const Pool& pool, const CellBlock& block);
/// Lists the solids that may meet each block's particles or cells.
void gather_solids(Pool& pool);
/// Moves the movers and the gaps of their rows through the sub-step.
void advance_movers(Pool& pool);
/// Ends their sub-step, once the particles have met them.
void settle_movers(Pool& pool);

// deformables.cpp
/// Starts the forecast of the deformables that the env's liquids may meet in this step.
void forecast_deformables(const View& w, std::int32_t env, const Crew& crew);
/// Whether a box comes near the particles of an env.
std::function<bool(const Boundsd&)> reach_of_liquids(const View& w, std::int32_t env);
void begin_soft_walls(Pool& pool);
/// Appends the solids of the triangles near each block, and returns them by block.
std::vector<std::vector<std::int32_t>> gather_facets(Pool& pool);
/// Gives the forecast the impulses that are pending, and its points and movers their velocities.
void update_soft_walls(Pool& pool);
/// Gives the deformables the loads of all the env's pools.
void load_deformables(const View& w, std::int32_t env);
/// Call it once the deformables have taken their step.
void meet_true_surfaces(Pool& pool);

// enclosures.cpp
/// Gives each bag of the forecast its volume of liquid, and moves particles out of its solids.
void survey_enclosures(const View& w, std::int32_t env);

// soft_walls.cpp
/// Links the wet nodes to the points, and gives those their forces for the sub-step. Returns what
/// the films under soft bodies put on movers.
std::vector<Wall> couple_soft_walls(Pool& pool);
/// Stops the particles that no pressure holds off a deformable. Call it once both have moved.
void stop_on_soft_walls(Pool& pool, double solids_travel);
/// Takes from the particles near deformables the momentum that the damping of their loads gave
/// those.
void refund_damping(Pool& pool);

// rows.cpp
void find_rows(Pool& pool);

// band.cpp
/// Gives each marker its cell, and makes the blocks that hold them.
void mark_particles(Pool& pool);
/// Finds the cells that hold particles, their neighbours, and the solids near them.
void lay_band(Pool& pool);
/// Gives each marker its node.
void find_homes(Pool& pool);
/// As find_node(), for a place in the world [m].
std::int32_t node_at(const Pool& pool, const Vec3d& position, Vec3f& offset);

// cut_cells.cpp and nodes.cpp
void cut_cells(Pool& pool);
void connect_nodes(Pool& pool);
/// The node that a place in a cell can see, or -1. `offset` becomes that from the node's centre.
std::int32_t find_node(const Grid& grid, std::int32_t cell, Vec3f& offset);

// capacity.cpp
/// Finds what each node would gather from particles that filled all open space, and its moment.
void measure_capacities(Grid& grid);

// transfer.cpp
/// Gives the faces the particles' momentum, and adds gravity.
void particles_to_grid(Pool& pool);
/// Gives a velocity to the faces of wet nodes that no particle reaches.
void fill_empty_faces(Pool& pool);
/// Carries what the solves have changed on to the dry and the closed faces.
void extend_flow(Pool& pool);
/// Gives particles their new velocities, and moves them.
void grid_to_particles(Pool& pool);

struct FlowSample {
  Vec3f velocity, shift;
  Vec3f change;    ///< What all but gravity have added to the velocity [m/s].
  Mat3f gradient;  ///< Of the velocity, for each cell of length.
  float fill;
};
FlowSample sample_flow(const Grid& grid, const Stencil& stencil, const Vec3f& offset);

// surface.cpp and tension.cpp
/// Finds the wet nodes, and where the surface cuts the faces between them and the dry ones.
void find_surface(Pool& pool);
/// The depth below a flat surface at which a node has this fill [cells].
float depth_at_fill(float fill);
void add_surface_tension(Pool& pool);

// boundary_layer.cpp
void add_skin_friction(Pool& pool);
/// A closed face takes the wall's velocity. The wall gets the momentum that free particles lose so.
void catch_arrivals(Pool& pool);

// walls.cpp
/// Links the wet nodes to the movers, and gives those their forces for the sub-step.
void couple_walls(Pool& pool);
/// Tells the bonds of fractured bodies where the sub-step's pressure has acted.
void load_chunks(const Pool& pool);

// pressure.cpp
void begin_projection(Pool& pool);
/// Makes the flow free of divergence. Returns false if it cannot.
bool project(Pool& pool);

// volume.cpp
void find_mean_excesses(Pool& pool);
/// Finds the displacement that restores the particles' volume.
void keep_volume(Pool& pool);

// momentum.cpp. They begin and end a sub-step.
void note_momentum(Pool& pool);
void restore_momentum(Pool& pool, double calm);

// spacing.cpp
void space_particles(Pool& pool);

// viscosity.cpp and drag.cpp. Each returns whether it has changed the flow.
bool diffuse_momentum(Pool& pool);
bool drag_small_bodies(Pool& pool);

// collision.cpp
/// The facet that a particle's path crosses first, or else the nearest within `offset` [m].
std::optional<std::pair<std::int32_t, Correction>> meet_facets(const Pool& pool,
                                                               const Marker& marker, double offset);
/// gather_solids(), for the particles' ways from Marker::start.
void gather_along_paths(Pool& pool, double solids_travel);
/// Keeps each particle out of the solids, on its way from Marker::start.
/// No solid has moved farther than `solids_travel` [m].
void collide_particles(Pool& pool, double solids_travel);
/// Stops the particles that no pressure holds off a surface.
void stop_dry_particles(Pool& pool);

}  // namespace kiln::liquid
