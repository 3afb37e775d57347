// Robots in reduced coordinates. Their exchange is named "robot_joints", and holds AxisExchanges.
#include <fmt/core.h>
#include <utility>

#include "simulate/engine/module.h"
#include "simulate/systems/articulation/build.h"
#include "simulate/systems/articulation/channels.h"
#include "simulate/systems/articulation/keys.h"
#include "simulate/systems/articulation/visuals.h"

namespace kiln::articulation {

namespace {

void declare_robot_channels(ChannelWriter& channels, const RobotLayout& robot, const View& w) {
  const RobotNames names(robot);
  const ChannelGroup joints{"robots", robot.name, Cadence::frame, robot.axes.count, names.joints};
  const auto axis = [&](int i) -> auto& { return w.robot_axes[robot.axes.first + i]; };
  if (robot.axes.count > 0) {
    channels.add(joints, "position", "rad or m", [&](int i) { return axis(i).position; });
    channels.add(joints, "velocity", "rad/s or m/s",
                 [&](int i) { return axis(i).memory.velocity; });
    channels.add(joints, "effort", "N m or N", [&](int i) { return axis(i).effort; });
  }
  RobotMatrices matrices(robot, w);
  const std::int64_t count = matrices.coordinates();
  const std::array<std::int64_t, 2> inner{6, count};
  ChannelGroup group{"robots", robot.name, Cadence::frame, count, names.coordinates};
  if (robot.records_gravity_torque) {
    channels.add(group, "gravity_torque", "N m or N",
                 [&](int i) { return matrices.gravity_torque(i); });
  }
  if (robot.records_mass_matrix) {
    group.items = count * count;
    group.inner = std::span(inner).last(1);
    channels.add(group, "mass_matrix", "kg m^2, kg m or kg",
                 [&](int i) { return matrices.mass_matrix(i); });
  }
  if (robot.records_jacobian) {
    group = {"robots",    robot.name, Cadence::frame, count * 6 * robot.links.count,
             names.links, inner};
    channels.add(group, "jacobian", "m or 1", [&](int i) { return matrices.jacobian(i); });
  }
}

class RobotModule final : public ModuleOf<View, Arrays> {
 public:
  explicit RobotModule(const RobotModel& model) : model_(model) {}

  void set_up(Parts& arrays, Storage& storage) override {
    Arrays& w = arrays.get<Arrays>();
    w.robot_sizes = model_.sizes;
    w.robots = model_.view_through([&](const auto& items) { return storage.constant(items); });
  }

  void list_arrays(Parts& arrays, ArrayList& list) override {
    arrays.get<Arrays>().exchanged_axes =
        has_exchange_ ? static_cast<std::int32_t>(model_.joint_axes()) : 0;
    ModuleOf::list_arrays(arrays, list);
  }

  void start(int /*env*/, const Params& params) override {
    copy_params(params_of(params).axes, episode_.robot_axis_params);
    for (std::int32_t axis = 0; axis < model_.sizes.axes; ++axis) {
      const RobotAxisParams& own = episode_.robot_axis_params[axis];
      episode_.robot_axes[axis] = {own.position, {own.velocity}};
    }
  }

  void fetch(int env, Cadence cadence) override {
    if (cadence != Cadence::frame) return;
    fetch_arrays(env, &Envs::envs, &Bodies::bodies, &Arrays::robot_axis_params,
                 &Arrays::robot_axes);
  }

  void channels(ChannelWriter& channels) const override {
    for (const RobotLayout& robot : model_.layouts) declare_robot_channels(channels, robot, frame_);
  }

  void labels(Layout& layout) const override {
    for (const RobotLayout& robot : model_.layouts) list_robot_names(robot, layout);
  }

  std::optional<std::span<std::byte>> exchange(std::string_view name, bool exports) override {
    if (name != "robot_joints") return {};
    if (!std::exchange(has_exchange_, true)) host_->resize_arrays();
    if (exports) host_->request(*this, static_cast<std::int32_t>(RobotRequest::export_axes));
    return bytes_of(device_.axis_exchange);
  }

  void import_exchange() override {
    host_->request(*this, static_cast<std::int32_t>(RobotRequest::import_axes));
    const std::int32_t refused = download_item(host_->memory(), device_.counters, Counter::refused);
    if (refused == no_fault) return;
    throw InputError({}, fmt::format("item {} of the robots' joints is not finite", refused), "");
  }

 private:
  const RobotModel& model_;
  bool has_exchange_ = false;
};

class RobotSystem final : public System {
 public:
  void add_keys(AddedKeys& keys) const override { keys.add<RootKeys>(); }

  void load_files(const Key& key, Entry& entry, AssetSource& source, Scene& scene,
                  SceneSettings& settings) const override {
    if (&key == added_keys<RootKeys>().robots.key)
      settings.robots.push_back(source.load_robot(entry, scene));
  }

  void plan(PlanPhase phase, Planner& planner) const override {
    if (phase == PlanPhase::links)
      plan_robots(planner, planner.root()[added_keys<RootKeys>().robots]);
    if (phase != PlanPhase::entries) return;
    plan_link_joints(planner);
    Model& model = planner.model;
    RobotSizes& n = model_of(model).sizes;
    n.first_constraint = std::exchange(model.joint_constraints, model.joint_constraints + n.links);
    n.first_axis_constraint =
        std::exchange(model.axis_constraints, model.axis_constraints + n.axes);
  }

  void build(BuildPhase phase, EpisodeDraft& draft) const override {
    if (phase != BuildPhase::links) return;
    for (const RobotPlan& plan : plans_of(draft.plan).all) build_robot(draft, plan);
  }

  void visuals(const StoredEpisode& episode, Visuals& visuals) const override {
    add_visuals(episode, visuals);
  }

  std::unique_ptr<Module> make_module(const Model& model) const override {
    if (model_of(model).layouts.empty()) return nullptr;
    return std::make_unique<RobotModule>(model_of(model));
  }
};

}  // namespace

const System& system() {
  static const RobotSystem instance;
  return instance;
}

}  // namespace kiln::articulation
