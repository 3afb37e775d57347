#include "simulate/systems/plugin/rule_list.h"

#include <vector>

#include "simulate/engine/column_state.h"
#include "simulate/engine/public_state.h"
#include "simulate/geometry/public_values.h"

namespace kiln::plugin {
namespace {

api::Pair::Side side_with(const EnvPlugins& plugins, std::int32_t collider) {
  const std::int32_t column = plugins.w.colliders[collider].column;
  return {static_cast<std::size_t>(column), plugins.model.body_names[column],
          to_public(column_state(plugins.w, plugins.env, column))};
}

void swap_sides(api::Contact& contact) {
  contact.normal = api::Vec3{} - contact.normal;
  contact.surface_velocity = api::Vec3{} - contact.surface_velocity;
}

}  // namespace

void consult_rules(const EnvPlugins& plugins, std::int32_t collider_a, std::int32_t collider_b,
                   api::Contact& contact, bool remembers) {
  const api::Pair::Side a = side_with(plugins, collider_a);
  const api::Pair::Side b = side_with(plugins, collider_b);
  const std::span<api::Contact::Point> points = contact.points;
  const auto& uses = plugins.uses.rules;
  for (std::size_t i = 0; i < uses.size() && contact.enabled; ++i) {
    const bool names_a = uses[i].names[a.index];
    const bool names_b = uses[i].names[b.index];
    if (!names_a && !names_b) continue;
    const bool is_reversed = names_b && !(names_a && a.index < b.index);
    const api::Pair pair{is_reversed ? b : a, is_reversed ? a : b, plugins.moment()};
    const api::ContactRule& rule = *plugins.objects.rules[i];
    contact.enabled = rule.collides(pair);
    if (!contact.enabled) break;

    std::span<double> memory = plugins.memory(uses[i].memory);
    std::vector<double> copy;
    if (!remembers) memory = copy = {memory.begin(), memory.end()};
    if (is_reversed) swap_sides(contact);
    rule.modify(pair, contact, memory);
    if (is_reversed) swap_sides(contact);
    contact.points = points;
  }
}

bool rules_keep(const EnvPlugins& plugins, std::int32_t owner, const ProbeHit& touch,
                float& static_friction, float& dynamic_friction) {
  api::Contact::Point point{to_public(touch.point), touch.separation + 0.0};
  api::Contact contact{.normal = to_public(touch.normal),
                       .points = {&point, 1},
                       .static_friction = static_friction,
                       .dynamic_friction = dynamic_friction};
  consult_rules(plugins, touch.collider, owner, contact, false);
  static_friction = static_cast<float>(max(contact.static_friction, 0.0));
  dynamic_friction = static_cast<float>(max(contact.dynamic_friction, 0.0));
  return contact.enabled && point.enabled;
}

}  // namespace kiln::plugin
