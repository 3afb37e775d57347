#include "core/error.h"
#include "tests/simulate/destruction/fractured.h"

namespace kiln::destruction {
namespace {

/// The cantilever without gravity, one step after the events. Its bonds lie 0.2 m apart.
Simulation damaged_beam(const std::string& events) {
  return Simulation(cantilever_scene(2) + "\ngravity: [0, 0, 0]\nevents: {" + events + "}");
}

TEST(DamageEvents, RadialDamageFadesFromHalfItsRadius) {
  Simulation run = damaged_beam("e: {type: radial_damage, position: [1, 0, 0], radius: 0.5}");
  run.step();
  EXPECT_EQ(health_near(run, 0), 0);
  EXPECT_EQ(health_near(run, -0.2), 0);
  EXPECT_NEAR(health_near(run, 0.4), 1 - 0.1 / 0.25, 1e-5);
  EXPECT_EQ(health_near(run, 0.6), 1);
  EXPECT_EQ(count_actors(run), 4);

  const std::vector<double> bonds = run.events("breaks/bond");
  EXPECT_EQ(bonds, (std::vector<double>{-1, -1, 3, 4, 5}));
  EXPECT_EQ(run.events("breaks/chunk"), (std::vector<double>{5, 6, -1, -1, -1}));
  EXPECT_EQ(run.events("breaks/cause"), std::vector<double>(5, 2));
  EXPECT_NEAR(run.events("breaks/position")[3 * 3], 1, 1e-6);
  run.step();
  EXPECT_TRUE(run.events("breaks/bond").empty());
}

TEST(DamageEvents, NoBondBeyondTheRadiusIsHarmed) {
  Simulation run =
      damaged_beam("e: {type: radial_damage, position: [1, 0, 0], radius: 0.15, damage: 100}");
  EXPECT_EQ(count_actors(run.advance(0.1)), 2);
}

TEST(DamageEvents, DamageAccumulates) {
  const std::string hit = "type: radial_damage, position: [1, 0, 0], radius: 0.05, damage: 0.6";
  Simulation run = damaged_beam("a: {" + hit + "}, b: {time: 0.1, " + hit + "}");
  EXPECT_NEAR(health_near(run.advance(0.1), 0), 0.4, 1e-6);
  run.step();
  EXPECT_EQ(health_near(run, 0), 0);
}

TEST(DamageEvents, ACapsuleReachesAlongItsAxis) {
  Simulation run = damaged_beam(
      "e: {type: capsule_damage, position: [0.4, 0, 0.3], end: [1, 0, 0.3], radius: 0.4, "
      "inner_radius: 0}");
  run.step();
  for (const double x : {-0.6, -0.2, 0.0}) EXPECT_NEAR(health_near(run, x), 0.75, 1e-5);
  EXPECT_NEAR(health_near(run, 0.2), std::hypot(0.2, 0.3) / 0.4, 1e-5);
  EXPECT_EQ(health_near(run, 0.4), 1);
}

TEST(DamageEvents, ShearHarmsABondByTheShareAlongItsFace) {
  const auto health = [](const std::string& direction) {
    Simulation run = damaged_beam(
        "e: {type: shear_damage, position: [1, 0, 0], radius: 0.1, direction: " + direction + "}");
    return health_near(run.advance(0.1), 0);
  };
  EXPECT_EQ(health("[2, 0, 0]"), 1);
  EXPECT_NEAR(health("[4, 0, 3]"), 0.4, 1e-5);
  EXPECT_EQ(health("[0, 1, 0]"), 0);
}

TEST(DamageEvents, APlaneCutsWithinItsRadius) {
  const std::string cut = "e: {type: plane_damage, position: [0.85, 0, 1], normal: [1, 0, 0]";
  Simulation endless = damaged_beam(cut + "}");
  EXPECT_EQ(health_near(endless.advance(0.1), -0.2), 0);
  EXPECT_EQ(count_actors(endless), 2);
  Simulation disc = damaged_beam(cut + ", radius: 0.9}");
  EXPECT_EQ(count_actors(disc.advance(0.1)), 1);
}

TEST(DamageEvents, ContradictionsAreRefused) {
  for (const char* event : {
           "e: {type: radial_damage, position: [0, 0, 0]}",
           "e: {type: radial_damage, position: [0, 0, 0], radius: 1, inner_radius: 2}",
           "e: {type: plane_damage, position: [0, 0, 0], normal: [0, 0, 0]}",
           "e: {type: plane_damage, position: [0, 0, 0], normal: [0, 0, 1], body: c}",
       }) {
    EXPECT_THROW(damaged_beam(event), InputError) << event;
  }
  EXPECT_THROW(Simulation(cantilever_scene(2), {"bodies.b.material.elastic_limit.tension=4e6"}),
               InputError);
}

// Health falls at rate (s - elastic) / (strength - elastic), until it is s / strength.
TEST(Wear, ABondPastItsElasticLimitFailsAfterTheSameTimeAtAnyStep) {
  constexpr double stress = 1.41264e6;
  constexpr double loss_rate = 4 * (stress - 1.2e6) / (3e6 - 1.2e6);
  constexpr double lifetime = (1 - stress / 3e6) / loss_rate;
  for (const char* dt : {"dt=1/60", "dt=1/240"}) {
    Simulation run(cantilever_scene(2), {dt, "bodies.b.material.elastic_limit.tension=1.2e6",
                                         "bodies.b.material.damage_rate=4"});
    EXPECT_NEAR(health_near(run.advance(0.5), -1), 1 - 0.5 * loss_rate, 0.002);
    EXPECT_EQ(health_near(run, -0.8), 1);
    while (health_near(run, -1) > 0 && run.time() < 2) run.step();
    EXPECT_NEAR(run.time(), lifetime, 0.005 * lifetime + run.dt());
  }
}

constexpr const char* nested_block = R"(
gravity: [0, 0, 0]
assets: {block: {shape: {type: box, size: 0.4}, fracture: {chunks: [2, 3, 2], support_depth: 1}}}
bodies:
  b: {asset: block, material: {density: 2400}})";

TEST(ChunkHealth, DamageBeyondItPassesToTheChildren) {
  const auto actors_and_health = [](double damage) {
    Simulation run(nested_block +
                   fmt::format("\nevents: {{e: {{type: radial_damage, position: [0, 0, 0], "
                               "radius: 9, damage: {}}}}}",
                               damage));
    const std::vector<double> health = run.advance(0.05).channel("destructibles/b/chunk_health");
    return std::tuple(count_actors(run), health.at(1), health.at(3), health.back());
  };
  EXPECT_EQ(actors_and_health(0.5), std::tuple(1U, 0.5, 1, 1));
  EXPECT_EQ(actors_and_health(1.25), std::tuple(6U, 0, 0.75, 1));
  EXPECT_EQ(actors_and_health(2.5), std::tuple(12U, 0, 0, 0.5));
}

TEST(ChunkHealth, AHardImpactSplitsAChunkIntoItsChildren) {
  const auto actors = [](const char* speed, const char* impact_damage) {
    Simulation run(std::string(nested_block) +
                       "\n  floor: {type: static, shape: plane, position: [0, 0, -0.21]}",
                   {std::string("bodies.b.velocity.z=") + speed,
                    std::string("bodies.b.material.impact_damage=") + impact_damage});
    return count_actors(run.advance(0.2));
  };
  EXPECT_EQ(actors("-1", "1"), 1);
  EXPECT_GT(actors("-20", "1"), 5);
  EXPECT_LE(actors("-20", "0"), 2);
}

TEST(Debris, SmallPiecesExpireAndWhatSleptOnThemFalls) {
  Simulation run(R"(
assets: {bar: {shape: {type: box, size: [1, 0.2, 0.2]}, fracture: {pattern: slice, slices: [5, 1, 1]}}}
bodies:
  ground: {type: static, shape: plane}
  b: {asset: bar, position: [0, 0, 0.1], debris: {max_volume: 0.01, lifetime: 1.5}}
  box: {shape: {type: box, size: 0.1}, position: [0.4, 0, 0.25]}
events: {cut: {type: plane_damage, position: [0.3, 0, 0], normal: [1, 0, 0]}})",
                 {"solver.sleep=true"});
  EXPECT_EQ(run.advance(1.5).row("bodies/alive", "b/5")[0], 1);
  EXPECT_EQ(run.row("bodies/asleep", "box")[0], 1);
  run.step();
  EXPECT_EQ(run.row("bodies/alive", "b/5")[0], 0);
  EXPECT_EQ(run.channel("destructibles/b/actor"), (std::vector<double>{1, 1, 1, 1, -1}));
  EXPECT_NEAR(run.advance(0.5).position("box").z, 0.05, 0.002);
}

}  // namespace
}  // namespace kiln::destruction
