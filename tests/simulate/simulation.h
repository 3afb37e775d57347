// Runs the first episode of a scene that is written as YAML, and reads it by name.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>
#include <vector>

#include "io/scene/scene_file.h"
#include "simulate/run/rows.h"
#include "simulate/scene/episode.h"
#include "simulate/world/world.h"
#include "tests/simulate/near.h"

namespace kiln {

inline constexpr double standard_gravity = 9.81;  // m/s^2

/// Changes to a scene, as --set takes them.
using Sets = std::vector<std::string>;

class Simulation {
 public:
  /// The text need not say how many steps to take. Sleep is off unless `sets` turns it on.
  explicit Simulation(const std::string& text, const Sets& sets = {},
                      const WorldOptions& options = {})
      : Simulation(parse_scene(text, "test.yaml", {.sets = with_test_defaults(sets)}), options) {}
  /// Every env runs that episode, and the first is read.
  explicit Simulation(Scene scene, const WorldOptions& options = {})
      : scene_(std::move(scene)), world_(make_world(built_.model, options)) {
    for (int env = 0; env < options.envs; ++env) world_->start(env, params_);
  }

  const Params& params() const { return params_; }
  World& world() { return *world_; }
  double dt() const { return scene_.dt; }
  double time() const { return static_cast<double>(steps_) * dt(); }

  void step() {
    world_->step();
    ++steps_;
    is_current_ = false;
  }

  /// Calls `observe` after each step. A fault fails the test.
  template <class Observe>
  void advance(double seconds, Observe observe) {
    for (auto left = std::lround(seconds / dt()); left > 0; --left) {
      step();
      if (const auto fault = world_->fault(0)) throw std::runtime_error(*fault);
      observe();
    }
  }
  Simulation& advance(double seconds) {
    advance(seconds, [] {});
    return *this;
  }

  Vec3d position(const std::string& body) { return vector("bodies/position", body); }
  Vec3d velocity(const std::string& body) { return vector("bodies/velocity", body); }
  Vec3d angular_velocity(const std::string& body) {
    return vector("bodies/angular_velocity", body);
  }
  Quatd orientation(const std::string& body) {
    const std::vector<double> q = row("bodies/orientation", body);
    return {q[0], q[1], q[2], q[3]};
  }
  Vec3d joint_force(const std::string& joint) { return vector("joints/force", joint); }
  Vec3d joint_torque(const std::string& joint) { return vector("joints/torque", joint); }
  bool broken(const std::string& joint) { return row("joints/broken", joint)[0] != 0; }

  /// The numbers of one body or joint in the present frame.
  std::vector<double> row(const std::string& path, const std::string& name) {
    if (!is_current_) world_->read_frame(0, data_);
    is_current_ = true;
    const std::string list = path.substr(0, path.find('/')) + "/name";
    const auto& names = std::ranges::find(layout_.name_lists, list, &NameList::path)->names;
    const auto index = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
    if (index == names.size()) throw std::invalid_argument("nothing is called " + name);
    const std::size_t channel = find_channel(layout_, path).value();
    const std::size_t width = row_elements(layout_.channels[channel]) / names.size();
    return elements(channel, index * width, width);
  }

  /// All numbers of an event channel in the latest step.
  std::vector<double> events(const std::string& path) {
    world_->read_events(0, data_);
    return all_elements(path);
  }

  /// All numbers of a channel in the present frame.
  std::vector<double> channel(const std::string& path) {
    world_->read_frame(0, data_);
    return all_elements(path);
  }

  const std::string& body_name(std::size_t column) const { return built_.model.body_names[column]; }

 private:
  std::vector<double> all_elements(const std::string& path) const {
    const std::size_t index = find_channel(layout_, path).value();
    return elements(index, 0, data_[index].size() / element_size(layout_.channels[index].type));
  }

  static Sets with_test_defaults(Sets sets) {
    sets.insert(sets.begin(), {"steps=1", "solver.sleep=false"});
    return sets;
  }

  std::vector<double> elements(std::size_t channel, std::size_t first, std::size_t count) const {
    std::vector<double> numbers(count);
    for (std::size_t i = 0; i < count; ++i) {
      numbers[i] = element_at(layout_.channels[channel].type, data_[channel], first + i);
    }
    return numbers;
  }

  Vec3d vector(const std::string& path, const std::string& name) {
    const std::vector<double> v = row(path, name);
    return {v[0], v[1], v[2]};
  }

  Scene scene_;
  SceneModel built_ = build_model(scene_);
  Params params_ = sample_episode(scene_, built_, 0).params;
  Layout layout_ = world_layout(built_.model);
  ChannelData data_ = ChannelData(layout_.channels.size());
  std::unique_ptr<World> world_;
  std::int64_t steps_ = 0;
  bool is_current_ = false;
};

}  // namespace kiln
