// Wheels, an engine and brakes on a dynamic body.
#include "simulate/engine/module.h"
#include "simulate/systems/vehicle/build.h"
#include "simulate/systems/vehicle/keys.h"
#include "simulate/systems/vehicle/vehicle.h"
#include "simulate/systems/vehicle/visuals.h"

namespace kiln::vehicle {

namespace {

class VehicleModule final : public ModuleOf<View, Arrays> {
 public:
  explicit VehicleModule(const VehicleModel& model) : model_(model) {}

  bool follows_any_clock() const override { return true; }

  void set_up(Parts& arrays, Storage& storage) override {
    Arrays& w = arrays.get<Arrays>();
    w.vehicle_count = static_cast<std::int32_t>(model_.names.size());
    w.wheel_count = static_cast<std::int32_t>(model_.wheel_names.size());
    check_world_size(storage.engine().sizes.envs, w.wheel_count, "wheels", most_slots);
  }

  void start(int /*env*/, const Params& params) override {
    copy_params(params_of(params).all, episode_.vehicle_params);
    copy_params(params_of(params).wheels, episode_.wheel_params);
  }
  void settle() override { start_vehicles(episode_); }
  bool is_sound() const override { return vehicles_fit(episode_); }

  void fetch(int env, Cadence cadence) override {
    if (cadence == Cadence::frame) fetch_arrays(env, &Arrays::vehicles, &Arrays::wheels);
  }

  void channels(ChannelWriter& channels) const override {
    const Arrays& w = frame_;
    const ChannelGroup vehicles{
        "vehicles", {}, Cadence::frame, std::ssize(model_.names), "vehicles/name"};
    channels.add(vehicles, "speed", "m/s", [&](int i) { return w.vehicles[i].speed; });
    channels.add(vehicles, "gear", "", [&](int i) { return w.vehicles[i].gear; });
    channels.add(vehicles, "engine_speed", "rad/s",
                 [&](int i) { return w.vehicles[i].engine_speed; });

    const ChannelGroup wheels{
        "wheels", {}, Cadence::frame, std::ssize(model_.wheel_names), "wheels/name"};
    const auto add = [&](std::string_view name, std::string_view units, auto member) {
      channels.add(wheels, name, units, [&](int i) { return w.wheels[i].*member; });
    };
    add("position", "m", &WheelState::position);
    add("orientation", "1", &WheelState::orientation);
    add("spin", "rad/s", &WheelState::spin);
    add("steer", "rad", &WheelState::steer);
    add("compression", "m", &WheelState::compression);
    add("load", "N", &WheelState::load);
    add("force", "N", &WheelState::force);
    add("slip_ratio", "1", &WheelState::slip_ratio);
    add("slip_angle", "rad", &WheelState::slip_angle);
    channels.add(wheels, "grounded", "",
                 [&](int i) { return stored_flag(w.wheels[i].ground_column >= 0); });
    channels.add(wheels, "ground_body", "",
                 [&](int i) { return Column{w.wheels[i].ground_column}; });
  }

  void labels(Layout& layout) const override {
    layout.name_lists.push_back({"vehicles/name", model_.names});
    layout.name_lists.push_back({"wheels/name", model_.wheel_names});
  }

 private:
  const VehicleModel& model_;
};

class VehicleSystem final : public System {
 public:
  void add_keys(AddedKeys& keys) const override { keys.add<RootKeys>(); }

  void plan(PlanPhase phase, Planner& planner) const override {
    if (phase != PlanPhase::entries) return;
    for (const Entry& entry : planner.root()[added_keys<RootKeys>().vehicles])
      plan_vehicle(planner, entry);
  }

  void build(BuildPhase phase, EpisodeDraft& draft) const override {
    if (phase != BuildPhase::movers) return;
    for (const VehiclePlan& plan : plans_of(draft.plan).all) build_vehicle(draft, plan);
  }

  void visuals(const StoredEpisode& episode, Visuals& visuals) const override {
    add_visuals(episode, visuals);
  }

  std::unique_ptr<Module> make_module(const Model& model) const override {
    if (model_of(model).names.empty()) return nullptr;
    return std::make_unique<VehicleModule>(model_of(model));
  }
};

}  // namespace

const System& system() {
  static const VehicleSystem instance;
  return instance;
}

}  // namespace kiln::vehicle
