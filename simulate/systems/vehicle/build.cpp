#include "simulate/systems/vehicle/build.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/elementary.h"
#include "simulate/scene/bodies.h"
#include "simulate/scene/body_keys.h"
#include "simulate/schema/scalar_text.h"
#include "simulate/systems/vehicle/keys.h"

namespace kiln::vehicle {
namespace {

/// Every copy of the body that a vehicle names.
std::vector<const BodyPlan*> find_chassis(const Planner& planner, const SampledEntry& vehicle) {
  const auto& keys = keys_of<VehicleKeys>();
  const std::string& name = vehicle.has(keys.body) ? vehicle[keys.body] : vehicle.entry().name;
  const auto refuse = [&](std::string_view cause, const std::string& remedy) {
    throw InputError(
        vehicle.where(keys.body),
        fmt::format("the chassis '{}' of vehicle '{}' {}", name, vehicle.entry().name, cause),
        remedy);
  };
  std::vector<const BodyPlan*> copies;
  std::vector<std::string_view> known;
  for (const BodyPlan& body : planner.plan.bodies) {
    if (known.empty() || known.back() != body.entry->name) known.push_back(body.entry->name);
    if (body.entry->name == name || planner.model.body_names[body.columns.first] == name) {
      copies.push_back(&body);
    }
  }
  if (copies.empty()) {
    refuse("is not under bodies:",
           vehicle.has(keys.body) ? suggest_name(name, known) : "name a dynamic body with 'body'");
  }
  const SampledEntry body(*copies.front()->entry);
  if (body.option<BodyWord>(keys_of<BodyKeys>().type) != BodyWord::dynamic) {
    refuse("is not dynamic", "remove the body's type");
  }
  if (copies.front()->assembly >= 0) {
    refuse("is fractured", "use a whole body, and join what should break to it");
  }
  for (const VehiclePlan& other : plans_of(planner.plan).all) {
    if (other.column >= copies.front()->columns.first &&
        other.column <= copies.back()->columns.first) {
      refuse("already has wheels", "list all the wheels of a body in one vehicle");
    }
  }
  return copies;
}

/// Reads a wheel's own keys, or else the vehicle's.
class WheelReader {
 public:
  WheelReader(const SampledEntry& own, const SampledEntry& common) : own_(own), common_(common) {}

  WheelParams read(const EpisodeDraft& draft, double chassis_mass, double share_of_mass) const {
    using Keys = WheelSetupKeys;
    constexpr double earth_gravity = 9.81;
    const double weight = share_of_mass * earth_gravity;
    const float radius = number(&Keys::radius, default_wheel_radius);
    const float travel = number(&Keys::travel, radius);
    const float stiffness = number(&Keys::stiffness, 3 * weight / max(travel, 0.01F * radius));
    const double peak_angle = number(&Keys::peak_slip_angle, 8 * pi / 180);
    WheelParams wheel{.position = to_float(own_[keys_.position]),
                      .radius = radius,
                      .width = number(&Keys::width, default_wheel_width_in_radii * radius),
                      .inertia = number(&Keys::inertia, 0.01 * chassis_mass * radius * radius),
                      .travel = travel,
                      .stiffness = stiffness,
                      .damping = number(&Keys::damping, sqrt(stiffness * share_of_mass)),
                      .brake_torque = number(&Keys::brake_torque, 3 * weight * radius),
                      .peak_slip = number(&Keys::peak_slip, 0.1),
                      .peak_slip_tangent = static_cast<float>(sin(peak_angle) / cos(peak_angle)),
                      .drive_share = own_[keys_.driven] ? 1.0F : 0.0F};
    read_tyre(draft, wheel);
    return wheel;
  }

 private:
  float number(NumberKey WheelSetupKeys::* key, double otherwise) const {
    if (own_.has(keys_.setup.*key)) return own_.single(keys_.setup.*key);
    if (common_.has(common_keys_.*key)) return common_.single(common_keys_.*key);
    return static_cast<float>(otherwise);
  }

  void read_tyre(const EpisodeDraft& draft, WheelParams& wheel) const {
    const bool is_own = own_.has(keys_.setup.material);
    if (!is_own && !common_.has(common_keys_.material)) return;
    ColliderParams tyre;
    apply_material(is_own ? material_of(draft, own_, keys_.setup.material)
                          : material_of(draft, common_, common_keys_.material),
                   tyre);
    wheel.has_material = true;
    wheel.static_friction = tyre.static_friction;
    wheel.dynamic_friction = tyre.dynamic_friction;
    wheel.rolling_friction = tyre.rolling_friction;
  }

  const WheelKeys& keys_ = keys_of<WheelKeys>();
  const WheelSetupKeys& common_keys_ = keys_of<CommonWheelKeys>().setup;
  SampledEntry own_;
  SampledEntry common_;
};

/// The vehicle turns about a point level with the middle of the wheels that do not steer, or of all
/// if all steer. The steered wheel farthest from there gives the wheelbase.
void set_ackermann_steering(const SampledEntry& vehicle, std::span<WheelParams> wheels) {
  const auto& keys = keys_of<VehicleKeys>();
  const auto steers = [&](std::size_t i) {
    return SampledEntry(vehicle[keys.wheels][i])[keys_of<WheelKeys>().steered];
  };
  Vec3f all{};
  float fixed_x = 0;
  std::size_t fixed = 0;
  for (std::size_t i = 0; i < wheels.size(); ++i) {
    all += wheels[i].position;
    fixed_x += steers(i) ? 0 : wheels[i].position.x;
    fixed += steers(i) ? 0 : 1;
  }
  if (fixed == wheels.size()) return;
  const Vec3f middle = all / static_cast<float>(wheels.size());
  const float pivot = fixed > 0 ? fixed_x / static_cast<float>(fixed) : middle.x;
  float wheelbase = 0;
  for (std::size_t i = 0; i < wheels.size(); ++i) {
    if (steers(i)) wheelbase = max(wheelbase, abs(wheels[i].position.x - pivot));
  }
  if (!(wheelbase > 1e-3F * wheels[0].radius)) {
    throw InputError(vehicle.where(keys.wheels),
                     fmt::format("vehicle '{}' has no wheelbase to steer by", vehicle.entry().name),
                     "x is forward: put the steered wheels ahead of the others, or behind them");
  }
  for (std::size_t i = 0; i < wheels.size(); ++i) {
    if (!steers(i)) continue;
    WheelParams& wheel = wheels[i];
    wheel.steer_lever = (wheel.position.x - pivot) / wheelbase;
    wheel.steer_offset = vehicle.single(keys.ackermann) * (wheel.position.y - middle.y) / wheelbase;
  }
}

Range add_wheels(EpisodeDraft& draft, const VehiclePlan& plan) {
  const SampledEntry vehicle = draft.sampled(plan);
  std::vector<WheelParams>& all = params_of(draft.episode.params).wheels;
  const Range own{static_cast<std::int32_t>(all.size()),
                  static_cast<std::int32_t>(plan.wheels.size())};
  const double mass = draft.episode.params.bodies[plan.column].mass;
  float driven = 0;
  for (const Instance& wheel : plan.wheels) {
    const WheelReader reader(draft.sampled(wheel), vehicle[keys_of<VehicleKeys>().wheel]);
    all.push_back(reader.read(draft, mass, mass / own.count));
    driven += all.back().drive_share;
  }
  const std::span<WheelParams> wheels = std::span(all).subspan(own.first);
  for (WheelParams& wheel : wheels) wheel.drive_share /= max(driven, 1.0F);
  set_ackermann_steering(vehicle, wheels);
  return own;
}

std::int32_t count_table_rows(const SampledEntry& owner, TableKey key, int least, int most) {
  const Setting& table = owner.setting(key);
  const auto rows = static_cast<std::int32_t>(table.numbers.size() / table.columns);
  if (rows >= least && rows <= most) return rows;
  throw InputError(
      owner.where(key),
      fmt::format("{} has {} entries; it must have {} to {}", key.key->name, rows, least, most),
      fmt::format("write it like {}", key.key->fallback));
}

EngineParams read_engine(const SampledEntry& engine) {
  const auto& keys = keys_of<EngineKeys>();
  EngineParams params{.points = count_table_rows(engine, keys.curve, 2, max_engine_points),
                      .braking = engine.single(keys.braking)};
  for (std::size_t i = 0; i < static_cast<std::size_t>(params.points); ++i) {
    params.speeds[i] = static_cast<float>(engine.component(keys.curve, 2 * i));
    params.torques[i] =
        static_cast<float>(engine.component(keys.curve, 2 * i + 1) * engine[keys.torque_scale]);
    if (i == 0 || params.speeds[i] > params.speeds[i - 1]) continue;
    throw InputError(engine.where(keys.curve), "the speeds of the engine's curve do not rise",
                     "write rows of speed and then torque, from idle to the limit");
  }
  return params;
}

GearboxParams read_gearbox(const SampledEntry& box, float engine_limit) {
  const auto& keys = keys_of<GearboxKeys>();
  const double final_drive = box[keys.final_drive];
  GearboxParams params{.gears = count_table_rows(box, keys.ratios, 1, max_gears),
                       .reverse = static_cast<float>(box[keys.reverse] * final_drive),
                       .shift_up = box.single(keys.shift_up) * engine_limit,
                       .shift_down = box.single(keys.shift_down) * engine_limit,
                       .shift_time = box.single(keys.shift_time)};
  for (std::int32_t i = 0; i < params.gears; ++i) {
    params.ratios[i] = static_cast<float>(box.component(keys.ratios, i) * final_drive);
    if (i == 0 || params.ratios[i] < params.ratios[i - 1]) continue;
    throw InputError(box.where(keys.ratios), "the gear ratios do not fall",
                     "list them from the first gear, which has the largest, to the top gear");
  }
  return params;
}

}  // namespace

void plan_vehicle(Planner& planner, const Entry& entry) {
  const auto& keys = keys_of<VehicleKeys>();
  const SampledEntry vehicle(entry);
  if (vehicle[keys.wheels].empty()) {
    throw InputError(vehicle.where(keys.wheels),
                     fmt::format("vehicle '{}' has no wheels", entry.name),
                     "add some, such as 'front_left: {position: [1.3, 0.8, -0.3], steered: true}'");
  }
  VehicleModel& model = model_of(planner.model);
  planner.model.features.queries_at_start = planner.model.features.rows_on_any_body = true;
  const std::vector<const BodyPlan*> copies = find_chassis(planner, vehicle);
  Planner::check_count(
      std::ssize(model.wheel_names) + std::ssize(copies) * std::ssize(vehicle[keys.wheels]), entry,
      "wheels");
  for (std::size_t copy = 0; copy < copies.size(); ++copy) {
    const std::string name =
        copies.size() > 1 ? fmt::format("{}/{}", entry.name, copy) : entry.name;
    const std::string path = "vehicles." + name;
    VehiclePlan plan{planner.add_instance(entry, path), copies[copy]->columns.first,
                     planner.add_input(path + ".throttle", "1"),
                     planner.add_input(path + ".brake", "1"),
                     planner.add_input(path + ".steer", "rad")};
    for (const Entry& wheel : vehicle[keys.wheels]) {
      plan.wheels.push_back(planner.add_instance(wheel, path + ".wheels." + wheel.name));
      model.wheel_names.push_back(name + "/" + wheel.name);
    }
    model.names.push_back(name);
    plans_of(planner.plan).all.push_back(std::move(plan));
  }
}

void build_vehicle(EpisodeDraft& draft, const VehiclePlan& plan) {
  const auto& keys = keys_of<VehicleKeys>();
  const SampledEntry vehicle = draft.sampled(plan);
  Params& params = draft.episode.params;
  params.inputs[plan.throttle_input] = vehicle.single(keys.throttle);
  params.inputs[plan.brake_input] = vehicle.single(keys.brake);
  params.inputs[plan.steer_input] = vehicle.single(keys.steer);
  const EngineParams engine = read_engine(vehicle[keys.engine]);
  VehicleParams built{
      .column = plan.column,
      .wheels = add_wheels(draft, plan),
      .throttle_input = plan.throttle_input,
      .brake_input = plan.brake_input,
      .steer_input = plan.steer_input,
      .max_steer = vehicle.single(keys.max_steer),
      .drag = vehicle.single(keys.drag),
      .engine = engine,
      .gearbox = read_gearbox(vehicle[keys.gearbox], engine.speeds[engine.points - 1])};

  const auto& differential_keys = keys_of<DifferentialKeys>();
  const SampledEntry differential = vehicle[keys.differential];
  const auto type = differential.option<DifferentialWord>(differential_keys.type);
  if (type == DifferentialWord::locked) built.preload = unlimited;
  if (type == DifferentialWord::limited_slip) {
    built.preload = differential.single(differential_keys.preload);
    built.locking = differential.single(differential_keys.locking);
  }
  params_of(params).all.push_back(built);
}

}  // namespace kiln::vehicle
