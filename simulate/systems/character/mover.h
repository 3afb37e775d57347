// Collide and slide: the moves that a character's step is made of. Z is up.
//
// Every move is a sweep that keeps the contact offset, so none can pass through a surface.
#pragma once

#include <cassert>

#include "simulate/engine/probe_search.h"
#include "simulate/geometry/routine.h"
#include "simulate/systems/character/params.h"

namespace kiln::character {

KILN_INLINE Vec3d horizontal(const Vec3d& v) { return {v.x, v.y, 0}; }
KILN_INLINE Vec3d upward(double height) { return {0, 0, height}; }

/// The surfaces that one move has met.
class SlidePlanes {
 public:
  static constexpr int capacity = 8;

  KILN_INLINE void add(const Vec3d& normal) {
    assert(count_ < capacity);
    normals_[count_++] = normal;
  }

  /// The nearest move that enters none of them: along one, along a crease, or nothing.
  KILN_ROUTINE Vec3d clip(const Vec3d& wanted) const {
    Vec3d best{};
    const double slack = 1e-7 * length(wanted);
    const auto consider = [&](const Vec3d& move) {
      for (int i = 0; i < count_; ++i) {
        if (dot(move, normals_[i]) < -slack) return;
      }
      if (dot(move, wanted) > dot(best, wanted)) best = move;
    };
    consider(wanted);
    for (int i = 0; i < count_; ++i) {
      consider(wanted - normals_[i] * dot(wanted, normals_[i]));
      for (int j = 0; j < i; ++j) {
        const Vec3d crease = cross(normals_[i], normals_[j]);
        const double squared = length_squared(crease);
        if (squared > 1e-14) consider(crease * (dot(wanted, crease) / squared));
      }
    }
    return best;
  }

 private:
  Vec3d normals_[capacity];
  int count_ = 0;
};

enum class GroundState : std::uint8_t { air, sliding, ground };

/// A character at some place. Copy it to try a move out.
struct Mover {
  const Colliders* w;
  const CharacterParams* params;
  Probe probe;
  Vec3d position;
  GroundState ground_state = GroundState::air;
  ProbeHit ground{};                ///< The ground contact, unless it is in the air.
  bool blocked = false;             ///< A walk met something that is too steep.
  ProbeHit pushed{.collider = -1};  ///< The first dynamic body that blocked a walk.

  KILN_INLINE double skin_slack() const { return skin_tolerance * params->contact_offset; }
  KILN_INLINE double feet() const { return position.z - 0.5 * params->height; }
  KILN_INLINE bool is_walkable(const Vec3d& normal) const {
    return normal.z >= params->slope_cosine;
  }

  /// Goes along the path as far as it can. Returns whether something stopped it.
  KILN_ROUTINE bool advance(const Vec3d& path, ProbeHit& touch) {
    const double span = length(path);
    if (!(span > 1e-5 * skin_slack())) return false;
    if (!cast_probe(*w, probe, position, path, touch)) {
      position += path;
      return false;
    }
    // Otherwise rounding would keep a character that stands still on the move.
    if (touch.fraction * span < 0.1 * skin_slack()) touch.fraction = 0;
    position += path * touch.fraction;
    return true;
  }

  /// Slides along whatever it meets.
  KILN_ROUTINE void slide(Vec3d path) {
    SlidePlanes planes;
    ProbeHit touch;
    for (int i = 0; i < SlidePlanes::capacity && advance(planes.clip(path), touch); ++i) {
      path = path * (1 - touch.fraction);
      planes.add(touch.normal);
    }
  }

  /// Makes a horizontal move. Walkable ground lifts it at no cost in speed, and all else is a wall.
  KILN_ROUTINE void walk(Vec3d path) {
    SlidePlanes walls;
    Vec3d gradient{};
    ProbeHit touch;
    for (int i = 0; i < SlidePlanes::capacity; ++i) {
      const Vec3d move = walls.clip(path);
      const double rise = max(dot(gradient, move), 0.0);
      if (!advance(move + upward(rise), touch)) return;
      path = path * (1 - touch.fraction);
      if (is_walkable(touch.normal)) {
        gradient = horizontal(touch.normal) / -touch.normal.z;
        continue;
      }
      blocked = true;
      const Body& body = w->bodies[collider_body(*w, probe.env, touch.collider)];
      if (pushed.collider < 0 && body.type == BodyType::dynamic) pushed = touch;
      // Rising ground closes in on a ceiling.
      const Vec3d wall =
          horizontal(touch.normal) + gradient * (rise > 0 ? min(touch.normal.z, 0.0) : 0);
      if (!(length_squared(wall) > 1e-14)) return;
      walls.add(normalized(wall));
    }
  }

  /// Whether a steep surface ends, or flattens to a walkable slope, within `rise` above the touch.
  KILN_ROUTINE bool levels_off(const ProbeHit& touch, double rise) const {
    const float size = 0.1F * params->contact_offset;
    const Probe edge_probe{{.margin = size}, Quatf::identity(), probe.env, probe.owner, size};
    const Vec3d inward = -normalized(horizontal(touch.normal));
    const double run = rise * params->slope_cosine / max(double{params->slope_sine}, 0.1);
    ProbeHit unused;
    return !cast_probe(*w, edge_probe, touch.point + upward(rise) - inward * (3 * size),
                       inward * (run + 3 * size), unused);
  }

  /// It can stand on walkable ground, and on the edge or bevel of a step that ends below `highest`.
  KILN_INLINE bool can_stand_on(const ProbeHit& touch, double highest) const {
    if (is_walkable(touch.normal)) return true;
    if (!(touch.normal.z > 0) || touch.point.z > highest) return false;
    const double near = 2.0 * params->contact_offset;
    const double far = min(highest - touch.point.z, double{params->step_height});
    return levels_off(touch, near) || (far > near && levels_off(touch, far));
  }

  /// Falls by `distance`, sliding off what it cannot stand on, and sets its ground state.
  KILN_ROUTINE void descend(double distance, double highest) {
    SlidePlanes planes;
    Vec3d path = upward(-distance);
    Vec3d move = path;
    ProbeHit touch;
    ground_state = GroundState::air;
    for (int i = 0; i < SlidePlanes::capacity && advance(move, touch); ++i) {
      ground = touch;
      path = path * (1 - touch.fraction);
      planes.add(touch.normal);
      move = planes.clip(path);
      // Steep faces hold it up between them if their crease is walkable.
      const Vec3d way = planes.clip(upward(-1));
      const bool wedged = i > 0 && -way.z <= params->slope_sine * length(way);
      ground_state =
          wedged || can_stand_on(touch, highest) ? GroundState::ground : GroundState::sliding;
      if (ground_state == GroundState::ground) return;
    }
  }
};

}  // namespace kiln::character
