// A plug-in adds types to a scene's shapes, joints, rules and events. It links with nothing:
//
//   KILN_PLUGIN(plugin) {
//     plugin.name = "ropes";
//     plugin.joints.push_back({.name = "pulley", .keys = {...}, .make = ...});
//   }
//
// Many threads call one object at once, so whatever changes during an episode belongs in its
// `memory`. That starts as zeros, and is part of every checkpoint.
#pragma once

#include <kiln/export.h>
#include <kiln/geometry.h>
#include <kiln/joint.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::api {

/// The step that is being taken.
struct Moment {
  std::int64_t step = 0;  ///< How many came before it.
  double time = 0;        ///< At its start [s].
  double dt = 0;
};

/// Two bodies whose shapes touch, or may within the step. World frame.
struct Pair {
  struct Side {
    std::size_t index = 0;  ///< Its column in a recording.
    std::string_view name;
    BodyState state;
  };

  Side own;  ///< The one that the rule names; the earlier, if it names both.
  Side other;
  Moment moment;
};

/// Up to four points with one normal, and how the two surfaces act on each other.
struct Contact {
  struct Point {
    Vec3 position;
    double separation = 0;  ///< Negative when the shapes overlap [m].
    bool enabled = true;
  };

  bool enabled = true;
  Vec3 normal;  ///< From the own body to the other.
  std::span<Point> points;
  double static_friction = 0;
  double dynamic_friction = 0;
  double rolling_friction = 0;  ///< [m]
  double restitution = 0;
  Vec3 surface_velocity;  ///< Of the own surface, as of a conveyor, less the other's.
};

/// An entry of a scene's `rules:`. It sees an env's contacts one at a time, in a fixed order.
///
/// It also sees what characters and wheels touch, but with a copy of its memory; there it can drop
/// the contact, and set a wheel's friction. It does not see deformables.
class ContactRule {
 public:
  virtual ~ContactRule() = default;

  /// The pair filter: whether the two collide at all in this step.
  virtual bool collides(const Pair& /*pair*/) const noexcept { return true; }

  /// Changes a contact for this step, before the solver sees it.
  virtual void modify(const Pair& /*pair*/, Contact& /*contact*/,
                      std::span<double> /*memory*/) const noexcept {}
};

/// A fractured body's bonds that hold, and its leaf chunks. World frame.
struct Breakable {
  struct Bond {
    std::size_t index = 0;  ///< As in a recording's `bond_health`.
    Vec3 position, normal;
    double area = 0;
    double health = 0;                               ///< It starts at 1, and breaks at 0.
    double compression = 0, tension = 0, shear = 0;  ///< In this step [Pa].
    double damage = 0;                               ///< Set it to take health.
  };
  struct Chunk {
    std::size_t index = 0;  ///< In the asset.
    Vec3 position;
    double volume = 0;
    double health = 0;
    double damage = 0;  ///< Set it to take health.
  };

  std::string_view name;
  std::span<Bond> bonds;
  std::span<Chunk> chunks;
  Moment moment;
};

/// An entry of a scene's `events:`, called for each fractured body in each step that it lasts.
class DamageProgram {
 public:
  virtual ~DamageProgram() = default;

  virtual void harm(const Breakable& body, std::span<double> memory) const noexcept = 0;
};

/// A key that an added type takes in a scene. Numbers may be random, except in a shape.
struct Key {
  enum class Kind : std::uint8_t { number, vector, flag, text };

  std::string name;
  Kind kind = Kind::number;
  std::string unit;
  std::string fallback;  ///< The default as a user would write it, or empty if it is required.
  double min = -3e38;
  double max = 3e38;
  std::string doc;
};

/// What a scene gave, or an episode drew, for a type's keys. Throws for a key that it lacks.
class Values {
 public:
  virtual double number(std::string_view key) const = 0;
  virtual Vec3 vector(std::string_view key) const = 0;
  virtual bool flag(std::string_view key) const = 0;
  virtual std::string text(std::string_view key) const = 0;

 protected:
  ~Values() = default;
};

/// Names of plug-ins, types and keys are of lower-case letters, digits and underscores.
template <class Made>
struct Type {
  std::string name;
  std::string doc;
  std::vector<Key> keys;
  /// How many numbers each use keeps: `memory`, then `memory_per_body` for each of the scene's.
  std::size_t memory = 0;
  std::size_t memory_per_body = 0;
  /// To refuse the values, throw a std::exception that says why.
  std::function<std::unique_ptr<Made>(const Values&)> make;
};

struct Plugin {
  std::string name;
  std::string version = "1";  ///< Change it when results change.
  std::vector<Type<Geometry>> shapes;
  std::vector<Type<ConvexGeometry>> convex_shapes;
  std::vector<Type<Joint>> joints;
  std::vector<Type<ContactRule>> rules;
  std::vector<Type<DamageProgram>> damage_programs;
};

}  // namespace kiln::api

/// Begins the function that `--plugin` calls. The number rises when the layout of these types does.
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define KILN_PLUGIN(plugin) extern "C" KILN_EXPORT void kiln_plugin_1(kiln::api::Plugin& plugin)
