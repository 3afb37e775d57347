// Shows contacts to the rules that name their bodies.
//
// The narrow phase remakes such a contact in every step, so no change outlasts its step.
#include <algorithm>
#include <array>
#include <tuple>
#include <vector>

#include "simulate/collide/activity.h"
#include "simulate/plugin/convert.h"
#include "simulate/plugin/hooks.h"
#include "simulate/plugin/rule_list.h"

namespace kiln {
namespace {

/// One contact while rules change it.
class RuledContact {
 public:
  RuledContact(const Arrays& w, std::int32_t slot)
      : w_(w),
        slot_(slot),
        contact_(w.contacts[slot]),
        plugins_(w, contact_.collider_a / w.sizes.colliders),
        origin_(w.placed[contact_.collider_b].position) {
    const Patch<float>& patch = contact_.patch;
    const ColliderFrame<float>& a = w.collider_frames[contact_.collider_a];
    const ColliderFrame<float>& b = w.collider_frames[contact_.collider_b];
    for (int i = 0; i < w.links[slot].points; ++i) {
      points_[i] = {to_public(origin_ + to_double(patch.points[i].position)),
                    patch.points[i].separation + patch.shift + 0.0};
    }
    shown_ = {.normal = to_public(patch.normal),
              .static_friction = sqrt(a.static_friction * b.static_friction),
              .dynamic_friction = sqrt(a.dynamic_friction * b.dynamic_friction),
              .rolling_friction = max(a.rolling_friction, b.rolling_friction),
              .restitution = max(a.restitution, b.restitution),
              .surface_velocity = to_public(a.surface_velocity - b.surface_velocity)};
  }

  void apply_rules() {
    shown_.points = std::span(points_).first(w_.links[slot_].points);
    consult_rules(plugins_, contact_.collider_a, contact_.collider_b, shown_, true);
    double sum = shown_.static_friction + shown_.dynamic_friction + shown_.rolling_friction +
                 shown_.restitution + length(shown_.normal + shown_.surface_velocity);
    for (const api::Contact::Point& point : shown_.points)
      sum += length(point.position) + point.separation;
    // The solver's clamps would hide it.
    if (!is_finite(sum))
      atomic_min(w_.envs[plugins_.env].fault, w_.colliders[contact_.collider_b].column);
  }

  void store() const {
    Link& link = w_.links[slot_];
    const bool was_active = link.colour != no_colour;
    link.points = shown_.enabled ? store_points() : 0;
    if (link.points == 0) {
      deactivate_part(w_, slot_);
      if (!was_active) return;
      // What slept on it must fall.
      w_.nudged[slot_of(link.body_a)] = w_.nudged[slot_of(link.body_b)] = 1;
      return;
    }
    if (!was_active) ask_for_colour(w_, slot_);
    store_frame(w_.ruled_frames[2 * slot_], contact_.collider_a, single(shown_.surface_velocity));
    store_frame(w_.ruled_frames[2 * slot_ + 1], contact_.collider_b, {});
    if (single(shown_.surface_velocity) == Vec3f{}) return;
    w_.nudged[slot_of(link.body_a)] = w_.nudged[slot_of(link.body_b)] = 1;
  }

 private:
  /// Returns how many are left.
  std::int16_t store_points() const {
    Patch<float>& patch = contact_.patch;
    const PatchImpulses<float> former = contact_.impulses;
    std::ranges::fill(contact_.impulses.normal, 0.0F);
    patch = {.offset = patch.offset,
             .normal = single(api::normalized(shown_.normal, to_public(patch.normal))),
             .nearest = unlimited};
    std::int16_t count = 0;
    for (int i = 0; i < w_.links[slot_].points; ++i) {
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
  void store_frame(ColliderFrame<float>& frame, std::int32_t collider, const Vec3f& belt) const {
    frame = w_.collider_frames[collider];
    frame.static_friction = static_cast<float>(max(shown_.static_friction, 0.0));
    frame.dynamic_friction = static_cast<float>(max(shown_.dynamic_friction, 0.0));
    frame.rolling_friction = static_cast<float>(max(shown_.rolling_friction, 0.0));
    frame.restitution = static_cast<float>(clamp(shown_.restitution, 0.0, 1.0));
    frame.surface_velocity = belt;
  }

  const Arrays& w_;
  std::int32_t slot_;
  Contact& contact_;
  EnvPlugins plugins_;
  Vec3d origin_;
  std::array<api::Contact::Point, max_manifold_points> points_;
  api::Contact shown_;
};

void rule_on_contacts(const Arrays& w, std::int32_t /*item*/) {
  thread_local std::vector<std::int32_t> slots;
  slots.clear();
  for (std::int32_t slot = 0; slot < w.counters[Counter::contact_slots]; ++slot) {
    if (w.links[slot].points == 0) continue;
    const Contact& contact = w.contacts[slot];
    if ((contact.flags & Contact::ruled) != 0 &&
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

}  // namespace

void apply_contact_rules(Executor& run) {
  if (run.data().sizes.plugins.rules > 0) run.once<rule_on_contacts>();
}

}  // namespace kiln
