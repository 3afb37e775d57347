// What a step leaves for the next. No record has padding, since checkpoints copy them.
#pragma once

#include "simulate/systems/elastic/model/params.h"

namespace kiln::elastic {

/// What BDF2 keeps of the sub-step h before, in a form that serves a sub-step of any length.
struct History {
  Vec3d lag;           ///< (velocity - displacement / h) / h [m/s^2 or rad/s^2].
  Vec3d acceleration;  ///< The change of velocity, over h.
};

/// World frame. A segment has no position, and its velocity is angular.
struct BlockState {
  Vec3d position, velocity;
  History history;
};

struct SegmentState {
  Quatd orientation;
  Vec3d force;  ///< On its first node. World frame [N].
};

/// A cell's strain, in the frame that turns with it.
struct CellStrain {
  Symmetric3<double> stretch;  ///< Less the identity.
  Vec3d modes[most_modes];     ///< [m]
  double dilation;             ///< Volume over rest volume, less 1.
};

struct CellState {
  Quatd rotation;
  CellStrain strain;  ///< Elastic, as Newton's method has it: see elements/solid.cpp.
};

/// How yielding has changed a cell's rest shape.
struct PlasticState {
  Mat3d inverse = Mat3d::identity();  ///< Of the plastic part of the deformation gradient.
  Vec3d modes[most_modes] = {};       ///< [m]
  double strain = 0;                  ///< Equivalent, accumulated.
};

/// The tension of an edge that has torn.
inline constexpr double torn = -1e300;

/// The elements' states of one deformable, in vectors or in spans.
template <template <class> class List>
struct ElementStates {
  List<double> tensions;  ///< Of edges [N].
  List<SegmentState> segments;
  List<CellState> cells;
  List<PlasticState> plastic;
};

struct DeformableState {
  double rest_time;            ///< For how long it has barely moved [s].
  double hold_time;            ///< For how much longer its sub-steps must stay as short [s].
  double least_volume;         ///< That the liquid in a closed cloth takes in this step [m^3].
  std::uint64_t surroundings;  ///< A hash of gravity and of the bodies near it.
  std::int32_t halvings;       ///< Of the sub-step, that it last needed.
  std::int16_t is_disturbed;   ///< `surroundings` changed in the last step.
  std::int16_t has_failed;
};

/// What fluids put on a node through a step: force + damping (target - velocity), whose target goes
/// linearly from the first velocity to the last. World frame.
struct FluidLoad {
  bool acts() const { return damping > 0 || !(force == Vec3d{}); }
  /// `share` is that of the step which has passed [N].
  Vec3d damping_force(const Vec3d& velocity, double share) const {
    const Vec3d slip = first_velocity + (last_velocity - first_velocity) * share - velocity;
    return (slip - free_axis * dot(free_axis, slip)) * damping;
  }

  Vec3d force;  ///< Besides that of the pressure [N].
  /// It turns with the surface. As a fixed force it would spin a solid up [Pa].
  double pressure;
  Vec3d first_velocity, last_velocity;  ///< [m/s]
  Vec3d free_axis;                      ///< A unit vector along which there is no damping, or 0.
  double damping;                       ///< [kg/s]
  Vec3d damping_impulse;  ///< What that has given the node, once the step is taken [N s].
};

/// A body that was solved with deformables in the last step.
struct BodyMemory {
  History linear, angular;
  std::int64_t next_step;  ///< The step that they are for.
};

/// The force of a contact, a tie or a joint's friction.
struct RowMemory {
  std::uint64_t key;  ///< 0 for none.
  double deferred;    ///< The normal impulse whose friction has yet to act [N s].
  Vec3f mark;         ///< A unit vector, which tells apart contacts with the same key.
  float force;        ///< Along the normal [N].
  Vec3f friction;     ///< World frame [N].
  float overlap;      ///< That is yet to be pushed out [m].
  std::int32_t deformable;
  std::int32_t column;  ///< Of the body that the deformable touches or is tied to, or -1.
  std::int32_t other;   ///< The deformable that it touches, or -1.
  Vec3f arm;            ///< From the body's centre of mass to the point [m].
};

}  // namespace kiln::elastic
