#include "selftest/golden_run.h"

#include <algorithm>
#include <chrono>

#include "core/hash.h"
#include "core/threads.h"
#include "io/scene/scene_file.h"
#include "selftest/known_hashes.h"
#include "simulate/run/held_actions.h"

namespace kiln {
namespace {

struct GoldenEnv {
  std::int64_t episode = -1;
  std::int64_t step = 0;
  std::optional<HeldActions> actions;
};

void hash_all_channels(World& world, int env, std::uint64_t& hash) {
  ChannelData data;
  world.read_episode(env, data);
  world.read_frame(env, data);
  world.read_events(env, data);
  for (const auto& bytes : data) hash = hash_bytes(bytes.data(), bytes.size(), hash);
}

void restart_from_checkpoint(World& world, int env, const Params& params) {
  const std::vector<std::byte> state = world.save(env);
  world.start(env, params);
  world.restore(env, state);
}

double seconds_to_step(World& world) {
  const auto started = std::chrono::steady_clock::now();
  world.step();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
}

}  // namespace

std::uint64_t GoldenOutcome::hash() const {
  return hash_bytes(episodes.data(), episodes.size() * sizeof episodes[0]);
}

GoldenRun::GoldenRun(const GoldenScene& golden)
    : scene_(parse_scene(std::string(golden.text) + std::string(golden.solver),
                         std::string(golden.name))),
      built_(build_model(scene_)) {}

Params GoldenRun::params(std::int64_t episode) const {
  return sample_episode(scene_, built_, episode).params;
}

GoldenOutcome GoldenRun::run(const WorldOptions& options, std::int64_t hop) const {
  const auto world = make_world(built_.model, options);
  GoldenOutcome outcome{std::vector<std::uint64_t>(static_cast<std::size_t>(scene_.episodes))};
  std::vector<GoldenEnv> envs(static_cast<std::size_t>(options.envs));
  std::int64_t started = 0;
  double seconds = 0;
  for (std::int64_t tick = 0, done = 0; done < scene_.episodes; ++tick) {
    for (int index = 0; index < options.envs; ++index) {
      GoldenEnv& env = envs[index];
      if (env.episode < 0 && started < scene_.episodes && tick % 3 == index % 3) {
        env.episode = started++;
        env.step = 0;
        const Params drawn = params(env.episode);
        world->start(index, drawn);
        env.actions.emplace(built_.controls).begin(env.episode, drawn);
      }
      if (env.episode < 0) continue;
      std::uint64_t& hash = outcome.episodes[env.episode];
      hash_all_channels(*world, index, hash);
      if (!outcome.fault) outcome.fault = world->fault(index);
      env.actions->act(env.step, {}, *world, index);
      if (hop > 0 && env.step % hop == 0) {
        restart_from_checkpoint(*world, index, params(env.episode));
      }
      if (env.step++ < scene_.steps) continue;
      const std::vector<std::byte> state = world->save(index);
      hash = hash_bytes(state.data(), state.size(), hash);
      world->stop(index);
      env.episode = -1;
      ++done;
    }
    seconds += seconds_to_step(*world);
  }
  outcome.steps_per_second = static_cast<double>(scene_.episodes * scene_.steps) / seconds;
  return outcome;
}

std::vector<TracedStage> GoldenRun::trace(WorldOptions options) const {
  std::vector<TracedStage> stages;
  options.trace = [&](std::int64_t step, std::string_view name, std::uint64_t state) {
    stages.push_back({step, std::string(name), state});
  };
  run(options);
  return stages;
}

std::uint64_t known_hash(const GoldenScene& golden) {
  const auto index = static_cast<std::size_t>(
      std::ranges::find(golden_scenes, golden.name, &GoldenScene::name) - golden_scenes.begin());
  return index < known_hashes.size() ? known_hashes[index] : 0;
}

std::optional<TracedStage> first_different_stage(const std::vector<TracedStage>& reference,
                                                 const std::vector<TracedStage>& other) {
  const auto differing =
      std::ranges::mismatch(reference, other, {}, &TracedStage::state, &TracedStage::state).in1;
  if (differing == reference.end()) return std::nullopt;
  return *differing;
}

std::optional<std::string> why_not_to_trust(WorldOptions options) {
  options.envs = golden_envs;
  std::vector<std::optional<std::string>> reasons(std::size(golden_scenes));
  parallel_for(reasons.size(), [&](std::size_t index) {
    const GoldenScene& golden = golden_scenes[index];
    try {
      if (GoldenRun(golden).run(options).hash() == known_hash(golden)) return;
      reasons[index] =
          "it differs from the CPU on the built-in scene '" + std::string(golden.name) + "'";
    } catch (const MachineError& error) {
      reasons[index] = error.cause;
    }
  });
  const auto first = std::ranges::find_if(reasons, [](const auto& why) { return why.has_value(); });
  return first == reasons.end() ? std::nullopt : *first;
}

}  // namespace kiln
