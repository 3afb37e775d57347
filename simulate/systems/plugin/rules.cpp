// Shows contacts to the rules that name their bodies.
//
// The narrow phase remakes such a contact in every step, so no change outlasts its step.
#include <algorithm>
#include <array>
#include <tuple>
#include <vector>

#include "simulate/engine/contact_graph.h"
#include "simulate/engine/pair_filter.h"
#include "simulate/geometry/public_values.h"
#include "simulate/systems/plugin/rule_list.h"
#include "simulate/systems/plugin/stages.h"

namespace kiln::plugin {
namespace {

/// One contact while rules change it.
class RuledContact {
 public:
  RuledContact(const View& w, std::int32_t slot)
      : w_(w),
        slot_(slot),
        contact_(w.contacts[slot]),
        plugins_(w, contact_.collider_a / w.sizes.colliders),
        origin_(w.placed[contact_.collider_b].position) {
    const Patch<float>& patch = contact_.patch;
    const ColliderFrame<float>& a = w.collider_frames[contact_.collider_a];
    const ColliderFrame<float>& b = w.collider_frames[contact_.collider_b];
    for (int i = 0; i < w.contact_edges[slot].points; ++i) {
      points_[i] = {to_public(origin_ + to_double(patch.points[i].position)),
                    patch.points[i].separation + patch.shift + 0.0};
    }
    first_points_ = points_;
    contact_.flags &= ~Contact::held;
    shown_ = {.normal = to_public(patch.normal),
              .static_friction = sqrt(a.static_friction * b.static_friction),
              .dynamic_friction = sqrt(a.dynamic_friction * b.dynamic_friction),
              .rolling_friction = max(a.rolling_friction, b.rolling_friction),
              .restitution = max(a.restitution, b.restitution),
              .surface_velocity = to_public(a.surface_velocity - b.surface_velocity)};
  }

  void apply_rules() {
    shown_.points = std::span(points_).first(w_.contact_edges[slot_].points);
    consult_rules(plugins_, contact_.collider_a, contact_.collider_b, shown_, true);
    double sum = shown_.static_friction + shown_.dynamic_friction + shown_.rolling_friction +
                 shown_.restitution + length(shown_.normal + shown_.surface_velocity);
    for (const api::Contact::Point& point : shown_.points)
      sum += length(point.position) + point.separation;
    // The solver's clamps would hide a value that is not finite.
    if (!is_finite(sum))
      atomic_min(w_.envs[plugins_.env].fault, w_.colliders[contact_.collider_b].column);
  }

  void store() const {
    ContactEdge& edge = w_.contact_edges[slot_];
    const bool is_adaptive = w_.sizes.features.adaptive;
    const bool was_active = is_adaptive ? edge.may_touch != 0 : edge.colour != no_colour;
    if (is_reshaped()) contact_.flags |= Contact::held;
    edge.points = shown_.enabled ? store_points() : 0;
    if (edge.points == 0) {
      deactivate_manifold(w_, slot_);
      if (!was_active) return;
      // A body that slept on this contact must fall.
      w_.woken[slot_of(edge.body_a)] = w_.woken[slot_of(edge.body_b)] = 1;
      return;
    }
    if (!was_active && !is_adaptive) request_colour(w_, slot_);
    store_frame(w_.modified_frames[slot_].of[0], contact_.collider_a,
                single(shown_.surface_velocity));
    store_frame(w_.modified_frames[slot_].of[1], contact_.collider_b, {});
    if (single(shown_.surface_velocity) == Vec3f{}) return;
    w_.woken[slot_of(edge.body_a)] = w_.woken[slot_of(edge.body_b)] = 1;
  }

 private:
  bool is_reshaped() const {
    const auto is_same = [](const api::Contact::Point& a, const api::Contact::Point& b) {
      return a.enabled == b.enabled && a.separation == b.separation &&
             from_public(a.position) == from_public(b.position);
    };
    return !(single(shown_.normal) == contact_.patch.normal) ||
           !std::ranges::equal(points_, first_points_, is_same);
  }

  /// Stores the enabled points, and returns their count.
  std::int16_t store_points() const {
    Patch<float>& patch = contact_.patch;
    const PatchImpulses<float> former = contact_.impulses;
    std::ranges::fill(contact_.impulses.normal, 0.0F);
    patch = {.offset = patch.offset,
             .normal = single(api::normalized(shown_.normal, to_public(patch.normal))),
             .nearest = unlimited};
    std::int16_t count = 0;
    for (int i = 0; i < w_.contact_edges[slot_].points; ++i) {
      if (!points_[i].enabled) continue;
      const auto separation = static_cast<float>(points_[i].separation);
      contact_.impulses.normal[count] = former.normal[i];
      patch.points[count++] = {to_float(from_public(points_[i].position) - origin_), separation};
      patch.nearest = min(patch.nearest, separation);
    }
    patch.count = count;
    return count;
  }

  /// Two equal materials combine to the same again.
  void store_frame(ColliderFrame<float>& frame, std::int32_t collider,
                   const Vec3f& surface_velocity) const {
    frame = w_.collider_frames[collider];
    frame.static_friction = static_cast<float>(max(shown_.static_friction, 0.0));
    frame.dynamic_friction = static_cast<float>(max(shown_.dynamic_friction, 0.0));
    frame.rolling_friction = static_cast<float>(max(shown_.rolling_friction, 0.0));
    frame.restitution = static_cast<float>(clamp(shown_.restitution, 0.0, 1.0));
    frame.surface_velocity = surface_velocity;
  }

  const View& w_;
  std::int32_t slot_;
  Contact& contact_;
  EnvPlugins plugins_;
  Vec3d origin_;
  std::array<api::Contact::Point, max_manifold_points> points_{}, first_points_{};
  api::Contact shown_;
};

void rule_on_contacts(const View& w, std::int32_t /*item*/) {
  thread_local std::vector<std::int32_t> slots;
  slots.clear();
  for (std::int32_t slot = 0; slot < w.counters[Counter::contact_slots]; ++slot) {
    if (w.contact_edges[slot].points == 0) continue;
    const Contact& contact = w.contacts[slot];
    if ((contact.flags & Contact::modifiable) != 0 &&
        w.envs[contact.collider_a / w.sizes.colliders].running != 0) {
      slots.push_back(slot);
    }
  }
  std::ranges::sort(slots, {}, [&](std::int32_t slot) {
    const Contact& contact = w.contacts[slot];
    return std::tuple(contact.collider_a, contact.collider_b, contact.part);
  });
  for (const std::int32_t slot : slots) {
    RuledContact contact(w, slot);
    contact.apply_rules();
    contact.store();
  }
}

/// `auto` solves just the pairs that the rules have seen and kept. It may collide them again,
/// unless that would lose a change of their points, or give a mesh's manifold that no rule has
/// seen.
void choose_ruled_pair(const View& w, std::int32_t slot) {
  Contact& contact = w.contacts[slot];
  if (contact.part != 0 || (contact.flags & Contact::modifiable) == 0 || contact.collider_a < 0)
    return;
  const bool collides = is_collidable(w, contact);
  bool is_kept = false;
  for (std::int32_t part = slot; part >= 0; part = w.contacts[part].next_part) {
    if (w.contact_edges[part].points == 0) w.contacts[part].patch.count = 0;
    is_kept = is_kept || (collides && w.contact_edges[part].points > 0);
  }
  if ((contact.flags & Contact::mesh) != 0) contact.flags |= Contact::held;
  set_may_touch(w, slot, is_kept);
  for (std::int32_t part = slot; part >= 0 && is_held(contact); part = w.contacts[part].next_part) {
    Contact& own = w.contacts[part];
    own.flags |= Contact::held;
    own.range = unlimited;
    own.patch.offset =
        to_float(w.placed[own.collider_b].position - w.placed[own.collider_a].position);
  }
}

}  // namespace

void apply_contact_rules(Executor& run) {
  if (run.read(&Arrays::plugin_sizes).rules == 0) return;
  run.once<rule_on_contacts>();
  if (run.sizes().features.adaptive) run.for_each<choose_ruled_pair>(all_contacts(run), Cost::tiny);
}

}  // namespace kiln::plugin
