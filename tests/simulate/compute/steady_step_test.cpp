#include <gtest/gtest.h>

#include <atomic>
#include <cstdlib>
#include <new>

#include "core/threads.h"
#include "io/scene/scene_file.h"
#include "simulate/scene/episode.h"
#include "simulate/world/world.h"

namespace {
std::atomic<std::int64_t> calls_to_new = 0;
}  // namespace

void* operator new(std::size_t bytes) {
  ++calls_to_new;
  void* allocation = std::malloc(bytes == 0 ? 1 : bytes);
  if (allocation == nullptr) throw std::bad_alloc();
  return allocation;
}
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  ++calls_to_new;
  return std::malloc(bytes == 0 ? 1 : bytes);
}
void operator delete(void* allocation) noexcept { std::free(allocation); }
void operator delete(void* allocation, std::size_t /*bytes*/) noexcept { std::free(allocation); }

namespace kiln {
namespace {

TEST(SteadyStep, AllocatesNothing) {
  const Scene scene = parse_scene(R"(
steps: 1
solver: {sleep: false}
bodies:
  ground: {type: static, shape: plane}
  crate: {shape: {type: box, size: 1}, position: [0, 0, 0.5], repeat: {count: [6, 6, 3], step: [1, 1, 1]}}
  bob: {shape: {type: sphere, radius: 0.1}, position: [-5, 0, 2]}
joints:
  string: {type: ball, bodies: [world, bob], anchor: [-6, 0, 2]}
)",
                                  "steady.yaml");
  const SceneModel built = build_model(scene);
  for (const int threads : {1, 3}) {
    set_thread_count(threads);
    const std::int64_t before_setup = calls_to_new;
    const auto world = make_world(built.model, {.threads = threads});
    world->start(0, sample_episode(scene, built, 0).params);
    for (int step = 0; step < 20; ++step) world->step();
    const std::int64_t before = calls_to_new;
    for (int step = 0; step < 40; ++step) world->step();
    const std::int64_t after = calls_to_new;
    EXPECT_GT(before, before_setup);
    EXPECT_EQ(after, before) << threads << " threads";
  }
}

}  // namespace
}  // namespace kiln
