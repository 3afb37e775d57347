// Joints between bodies, in maximal coordinates.
#include "simulate/engine/module.h"
#include "simulate/systems/joints/arrays.h"
#include "simulate/systems/joints/build.h"
#include "simulate/systems/joints/colours.h"
#include "simulate/systems/joints/keys.h"

#include <utility>

namespace kiln::joints {

namespace {

class JointModule final : public ModuleOf<View, Arrays> {
 public:
  explicit JointModule(const JointModel& model) : model_(model) {}

  bool follows_any_clock() const override { return true; }

  void set_up(Parts& arrays, Storage& /*storage*/) override {
    Arrays& w = arrays.get<Arrays>();
    w.joint_count = static_cast<std::int32_t>(model_.names.size());
    w.first_joint_constraint = model_.first_constraint;
    w.first_joint_axis = model_.first_axis;
  }

  void list_arrays(Parts& arrays, ArrayList& list) override {
    arrays.get<Arrays>().joint_colours = colours_;
    ModuleOf::list_arrays(arrays, list);
  }

  void start(int /*env*/, const Params& params) override {
    if (!std::exchange(is_coloured_, true)) {
      JointColours coloured = colour_joints(params, device_.sizes.envs);
      upload(host_->memory(), device_.joint_order, 0, coloured.order);
      colours_ = std::move(coloured.colours);
      host_->resize_arrays();
    }
    copy_params(params_of(params).all, episode_.joint_params);
    for (std::int32_t joint = 0; joint < episode_.joint_count; ++joint) {
      const JointParams& own = episode_.joint_params[joint];
      JointState& state = episode_.joints[joint];
      for (int k = 0; k < joint_coordinate_count; ++k) {
        state.target[k] = own.axes[k].drive.target;
        state.target_velocity[k] = own.axes[k].drive.target_velocity;
      }
      episode_.joint_loads[joint].rows = joint_row_set(own, state);
    }
  }

  bool is_sound() const override {
    return std::ranges::all_of(episode_.joint_loads, [](const JointLoad& load) {
      return load.rows.locks >> lockable_coordinates == 0;
    });
  }

  void fetch(int env, Cadence cadence) override {
    if (cadence == Cadence::frame) fetch_arrays(env, &Arrays::joint_loads);
  }

  void channels(ChannelWriter& channels) const override {
    const Arrays& w = frame_;
    const ChannelGroup group{"joints", {}, Cadence::frame, std::ssize(model_.names), "joints/name"};
    channels.add(group, "force", "N", [&](int i) { return w.joint_loads[i].force; });
    channels.add(group, "torque", "N m", [&](int i) { return w.joint_loads[i].torque; });
    channels.add(group, "broken", "",
                 [&](int i) { return stored_flag(w.joint_loads[i].broken != 0); });
  }

  void labels(Layout& layout) const override {
    layout.name_lists.push_back({"joints/name", model_.names});
  }

 private:
  const JointModel& model_;
  bool is_coloured_ = false;
  std::vector<Range> colours_;
};

class JointSystem final : public System {
 public:
  void add_keys(AddedKeys& keys) const override { keys.add<RootKeys>(); }

  void plan(PlanPhase phase, Planner& planner) const override {
    if (phase != PlanPhase::entries) return;
    for (const Entry& entry : planner.root()[added_keys<RootKeys>().joints])
      plan_joint(planner, entry);
    JointModel& own = model_of(planner.model);
    const auto count = static_cast<std::int32_t>(own.names.size());
    own.first_constraint =
        std::exchange(planner.model.joint_constraints, planner.model.joint_constraints + count);
    own.first_axis = std::exchange(planner.model.axis_constraints,
                                   planner.model.axis_constraints + count * joint_coordinate_count);
  }

  void build(BuildPhase phase, EpisodeDraft& draft) const override {
    if (phase != BuildPhase::attached) return;
    for (const JointPlan& plan : plans_of(draft.plan).all) build_joint(draft, plan);
  }

  std::unique_ptr<Module> make_module(const Model& model) const override {
    if (model_of(model).names.empty()) return nullptr;
    return std::make_unique<JointModule>(model_of(model));
  }
};

}  // namespace

const System& system() {
  static const JointSystem instance;
  return instance;
}

}  // namespace kiln::joints
