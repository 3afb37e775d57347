// Cloths, soft bodies and rods as sensors, queries, triggers, events and characters see them. It
// runs on the host alone. Deformables count as in Model::deformable_names. World frame.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "core/bounds.h"

namespace kiln {

/// Where a range may hold both body columns and deformables, the latter count from here.
inline constexpr std::int32_t first_deformable_id = 1 << 28;

/// What a deformable and a body, or two deformables, did to each other in the latest step.
struct DeformableTouch {
  std::int32_t deformable;
  std::int32_t column;  ///< Or -1.
  std::int32_t other;   ///< The other deformable, or -1.
  bool is_tie;
  bool is_asleep;         ///< The impulses are those that it fell asleep with.
  Vec3d position;         ///< The centre of pressure.
  Vec3d normal;           ///< Towards the deformable.
  Vec3d impulse;          ///< On the deformable [N s].
  Vec3d angular_impulse;  ///< On the deformable, about `position` [N m s].
  double normal_impulse;  ///< The sum over its points [N s].
  double separation;      ///< Beyond the rest offsets [m].
};

/// A deformable that reaches into a trigger, or did when the step began.
struct DeformableOverlap {
  std::int32_t trigger;  ///< A column.
  std::int32_t deformable;
  bool is_inside, was_inside;
};

/// A triangle, or a rod's segment, whose last corner repeats.
struct DeformablePiece {
  std::int32_t deformable;
  Vec3d corners[3];
  float radius;
  bool stops_characters;
};

/// Acts on all of a deformable's free nodes, as on a rigid body.
struct DeformablePush {
  enum class Kind : std::uint8_t { force, impulse, velocity, angular_velocity };

  Kind kind;
  Vec3d linear, angular;
};

class DeformableScene {
 public:
  /// The set of arrays for one episode has a scene of its own, whose env 0 this chooses.
  virtual void select_env(std::int32_t env) = 0;

  virtual std::span<const DeformableTouch> touches(std::int32_t env) const = 0;
  virtual std::span<const DeformableOverlap> overlaps(std::int32_t env) const = 0;
  /// Shortens `reach` to the first deformable whose group is in `mask`. Returns that, or -1.
  virtual std::int32_t cast_ray(std::int32_t env, const Vec3d& origin, const Vec3d& direction,
                                std::uint32_t mask, double& reach) const = 0;
  /// Visits those near `box` in a fixed order, deformable by deformable. A deformable's group must
  /// be in `mask`, and `group` in its own.
  virtual void for_pieces(std::int32_t env, const Boundsd& box, std::uint32_t group,
                          std::uint32_t mask,
                          const std::function<void(const DeformablePiece&)>& visit) const = 0;
  /// Call it in Phase::events. A force acts through this step.
  virtual void push(std::int32_t env, std::int32_t deformable, const DeformablePush& push) = 0;

 protected:
  ~DeformableScene() = default;
};

}  // namespace kiln
