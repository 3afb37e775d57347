// A linear model of the deformables near a fluid, and of the bodies that they touch, for one step.
//
// Backward Euler, linearised once, makes the stiffness K and the damping C part of a mass matrix:
//
//   (M + dt C + dt^2 K) (v' - v - free change) = impulse
//
// A fluid has that matrix's inverse in its pressure solve, so a light cloth under heavy water is
// stable, and bears it at once. The true step then takes the fluid's mean force as a FluidLoad.
#pragma once

#include "simulate/systems/elastic/step.h"

namespace kiln::elastic {

/// World frame and SI units.
class Forecast {
 public:
  /// A vertex of a surface, a rod's node, or one of a body's two vectors of velocity.
  struct Point {
    Vec3d position, velocity;
    Vec3d free_change;  ///< Of its velocity in the step, without the fluid.
    double mass;        ///< Its share of its deformable's.
    double volume;      ///< The part of a rod that it stands for.
    Vec3d span;         ///< The same, along the rod.
    /// What the last step's pressure gains as the surface moves on to where the model is
    /// linearised. Without it, the stress that the pressure balances would spin a solid up [N].
    Vec3d turning_force;
  };
  struct Part {
    const Deformable* own;
    Range points, triangles;
    double volume;  ///< That it encloses: 0 if it is open, and negative if it faces inward [m^3].
    double liquid_volume = 0;  ///< In a closed cloth, a *bag*. The fluid sets it [m^3].
  };
  struct SolvedBody {
    std::int32_t column;
    std::int32_t point;  ///< That of its linear velocity. Its angular one follows.
  };

  /// Takes the deformables that may reach into a box, and those solved with them. Call it in
  /// Phase::constraints, before clear_fluid_loads(). It has no points if there are none.
  void begin(const View& w, std::int32_t env, const Crew& crew,
             const std::function<bool(const Boundsd&)>& is_near);

  /// Replaces an impulse on each point by the change of its velocity.
  void respond(std::span<Vec3d> values);

  /// Adds to the FluidLoads of a point's nodes. For a surface, `load` has no velocities: its
  /// damping holds the nodes to those of the forecast.
  void add_load(std::int32_t point, const FluidLoad& load);
  /// Comes after all loads, with the total impulse on each point, and its mean place meanwhile.
  /// `lead` is how long the turning forces have acted [s].
  void finish(std::span<Vec3d> impulses, std::span<const Vec3d> places, double lead);

  /// Where the true step has left a point of a deformable.
  Vec3d true_position(std::int32_t point) const;
  /// The velocity by which the point fell behind the forecast in that step, as its damping saw it.
  Vec3d lag(std::int32_t point) const;

  std::vector<Point> points;
  std::vector<std::array<std::int32_t, 3>> triangles;  ///< Those that have not torn.
  std::vector<Part> parts;
  std::vector<SolvedBody> bodies;

 private:
  void add_member(std::size_t index);
  void add_point(const deformable::Embedding& blocks);
  void find_pressures(std::size_t index, std::span<const Vec3d> impulses,
                      std::span<const Vec3d> places);
  void hand_over_volume(std::size_t index, std::span<const Vec3d> impulses,
                        std::span<const Vec3d> places);
  void solve_for(std::span<const Vec3d> impulses);

  const View* w_ = nullptr;
  Island* island_ = nullptr;
  bool has_factor_ = false;
  std::vector<deformable::Embedding> blocks_;  ///< For each point.
  std::vector<Vec3d> free_changes_;            ///< For each block.
  // For each of the members' blocks.
  std::vector<FluidLoad*> loads_;
  std::vector<const BlockState*> states_;
};

/// Takes away the loads of fluids, before they take a step.
void clear_fluid_loads(const View& w, std::int32_t env);
/// Whether a deformable that may reach into a box is awake.
bool disturbs_fluid(const View& w, std::int32_t env,
                    const std::function<bool(const Boundsd&)>& is_near);
/// The highest speed of a node of the deformables that fluids load, or -1 if there are none [m/s].
double fastest_wet_node(const View& w, std::int32_t env);
/// Those deformables fall asleep with the fluids, and keep their loads.
void sleep_with_fluid(const View& w, std::int32_t env);

}  // namespace kiln::elastic
