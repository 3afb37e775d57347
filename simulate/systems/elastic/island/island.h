// Deformables that may touch within a step, and the bodies that are solved with them.
#pragma once

#include "simulate/systems/elastic/algebra/cholesky.h"
#include "simulate/systems/elastic/contact/obstacle.h"
#include "simulate/systems/elastic/contact/swept_surface.h"
#include "simulate/systems/elastic/contact/touches.h"
#include "simulate/systems/elastic/island/rigid_side.h"

namespace kiln::elastic {

/// Of a sub-step.
inline constexpr int most_halvings = 10;

/// A pair of features that touches, before it becomes a row.
struct Proximity {
  ContactRow row;
  double distance;  ///< Where it was measured, from the core of a rounded collider [m].
  bool blocks;      ///< It stops the safe state.
};

struct SolvedTie {
  const Tie* tie;
  std::uint64_t key;
  std::vector<Term> terms;
  std::int32_t mover;
  double stiffness = 0;  ///< [N/m]
  Vec3d anchor{};
  Vec3d force{}, present_force{};  ///< On the nodes.
  double gap = 0;
};

/// When a deformable pressed on fractured bodies, within the step [s].
struct StrikeTimes {
  double first;
  double moments[3];  ///< The normal impulses, times 1, their time and its square.
};

/// The arrays that a step reads.
struct Surroundings {
  const Contacts* w = nullptr;
  const EpisodeParams* params = nullptr;
  const BodyMemory* body_memory = nullptr;  ///< By slot.
  RigidGraph* graph = nullptr;
  std::map<std::int32_t, Outline>* outlines = nullptr;  ///< By collider, as they are needed.
  const FrontKernels* kernels = nullptr;
  Crew crew;
  std::int32_t env = 0;
  std::int32_t least_substeps = 0;
  bool is_forecast = false;  ///< The rigid solver has yet to take this step: see forecast.h.
};

/// The matrix's factor, and what it was made for.
struct Factor {
  Cholesky cholesky;
  Ordering own_ordering;  ///< Of the deformables' blocks, for their elements alone.
  Ordering ordering;
  std::vector<BlockMatrix::Entry> analysed;  ///< The entries beyond those of the elements.
  std::int32_t analysed_size = -1;
  /// How many entries between nodes `ordering` was made for in this step, or 0 for `own_ordering`.
  std::size_t ordered_entries = 0;
};

/// It is kept from step to step for its allocations and its symbolic factor. Nothing else of it
/// lasts, so a checkpoint needs none of it.
struct Island : Surroundings {
  std::vector<Member> members;
  std::vector<SweptSurface> surfaces;
  std::int32_t own_blocks = 0;  ///< Those of the members. The solved bodies' follow.
  std::int32_t unknowns = 0;
  Substep s;
  Factor factor;
  RigidSide rigid;
  std::vector<SolvedTie> ties;
  ContactSet contacts;
  std::vector<RowState> start_rows, last_rows;  ///< Each in the order of keys.
  std::vector<Vec3d> last_step;
  std::vector<Proximity> proximities;
  std::vector<std::array<std::int32_t, 2>> primitive_pairs;

  double time = 0;             ///< Of the sub-step's start, within the step [s].
  double safe_share = 0;       ///< How far the safe state has the prescribed bodies.
  double smallest = 0;         ///< Of the members' features [m].
  double resolved_length = 0;  ///< The same, but no less than a fortieth of a cloth [m].
  std::int32_t halvings = 0;
  double hold_until = 0;  ///< The time in the step before which `halvings` may not fall [s].

  // Results.
  std::vector<std::int32_t> wanted;  ///< Dynamic bodies that were touched, but not solved.
  bool takes_more_bodies = true;
  std::vector<Boundsd> swept;  ///< Of each member, and then of each solved body.
  TouchSums touches;
  std::map<std::int32_t, StrikeTimes> strike_times;  ///< By deformable.
  double penetration = 0, fastest = 0;
};

const Member* member_of(const Island& island, std::int32_t deformable);

// rigid/bodies.cpp
/// Adds the body as a prescribed one if the island does not have it. Returns its place in `movers`.
std::int32_t mover_for(Island& island, std::int32_t slot);
void load_bodies(Island& island, std::span<const std::int32_t> solved);
void move_prescribed(Island& island, const Mover& mover);
void add_bodies(Island& island);
void add_point_terms(const Island& island, const Mover& mover, const Vec3d& point, double sign,
                     std::vector<Term>& terms);
/// Notes a body that a solved one or a deformable has touched.
void note_touched(Island& island, const Mover& mover);
/// Whether it is one of several solved pieces of a fractured body, and far lighter than a member.
/// The island's solve stands for those: a blow would re-solve them under loads that nearly cancel.
bool is_debris(const Island& island, std::int32_t slot);
/// The pose of its centre of mass, for one of the states of Blocks.
Posed pose_in(const Island& island, const Mover& mover, const std::vector<Vec3d>& state);
/// The pose of a collider's shape, on a body whose centre of mass has `pose`.
Posed shape_pose(const Body& body, const Collider& collider, const Posed& pose);
void commit_bodies(const Island& island, BodyMemory* memory);

// rigid/pairs.cpp
void collide_rigid_pairs(Island& island);
void add_rigid_rows(Island& island);
void commit_rigid_pairs(const Island& island);

// rigid/joints.cpp
void load_joints(Island& island, std::span<const std::int32_t> joints);
void add_limit_rows(Island& island);
void add_joints(Island& island);
void follow_joints(Island& island);
void finish_joints(Island& island);
void remember_joints(const Island& island, std::vector<RowState>& rows);
void commit_joints(const Island& island);

// solve/ties.cpp
void load_ties(Island& island);
void add_ties(Island& island);
void follow_ties(Island& island);
void finish_ties(Island& island);
/// That of ties and of joints' locks [N/m].
double rigid_stiffness(const Island& island);

// search/find_contacts.cpp
/// Appends those whose boxes in the broad phase overlap `box`, in any order.
void list_colliders_near(const Contacts& w, std::int32_t env, const Boundsd& box,
                         std::vector<std::int32_t>& near);
bool can_touch(const Contacts& w, std::int32_t env, const Deformable& own, std::int32_t collider);
/// Fills `contacts` with the deformables' rows at Newton's iterate. Returns the share of the way to
/// it that the safe state may go.
double find_contacts(Island& island);

// solve/linear_solve.cpp
/// Gives the matrix the pattern of the members' elements, and orders that.
void prepare_factor(Island& island);
/// Returns false unless the matrix is positive definite.
bool factor_matrix(Island& island);
/// Replaces LinearSystem::forces by the step.
void solve_system(Island& island);

// solve/bags.cpp
/// Corrects the step in LinearSystem::forces.
void keep_bag_volumes(Island& island);

// solve/impact_control.cpp
/// How many halvings the impacts of the solved sub-step ask for. It also sets `hold_until`.
int halvings_for_impacts(Island& island, int halvings);

/// The first Newton iteration of backward Euler over the whole step. It leaves the factor, and the
/// step from Blocks::now in LinearSystem::forces. Returns false if there is no factor.
bool linearise_step(Island& island);
/// Returns the number of iterations, or 0 if they did not converge or `wanted` is no longer empty.
int solve_substep(Island& island);
/// Takes the loaded island through the step. Returns false as solve_substep() returns 0.
bool step_island(Island& island);

}  // namespace kiln::elastic
