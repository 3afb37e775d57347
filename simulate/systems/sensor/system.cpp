// IMUs, contact and joint forces, encoders and ray scans, with noise and latency.
#include "simulate/engine/module.h"
#include "simulate/systems/sensor/build.h"
#include "simulate/systems/sensor/keys.h"
#include "simulate/systems/sensor/readings.h"

namespace kiln::sensor {

namespace {

class SensorModule final : public ModuleOf<View, Arrays> {
 public:
  explicit SensorModule(const SensorModel& model) : model_(model) {}

  void set_up(Parts& arrays, Storage& storage) override {
    check_world_size(storage.engine().sizes.envs, model_.sizes.values, "sensor values",
                     INT32_MAX / 2, "lower --envs, or use fewer rays or less latency");
    arrays.get<Arrays>().sensor_sizes = model_.sizes;
  }

  void start(int /*env*/, const Params& params) override {
    copy_params(params_of(params).all, episode_.sensors);
  }
  void settle() override { build_first_samples(episode_); }

  void fetch(int env, Cadence cadence) override {
    if (cadence != Cadence::frame) return;
    fetch_arrays(env, &Envs::envs, &Arrays::sensors);
    for (const SensorParams& sensor : frame_.sensors) {
      fetch_items(env, &Arrays::sensor_values, arrived_sample(sensor, frame_.envs[0].step));
    }
  }

  void channels(ChannelWriter& channels) const override {
    const View& w = frame_;
    for (std::int32_t sensor = 0; sensor < std::ssize(model_.layouts); ++sensor) {
      const SensorLayout& layout = model_.layouts[sensor];
      for (int output = 0; output < count_sensor_outputs(layout.type); ++output) {
        const auto [name, units, values] = sensor_output(layout.type, layout.width, output);
        const ChannelGroup group{"sensors", layout.name, Cadence::frame, values.count};
        if (layout.type == SensorType::rays && output == 1) {
          channels.add(group, name, units, [&](int i) { return Column{column_hit(w, sensor, i)}; });
        } else {
          channels.add(group, name, units,
                       [&](int i) { return sensor_reading(w, sensor, output, i); });
        }
      }
    }
  }

 private:
  const SensorModel& model_;
};

class SensorSystem final : public System {
 public:
  void add_keys(AddedKeys& keys) const override { keys.add<RootKeys>(); }

  void plan(PlanPhase phase, Planner& planner) const override {
    if (phase != PlanPhase::entries) return;
    for (const Entry& entry : planner.root()[added_keys<RootKeys>().sensors])
      plan_sensor(planner, entry);
  }

  void build(BuildPhase phase, EpisodeDraft& draft) const override {
    if (phase != BuildPhase::attached) return;
    for (const SensorPlan& plan : plans_of(draft.plan).all) build_sensor(draft, plan);
  }

  std::unique_ptr<Module> make_module(const Model& model) const override {
    if (model_of(model).layouts.empty()) return nullptr;
    return std::make_unique<SensorModule>(model_of(model));
  }
};

}  // namespace

const System& system() {
  static const SensorSystem instance;
  return instance;
}

}  // namespace kiln::sensor
