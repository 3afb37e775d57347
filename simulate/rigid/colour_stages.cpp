// Colours contacts so that those of one colour share no dynamic body, and lays their rows out.
//
// A contact keeps its colour. New ones choose in the order of a hash of their key: in each round,
// those that come first on both their bodies. Jones and Plassmann 1993, "A Parallel Graph Coloring
// Heuristic". The result is that of a serial greedy pass.
#include "core/bits.h"
#include "core/hash.h"
#include "simulate/stages.h"

namespace kiln {
namespace {

KILN_INLINE std::uint32_t free_colours(const Arrays& w, const Link& link) {
  const std::uint32_t used = (is_writable(link.body_a) ? w.body_colours[link.body_a] : 0) |
                             (is_writable(link.body_b) ? w.body_colours[link.body_b] : 0);
  return ~used & ((1U << colour_count) - 1);
}

KILN_INLINE bool is_link(const Arrays& w, BodyEnd end) {
  return is_writable(end) && w.columns[end].articulated;
}

KILN_HOST_DEVICE void withdraw_claims(const Arrays& w, std::int32_t item) {
  const Link link = w.links[w.uncoloured[item]];
  if (item == 0) w.counters[Counter::still_uncoloured] = 0;
  if (link.colour != no_colour) return;
  if (is_writable(link.body_a)) atomic_set(w.colour_claims[link.body_a], UINT64_MAX);
  if (is_writable(link.body_b)) atomic_set(w.colour_claims[link.body_b], UINT64_MAX);
}

KILN_HOST_DEVICE void claim_bodies(const Arrays& w, std::int32_t item) {
  const std::int32_t slot = w.uncoloured[item];
  Link& link = w.links[slot];
  if (link.colour != no_colour) return;
  if (w.sizes.robots.dofs > 0 && (is_link(w, link.body_a) || is_link(w, link.body_b))) {
    link.colour = robot_colour;
    return;
  }
  if (free_colours(w, link) == 0) {
    link.colour = crowded_colour;
    return;
  }
  const std::uint64_t rank = mix_bits(contact_key(w, w.contacts[slot]));
  w.colour_ranks[item] = rank;
  if (is_writable(link.body_a)) atomic_min(w.colour_claims[link.body_a], rank);
  if (is_writable(link.body_b)) atomic_min(w.colour_claims[link.body_b], rank);
}

KILN_HOST_DEVICE void take_colour(const Arrays& w, std::int32_t item) {
  Link& link = w.links[w.uncoloured[item]];
  if (link.colour != no_colour) return;
  const auto holds = [&](BodyEnd body) {
    return !is_writable(body) || w.colour_claims[body] == w.colour_ranks[item];
  };
  if (!holds(link.body_a) || !holds(link.body_b)) {
    atomic_set(w.counters[Counter::still_uncoloured], 1);
    return;
  }
  // Contacts with what cannot move take the highest colour, and so have the last word.
  const std::uint32_t free = free_colours(w, link);
  const bool loose = is_writable(link.body_a) && is_writable(link.body_b);
  link.colour = static_cast<std::int16_t>(loose ? lowest_bit(free) : highest_bit(free));
  if (is_writable(link.body_a)) w.body_colours[link.body_a] |= 1U << link.colour;
  if (is_writable(link.body_b)) w.body_colours[link.body_b] |= 1U << link.colour;
}

/// A world too small to share between threads is one region.
KILN_INLINE std::int32_t buckets_per_colour(const Sizes& n) {
  return (n.world_slot() < 512 ? 1 : max_regions) * point_classes;
}

KILN_INLINE bool goes_to_solver(const Arrays& w, const Link& link) {
  const int awake = (int{is_writable(link.body_a)} & w.awake[slot_of(link.body_a)]) |
                    (int{is_writable(link.body_b)} & w.awake[slot_of(link.body_b)]);
  return (awake & int{link.points > 0} & int{link.colour != robot_colour}) != 0;
}

KILN_INLINE Range slots_of_batch(const Arrays& w, std::int32_t batch) {
  const std::int32_t first = batch * slots_per_batch;
  return {first, min(slots_per_batch, w.counters[Counter::contact_slots] - first)};
}

KILN_HOST_DEVICE void count_rows(const Arrays& w, std::int32_t batch) {
  const Range slots = slots_of_batch(w, batch);
  if (slots.count <= 0) return;
  BatchRows& rows = w.batch_rows[batch];
  std::int32_t count = 0;
  for (std::int32_t i = 0; i < slots.count; ++i) {
    rows.entries[count].slot = static_cast<std::uint16_t>(i);
    count += static_cast<std::int32_t>(goes_to_solver(w, w.links[slots.first + i]));
  }
  rows.count = count;

  const std::int32_t stride = buckets_per_colour(w.sizes);
  const std::int32_t buckets = (colour_count + 1) * stride;
  const std::int64_t regions_per_body =
      (std::int64_t{stride / point_classes} << 32) / w.sizes.world_slot();
  for (std::int32_t bucket = 0; bucket < buckets; ++bucket) rows.starts[bucket] = 0;
  for (std::int32_t i = 0; i < count; ++i) {
    const Link link = w.links[slots.first + rows.entries[i].slot];
    const auto region =
        static_cast<std::int32_t>(max(link.body_a, link.body_b) * regions_per_body >> 32);
    const std::int32_t bucket =
        link.colour * stride + region * point_classes + min(int{link.points}, point_classes) - 1;
    rows.entries[i].bucket = static_cast<std::uint16_t>(bucket);
    ++rows.starts[bucket];
  }
}

/// Turns each batch's count for one bucket into the place where its rows start.
KILN_HOST_DEVICE void total_bucket(const Arrays& w, std::int32_t bucket) {
  std::int32_t size = 0;
  for (std::int32_t batch = 0; slots_of_batch(w, batch).count > 0; ++batch) {
    std::int32_t& start = w.batch_rows[batch].starts[bucket];
    const std::int32_t count = start;
    start = size;
    size += count;
  }
  w.counters[Counter::bucket_sizes + bucket] = size;
}

KILN_HOST_DEVICE void lay_out_colours(const Arrays& w, std::int32_t /*item*/) {
  const std::int32_t stride = buckets_per_colour(w.sizes);
  std::int32_t row = w.counters[Counter::link_rows];
  for (std::int32_t colour = 0; colour <= colour_count; ++colour) {
    row = Sizes::padded(row);
    w.counters[Counter::colour_rows + colour] = row;
    for (std::int32_t bucket = colour * stride; bucket < (colour + 1) * stride; ++bucket) {
      w.counters[Counter::bucket_rows + bucket] = row;
      row += w.counters[Counter::bucket_sizes + bucket];
    }
  }
  w.counters[Counter::all_rows] = Sizes::padded(row);
  w.counters[Counter::crowded] = row - w.counters[Counter::crowded_rows];
}

KILN_HOST_DEVICE void fill_rows(const Arrays& w, std::int32_t batch) {
  const Range slots = slots_of_batch(w, batch);
  if (slots.count <= 0) return;
  BatchRows& rows = w.batch_rows[batch];
  for (std::int32_t i = 0; i < rows.count; ++i) {
    const std::int32_t slot = slots.first + rows.entries[i].slot;
    const std::int32_t bucket = rows.entries[i].bucket;
    const Link link = w.links[slot];
    w.row_ends[w.counters[Counter::bucket_rows + bucket] + rows.starts[bucket]++] = {
        link.body_a, link.body_b, slot, link.points, 0};
  }
}

/// Fills a colour's last block with copies of its last contact that act on nothing.
KILN_HOST_DEVICE void pad_colour(const Arrays& w, std::int32_t colour) {
  const std::int32_t last = (colour + 1) * buckets_per_colour(w.sizes) - 1;
  const std::int32_t used =
      w.counters[Counter::bucket_rows + last] + w.counters[Counter::bucket_sizes + last];
  const BodyEnd world = read_only_end(w.sizes.world_slot());
  for (std::int32_t row = used; row < Sizes::padded(used); ++row) {
    w.row_ends[row] = {world, world, ~w.row_ends[used - 1].contact, 1, 0};
  }
}

}  // namespace

void colour_contacts(Executor& run) {
  const Items uncoloured = Items::counted(Counter::uncoloured);
  const auto round = [&] {
    run.for_each<withdraw_claims>(uncoloured, Cost::tiny);
    run.for_each<claim_bodies>(uncoloured, Cost::tiny);
    run.for_each<take_colour>(uncoloured, Cost::tiny);
  };
  round();
  run.repeat_while(Counter::still_uncoloured, round);
}

void place_rows(Executor& run) {
  const Items batches =
      Items::fixed((run.data().sizes.contacts + slots_per_batch - 1) / slots_per_batch);
  run.for_each<count_rows>(batches, Cost::huge);
  run.for_each<total_bucket>(
      Items::fixed((colour_count + 1) * buckets_per_colour(run.data().sizes)), Cost::light);
  run.once<lay_out_colours>();
  run.for_each<fill_rows>(batches, Cost::huge);
  run.for_each<pad_colour>(Items::fixed(colour_count + 1), Cost::tiny);
}

}  // namespace kiln
