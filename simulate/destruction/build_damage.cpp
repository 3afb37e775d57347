#include "simulate/destruction/build_damage.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "simulate/rigid/event_keys.h"

namespace kiln {
namespace {

std::optional<DamageType> damage_type(const Drawn& event) {
  const std::vector<std::string_view> types = split_words(DamageKeys::types);
  const auto found = std::ranges::find(types, event.setting(keys_of<EventKeys>().type).words[0]);
  if (found == types.end()) return std::nullopt;
  return static_cast<DamageType>(found - types.begin());
}

Range damaged_columns(Planner& planner, const Drawn& event) {
  const TextKey key = keys_of<EventKeys>().body;
  if (!event.has(key)) return {0, INT32_MAX};
  const Range columns = planner.find_bodies(event[key], event.where(key));
  const auto holds_them = [&](const DestructibleLayout& layout) {
    return layout.bodies.first <= columns.first && columns.first < layout.bodies.end();
  };
  if (std::ranges::any_of(planner.model.destructibles, holds_them)) return columns;
  throw InputError(event.where(key), fmt::format("'{}' cannot be damaged", event[key]),
                   "name a dynamic body whose asset is fractured");
}

Vec3d damage_direction(const Drawn& event, DamageType type) {
  const DamageKeys& keys = keys_of<EventKeys>().damage;
  if (type == DamageType::radial) return {};
  if (type == DamageType::capsule) return event[keys.end] - event[keys.position];
  const VectorKey key = type == DamageType::shear ? keys.direction : keys.normal;
  if (length(event[key]) > 1e-12) return normalized(event[key]);
  throw InputError(event.where(key), fmt::format("{} is zero", key.key->name), "give a direction");
}

}  // namespace

bool is_damage_event(const Entry& event) { return damage_type(Drawn(event)).has_value(); }

void plan_damage(Planner& planner, const Entry& entry) {
  const DamageKeys& keys = keys_of<EventKeys>().damage;
  const Drawn event(entry);
  if (!event.has(keys.radius) &&
      (damage_type(event) != DamageType::plane || event.has(keys.inner_radius))) {
    throw InputError(event.where(), fmt::format("event '{}' needs 'radius'", entry.name),
                     "say how far it reaches, such as 'radius: 0.5'");
  }
  planner.plan.events.push_back(
      {planner.add_instance(entry, "events." + entry.name), damaged_columns(planner, event)});
  ++planner.model.damage_count;
}

void build_damage(EpisodeDraft& draft, const EventPlan& plan) {
  const DamageKeys& keys = keys_of<EventKeys>().damage;
  const Drawn event = draft.drawn(plan);
  const DamageType type = damage_type(event).value_or(DamageType::radial);
  const float radius = event.has(keys.radius) ? event.single(keys.radius) : unlimited;
  float inner_radius = type == DamageType::plane ? radius : radius / 2;
  if (event.has(keys.inner_radius)) inner_radius = event.single(keys.inner_radius);
  if (inner_radius > radius) {
    throw InputError(event.where(keys.inner_radius),
                     fmt::format("inner_radius is {:g}, above radius, {:g}", inner_radius, radius),
                     "for damage that does not fade, make them equal");
  }
  draft.episode.params.damages.push_back(
      {.type = type,
       .step = step_at(event[keys_of<EventKeys>().time], draft.model.dt),
       .columns = plan.targets,
       .position = event[keys.position],
       .direction = damage_direction(event, type),
       .radius = radius,
       .inner_radius = inner_radius,
       .damage = event.single(keys.damage)});
}

}  // namespace kiln
