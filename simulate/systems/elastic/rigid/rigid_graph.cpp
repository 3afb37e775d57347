#include "simulate/engine/pair_filter.h"
#include "simulate/systems/elastic/island/rigid_side.h"

namespace kiln::elastic {

bool RigidGraph::is_solvable(std::int32_t slot) const {
  if (is_forecast_) return w_.bodies[slot].type == BodyType::dynamic;
  if (w_.bodies[slot].type != BodyType::dynamic || w_.awake[slot] == 0) return false;
  // The passes of `tgs` keep a robot in its joints' coordinates.
  return !w_.body_params[slot].articulated || method_of(w_, slot) == IslandMethod::direct;
}

std::span<const RigidGraph::Link> RigidGraph::links_of(std::int32_t slot) {
  if (!is_built_) {
    const auto add = [&](BodyEnd a, BodyEnd b, std::int64_t order, std::int32_t contact,
                         std::int32_t joint) {
      if (is_writable(a)) links_.push_back({a, slot_of(b), order, contact, joint});
      if (is_writable(b)) links_.push_back({b, slot_of(a), order, contact, joint});
    };
    for (const std::int32_t contact : slots_) {
      if (!is_collidable(w_, w_.contacts[contact])) continue;
      add(w_.contact_edges[contact].body_a, w_.contact_edges[contact].body_b,
          static_cast<std::int64_t>(contact_key(w_, w_.contacts[contact])), contact, -1);
    }
    const std::int32_t count = w_.sizes.joint_constraints;
    for (std::int32_t i = 0; i < count; ++i) {
      const JointConstraint& joint = w_.joint_constraints[env_ * count + i];
      if (joint.acts) add(joint.body_a, joint.body_b, i - count, -1, env_ * count + i);
    }
    std::ranges::sort(links_, {},
                      [](const Link& link) { return std::pair(link.body, link.order); });
    is_built_ = true;
  }
  return std::ranges::equal_range(links_, slot, {}, &Link::body);
}

bool RigidGraph::add_group(std::int32_t slot, std::vector<std::int32_t>& solved) {
  constexpr std::size_t most_bodies = 256;
  if (solved.size() >= most_bodies) return false;
  std::vector<std::int32_t> queue;
  const auto add = [&](std::int32_t body) {
    const auto at = std::ranges::lower_bound(solved, body);
    if (!is_solvable(body) || (at != solved.end() && *at == body)) return;
    solved.insert(at, body);
    queue.push_back(body);
  };
  add(slot);
  for (std::size_t i = 0; i < queue.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows.
    for (const Link& link : links_of(queue[i])) {
      // Half of the room is left for bodies that are touched later.
      if (link.joint >= 0 ||
          (w_.contact_edges[link.contact].may_touch != 0 && solved.size() < most_bodies / 2))
        add(link.other);
    }
  }
  return true;
}

void RigidGraph::constraints_of(std::span<const std::int32_t> solved,
                                std::vector<std::int32_t>& contacts,
                                std::vector<std::int32_t>& joints) {
  for (const std::int32_t slot : solved) {
    for (const Link& link : links_of(slot)) {
      if (link.other < slot && std::ranges::binary_search(solved, link.other)) continue;
      link.joint >= 0 ? joints.push_back(link.joint) : contacts.push_back(link.contact);
    }
  }
}

}  // namespace kiln::elastic
