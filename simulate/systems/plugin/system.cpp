// The joints and contact rules of plug-ins, and the memory that all their types keep.
#include "simulate/engine/module.h"
#include "simulate/systems/plugin/build.h"
#include "simulate/systems/plugin/keys.h"
#include "simulate/systems/plugin/rule_list.h"
#include "simulate/systems/plugin/stages.h"

namespace kiln::plugin {

void run_phase(Executor& run, const PhaseCall& call, const Stages& /*stages*/) {
  exchange_given_joints(run, call.phase);
  switch (call.phase) {
    case Phase::narrow_phase:
      if (!call.repeats) apply_contact_rules(run);
      return;
    case Phase::solve_rows:
      return solve_plugin_joints(run, call.pass, call.ends_substep);
    case Phase::warm_start_links:
      if (run.read(&articulation::Arrays::robot_sizes).joints > 0)
        warm_start_plugin_links(run, call.repeats);
      return;
    case Phase::after_solve:
      return finish_plugin_joints(run);
    default:
      return;
  }
}

namespace {

/// The rules, as the probes of one set of arrays see them.
struct RuleFilter final : ProbeFilter {
  bool keeps(std::int32_t owner, const ProbeHit& touch, float& static_friction,
             float& dynamic_friction) const override {
    const EnvPlugins plugins(*colliders, *arrays, owner / colliders->sizes.colliders);
    return rules_keep(plugins, owner, touch, static_friction, dynamic_friction);
  }

  const Colliders* colliders = nullptr;
  const Arrays* arrays = nullptr;
};

class PluginModule final : public ModuleOf<View, Arrays, false> {
 public:
  explicit PluginModule(const Model& model) : model_(model) {}

  void set_up(Parts& arrays, Storage& storage) override {
    const PluginModel& uses = model_of(model_);
    const std::int32_t envs = storage.engine().sizes.envs;
    check_world_size(envs, uses.memory, "numbers in plug-ins' memory");
    PluginHost& host =
        arrays.get<PluginHost>() = {&model_, &uses, std::vector<PluginEpisodeParams>(envs)};
    Arrays& w = arrays.get<Arrays>();
    w.plugin_sizes = {static_cast<std::int32_t>(uses.joints.size()),
                      static_cast<std::int32_t>(uses.rules.size()), uses.memory};
    w.plugins = &host;
    hosts_.push_back(&host);
    RuleFilter& filter = arrays.get<RuleFilter>();
    filter.colliders = &storage.engine();
    filter.arrays = &w;
    arrays.get<Contacts>().probe_filter = &filter;
  }

  void start(int env, const Params& params) override {
    // The episode's set of arrays has one env.
    for (PluginHost* host : hosts_)
      host->envs[host == device_.plugins ? env : 0] = params_of(params);
  }

  bool is_sound() const override {
    return std::ranges::all_of(episode_.plugin_joints, [](const PluginJointState& joint) {
      return joint.rows >= 0 && joint.rows <= static_cast<std::int32_t>(api::max_joint_rows);
    });
  }

 private:
  const Model& model_;
  std::vector<PluginHost*> hosts_;
};

class PluginSystem final : public System {
 public:
  void add_keys(AddedKeys& keys) const override { keys.add<RootKeys>(); }

  void plan(PlanPhase phase, Planner& planner) const override {
    if (phase == PlanPhase::rules)
      plan_plugins(planner, planner.root()[added_keys<RootKeys>().rules]);
  }

  void build(BuildPhase phase, EpisodeDraft& draft) const override {
    if (phase == BuildPhase::attached) build_plugins(draft);
  }

  std::unique_ptr<Module> make_module(const Model& model) const override {
    if (!model.features.has_plugins) return nullptr;
    return std::make_unique<PluginModule>(model);
  }
};

}  // namespace

const System& system() {
  static const PluginSystem instance;
  return instance;
}

}  // namespace kiln::plugin
