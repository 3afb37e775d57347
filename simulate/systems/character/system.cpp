// Kinematic characters, which walk by sweeping their shape.
#include "simulate/engine/module.h"
#include "simulate/systems/character/arrays.h"
#include "simulate/systems/character/build.h"
#include "simulate/systems/character/keys.h"
#include "simulate/systems/character/visuals.h"
#include "simulate/systems/joints/model.h"

namespace kiln::character {

namespace {

class CharacterModule final : public ModuleOf<View, Arrays> {
 public:
  explicit CharacterModule(const CharacterModel& model) : model_(model) {}

  void set_up(Parts& arrays, Storage& storage) override {
    check_world_size(storage.engine().sizes.envs, model_.waypoint_count, "waypoints");
    arrays.get<Arrays>().waypoint_count = model_.waypoint_count;
  }

  void start(int /*env*/, const Params& params) override {
    copy_params(params_of(params).all, episode_.character_params);
    copy_params(params_of(params).waypoints, episode_.waypoints);
    for (const joints::JointParams& joint : joints::params_of(params).all) {
      for (const std::int32_t column : {joint.body_a, joint.body_b}) {
        if (!is_mover(episode_, column)) continue;
        episode_.character_params[column - episode_.sizes.movers.first].jointed = true;
      }
    }
  }
  void settle() override { start_characters(episode_); }
  bool is_sound() const override { return characters_fit(episode_); }

  void fetch(int env, Cadence cadence) override {
    if (cadence == Cadence::frame) fetch_arrays(env, &Arrays::characters);
  }

  void channels(ChannelWriter& channels) const override {
    const ChannelGroup group{
        "characters", {}, Cadence::frame, std::ssize(model_.names), "characters/name"};
    const auto& all = frame_.characters;
    channels.add(group, "grounded", "", [&](int i) { return stored_flag(all[i].grounded != 0); });
    channels.add(group, "sliding", "", [&](int i) { return stored_flag(all[i].sliding != 0); });
    channels.add(group, "ground_body", "", [&](int i) { return Column{all[i].ground_column}; });
    channels.add(group, "ground_normal", "1", [&](int i) { return all[i].ground_normal; });
    channels.add(group, "waypoint", "", [&](int i) { return all[i].waypoint; });
  }

  void labels(Layout& layout) const override {
    layout.name_lists.push_back({"characters/name", model_.names});
  }

 private:
  const CharacterModel& model_;
};

class CharacterSystem final : public System {
 public:
  void add_keys(AddedKeys& keys) const override { keys.add<RootKeys>(); }

  void plan(PlanPhase phase, Planner& planner) const override {
    if (phase != PlanPhase::entries) return;
    for (const Entry& entry : planner.root()[added_keys<RootKeys>().characters])
      plan_character(planner, entry);
  }

  void build(BuildPhase phase, EpisodeDraft& draft) const override {
    if (phase != BuildPhase::movers) return;
    for (const CharacterPlan& plan : plans_of(draft.plan).all) build_character(draft, plan);
  }

  void visuals(const StoredEpisode& episode, Visuals& visuals) const override {
    add_visuals(episode, visuals);
  }

  std::unique_ptr<Module> make_module(const Model& model) const override {
    if (model_of(model).names.empty()) return nullptr;
    return std::make_unique<CharacterModule>(model_of(model));
  }
};

}  // namespace

const System& system() {
  static const CharacterSystem instance;
  return instance;
}

}  // namespace kiln::character
