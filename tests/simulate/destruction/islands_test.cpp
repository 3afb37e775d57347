#include <numeric>

#include "core/random.h"
#include "tests/simulate/destruction/fractured.h"

namespace kiln::destruction {
namespace {

std::string randomly_damaged_wall(std::uint64_t seed, int steps) {
  std::string text =
      fmt::format(R"(
assets: {{wall: {{shape: {{type: box, size: [2, 0.3, 1]}}, fracture: {{{}}}}}}}
bodies: {{b: {{asset: wall, mask: 0, gravity_scale: 0.01, pin: {{min: [-2, -1, -1], max: [0, 1, -0.49]}}}}}}
events:)",
                  seed % 2 == 0 ? "chunks: 80" : "chunks: [30, 3], support_depth: 1");
  RandomStream random(seed, 0, 0);
  for (int event = 0; event < 2 * steps; ++event) {
    const double x = random.uniform(-1, 1);
    const double z = random.uniform(-0.5, 0.5);
    const double size = random.uniform(0.1, 0.5);
    text += fmt::format("\n  e{}: {{time: {}/60, position: [{}, 0, {}], radius: {}, type: {}}}",
                        event, event / 2, x, z, size,
                        event % 3 == 0 ? "radial_damage, damage: 0.7"
                                       : fmt::format("plane_damage, normal: [{}, 0, {}]", z, x));
  }
  return text;
}

struct FloodedIslands {
  std::vector<double> actors;
  std::set<double> pinned;
};

/// From the recorded health alone: spreads the lowest column until nothing changes.
FloodedIslands flood_fill(Simulation& run) {
  const std::vector<double> bond_health = run.channel("destructibles/b/bond_health");
  const std::vector<double> chunk_health = run.channel("destructibles/b/chunk_health");
  const Params& params = run.params();
  std::vector<std::pair<int, int>> edges;
  std::vector<int> pins;
  for (std::size_t i = 0; i < params_of(params).bonds.size(); ++i) {
    const BondParams& bond = params_of(params).bonds[i];
    if (bond_health[i] == 0) continue;
    const int a = params_of(params).chunks[bond.chunk_a].column;
    if (bond.chunk_b == no_chunk) pins.push_back(a);
    if (bond.chunk_b != no_chunk)
      edges.emplace_back(a, params_of(params).chunks[bond.chunk_b].column);
  }
  for (const ChunkParams& chunk : params_of(params).chunks) {
    if (chunk.parent == no_chunk || chunk_health[chunk.parent] == 0) continue;
    edges.emplace_back(chunk.column, params_of(params).chunks[chunk.parent].column);
  }
  FloodedIslands found{std::vector<double>(params.bodies.size())};
  std::iota(found.actors.begin(), found.actors.end(), 0);
  for (bool spread = true; std::exchange(spread, false);) {
    for (const auto& [a, b] : edges) {
      spread = spread || found.actors[a] != found.actors[b];
      found.actors[a] = found.actors[b] = std::min(found.actors[a], found.actors[b]);
    }
  }
  for (const int column : pins) found.pinned.insert(found.actors[column]);
  return found;
}

TEST(Islands, EqualAFloodFillUnderRandomDamage) {
  constexpr int steps = 40;
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    Simulation run(randomly_damaged_wall(seed, steps));
    for (int step = 0; step < steps; ++step) {
      const FloodedIslands before = flood_fill(run);
      run.step();
      ASSERT_EQ(run.channel("destructibles/b/actor"), flood_fill(run).actors) << seed;
      const std::vector<double> velocity = run.channel("bodies/velocity");
      for (std::size_t column = 0; column < before.actors.size(); ++column) {
        ASSERT_EQ(velocity[3 * column + 2] == 0, before.pinned.contains(before.actors[column]))
            << "seed " << seed << ", step " << step << ", column " << column;
      }
    }
    EXPECT_GT(count_actors(run), 10) << seed;
  }
}

}  // namespace
}  // namespace kiln::destruction
