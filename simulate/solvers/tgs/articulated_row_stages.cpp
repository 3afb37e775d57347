// Lays out the contacts of links, ahead of the coloured ones. An env's lie in one lane of a run of
// blocks, in the order of their keys.
#include "core/sort.h"
#include "simulate/solvers/tgs/stages.h"

namespace kiln::tgs {
namespace {

KILN_INLINE bool is_link_contact(const ContactEdge& edge) {
  return edge.colour == articulated_colour && edge.points > 0;
}

KILN_INLINE std::int32_t env_of_contact(const Envs& w, const ContactEdge& edge) {
  return w.sizes.env_of(slot_of(edge.body_b), w.sizes.bodies);
}

KILN_HOST_DEVICE void clear_link_rows(const Arrays& w, std::int32_t env) {
  w.articulated_rows[env] = {};
}

KILN_HOST_DEVICE void count_link_contact(const View& w, std::int32_t slot) {
  const ContactEdge edge = w.contact_edges[slot];
  if (!is_link_contact(edge)) return;
  const std::int32_t env = env_of_contact(w, edge);
  if (is_env_running(w, env)) atomic_add(w.articulated_rows[env].count, 1);
}

/// Leaves the counts at 0, for the rows to be filled.
KILN_HOST_DEVICE void reserve_link_rows(const Arrays& w, std::int32_t block) {
  Range* contacts = &w.articulated_rows[block * block_lanes];
  std::int32_t most = 0;
  for (int lane = 0; lane < block_lanes; ++lane) most = max(most, contacts[lane].count);
  const std::int32_t first =
      atomic_add(w.row_counters[RowCounter::articulated_rows], most * block_lanes);
  for (int lane = 0; lane < block_lanes; ++lane) contacts[lane] = {first + lane, 0};
}

KILN_HOST_DEVICE void fill_link_row(const View& w, std::int32_t slot) {
  const ContactEdge edge = w.contact_edges[slot];
  if (!is_link_contact(edge)) return;
  const std::int32_t env = env_of_contact(w, edge);
  if (!is_env_running(w, env)) return;
  Range& contacts = w.articulated_rows[env];
  w.row_ends[contacts.first + atomic_add(contacts.count, 1) * block_lanes] = {
      edge.body_a, edge.body_b, slot, edge.points, 0};
}

KILN_HOST_DEVICE void sort_link_rows(const View& w, std::int32_t env) {
  const Range contacts = w.articulated_rows[env];
  const auto row = [&](std::int32_t i) -> RowEnds& {
    return w.row_ends[contacts.first + i * block_lanes];
  };
  sort_by_key(contacts.count, row, [&](const RowEnds& ends) {
    const Contact& contact = w.contacts[ends.contact];
    return static_cast<std::uint64_t>(contact.collider_a) << 34 |
           static_cast<std::uint64_t>(contact.collider_b) << 4 | contact.part;
  });
}

/// Fills the lanes that have fewer contacts with copies that act on nothing.
KILN_HOST_DEVICE void pad_link_rows(const View& w, std::int32_t block) {
  const Range* contacts = &w.articulated_rows[block * block_lanes];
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

void place_articulated_rows(Executor& run) {
  if (!run.sizes().features.articulated) return;
  run.for_each<clear_link_rows>(Items::fixed(Sizes::padded(run.sizes().envs)), Cost::tiny);
  const Items blocks = Items::fixed(Sizes::padded(run.sizes().envs) / block_lanes);
  run.for_each<count_link_contact>(all_contacts(run), Cost::tiny);
  run.for_each<reserve_link_rows>(blocks, Cost::light);
  run.for_each<fill_link_row>(all_contacts(run), Cost::tiny);
  run.for_each<sort_link_rows>(all_envs(run), Cost::light);
  run.for_each<pad_link_rows>(blocks, Cost::light);
}

}  // namespace kiln::tgs
