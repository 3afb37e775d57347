// A world whose frames can be worked out by hand, for testing the runner apart from the physics.
#pragma once

#include <cstring>
#include <map>
#include <string>
#include <vector>

#include "simulate/run/rows.h"
#include "simulate/run/runner.h"

namespace kiln {

/// Body k of episode e is at (e, k, -step). Bodies 0 and 1 touch in odd steps, 1 and 2 in even
/// ones, with an impulse equal to the step. Episode `faulty` goes invalid at step 3.
class CountingWorld final : public World {
 public:
  static constexpr int faulty = 99;
  enum Place : std::uint8_t { mass, position, contact_bodies, contact_impulse };

  static Physics physics() {
    const std::string bodies(body_name_list);
    const Layout layout{
        {{"bodies/mass", Cadence::episode, ElementType::float32, {3}, "kg", {}, bodies},
         {"bodies/position", Cadence::frame, ElementType::float64, {3, 3}, "m", {}, bodies},
         {"contacts/bodies", Cadence::event, ElementType::int32, {2}, "", Meaning::body_column},
         {"contacts/impulse", Cadence::event, ElementType::float32, {}, "N s"}},
        {{bodies, {"ground", "crate/0", "crate/1"}}}};
    return {layout, [](const WorldOptions&) { return std::make_unique<CountingWorld>(); },
            [](std::int64_t number) {
              Episode episode;
              episode.params.gravity.x = static_cast<float>(number);
              return episode;
            }};
  }

  template <class T>
  static std::vector<std::byte> bytes(const std::vector<T>& values) {
    const auto all = std::as_bytes(std::span(values));
    return {all.begin(), all.end()};
  }

  void start(int env, const Params& params) override { envs_[env] = {params.gravity.x, 0}; }
  void stop(int env) override { envs_.erase(env); }
  void write_inputs(int /*env*/, std::int32_t /*first*/,
                    std::span<const float> /*values*/) override {}
  void step() override {
    for (auto& entry : envs_) ++entry.second.step;
  }
  std::optional<std::string> fault(int env) override {
    if (envs_.at(env).episode == faulty && envs_.at(env).step >= 3) return "crate/0 is too fast";
    return std::nullopt;
  }
  Measures measure(int env) override { return {2.0 * envs_.at(env).step, 1, 0}; }

  void read_episode(int /*env*/, ChannelData& data) override {
    data[mass] = bytes<float>({0, 1, 2});
  }
  void read_frame(int env, ChannelData& data) override {
    const double x = envs_.at(env).episode;
    const double z = -envs_.at(env).step;
    data[position] = bytes<double>({x, 0, z, x, 1, z, x, 2, z});
  }
  void read_events(int env, ChannelData& data) override {
    const int step = envs_.at(env).step;
    data[contact_bodies] = bytes<int>({1 - (step % 2), 2 - (step % 2)});
    data[contact_impulse] = bytes<float>({static_cast<float>(step)});
  }

  std::vector<std::byte> save(int env) override { return bytes<int>({envs_.at(env).step}); }
  void restore(int env, std::span<const std::byte> state) override {
    envs_.at(env).step = Unpacker(state).take<int>();
  }

 private:
  struct Counter {
    float episode;
    int step;
  };
  std::map<int, Counter> envs_;
};

/// Runs episodes [first, end) of a scene in counting worlds.
inline void run_counting(const Scene& scene, std::int64_t first, std::int64_t end, Sink& sink,
                         const RunOptions& options = {},
                         const std::optional<Checkpoint>& from = {}) {
  const RunPlan plan(scene, CountingWorld::physics());
  RunControl control;
  Runner(plan, end - first, options)
      .run([&] { return first < end ? std::optional(Job{first++, from}) : std::nullopt; }, sink,
           control);
}

}  // namespace kiln
