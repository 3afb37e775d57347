#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/threads.h"
#include "simulate/run/selection.h"
#include "simulate/run/shard.h"
#include "tests/simulate/run/counting_world.h"

namespace kiln {
namespace {

using testing::ElementsAre;

struct KeptEpisode {
  std::vector<Frame> frames;
  std::vector<Checkpoint> checkpoints;
  EpisodeEnd end;

  std::vector<std::int64_t> steps() const {
    std::vector<std::int64_t> all;
    all.reserve(frames.size());
    for (const Frame& frame : frames) all.push_back(frame.step);
    return all;
  }
};

class RunnerTest : public testing::Test, public Sink {
 protected:
  RunnerTest() { scene.steps = 10; }

  void accept(Segment segment) override {
    const Selection selection(CountingWorld::physics().layout, scene.record);
    KeptEpisode& episode = kept[segment.episode];
    Unpacker frames(segment.frames);
    while (!frames.rest().empty())
      unpack_frame(selection.chosen(), frames, episode.frames.emplace_back());
    if (segment.checkpoint) episode.checkpoints.push_back(*segment.checkpoint);
    if (segment.end) episode.end = *segment.end;
  }

  KeptEpisode run_alone(std::int64_t episode = 0, const std::optional<Checkpoint>& from = {}) {
    kept.clear();
    run_counting(scene, episode, episode + 1, *this, {}, from);
    return kept.at(episode);
  }

  /// The value that a condition reads at the end of episode 4.
  double value_of(const std::string& path) {
    scene.expect = {{.name = "never", .value = path, .above = 1e9}};
    return run_alone(4).end.failures.at(0).value;
  }

  Scene scene;
  std::map<std::int64_t, KeptEpisode> kept;
};

TEST_F(RunnerTest, AStrideKeepsTheLastFrameAndEveryEvent) {
  scene.record.every = 4;
  const KeptEpisode episode = run_alone();
  EXPECT_THAT(episode.steps(), ElementsAre(0, 4, 8, 10));
  EXPECT_TRUE(episode.frames[0].data[CountingWorld::contact_impulse].empty());
  EXPECT_EQ(episode.frames[2].data[CountingWorld::contact_impulse],
            CountingWorld::bytes<float>({5, 6, 7, 8}));
  EXPECT_EQ(episode.end.status, EpisodeStatus::truncated);

  scene.record.every = 0;
  EXPECT_THAT(run_alone().steps(), ElementsAre(0, 10));
}

TEST_F(RunnerTest, AnEpisodeIsTheSameHoweverEnvsAreShared) {
  const std::uint64_t alone = run_alone(17).frames.back().hash;
  for (const int threads : {1, 3}) {
    set_thread_count(threads);
    for (const int envs : {0, 1, 7, 1000}) {
      kept.clear();
      run_counting(scene, 0, 40, *this, {.envs = envs, .threads = threads});
      ASSERT_EQ(kept.size(), 40U);
      EXPECT_EQ(kept[17].frames.size(), 11U);
      EXPECT_EQ(kept[17].frames.back().hash, alone);
      EXPECT_NE(kept[18].frames.back().hash, alone);
    }
  }
}

TEST_F(RunnerTest, AnInvalidEpisodeEndsAloneWithItsReason) {
  scene.record.every = 0;
  run_counting(scene, CountingWorld::faulty - 1, CountingWorld::faulty + 3, *this, {.envs = 2});
  EXPECT_EQ(kept[CountingWorld::faulty].end.status, EpisodeStatus::invalid);
  EXPECT_EQ(kept[CountingWorld::faulty].end.reason, "crate/0 is too fast");
  EXPECT_THAT(kept[CountingWorld::faulty].steps(), ElementsAre(0, 3));
  EXPECT_THAT(kept[CountingWorld::faulty + 1].steps(), ElementsAre(0, 10));
}

TEST_F(RunnerTest, ConditionsAreCheckedBetweenFrames) {
  scene.record.every = 0;
  scene.terminate = {{.name = "low", .value = "bodies.crate/1.position.z", .below = -6.5}};
  scene.expect = {{.name = "calm", .value = "energy", .below = 6, .when = Condition::When::always},
                  {.name = "fell", .value = "bodies.*.position.z", .below = -5}};
  const EpisodeEnd end = run_alone().end;
  EXPECT_EQ(end.status, EpisodeStatus::terminated);
  EXPECT_EQ(end.reason, "low");
  EXPECT_EQ(end.steps, 7);
  EXPECT_THAT(end.failures, ElementsAre(testing::FieldsAre(0, 3, 7.0)));
}

TEST_F(RunnerTest, PathsPickAndReduceNumbers) {
  EXPECT_EQ(value_of("bodies.crate/1.position.y"), 2);
  EXPECT_EQ(value_of("bodies.crate/1.position.0"), 4);
  EXPECT_EQ(value_of("bodies.crate/1.position.min"), -10);
  EXPECT_EQ(value_of("bodies.crate/1.position.max"), 4);
  EXPECT_EQ(value_of("bodies.ground.position.mean"), -2);
  EXPECT_EQ(value_of("bodies.crate/1.position.length"), std::sqrt(120.0));
  EXPECT_EQ(value_of("step"), 10);
}

TEST_F(RunnerTest, AWrongPathIsRefusedWithARemedy) {
  for (const auto& [path, remedy] : std::map<std::string, std::string>{
           {"bodies.grund.position.z", "did you mean 'ground'"},
           {"bodies.ground.postion.z", "did you mean 'bodies.ground.position.z'"},
           {"bodies.crate.position.z", "'crate/*'"},
           {"bodies.ground.position", ".x, .y, .z"},
           {"bodies.ground.position.w", ".x, .y, .z"},
           {"bodies.ground.position.3", ".x, .y, .z"},
           {"bodies.ground.position.z.z", "remove '.z'"},
           {"kinetic_enrgy", "did you mean 'kinetic_energy'"}}) {
    const std::string& wrong = path;
    EXPECT_THAT([&] { value_of(wrong); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr(remedy)));
  }
}

TEST_F(RunnerTest, ChosenBodiesKeepTheirContacts) {
  scene.record.every = 4;
  scene.record.bodies = {{"*/1"}};
  scene.record.channels = {{"position"}, {"contacts"}};
  const ChannelData data = run_alone().frames[1].data;
  EXPECT_THAT(data, ElementsAre(CountingWorld::bytes<double>({0, 2, -4}),
                                CountingWorld::bytes<int>({-1, 0, -1, 0}),
                                CountingWorld::bytes<float>({2, 4})));
}

TEST_F(RunnerTest, ACheckpointBetweenFramesCarriesEventsAndFailures) {
  scene.record.every = 4;
  scene.record.checkpoint_every = 5;
  scene.expect = {{.name = "calm", .value = "energy", .below = 6, .when = Condition::When::always}};
  const KeptEpisode whole = run_alone();
  ASSERT_THAT(whole.checkpoints, ElementsAre(testing::FieldsAre(5, 2, testing::_)));
  const KeptEpisode rest = run_alone(0, whole.checkpoints[0]);
  EXPECT_THAT(rest.steps(), ElementsAre(8, 10));
  EXPECT_EQ(rest.frames[0].hash, whole.frames[2].hash);
  EXPECT_EQ(rest.end.failures.at(0).step, 3);
}

TEST_F(RunnerTest, AFailingSinkStopsTheRun) {
  struct FullDisk : Sink {
    void accept(Segment /*segment*/) override { throw MachineError({}, "full", ""); }
  } sink;
  EXPECT_THROW(run_counting(scene, 0, 1'000'000'000, sink, {.threads = 2}), MachineError);
}

TEST(PlanWorlds, SmallScenesGetAWorldForEachThreadAndLargeOnesShareOne) {
  const auto world = [](int envs, int threads) {
    return testing::AllOf(testing::Field(&WorldOptions::envs, envs),
                          testing::Field(&WorldOptions::threads, threads));
  };
  EXPECT_THAT(plan_worlds(8, 1000, {.threads = 2}), ElementsAre(world(32, 1), world(32, 1)));
  EXPECT_THAT(plan_worlds(8, 5, {.threads = 2}), ElementsAre(world(2, 1), world(3, 1)));
  EXPECT_THAT(plan_worlds(8, 1, {.threads = 2}), ElementsAre(world(1, 2)));
  EXPECT_THAT(plan_worlds(5000, 3, {.threads = 2}), ElementsAre(world(1, 2)));
  EXPECT_THAT(plan_worlds(8, 1000, {.backend = Backend::check, .envs = 9, .threads = 2}),
              ElementsAre(world(9, 2)));
  EXPECT_THAT(plan_worlds(5000, 2, {.threads = 16}), ElementsAre(world(1, 8), world(1, 8)));
  EXPECT_GE(plan_worlds(1024, 200, {.threads = 64}).size(), 50U);
  EXPECT_THAT(plan_worlds(2'000'000, 4, {.threads = 16}), ElementsAre(world(1, 16)));
  EXPECT_THAT(plan_worlds(8, 4096, {.backend = Backend::cuda, .threads = 2}),
              ElementsAre(world(2048, 1), world(2048, 1)));
  EXPECT_EQ(plan_worlds(8, 300, {.backend = Backend::cuda, .threads = 16}).size(), 1U);
}

TEST(Shards, CoverEveryEpisodeOnce) {
  for (const std::int64_t count : {1, 3, 7, 12}) {
    std::int64_t next = 0;
    for (std::int64_t index = 0; index < count; ++index) {
      EXPECT_EQ((Shard{index, count}.first(10)), next);
      next += Shard{index, count}.size(10);
    }
    EXPECT_EQ(next, 10);
  }
}

}  // namespace
}  // namespace kiln
