// Scripted forces and changes, and the inputs by which actions reach bodies and joints.
#include "simulate/engine/module.h"
#include "simulate/systems/event/arrays.h"
#include "simulate/systems/event/build.h"
#include "simulate/systems/event/keys.h"

namespace kiln::event {

namespace {

class EventModule final : public ModuleOf<View, Arrays> {
 public:
  explicit EventModule(std::int32_t count) : count_(count) {}

  void set_up(Parts& arrays, Storage& storage) override {
    check_world_size(storage.engine().sizes.envs, count_, "events", most_slots);
    arrays.get<Arrays>().event_count = count_;
  }

  void start(int /*env*/, const Params& params) override {
    copy_params(params_of(params).all, episode_.events);
  }

 private:
  std::int32_t count_;
};

class EventSystem final : public System {
 public:
  void add_keys(AddedKeys& keys) const override { keys.add<RootKeys>(); }

  void plan(PlanPhase phase, Planner& planner) const override {
    if (phase != PlanPhase::entries) return;
    for (const Entry& entry : planner.root()[added_keys<RootKeys>().events])
      plan_event(planner, entry);
  }

  void plan_inputs(Planner& planner, const LocatedName& pattern) const override {
    plan_rigid_inputs(planner, pattern);
  }

  void suggest_inputs(const Planner& planner, std::string_view pattern,
                      std::vector<std::string>& paths) const override {
    std::ranges::move(rigid_inputs_like(planner, pattern), std::back_inserter(paths));
  }

  void build(BuildPhase phase, EpisodeDraft& draft) const override {
    if (phase != BuildPhase::attached) return;
    const EventPlans& plans = plans_of(draft.plan);
    for (const EventPlan& plan : plans.all) build_event(draft, plan);
    for (const RigidInputPlan& plan : plans.inputs) build_rigid_input(draft, plan);
  }

  void review(const Params& first, SceneModel& built) const override {
    warn_of_idle_targets(first, built);
  }

  std::unique_ptr<Module> make_module(const Model& model) const override {
    if (model_of(model).count == 0) return nullptr;
    return std::make_unique<EventModule>(model_of(model).count);
  }
};

}  // namespace

const System& system() {
  static const EventSystem instance;
  return instance;
}

}  // namespace kiln::event
