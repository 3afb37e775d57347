// Times configs/bench/cloth.yaml in kiln, and in Bullet at 50 iterations, on one thread.
// Usage: kiln_bench_cloth [KEY=VALUE...], which change the scene.
#include <BulletSoftBody/btSoftBodyRigidBodyCollisionConfiguration.h>
#include <BulletSoftBody/btSoftRigidDynamicsWorld.h>
#include <btBulletDynamicsCommon.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <ctime>

#include "io/scene_file.h"
#include "simulate/batch/rows.h"
#include "simulate/deformable/plan.h"
#include "simulate/world.h"

namespace kiln::bench {
namespace {

/// Returns the CPU time of a step [ms]. `read` gives the vertices.
template <class Step, class Read>
double time_cloth(std::string_view engine, const Fabric& fabric, std::int64_t steps, Step step,
                  Read read) {
  std::clock_t ticks = 0;
  double sum = 0;
  double most = 0;
  for (std::int64_t i = 0; i < steps; ++i) {
    const std::clock_t start = std::clock();
    step();
    ticks += std::clock() - start;
    const std::vector<Vec3f> places = read();
    for (const FabricEdge& edge : fabric.edges) {
      const auto [a, b] = edge.nodes;
      const double stretch =
          length(places[a] - places[b]) / length(fabric.at(a) - fabric.at(b)) - 1;
      sum += abs(stretch);
      most = max(most, stretch);
    }
  }
  const double ms = 1e3 * static_cast<double>(ticks) / CLOCKS_PER_SEC / static_cast<double>(steps);
  fmt::print("{:<8}{:8.3f} ms a step; stretch over the run: mean {:.3f}%, most {:.0f}%\n", engine,
             ms, 100 * sum / static_cast<double>(steps * std::ssize(fabric.edges)), 100 * most);
  return ms;
}

double time_kiln(const Scene& scene, const Model& model, const Params& params,
                 const Fabric& fabric) {
  const std::unique_ptr<World> world = make_world(model, {});
  world->start(0, params);
  const std::size_t channel = find_channel(world_layout(model), "cloths/sheet/position").value();
  ChannelData data;
  return time_cloth(
      "kiln", fabric, scene.steps, [&] { world->step(); },
      [&] {
        world->read_frame(0, data);
        std::vector<Vec3f> places(fabric.nodes.size());
        std::memcpy(places.data(), data[channel].data(), data[channel].size());
        return places;
      });
}

double time_bullet(const Scene& scene, const Params& params, const Fabric& fabric) {
  std::vector<btVector3> starts;
  std::vector<btScalar> masses;
  for (std::size_t node = 0; node < fabric.nodes.size(); ++node) {
    const NodeParams& own = params.deformables.nodes[node];
    starts.emplace_back(fabric.nodes[node].x, fabric.nodes[node].y, fabric.nodes[node].z);
    masses.push_back(own.inverse_mass > 0 ? own.mass : 0);
  }
  btSoftBodyWorldInfo info;
  info.m_gravity = {params.gravity.x, params.gravity.y, params.gravity.z};
  info.air_density = 0;
  btSoftBody cloth(&info, static_cast<int>(starts.size()), starts.data(), masses.data());
  cloth.m_cfg.piterations = 50;
  std::vector<FabricEdge> edges = fabric.edges;
  std::ranges::sort(edges, {}, &FabricEdge::nodes);
  for (const FabricEdge& edge : edges) cloth.appendLink(edge.nodes[0], edge.nodes[1]);

  btSoftBodyRigidBodyCollisionConfiguration configuration;
  btCollisionDispatcher dispatcher(&configuration);
  btDbvtBroadphase broad_phase;
  btSequentialImpulseConstraintSolver solver;
  btSoftRigidDynamicsWorld world(&dispatcher, &broad_phase, &solver, &configuration);
  info.m_broadphase = &broad_phase;
  info.m_dispatcher = &dispatcher;
  world.addSoftBody(&cloth);
  const auto step = [&] { world.stepSimulation(static_cast<btScalar>(scene.dt), 0); };
  return time_cloth("Bullet", fabric, scene.steps, step, [&] {
    std::vector<Vec3f> places(starts.size());
    for (int node = 0; node < cloth.m_nodes.size(); ++node) {
      const btVector3& place = cloth.m_nodes[node].m_x;
      places[node] = {place.x(), place.y(), place.z()};
    }
    return places;
  });
}

}  // namespace
}  // namespace kiln::bench

int main(int argc, char** argv) try {
  using namespace kiln;
  const Scene scene =
      load_scene(KILN_SOURCE_DIR "/configs/bench/cloth.yaml", {.sets = {argv + 1, argv + argc}});
  const SceneModel built = build_model(scene);
  const Params params = draw_episode(scene, built, 0).params;
  const Fabric& fabric = *built.plan->deformables->all[0].fabric;
  const double ours = bench::time_kiln(scene, built.model, params, fabric);
  fmt::print("{:.2f} times Bullet's speed\n", bench::time_bullet(scene, params, fabric) / ours);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
