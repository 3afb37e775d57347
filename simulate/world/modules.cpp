#include "simulate/world/modules.h"
#include "simulate/engine/engine_module.h"
#include "simulate/engine/first_state.h"
#include "simulate/scene/system.h"
#include "simulate/solvers/adaptive/solver.h"
#include "simulate/solvers/tgs/solver.h"
#include "simulate/world/world.h"

namespace kiln {

namespace {

const Solver& solver_of(SolverType type) {
  return type == SolverType::adaptive ? adaptive::solver : tgs::solver;
}

}  // namespace

Modules::Modules(const Model& model) : settings_(solver_of(model.solver.type).settings(model)) {
  owned_.push_back(make_engine_module(model));
  owned_.push_back(solver_of(model.solver.type).make_module(model));
  for (const System* system : all_systems()) {
    if (std::unique_ptr<Module> module = system->make_module(model))
      owned_.push_back(std::move(module));
  }
  for (const std::unique_ptr<Module>& module : owned_) all_.push_back(module.get());
}

void Modules::run(const Stages& stages, const PhaseCall& call) const {
  for (Module* module : all_) module->run(stages, call);
}

void Modules::clear(const Storage& episode) {
  for (const ListedArray& array : episode.list()) {
    if (is_episode_data(array.role)) array.reset(array.span);
  }
  build_idle_state(episode.engine());
}

void Modules::start(const Storage& episode, int env, const Params& params) const {
  clear(episode);
  for (Module* module : all_) module->start(env, params);
  survey_colliders(episode.engine());
}

void Modules::declare_channels(ChannelWriter& channels) const {
  for (const Module* module : all_) module->body_channels(channels);
  for (const Module* module : all_) module->channels(channels);
}

Layout world_layout(const Model& model) {
  const Modules modules(model);
  Layout layout;
  ChannelWriter lister(layout);
  modules.declare_channels(lister);
  for (const Module* module : modules.all()) module->labels(layout);
  return layout;
}

}  // namespace kiln
