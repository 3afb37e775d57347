#include "simulate/run/world_plan.h"

#include <algorithm>

namespace kiln {
namespace {

/// The state of this many bodies stays in one core's cache.
constexpr std::int64_t bodies_in_a_group = 256;
/// From here on, threads that share a world's stages spend little of their time waiting.
constexpr std::int64_t bodies_in_a_large_scene = 1024;
/// With this many episodes for each thread, few threads idle at the end of a run.
constexpr std::int64_t episodes_to_fill_a_thread = 4;
/// A few gigabytes with their contacts.
constexpr std::int64_t bodies_in_memory = std::int64_t{1} << 20;

/// The host's work for each env is shared among this many threads at most, since each world adds
/// its own launches.
constexpr std::int64_t most_gpu_worlds = 8;
constexpr std::int64_t least_gpu_world_envs = 256;

/// How many large episodes should run at once, by Amdahl's law. A step's barriers and serial stages
/// cost about as much as 300 bodies.
std::int64_t worlds_for_large_episodes(std::int64_t bodies, std::int64_t episodes,
                                       std::int64_t threads) {
  if (episodes >= episodes_to_fill_a_thread * threads) return threads;
  const double serial = std::max(0.02, 300 / static_cast<double>(bodies));
  const auto duration = [&](std::int64_t worlds) {
    const std::int64_t rounds = (episodes + worlds - 1) / worlds;
    const std::int64_t each = threads / worlds;
    return static_cast<double>(rounds) * (serial + (1 - serial) / static_cast<double>(each));
  };
  std::int64_t best = 1;
  for (std::int64_t worlds = 2; worlds <= std::min({episodes, threads, bodies_in_memory / bodies});
       ++worlds) {
    if (duration(worlds) < 0.95 * duration(best)) best = worlds;
  }
  return best;
}

}  // namespace

std::vector<WorldOptions> plan_worlds(std::int64_t bodies, std::int64_t episodes,
                                      const RunOptions& options, std::int64_t side_by_side) {
  const std::int64_t threads = options.threads;
  const bool is_large = bodies >= bodies_in_a_large_scene;
  const bool on_gpu = options.backend == Backend::cuda;
  std::int64_t count = options.backend != Backend::cpu ? 1
                       : is_large ? worlds_for_large_episodes(bodies, episodes, threads)
                                  : threads;
  const std::int64_t fitting =
      (on_gpu ? bodies_in_memory : bodies_in_a_group) / std::max<std::int64_t>(1, bodies);
  const std::int64_t group = is_large
                                 ? std::max<std::int64_t>(1, fitting)
                                 : std::max<std::int64_t>(1, fitting / side_by_side) * side_by_side;
  const std::int64_t wanted = options.envs > 0 ? options.envs : group * count;
  const std::int64_t envs = std::max<std::int64_t>(1, std::min(wanted, episodes));
  if (on_gpu)
    count = std::clamp<std::int64_t>(envs / least_gpu_world_envs, 1,
                                     std::min(threads, most_gpu_worlds));
  count = std::min(count, envs);

  std::vector<WorldOptions> worlds;
  worlds.reserve(static_cast<std::size_t>(count));
  for (std::int64_t world = 0; world < count; ++world) {
    const std::int64_t own_threads = is_large || count == 1 ? (threads + world) / count : 1;
    worlds.push_back({.backend = options.backend,
                      .envs = static_cast<int>((envs + world) / count),
                      .threads = static_cast<int>(own_threads),
                      .lanes = options.lanes,
                      .device = options.device,
                      .times = options.times,
                      .worlds_on_gpu = static_cast<int>(count)});
  }
  return worlds;
}

}  // namespace kiln
