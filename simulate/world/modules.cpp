#include "simulate/world/modules.h"
#include "simulate/engine/engine_module.h"
#include "simulate/engine/first_state.h"
#include "simulate/scene/system.h"
#include "simulate/solvers/adaptive/solver.h"
#include "simulate/solvers/iterative/schedule.h"
#include "simulate/solvers/iterative/solver.h"
#include "simulate/solvers/tgs/solver.h"
#include "simulate/world/world.h"

namespace kiln {

namespace {

const Solver& solver_of(SolverType type) {
  return type == SolverType::adaptive ? adaptive::solver : tgs::solver;
}

}  // namespace

Modules::Modules(const Model& model)
    : model_(model), settings_(solver_of(model.solver.type).settings(model)) {
  const auto add = [&](std::unique_ptr<Module> module) {
    return all_.emplace_back(owned_.emplace_back(std::move(module)).get());
  };
  add(make_engine_module(model));
  add(solver_of(model.solver.type).make_module(model));
  if (model.features.mixes_methods) {
    iterative_ = add(iterative::make_module(model));
    passes_ = add(tgs::solver.make_module(model));
  }
  first_system_ = all_.size();
  for (const System* system : all_systems()) {
    std::unique_ptr<Module> module = system->make_module(model);
    if (module && add(std::move(module))->follows_any_clock())
      iterative_systems_.push_back(all_.back());
  }
}

void Modules::attempt(const Stages& stages, IslandMethod method,
                      const StepSettings& settings) const {
  Attempt attempt{method, settings, &engine(), passes_,
                  method == IslandMethod::fixed ? systems() : iterative_systems_};
  attempt.settings.stored_scale = settings.h / settings_.h;
  iterative_->run(stages, {.phase = Phase::attempt, .attempt = &attempt});
}

void Modules::attempt_iterative_islands(const Stages& stages, std::int32_t schedule) const {
  const iterative::Schedule own = iterative::Schedule::from_code(schedule);
  StepSettings settings = tgs::settings_for(model_, own.substeps());
  settings.substeps = own.substeps() / own.collisions();
  settings.is_controlled = true;
  attempt(stages, IslandMethod::iterative, settings);
}

void Modules::solve_fixed_islands(const Stages& stages) const {
  if (!model_.features.has_fixed_islands) return;
  attempt(stages, IslandMethod::fixed, tgs::settings_for(model_, model_.solver.substeps));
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
