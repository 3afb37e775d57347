// What one episode drew for its rigid bodies. Indices are local to the episode.
#pragma once

#include <cstdint>

#include "core/pose.h"
#include "core/span.h"
#include "simulate/collide/shape.h"

namespace kiln {

inline constexpr float unlimited = 1e30F;

/// Overlaps are pushed out no faster than this [m/s].
inline constexpr float max_push_out_speed = 3;

/// Stands for the world where a body's index is expected.
inline constexpr std::int32_t world_body = -1;

/// `absent` pads a column that this episode does not use.
enum class BodyType : std::int32_t { absent, fixed, kinematic, dynamic };

struct BodyParams {
  BodyType type = BodyType::absent;
  Vec3d position{};  ///< Of the body's own frame.
  Quatf orientation = Quatf::identity();
  Vec3f velocity{};  ///< Of the centre of mass. A kinematic body with no keyframes keeps it.
  Vec3f angular_velocity{};
  float mass = 0;             ///< 0 unless dynamic [kg].
  Vec3f center_of_mass{};     ///< In the body's frame.
  Mat3f inertia{};            ///< About the centre of mass, in the body's frame [kg m^2].
  float linear_damping = 0;   ///< [1/s]
  float angular_damping = 0;  ///< [1/s]
  float gravity_scale = 1;
  std::uint32_t locked_axes = 0;  ///< Bits 0-2: translation along world x, y, z. 3-5: rotation.
  bool gyroscopic = true;
  bool bullet = false;
  bool articulated = false;  ///< A link that its robot moves.
  Range keyframes;           ///< In Params::keyframes, by rising time.
  Range colliders;           ///< In Params::colliders.
};

/// A pose that a kinematic body passes through. It rests before the first and after the last.
struct Keyframe {
  double time = 0;
  Vec3d position{};
  Quatf orientation = Quatf::identity();
};

/// One shape on a body. A compound has several.
struct ColliderParams {
  std::int32_t body = -1;
  Shape shape;
  Posef pose = Posef::identity();  ///< In the body's frame.
  float static_friction = 0.6F;
  float dynamic_friction = 0.6F;
  /// Resisting torque over normal force, as a length. A pair takes the larger [m].
  float rolling_friction = 0;
  float restitution = 0;
  Vec3f surface_velocity{};  ///< Of a conveyor, in the body's frame.
  std::uint32_t group = 1;
  std::uint32_t mask = ~0U;
  bool trigger = false;
  bool has_rule = false;  ///< A plug-in's rule names its body.
};

/// Whether the `group` of each shares a bit with the `mask` of the other.
template <class A, class B>
KILN_INLINE bool groups_meet(const A& a, const B& b) {
  return (a.group & b.mask) != 0 && (b.group & a.mask) != 0;
}

/// Pulls a coordinate with force = stiffness (target - x) + damping (target_velocity - v).
/// It is off while both gains are 0.
struct Drive {
  float stiffness = 0;
  float damping = 0;
  float target = 0;
  float target_velocity = 0;
  float max_force = unlimited;  ///< [N] or [N m]
  bool acceleration = false;    ///< The gains give an acceleration, whatever the masses.
};

/// One coordinate of a joint: locked when low == high, and free when both are unlimited.
struct JointAxis {
  float low = -unlimited;
  float high = unlimited;
  /// With either above 0, the limits are a spring and damper that act outside [low, high].
  float limit_stiffness = 0;
  float limit_damping = 0;
  Drive drive;
};

/// The coordinates of frame B in frame A. Twist turns about x; swing tilts x about y and z.
enum JointCoordinate : std::uint8_t {
  joint_x,
  joint_y,
  joint_z,
  joint_twist,
  joint_swing_y,
  joint_swing_z,
  joint_swing,     ///< The angle between the two x axes: a cone.
  joint_distance,  ///< Between the two origins.
  joint_coordinate_count,
};

/// Every type of joint is a choice of limits and drives on the same coordinates.
struct JointParams {
  std::int32_t body_a = world_body;
  std::int32_t body_b = world_body;
  Posed frame_a = Posed::identity();  ///< In the frame of body A, or of the world.
  Posed frame_b = Posed::identity();
  JointAxis axes[joint_coordinate_count];
  float break_force = unlimited;
  float break_torque = unlimited;
  bool collide = false;    ///< Whether the two bodies still collide with each other.
  bool by_plugin = false;  ///< Then all its axes are free, and a plug-in gives its rows.
};

enum class EventType : std::int32_t {
  force,                 ///< Body: `vector` [N] at `point`, and `angular` [N m].
  impulse,               ///< Body: `vector` [N s] at `point`, and `angular` [N m s].
  set_velocity,          ///< Body: `vector`.
  set_angular_velocity,  ///< Body: `angular`.
  set_input,             ///< Input: `value`.
  set_gravity,           ///< `vector`.
  set_linear_damping,    ///< Body: `value`.
  set_angular_damping,   ///< Body: `value`.
  set_gravity_scale,     ///< Body: `value`.
  set_surface_velocity,  ///< Body: `vector`.
  set_drive_target,      ///< Joint: `value`, on `coordinate`.
  set_drive_velocity,    ///< Joint: `value`, on `coordinate`.
  break_joint,           ///< Joint.
};

/// Makes an event follow one of the episode's inputs: see control/input_event.h.
struct EventInput {
  std::int32_t slot = -1;
  std::int32_t joint = -1;  ///< It stops once this one breaks.
  bool in_body_frame = false;
};

/// Acts at the start of each step that begins in [first_step, end_step), in the scene's order.
struct EventParams {
  EventType type = EventType::impulse;
  std::int64_t first_step = 0;
  std::int64_t end_step = 0;
  std::int32_t target = -1;  ///< A body or a joint.
  EventInput input;
  std::int32_t coordinate = 0;
  Vec3f vector{};
  Vec3f angular{};
  bool at_point = false;  ///< Otherwise at the centre of mass.
  Vec3f point{};          ///< In the body's frame.
  float value = 0;
};

}  // namespace kiln
