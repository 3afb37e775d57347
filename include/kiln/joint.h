// Joints of your own, as 1-D rows. Everything is in the world frame.
#pragma once

#include <kiln/math.h>

#include <cstddef>
#include <limits>
#include <span>

namespace kiln::api {

/// The frame in which a joint holds one of its bodies. As for a `distance` joint, a scene gives the
/// two as `anchor` and `second_anchor`, and each is otherwise at the origin of its body.
struct Anchor {
  Pose pose;
  Vec3 velocity;  ///< Of that point.
  Vec3 angular_velocity;
};

struct JointState {
  Anchor a, b;
  double time = 0;  ///< At the start of the step [s].
  double dt = 0;
};

/// One coordinate of a joint. It changes at the rate
///
///   linear_a . a.velocity + angular_a . a.angular_velocity + the same for b,
///
/// and a force f on it pushes anchor A with f linear_a, and turns it with f angular_a.
struct Row {
  Vec3 linear_a, angular_a, linear_b, angular_b;
  double error = 0;  ///< The coordinate, less its wanted value.
  double target_velocity = 0;
  /// With one of these 0, the row is a stop: it is slack while the error is on the free side.
  double min_force = -std::numeric_limits<double>::infinity();
  double max_force = std::numeric_limits<double>::infinity();
  /// With either above 0, f = -stiffness error + damping (target_velocity - rate). Else it is
  /// rigid.
  double stiffness = 0;
  double damping = 0;
};

inline constexpr std::size_t max_joint_rows = 12;

/// Whatever changes during an episode belongs in `memory`, which checkpoints hold.
class Joint {
 public:
  virtual ~Joint() = default;

  /// Called before an episode's first step. The memory starts as zeros.
  virtual void start(const JointState& /*state*/, std::span<double> /*memory*/) const noexcept {}

  /// Fills the first rows, and returns how many. It is called twice or more in each sub-step.
  /// A row's last force is the first guess for the next, so keep each in its place.
  virtual std::size_t rows(const JointState& state, std::span<const double> memory,
                           std::span<Row, max_joint_rows> rows) const noexcept = 0;

  /// Called after each step with each row's mean force. Returns whether the joint breaks.
  virtual bool finish(const JointState& /*state*/, std::span<const double> /*forces*/,
                      std::span<double> /*memory*/) const noexcept {
    return false;
  }

  /// A joint that changes with time must keep its bodies awake, since it is not called in sleep.
  virtual bool keeps_awake() const noexcept { return false; }
};

}  // namespace kiln::api
