// Lays out the contacts of links, ahead of the coloured ones. An env's lie in one lane of a run of
// blocks, in the order of their keys.
#include "core/sort.h"
#include "simulate/articulation/robot_lanes.h"
#include "simulate/stages.h"

namespace kiln {
namespace {

KILN_INLINE bool is_link_contact(const Link& link) {
  return link.colour == robot_colour && link.points > 0;
}

KILN_INLINE std::int32_t env_of_contact(const Arrays& w, const Link& link) {
  return w.sizes.env_of(slot_of(link.body_b), w.sizes.bodies);
}

KILN_HOST_DEVICE void count_link_contact(const Arrays& w, std::int32_t slot) {
  const Link link = w.links[slot];
  if (!is_link_contact(link)) return;
  const std::int32_t env = env_of_contact(w, link);
  if (is_env_running(w, env)) atomic_add(w.link_contacts[env].count, 1);
}

/// Leaves the counts at 0, for the rows to be filled.
KILN_HOST_DEVICE void reserve_link_rows(const Arrays& w, std::int32_t block) {
  Range* contacts = &w.link_contacts[block * block_lanes];
  std::int32_t most = 0;
  for (int lane = 0; lane < block_lanes; ++lane) most = max(most, contacts[lane].count);
  const std::int32_t first = atomic_add(w.counters[Counter::link_rows], most * block_lanes);
  for (int lane = 0; lane < block_lanes; ++lane) contacts[lane] = {first + lane, 0};
}

KILN_HOST_DEVICE void fill_link_row(const Arrays& w, std::int32_t slot) {
  const Link link = w.links[slot];
  if (!is_link_contact(link)) return;
  const std::int32_t env = env_of_contact(w, link);
  if (!is_env_running(w, env)) return;
  Range& contacts = w.link_contacts[env];
  w.row_ends[contacts.first + atomic_add(contacts.count, 1) * block_lanes] = {
      link.body_a, link.body_b, slot, link.points, 0};
}

KILN_HOST_DEVICE void sort_link_rows(const Arrays& w, std::int32_t env) {
  const Range contacts = w.link_contacts[env];
  const auto row = [&](std::int32_t i) -> RowEnds& {
    return w.row_ends[contacts.first + i * block_lanes];
  };
  sort_by_key(contacts.count, row, [&](const RowEnds& ends) {
    const Contact& contact = w.contacts[ends.contact];
    return static_cast<std::uint64_t>(contact.collider_a) << 34 |
           static_cast<std::uint64_t>(contact.collider_b) << 4 | contact.part;
  });
  const RobotLanes<float> r(w, env);
  for (std::int32_t i = 0; i < contacts.count; ++i) {
    for (int side = 0; side < 2; ++side) {
      const std::int32_t link = link_at(w, env, side == 0 ? row(i).body_a : row(i).body_b);
      if (link >= 0) r.put(r.links[link].touched, 1);
    }
  }
}

/// Fills the lanes that have fewer contacts with copies that act on nothing.
KILN_HOST_DEVICE void pad_link_rows(const Arrays& w, std::int32_t block) {
  const Range* contacts = &w.link_contacts[block * block_lanes];
  Range longest = contacts[0];
  for (int lane = 1; lane < block_lanes; ++lane) {
    if (contacts[lane].count > longest.count) longest = contacts[lane];
  }
  const BodyEnd world = read_only_end(w.sizes.world_slot());
  for (int lane = 0; lane < block_lanes; ++lane) {
    for (std::int32_t i = contacts[lane].count; i < longest.count; ++i) {
      w.row_ends[contacts[lane].first + i * block_lanes] = {
          world, world, ~w.row_ends[longest.first].contact, 1, 0};
    }
  }
}

}  // namespace

void list_link_contacts(Executor& run) {
  const Items blocks = Items::fixed(Sizes::padded(run.data().sizes.envs) / block_lanes);
  run.for_each<count_link_contact>(all_contacts(), Cost::tiny);
  run.for_each<reserve_link_rows>(blocks, Cost::light);
  run.for_each<fill_link_row>(all_contacts(), Cost::tiny);
  run.for_each<sort_link_rows>(Items::fixed(run.data().sizes.envs), Cost::light);
  run.for_each<pad_link_rows>(blocks, Cost::light);
}

}  // namespace kiln
