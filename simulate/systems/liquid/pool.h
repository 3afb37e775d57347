// The sets of particles that share a grid, while they take a step, and the stages of a sub-step.
#pragma once

#include "simulate/compute/crew.h"
#include "simulate/systems/liquid/conjugate_gradients.h"
#include "simulate/systems/liquid/movers.h"
#include "simulate/systems/liquid/multigrid.h"
#include "simulate/systems/liquid/solids.h"

namespace kiln::liquid {

/// How one unknown of the pressure solve acts on one mover: its wrench for a value of 1, over the
/// volume of a cell. Anything with a velocity and an inverse mass could stand in for the mover.
struct Link {
  std::int32_t unknown, mover;
  Spatial row;
};

/// The pressure solve. Its unknowns are those of wet nodes, and then those of the free rows.
struct Projection {
  Laplacian matrix;
  Multigrid whole, partial;  ///< The second leaves out the nodes that are at their bound.
  bool is_partial = false;
  std::vector<std::int32_t> nodes;  ///< The wet ones.
  std::vector<Link> links;          ///< Those of dynamic movers come first.
  std::int32_t dynamic_links = 0;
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
/// Lists the solids that may meet each block's particles or cells.
void gather_solids(Pool& pool);
/// Moves the movers and the gaps of their rows through the sub-step.
void advance_movers(Pool& pool);
/// Ends their sub-step, once the particles have met them.
void settle_movers(Pool& pool);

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
/// Keeps each particle out of the solids, on its way from Marker::start.
/// No solid has moved farther than `solids_travel` [m].
void collide_particles(Pool& pool, double solids_travel);
/// Stops the particles that no pressure holds off a surface.
void stop_dry_particles(Pool& pool);

}  // namespace kiln::liquid
