// A whole system in one folder, as an example and a test. systems.inc has its one line.
#include "simulate/engine/module.h"
#include "simulate/scene/plan.h"
#include "simulate/scene/scene_keys.h"
#include "tests/simulate/toy_system/arrays.h"

namespace kiln::toy {

namespace {

struct ThrusterKeys : Section {
  ThrusterKeys() : Section("Thruster", "Pushes a body upwards.") {}

  TextKey body = add({.name = "body", .required = true, .doc = "The body that it pushes."});
  NumberKey force =
      add({.name = "force", .unit = "N", .fallback = "0", .doc = "At the centre of mass."});
};

struct RootKeys {
  using Host = SceneKeys;
  Section& section;

  NamedKey thrusters =
      section.add({.name = "thrusters", .section = section_of<ThrusterKeys>, .doc = "For tests."});
};

struct ThrusterPlan : Instance {
  std::int32_t column = 0;
};
using ThrusterPlans = std::vector<ThrusterPlan>;
using SampledThrusters = std::vector<Thruster>;

struct ThrusterModel {
  std::int32_t count = 0;
};

class ThrusterModule final : public ModuleOf<View, Arrays> {
 public:
  explicit ThrusterModule(std::int32_t count) : count_(count) {}

  void set_up(Parts& arrays, Storage& /*storage*/) override {
    arrays.get<Arrays>().thruster_count = count_;
  }

  void start(int /*env*/, const Params& params) override {
    copy_params(params.systems.get<SampledThrusters>(), episode_.thrusters);
  }

  void fetch(int env, Cadence cadence) override {
    if (cadence == Cadence::frame) fetch_arrays(env, &Arrays::readings);
  }

  void channels(ChannelWriter& channels) const override {
    const auto add = [&](std::string_view name, std::string_view units, auto member) {
      channels.add({"thrusters", {}, Cadence::frame, count_}, name, units,
                   [&](int i) { return frame_.readings[i].*member; });
    };
    add("impulse", "N s", &Readings::impulse);
    add("island_mass", "kg", &Readings::island_mass);
    add("island_bodies", "", &Readings::island_bodies);
    add("island_contacts", "", &Readings::island_contacts);
  }

 private:
  std::int32_t count_;
};

class ThrusterSystem final : public System {
 public:
  void add_keys(AddedKeys& keys) const override { keys.add<RootKeys>(); }

  void plan(PlanPhase phase, Planner& planner) const override {
    if (phase != PlanPhase::entries) return;
    const TextKey body = keys_of<ThrusterKeys>().body;
    for (const Entry& entry : planner.root()[added_keys<RootKeys>().thrusters]) {
      planner.plan.systems.get<ThrusterPlans>().push_back(
          {planner.add_instance(entry, "thrusters." + entry.name),
           planner.find_body(SampledEntry(entry)[body], SampledEntry(entry).where(body))});
      ++planner.model.systems.get<ThrusterModel>().count;
      planner.model.features.lists_islands = true;
    }
  }

  void build(BuildPhase phase, EpisodeDraft& draft) const override {
    if (phase != BuildPhase::attached) return;
    for (const ThrusterPlan& plan : draft.plan.systems.get<ThrusterPlans>()) {
      draft.episode.params.systems.get<SampledThrusters>().push_back(
          {plan.column, draft.sampled(plan).single(keys_of<ThrusterKeys>().force)});
    }
  }

  std::unique_ptr<Module> make_module(const Model& model) const override {
    const std::int32_t count = model.systems.get<ThrusterModel>().count;
    return count == 0 ? nullptr : std::make_unique<ThrusterModule>(count);
  }
};

}  // namespace

const System& system() {
  static const ThrusterSystem instance;
  return instance;
}

}  // namespace kiln::toy
