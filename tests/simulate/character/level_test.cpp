// Slivers, seams and whole levels. KILN_WALKS=1000 takes that many walks in ../shared's dungeon, or
// in the Y-up mesh that KILN_LEVEL names.
#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <filesystem>

#include "core/random.h"
#include "simulate/geometry/queries.h"
#include "tests/simulate/simulation.h"

namespace kiln {
namespace {

/// A tile of a Y-up level: a needle 0.09 micrometres wide, and a floor that is not welded to it.
constexpr const char* sliver_level = R"(
bodies:
  level:
    type: static
    position: [72.3379974, 4.76143503, 18.5843773]
    shape:
      type: mesh
      vertices: [[-4.10000086, -0.200000167, -3.56512594], [-4.10000086, -0.200000077, -3.56512594],
                 [-4.10000086, -0.200000212, -4.10000229],
                 [-9, -0.2, -9], [-4.1, -0.2, -9], [-4.1, -0.2, 1], [-9, -0.2, 1],
                 [-4.1000009, -0.2000002, -9], [1, -0.2, -9], [1, -0.2, 1], [-4.1000009, -0.2000002, 1]]
      triangles: [[0, 1, 2], [3, 5, 4], [3, 6, 5], [7, 9, 8], [7, 10, 9]]
characters:
  walker: {}
)";
constexpr Vec3d level_origin{72.3379974, 4.76143503, 18.5843773};

std::string set_vector(const std::string& key, const Vec3d& v) {
  return fmt::format("characters.walker.{}=[{}, {}, {}]", key, v.x, v.y, v.z);
}

TEST(Sliver, CostsNoStepInAFloorFromAnyDirection) {
  const Vec3d over_sliver = level_origin + Vec3d{-4.10000086, 3.8, -0.2 + 0.91};
  for (const char* shape : {"capsule", "box"}) {
    for (int turn = 0; turn < 16; ++turn) {
      const Vec3d velocity{std::cos(turn * pi / 8), std::sin(turn * pi / 8), 0};
      Simulation run(sliver_level, {"bodies.level.euler=[90 deg, 0, 0]",
                                    fmt::format("characters.walker.shape={}", shape),
                                    set_vector("position", over_sliver - velocity * 0.75),
                                    set_vector("velocity", velocity)});
      run.advance(1.5, [&] {
        ASSERT_TRUE(is_near(run.velocity("walker"), velocity, 1e-5)) << shape << turn;
        ASSERT_EQ(run.channel("characters/grounded")[0], 1);
      });
    }
  }
}

TEST(Sliver, CostsNoStepInAWall) {
  for (const char* shape : {"capsule", "box"}) {
    Simulation run(sliver_level, {fmt::format("characters.walker.shape={}", shape),
                                  "characters.walker.gravity_scale=0",
                                  set_vector("position", level_origin + Vec3d{-5, 0.11, -3.8}),
                                  set_vector("velocity", {1, -1, 0})});
    run.advance(2, [&] { ASSERT_TRUE(is_near(run.velocity("walker"), {1, 0, 0}, 1e-4)) << shape; });
  }
}

TEST(Sliver, ASweepMeetsTheUncleanedTriangleAsALine) {
  GeometryStore store;
  const Mesh needle{{{-4.10000086F, -0.200000167F, -3.56512594F},
                     {-4.10000086F, -0.200000077F, -3.56512594F},
                     {-4.10000086F, -0.200000212F, -4.10000229F}},
                    {{0, 1, 2}}};
  const Shape mesh{ShapeType::mesh, store.add_mesh(needle), {1, 1, 1}};
  const Shape capsule{ShapeType::capsule, -1, {0, 0, 0.6F}, 0.3F};
  const Quatf along_y = normalized(Quatf{1, 0, 0, 1});
  for (const float aside : {-0.35F, -0.2F, 0.0F, 1e-6F, 0.1F, 0.29F, 0.31F}) {
    Hit hit{};
    const bool hits = sweep(store.view(), mesh, capsule,
                            {{-4.10000086F + aside, 1.7F, -3.8F}, along_y}, {0, -2, 0}, {}, hit);
    ASSERT_EQ(hits, std::abs(aside) < 0.3F) << aside;
    if (!hits) continue;
    const double above = std::sqrt(0.09 - aside * aside);
    EXPECT_NEAR(hit.fraction, (1.3 - above) / 2, 1e-5) << aside;
    EXPECT_TRUE(is_near(hit.normal, {aside / 0.3, above / 0.3, 0}, 1e-3)) << aside;
  }
  Hit hit{};
  EXPECT_FALSE(
      sweep(store.view(), mesh, capsule, {{-5, 0.7001F, -3.8F}, along_y}, {2, 0, 0}, {}, hit));
}

/// Walks at random in a level that is one mesh at the origin, and judges each step by queries that
/// the character does not use.
class RandomWalks {
 public:
  struct Tally {
    std::int64_t steps = 0, blocked = 0, airborne = 0;
    std::int64_t crossed = 0, overlapped = 0, stalled = 0, trapped = 0;
    double metres = 0;
  };

  explicit RandomWalks(const Scene& scene) : run_(scene), model_(build_model(scene).model) {}

  Tally walk(int walks, int legs) {
    for (walk_ = 0; walk_ < walks; ++walk_) {
      RandomStream random(10, walk_, 0);
      Params params = run_.params();
      params.bodies[1].position = find_start(random);
      run_.world().start(0, params);
      position_ = params.bodies[1].position;
      for (int leg = 0; leg < legs; ++leg) {
        const double heading = random.uniform(0, 2 * pi);
        const double speed = random.uniform(0.5, 6);
        const bool jumps = random.below(8) == 0;
        for (int step = 0; step < 30; ++step) take_step(heading, speed, jumps && step == 0);
      }
      if (!can_get_away()) note(tally_.trapped, "is trapped");
    }
    return tally_;
  }

 private:
  const Shape& level() const { return run_.params().colliders[0].shape; }
  const Shape& body() const { return run_.params().colliders[1].shape; }
  static Posef at(const Vec3d& position) { return {to_float(position), Quatf::identity()}; }

  void note(std::int64_t& count, const char* what) const {
    if (++count > 5) return;
    ADD_FAILURE() << fmt::format("walk {} {} at {}, {}, {}", walk_, what, position_.x, position_.y,
                                 position_.z);
  }

  /// By its winding, so that the back of a ceiling is none.
  bool is_floor(std::int32_t source) const {
    const GeometryView view = model_.geometry.view();
    const auto* found = std::ranges::find(view.mesh_triangles, source, &MeshTriangle::source);
    const auto corner = [&](int k) { return to_double(view.mesh_vertices[found->corners[k]]); };
    return normalized(cross(corner(1) - corner(0), corner(2) - corner(0))).z > 0.9;
  }

  /// Just over walkable ground, with room around it.
  Vec3d find_start(RandomStream& random) const {
    const GeometryView view = model_.geometry.view();
    const Boundsf box = collide::mesh_bounds(view, level());
    for (;;) {
      Vec3f from{};
      for (int k = 0; k < 3; ++k) {
        from[k] = static_cast<float>(random.uniform(box.low[k], box.high[k] + (k == 2 ? 2 : 0)));
      }
      Hit hit{};
      if (!raycast(view, level(), from, {0, 0, -5}, hit) || !is_floor(hit.triangle)) continue;
      const Vec3d start = to_double(hit.point) + Vec3d{0, 0, 1.4};
      if (!overlap(view, level(), {ShapeType::box, -1, {0.5F, 0.5F, 1}}, at(start))) return start;
    }
  }

  /// Whether there is nothing ahead that rises above a step, or hangs lower than one over its head.
  bool is_way_clear(const Vec3d& direction) const {
    const Shape above_a_step{ShapeType::box, -1, {0.33F, 0.33F, 0.93F}};
    Hit hit{};
    return !sweep(model_.geometry.view(), level(), above_a_step, at(position_ + Vec3d{0, 0, 0.3}),
                  to_float(direction * 0.3), {}, hit);
  }

  /// Whether it is against a triangle that is too steep to climb, and higher than a step.
  bool is_at_a_cliff(const Vec3d& position) const {
    const GeometryView view = model_.geometry.view();
    const collide::ConvexCore core = collide::make_core(view, body());
    const Boundsf box = inflated(collide::placed_bounds(view, body(), at(position)), 0.02F);
    bool found = false;
    collide::for_triangles_in(view, level(), box, [&](const collide::PlacedTriangle& triangle) {
      const auto& [a, b, c] = triangle.corners;
      const Vec3d area = cross(to_double(b - a), to_double(c - a));
      Distance gap{};
      found = std::abs(area.z) < std::cos(pi / 4) * length(area) &&
              std::max({a.z, b.z, c.z}) > position.z - 0.6 &&
              core_distance(make_pair(collide::triangle_core(triangle.corners), core, at(position)),
                            0.02F, gap);
      return !found;
    });
    return found;
  }

  Vec3d move(double heading, double speed, bool jump) {
    const Vec3f velocity = to_float(Vec3d{std::cos(heading), std::sin(heading), 0} * speed);
    run_.world().write_inputs(0, 0, std::array{velocity.x, velocity.y, 0.0F, jump ? 1.0F : 0.0F});
    run_.step();
    return run_.position("walker");
  }

  void take_step(double heading, double speed, bool jump) {
    const GeometryView view = model_.geometry.view();
    const bool stood = run_.channel("characters/grounded")[0] != 0 && !jump;
    const Vec3d next = move(heading, speed, jump);
    const Vec3d direction{std::cos(heading), std::sin(heading), 0};
    const double progress = dot(next - position_, direction);
    ++tally_.steps;
    tally_.metres += progress;
    tally_.airborne += stood ? 0 : 1;
    Hit hit{};
    if (raycast(view, level(), to_float(position_), to_float(next - position_), hit)) {
      note(tally_.crossed, "crosses a triangle");
    }
    if (overlap(view, level(), body(), at(next))) note(tally_.overlapped, "touches the level");
    if (stood && progress < 0.9 * speed * run_.dt()) {
      ++tally_.blocked;
      const Vec3d lost = direction * (speed * run_.dt()) - (next - position_);
      if (!is_at_a_cliff(position_) && !is_at_a_cliff(next) &&
          is_way_clear(normalized(Vec3d{lost.x, lost.y, 0}))) {
        note(tally_.stalled, "stalls in the open");
      }
    }
    position_ = next;
  }

  bool can_get_away() {
    const std::vector<std::byte> saved = run_.world().save(0);
    for (int turn = 0; turn < 8; ++turn) {
      run_.world().restore(0, saved);
      for (int step = 0; step < 10; ++step) {
        if (length(move(turn * pi / 4, 3, false) - position_) > 0.3) return true;
      }
    }
    return false;
  }

  Simulation run_;
  Model model_;
  Tally tally_;
  int walk_ = 0;
  Vec3d position_{};
};

/// Terraces of unwelded tiles, with steps, bevels and cliffs between them, and slivers all over.
std::string rough_level(const char* shape) {
  constexpr int tiles = 10;
  RandomStream random(3, 0, 0);
  std::vector<double> heights(static_cast<std::size_t>(tiles) * tiles);
  for (double& height : heights) height = random.below(7) == 0 ? 1.5 : 0.06 * random.below(5);
  const auto corner = [&](int i, int j) {
    const auto place = [](int k) {
      const int tile = k / 2;
      return tile * 1.2 + (k % 2 == 0 ? 0.03 * (tile % 3) : 1.2);
    };
    const bool rim = i < 2 || j < 2 || i >= 2 * tiles - 2 || j >= 2 * tiles - 2;
    return Vec3d{place(i), place(j), rim ? 4 : heights[i / 2 * tiles + j / 2]};
  };
  std::string vertices;
  std::string triangles;
  int count = 0;
  const auto add = [&](const std::array<Vec3d, 3>& corners) {
    for (const Vec3d& p : corners) {
      vertices += fmt::format("[{}, {}, {}], ", p.x, p.y, p.z + random.uniform(-2e-5, 2e-5));
    }
    triangles += fmt::format("[{}, {}, {}], ", count, count + 1, count + 2);
    count += 3;
  };
  for (int i = 0; i + 1 < 2 * tiles; ++i) {
    for (int j = 0; j + 1 < 2 * tiles; ++j) {
      add({corner(i, j), corner(i + 1, j), corner(i + 1, j + 1)});
      add({corner(i, j), corner(i + 1, j + 1), corner(i, j + 1)});
      if (i % 2 + j % 2 == 0) add({corner(i, j), corner(i + 1, j + 1), corner(i, j)});
    }
  }
  return fmt::format(
      "steps: 1\ncharacters: {{walker: {{shape: {}}}}}\nbodies: {{level: {{type: static, "
      "shape: {{type: mesh, vertices: [{}], triangles: [{}]}}}}}}",
      shape, vertices, triangles);
}

TEST(RandomWalks, NeverStickOrFallThroughARoughLevel) {
  for (const char* shape : {"capsule", "box"}) {
    const auto tally = RandomWalks(parse_scene(rough_level(shape), "test.yaml", {})).walk(5, 10);
    EXPECT_GT(tally.metres, 30) << shape;
    EXPECT_GT(tally.blocked, 30) << shape;
  }
}

std::string environment(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

TEST(RandomWalks, NeverStickOrFallThroughARealLevel) {
  const std::string mesh =
      environment("KILN_LEVEL", KILN_SOURCE_DIR "/../shared/meshes/dungeon.obj");
  if (!std::filesystem::exists(mesh)) GTEST_SKIP() << "there is no ../shared with real meshes";
  const int walks = std::stoi(environment("KILN_WALKS", "3"));
  for (const char* shape : {"capsule", "box"}) {
    const std::string text = fmt::format(
        "steps: 1\nassets: {{level: {{file: '{}', up: y, hulls: 0}}}}\n"
        "bodies: {{level: {{type: static, asset: level}}}}\ncharacters: {{walker: {{shape: {}}}}}",
        mesh, shape);
    const auto tally = RandomWalks(parse_scene(text, "test.yaml", {})).walk(walks, 10);
    fmt::print(
        "{}: {} steps, {:.0f} m, {} in the air, {} blocked; {} crossed, {} overlapped, {} "
        "stalled, {} trapped\n",
        shape, tally.steps, tally.metres, tally.airborne, tally.blocked, tally.crossed,
        tally.overlapped, tally.stalled, tally.trapped);
  }
}

}  // namespace
}  // namespace kiln
