// Cooks and fractures a slab, shoots at it at another speed in each env, and counts the breaks.
#include <kiln/kiln.h>

#include <algorithm>
#include <cstdio>

namespace api = kiln::api;

constexpr const char* scene_text = R"(
steps: 30
bodies:
  wall: {asset: slab, position: [0, 0, 1], pin: {min: [-2, -2, -1], max: [2, 2, 0.01]}}
  ball: {shape: {type: sphere, radius: 0.1}, mass: 30, position: [0, -1, 1.5]}
)";

api::Mesh slab_mesh() {
  api::Mesh mesh{.triangles = {{0, 2, 1},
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
  for (const double z : {-1, 1}) {
    for (const double y : {-0.15, 0.15}) {
      for (const double x : {-1, 1}) mesh.vertices.push_back({x, y, z});
    }
  }
  return mesh;
}

int main() try {
  const api::Asset slab = api::Asset::cook(slab_mesh()).fracture({.chunks = {20}, .seed = 1});
  const api::Scene scene = api::Scene::parse(scene_text, {.assets = {{"slab", slab}}});
  api::World world(scene, {.envs = 4});

  const std::size_t bodies = scene.body_names().size();
  const auto speed = [](int env) { return 10.0 * env; };
  std::vector<api::BodyState> states(world.envs() * bodies);
  world.read_bodies(states);
  for (int env = 0; env < world.envs(); ++env) {
    states[env * bodies + scene.body_index("ball")].velocity = {0, speed(env), 0};
  }
  world.write_bodies(states);

  const api::Query ray{.pose = {{0.5, -2, 1}}, .path = {0, 4, 0}};
  std::printf("the wall is %.3f m away\n", world.query(0, {&ray, 1}).front().distance);

  world.step(scene.steps());
  for (int env = 0; env < world.envs(); ++env) {
    const std::vector<double> health = world.read_channel("destructibles/wall/bond_health", env);
    std::printf("%.0f m/s breaks %td of %zu bonds\n", speed(env), std::ranges::count(health, 0.0),
                health.size());
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
