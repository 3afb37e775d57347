// The same bits on any thread count, lane width, set of envs, backend, compiler and build type.
#include <gtest/gtest.h>

#include <map>
#include <string>
#include <vector>

#include "core/hash.h"
#include "core/threads.h"
#include "io/scene_file.h"
#include "simulate/backend/device.h"
#include "simulate/scene/episode.h"
#include "simulate/world.h"
#include "tests/golden/scenes.h"

namespace kiln {

std::ostream& operator<<(std::ostream& out, const GoldenScene& scene) { return out << scene.name; }

namespace {

using Hashes = std::vector<std::uint64_t>;

class GoldenRun {
 public:
  explicit GoldenRun(const GoldenScene& golden)
      : scene_(parse_scene(std::string(golden.text), std::string(golden.name), {})) {}

  /// For each episode, a hash of every channel at every step and of the whole state at the end.
  /// Episodes start a few steps apart, and every `hop` steps each restarts from a checkpoint.
  Hashes hashes(const WorldOptions& options, std::int64_t hop = 0) const {
    set_thread_count(options.threads);
    const auto world = make_world(built_.model, options);
    Hashes result(static_cast<std::size_t>(scene_.episodes));
    std::vector<Env> envs(static_cast<std::size_t>(options.envs));
    std::int64_t started = 0;
    for (std::int64_t tick = 0, done = 0; done < scene_.episodes; ++tick, world->step()) {
      for (int index = 0; index < options.envs; ++index) {
        Env& env = envs[index];
        if (env.episode < 0 && started < scene_.episodes && tick % 3 == index % 3) {
          env = {started++, 0};
          world->start(index, params(env.episode));
        }
        if (env.episode < 0) continue;
        add_frame(*world, index, result[env.episode]);
        if (hop > 0 && env.step % hop == 0) restart_from_checkpoint(*world, index, env.episode);
        if (env.step++ < scene_.steps) continue;
        const std::vector<std::byte> state = world->save(index);
        result[env.episode] = hash_bytes(state.data(), state.size(), result[env.episode]);
        world->stop(index);
        env.episode = -1;
        ++done;
      }
    }
    return result;
  }

 private:
  struct Env {
    std::int64_t episode = -1;
    std::int64_t step = 0;
  };

  Params params(std::int64_t episode) const { return draw_episode(scene_, built_, episode).params; }

  static void add_frame(World& world, int env, std::uint64_t& hash) {
    ChannelData data;
    world.read_episode(env, data);
    world.read_frame(env, data);
    world.read_events(env, data);
    for (const auto& bytes : data) hash = hash_bytes(bytes.data(), bytes.size(), hash);
    EXPECT_EQ(world.fault(env), std::nullopt);
  }

  void restart_from_checkpoint(World& world, int index, std::int64_t episode) const {
    const std::vector<std::byte> state = world.save(index);
    world.start(index, params(episode));
    world.restore(index, state);
  }

  Scene scene_;
  SceneModel built_ = build_model(scene_);
};

class Golden : public testing::TestWithParam<GoldenScene> {
 protected:
  const GoldenRun run{GetParam()};
};

// When the physics changes on purpose, raise physics_revision and write the new hashes here.
TEST_P(Golden, MatchesTheHashOfThisPhysicsRevision) {
  static_assert(physics_revision == 1);
  const std::map<std::string_view, std::uint64_t> known{{"shapes", 0x2f4e1010787caf6f},
                                                        {"machines", 0xbc4f1069b94e94e4},
                                                        {"meshes", 0x4b2442e45ddbc4d6},
                                                        {"shatter", 0xfd65e105f8baf627}};
  const Hashes hashes = run.hashes({.envs = 3});
  const std::uint64_t hash = hash_bytes(hashes.data(), hashes.size() * sizeof hashes[0]);
  EXPECT_EQ(hash, known.at(GetParam().name)) << "it is now 0x" << std::hex << hash;
  EXPECT_NE(hashes[0], hashes[1]);
}

TEST_P(Golden, NoWayOfRunningChangesABit) {
  const Hashes alone = run.hashes({.lanes = 1});
  EXPECT_EQ(run.hashes({.envs = 2, .threads = 2, .lanes = 4}), alone);
  EXPECT_EQ(run.hashes({.envs = 5, .threads = 7, .lanes = widest_lanes()}), alone);
  EXPECT_EQ(run.hashes({.backend = Backend::check, .envs = 3}), alone);
  EXPECT_EQ(run.hashes({.envs = 3}, 7), alone) << "from checkpoints";
}

INSTANTIATE_TEST_SUITE_P(, Golden, testing::ValuesIn(golden_scenes),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace kiln
