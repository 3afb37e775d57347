// Collide and slide: the moves that a character's step is made of. Z is up.
//
// Every move is a sweep that keeps the contact offset, so none can pass through a surface.
#pragma once

#include "simulate/collide/probe.h"
#include "simulate/collide/routine.h"

namespace kiln {

KILN_INLINE Vec3d level(const Vec3d& v) { return {v.x, v.y, 0}; }
KILN_INLINE Vec3d upward(double height) { return {0, 0, height}; }

/// The surfaces that one move has met.
class SlidePlanes {
 public:
  static constexpr int capacity = 8;

  KILN_INLINE void add(const Vec3d& normal) { normals_[count_++] = normal; }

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

enum class Footing : std::uint8_t { air, sliding, ground };

/// A character at some place. Copy it to try a move out.
struct Mover {
  const Arrays* w;
  const CharacterParams* params;
  Probe probe;
  Vec3d position;
  Footing footing = Footing::air;
  Touch ground{};                ///< Unless it is in the air.
  bool blocked = false;          ///< A walk met something that is too steep.
  Touch pushed{.collider = -1};  ///< The first such thing that is dynamic.

  KILN_INLINE double give() const { return skin_give * params->contact_offset; }
  KILN_INLINE double feet() const { return position.z - 0.5 * params->height; }
  KILN_INLINE bool is_walkable(const Vec3d& normal) const {
    return normal.z >= params->slope_cosine;
  }

  /// Goes along the path as far as it can. Returns whether something stopped it.
  KILN_ROUTINE bool advance(const Vec3d& path, Touch& touch) {
    const double span = length(path);
    if (!(span > 1e-5 * give())) return false;
    if (!cast_probe(*w, probe, position, path, touch)) {
      position += path;
      return false;
    }
    // Otherwise rounding would keep a character that stands still on the move.
    if (touch.fraction * span < 0.1 * give()) touch.fraction = 0;
    position += path * touch.fraction;
    return true;
  }

  /// Slides along whatever it meets.
  KILN_ROUTINE void slide(Vec3d path) {
    SlidePlanes planes;
    Touch touch;
    for (int i = 0; i < SlidePlanes::capacity && advance(planes.clip(path), touch); ++i) {
      path = path * (1 - touch.fraction);
      planes.add(touch.normal);
    }
  }

  /// Makes a level move. Walkable ground lifts it at no cost in speed, and all else is a wall.
  KILN_ROUTINE void walk(Vec3d path) {
    SlidePlanes walls;
    Vec3d gradient{};
    Touch touch;
    for (int i = 0; i < SlidePlanes::capacity; ++i) {
      const Vec3d move = walls.clip(path);
      const double rise = max(dot(gradient, move), 0.0);
      if (!advance(move + upward(rise), touch)) return;
      path = path * (1 - touch.fraction);
      if (is_walkable(touch.normal)) {
        gradient = level(touch.normal) / -touch.normal.z;
        continue;
      }
      blocked = true;
      const Body& body = w->bodies[collider_body(*w, probe.env, touch.collider)];
      if (pushed.collider < 0 && body.type == BodyType::dynamic) pushed = touch;
      // Rising ground closes in on a ceiling.
      const Vec3d wall = level(touch.normal) + gradient * (rise > 0 ? min(touch.normal.z, 0.0) : 0);
      if (!(length_squared(wall) > 1e-14)) return;
      walls.add(normalized(wall));
    }
  }

  /// Whether a steep surface ends, or flattens to a walkable slope, within `rise` above the touch.
  KILN_ROUTINE bool levels_off(const Touch& touch, double rise) const {
    const float size = 0.1F * params->contact_offset;
    const Probe feeler{{.margin = size}, Quatf::identity(), probe.env, probe.owner, size};
    const Vec3d inward = -normalized(level(touch.normal));
    const double run = rise * params->slope_cosine / max(double{params->slope_sine}, 0.1);
    Touch unused;
    return !cast_probe(*w, feeler, touch.point + upward(rise) - inward * (3 * size),
                       inward * (run + 3 * size), unused);
  }

  /// It can stand on walkable ground, and on the edge or bevel of a step that ends below `highest`.
  KILN_INLINE bool can_stand_on(const Touch& touch, double highest) const {
    if (is_walkable(touch.normal)) return true;
    if (!(touch.normal.z > 0) || touch.point.z > highest) return false;
    const double near = 2.0 * params->contact_offset;
    const double far = min(highest - touch.point.z, double{params->step_height});
    return levels_off(touch, near) || (far > near && levels_off(touch, far));
  }

  /// Falls by `distance`, sliding off what it cannot stand on, and sets its footing.
  KILN_ROUTINE void descend(double distance, double highest) {
    SlidePlanes planes;
    Vec3d path = upward(-distance);
    Vec3d move = path;
    Touch touch;
    footing = Footing::air;
    for (int i = 0; i < SlidePlanes::capacity && advance(move, touch); ++i) {
      ground = touch;
      path = path * (1 - touch.fraction);
      planes.add(touch.normal);
      move = planes.clip(path);
      // Steep faces hold it up between them if their crease is walkable.
      const Vec3d way = planes.clip(upward(-1));
      const bool wedged = i > 0 && -way.z <= params->slope_sine * length(way);
      footing = wedged || can_stand_on(touch, highest) ? Footing::ground : Footing::sliding;
      if (footing == Footing::ground) return;
    }
  }
};

}  // namespace kiln
