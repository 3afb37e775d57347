#pragma once

#include <kiln/plugin.h>

#include <span>

#include "simulate/engine/model.h"
#include "simulate/systems/plugin/arrays.h"

namespace kiln::plugin {

/// One env's plug-in objects and memory, as a stage sees them.
struct EnvPlugins {
  template <class Data>
  EnvPlugins(const Data& arrays, std::int32_t env_index) : EnvPlugins(arrays, arrays, env_index) {}
  EnvPlugins(const Colliders& colliders, const Arrays& arrays, std::int32_t env_index)
      : w(colliders),
        own(arrays),
        env(env_index),
        model(*own.plugins->model),
        uses(*own.plugins->uses),
        objects(own.plugins->envs[env]) {}

  bool is_running() const { return w.envs[env].running != 0; }
  std::span<double> memory(Range part) const {
    return {own.plugin_memory.data + (env * own.plugin_sizes.memory + part.first),
            static_cast<std::size_t>(part.count)};
  }
  api::Moment moment() const {
    const std::int64_t step = w.envs[env].step;
    return {step, static_cast<double>(step) * w.settings.dt, w.settings.dt};
  }

  const Colliders& w;
  const Arrays& own;
  std::int32_t env;
  const Model& model;
  const PluginModel& uses;
  const PluginEpisodeParams& objects;
};

}  // namespace kiln::plugin
