// Plug-in types whose answers are known, since kiln has each of them built in or they are trivial.
#pragma once

#include <kiln/kiln.h>

#include <algorithm>
#include <limits>

namespace kiln::api {

/// A box of 1 x 0.8 x 0.6 m, a cylinder of radius 0.5 m and length 1 m, or a ball of that radius;
/// or a cube of 1 m that is mostly rounding.
struct Twin final : ConvexGeometry {
  explicit Twin(std::string name) : of(std::move(name)) {}
  Vec3 support(const Vec3& d) const noexcept override {
    const auto side = [](double x) { return x < 0 ? -1 : 1; };
    if (of == "box") return {0.5 * side(d.x), 0.4 * side(d.y), 0.3 * side(d.z)};
    if (of == "cylinder") return normalized({d.x, d.y, 0}) * 0.5 + Vec3{0, 0, 0.5 * side(d.z)};
    if (of == "rounded") return Vec3{0.1 * side(d.x), 0.1 * side(d.y), 0.1 * side(d.z)} + d * 0.4;
    if (of == "dented") return d * (d.z > 0.9 ? 0.4 : 0.5);
    return d * 0.5;
  }
  std::string of;
};

/// A cube of 1 m that answers for spheres. `flaw` names a function that gets it wrong.
struct Cube final : Geometry {
  explicit Cube(std::string flawed = "") : flaw(std::move(flawed)) {}
  double half(std::string_view function) const { return flaw == function ? 0.45 : 0.5; }

  Bounds bounds() const override {
    return {Vec3{-1, -1, -1} * half("bounds"), Vec3{1, 1, 1} * half("bounds")};
  }
  Mass mass() const override {
    const double moment = flaw == "mass" ? 1.0 / 12 : 1.0 / 6;
    return {1, {}, {{{moment, 0, 0}, {0, moment, 0}, {0, 0, moment}}}};
  }
  Mesh surface() const override {
    Mesh mesh{.triangles = {{0, 2, 1},
                            {1, 2, 3},
                            {4, 5, 6},
                            {5, 7, 6},
                            {0, 1, 4},
                            {1, 5, 4},
                            {2, 6, 3},
                            {3, 6, 7},
                            {0, 4, 2},
                            {2, 4, 6},
                            {1, 3, 5},
                            {3, 7, 5}}};
    for (int i = 0; i < 8; ++i)
      mesh.vertices.push_back({(i & 1) - 0.5, (i >> 1 & 1) - 0.5, (i >> 2) - 0.5});
    if (flaw == "surface") mesh.triangles.pop_back();
    return mesh;
  }
  static Vec3 nearest(const Vec3& p, double h) {
    return {std::clamp(p.x, -h, h), std::clamp(p.y, -h, h), std::clamp(p.z, -h, h)};
  }

  Answer contacts(const Partner& ball, double /*reach*/,
                  std::vector<ContactPoint>& points) const noexcept override {
    const Vec3 apart = ball.center - nearest(ball.center, half("contacts"));
    if (ball.kind != Partner::Kind::sphere || length(apart) == 0) return Answer::unknown;
    const Vec3 normal = normalized(apart);
    points.push_back({ball.center - normal * ball.radius, flaw == "normal" ? -normal : normal,
                      length(apart) - ball.radius});
    return Answer::yes;
  }
  Answer overlap(const Partner& ball) const noexcept override {
    if (ball.kind != Partner::Kind::sphere) return Answer::unknown;
    return length(ball.center - nearest(ball.center, half("overlap"))) <= ball.radius ? Answer::yes
                                                                                      : Answer::no;
  }
  Answer raycast(const Vec3& /*origin*/, const Vec3& /*path*/,
                 Hit& /*hit*/) const noexcept override {
    return flaw == "raycast" ? Answer::no : Answer::unknown;
  }
  Answer sweep(const Partner& /*partner*/, const Vec3& /*path*/, Hit& hit) const noexcept override {
    hit.fraction = 0.5;
    return flaw == "sweep" ? Answer::yes : Answer::unknown;
  }
  std::string flaw;
};

/// Holds its two anchors together, rigidly or by a spring. It counts its steps.
struct Pin final : Joint {
  explicit Pin(double spring = 0, double lasting = 1e9) : stiffness(spring), steps(lasting) {}
  std::size_t rows(const JointState& state, std::span<const double> /*memory*/,
                   std::span<Row, max_joint_rows> rows) const noexcept override {
    std::size_t count = 0;
    for (const Vec3& axis : {Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}}) {
      const double error = dot(state.b.pose.position - state.a.pose.position, axis);
      rows[count++] = {.linear_a = -axis,
                       .linear_b = axis,
                       .error = stiffness < 0 ? std::numeric_limits<double>::quiet_NaN() : error,
                       .stiffness = stiffness,
                       .damping = stiffness / 10};
    }
    return count;
  }
  bool finish(const JointState& /*state*/, std::span<const double> /*forces*/,
              std::span<double> memory) const noexcept override {
    return !memory.empty() && ++memory[0] >= steps;
  }
  bool keeps_awake() const noexcept override { return true; }
  double stiffness, steps;
};

/// Gives its bodies' contacts another friction, bounce or belt, until they vanish at a time.
struct Surface final : ContactRule {
  explicit Surface(const Values& values)
      : friction(values.number("friction")),
        restitution(values.number("restitution")),
        until(values.number("until")),
        belt(values.vector("belt")),
        lift(values.number("lift")) {}
  bool collides(const Pair& pair) const noexcept override { return pair.moment.time < until; }
  void modify(const Pair& /*pair*/, Contact& contact,
              std::span<double> memory) const noexcept override {
    contact.static_friction = contact.dynamic_friction = friction;
    contact.restitution = restitution;
    contact.surface_velocity = belt;
    for (Contact::Point& point : contact.points) point.separation -= lift;
    memory[0] = memory[0] / 2 + contact.points[0].position.x;  // It depends on the order of calls.
  }
  double friction, restitution, until;
  Vec3 belt;
  double lift;
};

/// Destroys the highest chunk that is left, in every tenth of its steps.
struct Nibble final : DamageProgram {
  void harm(const Breakable& body, std::span<double> memory) const noexcept override {
    if (static_cast<int>(++memory[0]) % 10 != 0) return;
    std::ranges::max_element(body.chunks, {}, [](const Breakable::Chunk& chunk) {
      return chunk.health > 0 ? chunk.position.z : -1e9;
    })->damage = 1;
  }
};

inline Plugin test_plugin() {
  Plugin plugin{.name = "tests"};
  plugin.convex_shapes.push_back(
      {.name = "twin",
       .keys = {{.name = "of", .kind = Key::Kind::text}},
       .make = [](const Values& v) { return std::make_unique<Twin>(v.text("of")); }});
  plugin.shapes.push_back(
      {.name = "cube", .make = [](const Values&) { return std::make_unique<Cube>(); }});
  plugin.joints.push_back(
      {.name = "pin",
       .keys = {{.name = "stiffness", .fallback = "0"}, {.name = "steps", .fallback = "1e9"}},
       .memory = 1,
       .make = [](const Values& v) {
         return std::make_unique<Pin>(v.number("stiffness"), v.number("steps"));
       }});
  plugin.rules.push_back(
      {.name = "surface",
       .keys = {{.name = "friction", .fallback = "0.6", .min = 0},
                {.name = "restitution", .fallback = "0"},
                {.name = "until", .fallback = "1e9"},
                {.name = "lift", .fallback = "0"},
                {.name = "belt", .kind = Key::Kind::vector, .fallback = "[0, 0, 0]"}},
       .memory = 1,
       .make = [](const Values& v) { return std::make_unique<Surface>(v); }});
  plugin.damage_programs.push_back({.name = "nibble", .memory = 1, .make = [](const Values&) {
                                      return std::make_unique<Nibble>();
                                    }});
  return plugin;
}

}  // namespace kiln::api
