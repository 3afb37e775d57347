#include "simulate/systems/character/build.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/elementary.h"
#include "simulate/scene/bodies.h"
#include "simulate/systems/character/keys.h"
#include "simulate/systems/character/shape.h"

namespace kiln::character {
namespace {

std::int64_t count_waypoints(const SampledEntry& character) {
  const auto& keys = keys_of<CharacterKeys>();
  if (!character.has(keys.waypoints)) return 0;
  const Setting& table = character.setting(keys.waypoints);
  if (table.columns != 2 && table.columns != 3) {
    throw InputError(character.where(keys.waypoints), "a waypoint must have two or three numbers",
                     "write rows of x, y, such as [[4, 0], [4, 3]]");
  }
  return static_cast<std::int64_t>(table.numbers.size() / table.columns);
}

void check_character_name(const Planner& planner, const Entry& entry) {
  const auto is_same = [&](const std::string& name) {
    return name.substr(0, name.find('/')) == entry.name;
  };
  if (entry.name != "world" && std::ranges::none_of(planner.model.body_names, is_same)) return;
  throw InputError(entry.mark.location(),
                   fmt::format("a character is a body too, and the name '{}' is taken", entry.name),
                   "rename it");
}

float read_contact_offset(const SampledEntry& character) {
  const auto& keys = keys_of<CharacterKeys>();
  const double radius = character[keys.radius];
  if (!character.has(keys.contact_offset)) return static_cast<float>(radius / 30);
  const double offset = character[keys.contact_offset];
  // Below this, the offset's give is lost in the tolerance of a sweep.
  if (offset >= radius / 1000 && offset <= radius) return static_cast<float>(offset);
  throw InputError(character.where(keys.contact_offset),
                   fmt::format("contact_offset is {:g}; it must be from {:g} to the radius", offset,
                               radius / 1000),
                   "use a few percent of the radius, or leave it out");
}

Range add_waypoints(const SampledEntry& character, const Vec3d& shift,
                    std::vector<Vec3d>& waypoints) {
  const auto& keys = keys_of<CharacterKeys>();
  const Range own{static_cast<std::int32_t>(waypoints.size()),
                  static_cast<std::int32_t>(count_waypoints(character))};
  for (std::int32_t row = 0; row < own.count; ++row) {
    const std::size_t columns = character.setting(keys.waypoints).columns;
    Vec3d point = character[keys.position];
    for (std::size_t axis = 0; axis < columns; ++axis) {
      point[static_cast<int>(axis)] = character.component(keys.waypoints, row * columns + axis);
    }
    waypoints.push_back(point + shift);
  }
  return own;
}

void add_character_body(EpisodeDraft& draft, const CharacterPlan& plan) {
  const auto& keys = keys_of<CharacterKeys>();
  const SampledEntry character = draft.sampled(plan);
  Params& params = draft.episode.params;
  params.bodies[plan.columns.first] = {
      .type = BodyType::kinematic,
      .position = character[keys.position] + plan.shift,
      .orientation = character_orientation(character),
      .velocity = to_float(character[keys.velocity]),
      .colliders = {static_cast<std::int32_t>(params.colliders.size()), 1}};
  ColliderParams collider{.body = plan.columns.first,
                          .shape = character_shape(character),
                          .group = static_cast<std::uint32_t>(character[keys.group]),
                          .mask = static_cast<std::uint32_t>(character[keys.mask])};
  apply_material(material_of(draft, character, keys.material), collider);
  params.colliders.push_back(collider);
}

}  // namespace

void plan_character(Planner& planner, const Entry& entry) {
  check_character_name(planner, entry);
  Model& model = planner.model;
  CharacterModel& own = model_of(model);
  const Copies copies(entry, keys_of<CharacterKeys>().repeat);
  const std::int64_t waypoints = copies.count() * count_waypoints(SampledEntry(entry));
  Planner::check_count(std::ssize(model.body_names) + copies.count(), entry, "bodies");
  Planner::check_count(own.waypoint_count + waypoints, entry, "waypoints");
  if (own.names.empty()) model.movers.first = static_cast<std::int32_t>(model.body_names.size());
  model.movers.count += copies.count();
  model.features.queries_at_start = true;
  model.max_colliders += copies.count();
  own.waypoint_count += static_cast<std::int32_t>(waypoints);
  for (std::int32_t copy = 0; copy < copies.count(); ++copy) {
    const std::string name = copies.name(entry, copy);
    const std::string path = "characters." + name;
    CharacterPlan plan{{planner.add_instance(entry, path),
                        {static_cast<std::int32_t>(model.body_names.size()), 1},
                        copies.grid},
                       planner.add_vector_input(path + ".velocity", "m/s"),
                       planner.add_input(path + ".jump", "1")};
    copies.place(copy, plan);
    model.body_names.push_back(name);
    own.names.push_back(name);
    plans_of(planner.plan).all.push_back(std::move(plan));
  }
}

void build_character(EpisodeDraft& draft, const CharacterPlan& plan) {
  // An upright wall must never count as ground, and a slope of exactly the limit must.
  constexpr double steepest = pi / 2 - 0.02;
  constexpr double slope_slack = 2e-4;
  const auto& keys = keys_of<CharacterKeys>();
  const SampledEntry character = draft.sampled(plan);
  Params& params = draft.episode.params;
  add_character_body(draft, plan);
  for (int axis = 0; axis < 3; ++axis) {
    params.inputs[plan.velocity_input + axis] = static_cast<float>(character[keys.velocity][axis]);
  }
  params.inputs[plan.jump_input] = character.single(keys.jump);
  const double slope = clamp(character[keys.max_slope] + slope_slack, 0.005, steepest);
  params_of(params).all.push_back(
      {.column = plan.columns.first,
       .collider = params.bodies[plan.columns.first].colliders.first,
       .velocity_input = plan.velocity_input,
       .jump_input = plan.jump_input,
       .radius = character.single(keys.radius),
       .height = character.single(keys.height),
       .step_height = character.single(keys.step_height),
       .snap_distance = character.single(keys.snap_distance),
       .contact_offset = read_contact_offset(character),
       .slope_cosine = static_cast<float>(cos(slope)),
       .slope_sine = static_cast<float>(sin(slope)),
       .gravity_scale = character.single(keys.gravity_scale),
       .jump_speed = character.single(keys.jump_speed),
       .mass = character.single(keys.mass),
       .push_force = character.single(keys.push_force),
       .waypoints = add_waypoints(character, plan.shift, params_of(params).waypoints),
       .speed = character.single(keys.speed),
       .waypoint_radius = character.single(keys.waypoint_radius),
       .loop = character[keys.loop]});
}

}  // namespace kiln::character
