// Liquids: particles whose pressure is solved on a grid. step.cpp has the method.
#include <fmt/core.h>

#include "simulate/engine/module.h"
#include "simulate/scene/system.h"
#include "simulate/systems/elastic/forecast.h"
#include "simulate/systems/liquid/build.h"
#include "simulate/systems/liquid/pool.h"

namespace kiln::liquid {

void run_phase(HostExecutor<View>& run, const PhaseCall& call, const Stages& /*stages*/) {
  if (call.phase == Phase::constraints) run.for_each_with_crew<advance_liquids>(all_envs(run));
  if (call.phase == Phase::couple) run.for_each<correct_paths>(all_envs(run), Cost::light);
  if (call.phase == Phase::follow) run.for_each_with_crew<finish_liquids>(all_envs(run));
}

namespace {

class LiquidModule final : public ModuleOf<View, Arrays, false> {
 public:
  explicit LiquidModule(const LiquidModel& model) : model_(model) {}

  void set_up(Parts& arrays, Storage& storage) override {
    const std::int32_t envs = storage.engine().sizes.envs;
    check_world_size(envs, model_.sizes.particles, "particles");
    auto& pools = arrays.get<std::vector<std::vector<Pool>>>();
    pools.resize(envs);
    Arrays& w = arrays.get<Arrays>();
    w.liquid_sizes = model_.sizes;
    w.pools = pools.data();
    auto& forecasts = arrays.get<std::vector<elastic::Forecast>>();
    forecasts.resize(envs);
    w.forecasts = forecasts.data();
  }

  void bind(ModuleHost& host, const Parts& device, const Parts& episode) override {
    ModuleOf::bind(host, device, episode);
    deformables_ = elastic::View(device);
    if (deformables_.elastic_model != nullptr) device_.deformables = &deformables_;
  }

  void start(int /*env*/, const Params& params) override {
    const auto& sampled = params.systems.get<LiquidEpisodeParams>();
    copy_params(sampled.sets, episode_.liquid_sets);
    copy_params(sampled.births, episode_.births);
    copy_params(sampled.sinks, episode_.liquid_sinks);
    copy_params(sampled.displacements, episode_.displacements);
    copy_params(sampled.first_states, episode_.particles);
  }

  void fetch(int env, Cadence cadence) override {
    if (cadence != Cadence::event)
      fetch_arrays(env, &Arrays::liquid_sets, &Arrays::births, &Arrays::particles);
  }

  void channels(ChannelWriter& channels) const override {
    const View& w = frame_;
    for (std::int32_t set = 0; set < model_.sizes.sets; ++set) {
      const Range own = model_.particles[set];
      const auto at = [&](int i) -> const Particle& { return w.particles[own.first + i]; };
      ChannelGroup group{"particles", model_.names[set], Cadence::episode, own.count};
      channels.add(group, "mass", "kg", [&](int i) {
        const double mass = w.liquid_sets[set].density * w.liquid_sets[set].volume();
        return w.births[own.first + i].time == left_out ? 0 : static_cast<float>(mass);
      });
      group.cadence = Cadence::frame;
      channels.add(group, "position", "m", [&](int i) { return to_float(at(i).position); });
      channels.add(group, "velocity", "m/s", [&](int i) { return at(i).velocity; });
      channels.add(group, "pressure", "Pa", [&](int i) { return at(i).pressure; });
      channels.add(group, "alive", "",
                   [&](int i) { return stored_flag(at(i).life == Life::alive); });
    }
  }

  void measure(int env, Measures& measures) override {
    fetch_arrays(env, &Envs::envs, &Arrays::liquid_sets, &Arrays::particles);
    const Vec3d gravity = to_double(frame_.envs[0].gravity);
    for (const SetParams& set : frame_.liquid_sets) {
      const double mass = set.density * set.volume();
      for (std::int32_t i = set.particles.first; i < set.particles.end(); ++i) {
        const Particle& particle = frame_.particles[i];
        if (particle.life != Life::alive) continue;
        measures.kinetic_energy += 0.5 * mass * length_squared(to_double(particle.velocity));
        measures.potential_energy -= mass * dot(gravity, particle.position);
      }
    }
  }

  std::optional<std::string> describe_fault(int /*index*/, const Env& env) const override {
    if (env.fault == state_not_finite)
      return fmt::format("the state of a fluid is not finite at step {}", env.step);
    if (env.fault != pressure_not_solved) return {};
    return fmt::format(
        "the pressure of a fluid has no solution at step {}: it is crushed in a closed space, or "
        "meets a body that is far too light",
        env.step);
  }

 private:
  const LiquidModel& model_;
  elastic::View deformables_{};
};

class LiquidSystem final : public System {
 public:
  void plan(PlanPhase phase, Planner& planner) const override {
    if (phase == PlanPhase::entries) plan_liquids(planner);
  }

  void build(BuildPhase phase, EpisodeDraft& draft) const override {
    if (phase == BuildPhase::placed) build_liquids(draft);
  }

  void review(const Params& first, SceneModel& built) const override {
    warn_of_buried_sets(first.systems.get<LiquidEpisodeParams>(), built);
  }

  std::unique_ptr<Module> make_module(const Model& model) const override {
    const auto& own = model.systems.get<LiquidModel>();
    return own.names.empty() ? nullptr : std::make_unique<LiquidModule>(own);
  }
};

}  // namespace

const System& system() {
  static const LiquidSystem instance;
  return instance;
}

}  // namespace kiln::liquid
