// Times configs/bench/cloth.yaml in kiln, and in Bullet at 50 iterations, on one thread.
// Usage: kiln_bench_cloth [KEY=VALUE...], which change the scene.
#include <BulletSoftBody/btSoftBodyRigidBodyCollisionConfiguration.h>
#include <BulletSoftBody/btSoftRigidDynamicsWorld.h>
#include <btBulletDynamicsCommon.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <ctime>

#include "io/scene/scene_file.h"
#include "simulate/run/rows.h"
#include "simulate/systems/deformable/plan/plan.h"
#include "simulate/systems/elastic/model/model.h"
#include "simulate/world/world.h"

namespace kiln::bench {
namespace {

using deformable::RestEdge;
using deformable::RestMesh;

/// Returns the CPU time of a step [ms]. `read` gives the vertices.
template <class Step, class Read>
double time_cloth(std::string_view engine, const RestMesh& rest_mesh, std::int64_t steps, Step step,
                  Read read) {
  std::clock_t ticks = 0;
  double sum = 0;
  double most = 0;
  for (std::int64_t i = 0; i < steps; ++i) {
    const std::clock_t start = std::clock();
    step();
    ticks += std::clock() - start;
    const std::vector<Vec3f> positions = read();
    for (const RestEdge& edge : rest_mesh.edges) {
      const auto [a, b] = edge.nodes;
      const double stretch =
          length(positions[a] - positions[b]) / length(rest_mesh.at(a) - rest_mesh.at(b)) - 1;
      sum += abs(stretch);
      most = max(most, stretch);
    }
  }
  const double ms = 1e3 * static_cast<double>(ticks) / CLOCKS_PER_SEC / static_cast<double>(steps);
  fmt::print("{:<8}{:8.3f} ms a step; stretch over the run: mean {:.3f}%, most {:.0f}%\n", engine,
             ms, 100 * sum / static_cast<double>(steps * std::ssize(rest_mesh.edges)), 100 * most);
  return ms;
}

double time_kiln(const Scene& scene, const Model& model, const Params& params,
                 const RestMesh& rest_mesh) {
  const std::unique_ptr<World> world = make_world(model, {});
  world->start(0, params);
  const std::size_t channel = find_channel(world_layout(model), "cloths/sheet/position").value();
  ChannelData data;
  return time_cloth(
      "kiln", rest_mesh, scene.steps, [&] { world->step(); },
      [&] {
        world->read_frame(0, data);
        std::vector<Vec3f> positions(rest_mesh.nodes.size());
        std::memcpy(positions.data(), data[channel].data(), data[channel].size());
        return positions;
      });
}

double time_bullet(const Scene& scene, const Params& params, const RestMesh& rest_mesh) {
  std::vector<btVector3> starts;
  std::vector<btScalar> masses;
  const elastic::Deformable& own = elastic::params_of(params)->all[0];
  for (std::size_t node = 0; node < rest_mesh.nodes.size(); ++node) {
    starts.emplace_back(rest_mesh.nodes[node].x, rest_mesh.nodes[node].y, rest_mesh.nodes[node].z);
    masses.push_back(own.pinned[node] != 0 ? 0 : static_cast<btScalar>(own.masses[node]));
  }
  btSoftBodyWorldInfo info;
  info.m_gravity = {params.gravity.x, params.gravity.y, params.gravity.z};
  info.air_density = 0;
  btSoftBody cloth(&info, static_cast<int>(starts.size()), starts.data(), masses.data());
  cloth.m_cfg.piterations = 50;
  std::vector<RestEdge> edges = rest_mesh.edges;
  std::ranges::sort(edges, {}, &RestEdge::nodes);
  for (const RestEdge& edge : edges) cloth.appendLink(edge.nodes[0], edge.nodes[1]);

  btSoftBodyRigidBodyCollisionConfiguration configuration;
  btCollisionDispatcher dispatcher(&configuration);
  btDbvtBroadphase broad_phase;
  btSequentialImpulseConstraintSolver solver;
  btSoftRigidDynamicsWorld world(&dispatcher, &broad_phase, &solver, &configuration);
  info.m_broadphase = &broad_phase;
  info.m_dispatcher = &dispatcher;
  world.addSoftBody(&cloth);
  const auto step = [&] { world.stepSimulation(static_cast<btScalar>(scene.dt), 0); };
  return time_cloth("Bullet", rest_mesh, scene.steps, step, [&] {
    std::vector<Vec3f> positions(starts.size());
    for (int node = 0; node < cloth.m_nodes.size(); ++node) {
      const btVector3& position = cloth.m_nodes[node].m_x;
      positions[node] = {position.x(), position.y(), position.z()};
    }
    return positions;
  });
}

}  // namespace
}  // namespace kiln::bench

int main(int argc, char** argv) try {
  using namespace kiln;
  const Scene scene =
      load_scene(KILN_SOURCE_DIR "/configs/bench/cloth.yaml", {.sets = {argv + 1, argv + argc}});
  const SceneModel built = build_model(scene);
  const Params params = sample_episode(scene, built, 0).params;
  const deformable::RestMesh& rest_mesh =
      *deformable::plans_of(*built.plan, deformable::Solution::implicit).all[0].rest_mesh;
  const double ours = bench::time_kiln(scene, built.model, params, rest_mesh);
  fmt::print("{:.2f} times Bullet's speed\n", bench::time_bullet(scene, params, rest_mesh) / ours);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
