#pragma once

#include <kiln/plugin.h>

#include <span>

#include "simulate/arrays.h"
#include "simulate/model.h"

namespace kiln {

/// One env's plug-in objects and memory, as a stage sees them.
struct EnvPlugins {
  EnvPlugins(const Arrays& arrays, std::int32_t env_index)
      : w(arrays), env(env_index), model(w.plugins->model), draws(w.plugins->envs[env]) {}

  bool is_running() const { return w.envs[env].running != 0; }
  std::span<double> memory(Range own) const {
    return {w.plugin_memory.data + (env * w.sizes.plugins.memory + own.first),
            static_cast<std::size_t>(own.count)};
  }
  api::Moment moment() const {
    const std::int64_t step = w.envs[env].step;
    return {step, static_cast<double>(step) * w.settings.dt, w.settings.dt};
  }

  const Arrays& w;
  std::int32_t env;
  const Model& model;
  const PluginDraws& draws;
};

}  // namespace kiln
