// The rigid bodies of an island. Those that its deformables touch are solved with them, along with
// their own contacts and joints. All others move as the rigid solver has moved them.
#pragma once

#include <map>

#include "simulate/engine/contacts.h"
#include "simulate/systems/elastic/contact/contact.h"

namespace kiln::elastic {

struct Mover {
  std::int32_t slot;
  std::int32_t block;  ///< Of its centre of mass. That of its rotation is the next.
  bool is_solved, moves;
  double mass = 0;
  Mat3d inertia{};  ///< In its own frame.
  Vec3d force{}, torque{};
};

/// One manifold that a solved body has. The totals are the step's, on B.
struct RigidPair {
  struct Point {
    double impulse, gap;
    Vec3d positions[2] = {};  ///< As each side has it at the step's start.
  };

  std::int32_t slot;
  Vec3d impulse{}, normal_impulse{};
  Point points[max_manifold_points] = {};
};

/// The rate of a coordinate, from the velocities of up to four bodies.
struct ScalarRow {
  int count = 0;
  std::int32_t blocks[8];
  Vec3d rates[8];
};

struct JointRow {
  enum class Kind : std::uint8_t { lock, drive, friction, other };

  ScalarRow row;
  Kind kind;
  std::int32_t joint, axis;  ///< In RigidSide::joints and `axes`.
  Vec3d direction;
  bool is_angle;
  double force, stiffness, bound;
};

struct SolvedJoint {
  std::int32_t index;       ///< In Contacts::joint_constraints.
  std::int32_t first_axis;  ///< In RigidSide::axes.
  Vec3d force{};            ///< On B, in the last iteration.
  Vec3d impulse{}, angular_impulse{};
  double gap = 0;
};

struct SolvedAxis {
  std::int32_t index;  ///< In Contacts::axis_constraints.
  double position;     ///< At the sub-step's start.
  double friction = 0;
  double drive_share = 0, friction_share = 0;  ///< Each force over its bound.
  double drive_impulse = 0, velocity = 0;
};

struct RigidSide {
  std::vector<Mover> movers;  ///< Those that are solved come first.
  std::map<std::int32_t, std::int32_t> mover_of_slot;
  std::vector<RigidPair> pairs;
  ContactSet start_rows;  ///< Of `pairs`, as the sub-step began.
  std::vector<SolvedJoint> joints;
  std::vector<SolvedAxis> axes;
  std::vector<JointRow> joint_rows;
};

/// The contact slots and the joints of each body of one env, in an order that is the episode's own.
class RigidGraph {
 public:
  /// `slots` are the env's contacts. In a forecast, no body has yet been given a method or woken.
  RigidGraph(const Contacts& w, std::int32_t env, std::span<const std::int32_t> slots,
             bool is_forecast)
      : w_(w), env_(env), slots_(slots), is_forecast_(is_forecast) {}

  /// Whether a body can be solved with deformables.
  bool is_solvable(std::int32_t slot) const;
  /// Adds a body to the sorted `solved`, with those that it is jointed to or may touch. Returns
  /// false if that is full.
  bool add_group(std::int32_t slot, std::vector<std::int32_t>& solved);
  /// Both lists are in order.
  void constraints_of(std::span<const std::int32_t> solved, std::vector<std::int32_t>& contacts,
                      std::vector<std::int32_t>& joints);

 private:
  struct Link {
    std::int32_t body, other;
    std::int64_t order;
    std::int32_t contact, joint;
  };

  std::span<const Link> links_of(std::int32_t slot);

  const Contacts& w_;
  std::int32_t env_;
  std::span<const std::int32_t> slots_;
  bool is_forecast_;
  std::vector<Link> links_;
  bool is_built_ = false;
};

}  // namespace kiln::elastic
