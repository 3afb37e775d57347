// Lays out the rows of the contacts that go to the solver, by colour.
#include <cassert>

#include "simulate/solvers/tgs/stages.h"

namespace kiln::tgs {

namespace {

/// A world too small to share between threads is one region.
KILN_INLINE std::int32_t buckets_per_colour(const Sizes& n) {
  return (n.world_slot() < 512 ? 1 : max_regions) * point_classes;
}

KILN_INLINE bool goes_to_solver(const Bodies& w, const ContactEdge& edge) {
  const int awake = (int{is_writable(edge.body_a)} & w.awake[slot_of(edge.body_a)]) |
                    (int{is_writable(edge.body_b)} & w.awake[slot_of(edge.body_b)]);
  return (awake & int{edge.points > 0} & int{edge.colour != articulated_colour}) != 0;
}

KILN_INLINE Range slots_of_batch(const Envs& w, std::int32_t batch) {
  const std::int32_t first = batch * slots_per_batch;
  return {first, min(slots_per_batch, w.counters[Counter::contact_slots] - first)};
}

KILN_INLINE std::int32_t& bucket_size(const Arrays& w, std::int32_t bucket) {
  return w.row_counters[RowCounter::bucket_sizes + bucket];
}

KILN_HOST_DEVICE void clear_buckets(const View& w, std::int32_t /*item*/, Group group) {
  group.each((colour_count + 1) * buckets_per_colour(w.sizes),
             [&](std::int32_t bucket) { bucket_size(w, bucket) = 0; });
}

/// The order of a colour's rows changes no result, so batches take their places as they come.
KILN_HOST_DEVICE void count_rows(const View& w, std::int32_t batch, Group group) {
  const Range slots = slots_of_batch(w, batch);
  if (slots.count <= 0) return;
  BatchRows& rows = w.batch_rows[batch];
  const std::int32_t count = group.select(
      slots.count,
      [&](std::int32_t i) { return goes_to_solver(w, w.contact_edges[slots.first + i]); },
      [&](std::int32_t place, std::int32_t i) {
        rows.entries[place].slot = static_cast<std::uint16_t>(i);
      });
  group.once([&] { rows.count = count; });
  if (count == 0) return;

  const std::int32_t stride = buckets_per_colour(w.sizes);
  const std::int32_t buckets = (colour_count + 1) * stride;
  const std::int64_t regions_per_body =
      (std::int64_t{stride / point_classes} << 32) / w.sizes.world_slot();
  group.each(buckets, [&](std::int32_t bucket) { rows.starts[bucket] = 0; });
  group.each(count, [&](std::int32_t i) {
    const ContactEdge edge = w.contact_edges[slots.first + rows.entries[i].slot];
    assert(edge.colour >= 0 && edge.colour <= overflow_colour);
    const auto region =
        static_cast<std::int32_t>(max(edge.body_a, edge.body_b) * regions_per_body >> 32);
    const std::int32_t bucket =
        edge.colour * stride + region * point_classes + min(int{edge.points}, point_classes) - 1;
    rows.entries[i].bucket = static_cast<std::uint16_t>(bucket);
    Group::add(rows.starts[bucket], 1);
  });
  group.each(buckets, [&](std::int32_t bucket) {
    std::int32_t& start = rows.starts[bucket];
    if (start > 0) start = atomic_add(bucket_size(w, bucket), start);
  });
}

KILN_HOST_DEVICE void lay_out_colours(const View& w, std::int32_t /*item*/, Group group) {
  const std::int32_t stride = buckets_per_colour(w.sizes);
  const Span<std::int32_t> starts{&w.row_counters[RowCounter::colour_rows], colour_count + 1};
  group.each(starts.size, [&](std::int32_t colour) {
    std::int32_t size = 0;
    for (std::int32_t i = 0; i < stride; ++i) size += bucket_size(w, colour * stride + i);
    starts[colour] = Sizes::padded(size);
  });
  group.scan(starts);
  group.each(starts.size, [&](std::int32_t colour) {
    std::int32_t row = starts[colour] += w.row_counters[RowCounter::articulated_rows];
    for (std::int32_t bucket = colour * stride; bucket < (colour + 1) * stride; ++bucket) {
      w.row_counters[RowCounter::bucket_rows + bucket] = row;
      row += bucket_size(w, bucket);
    }
    if (colour < colour_count) return;
    w.row_counters[RowCounter::all_rows] = Sizes::padded(row);
    w.counters[Counter::solved_contacts] = Sizes::padded(row);
    w.row_counters[RowCounter::overflows] = row - starts[colour];
  });
}

KILN_HOST_DEVICE void fill_rows(const View& w, std::int32_t batch, Group group) {
  const Range slots = slots_of_batch(w, batch);
  if (slots.count <= 0) return;
  BatchRows& rows = w.batch_rows[batch];
  group.each(rows.count, [&](std::int32_t i) {
    const std::int32_t slot = slots.first + rows.entries[i].slot;
    const std::int32_t bucket = rows.entries[i].bucket;
    const ContactEdge edge = w.contact_edges[slot];
    const std::int32_t place = Group::add(rows.starts[bucket], 1);
    w.row_ends[w.row_counters[RowCounter::bucket_rows + bucket] + place] = {
        edge.body_a, edge.body_b, slot, edge.points, 0};
  });
}

/// Fills a colour's last block with copies of its last contact that act on nothing.
KILN_HOST_DEVICE void pad_colour(const View& w, std::int32_t colour) {
  const std::int32_t last = (colour + 1) * buckets_per_colour(w.sizes) - 1;
  const std::int32_t used = w.row_counters[RowCounter::bucket_rows + last] +
                            w.row_counters[RowCounter::bucket_sizes + last];
  const BodyEnd world = read_only_end(w.sizes.world_slot());
  for (std::int32_t row = used; row < Sizes::padded(used); ++row) {
    w.row_ends[row] = {world, world, ~w.row_ends[used - 1].contact, 1, 0};
  }
}

}  // namespace

void place_rows(Executor& run) {
  const Items batches =
      Items::fixed((run.sizes().contacts + slots_per_batch - 1) / slots_per_batch);
  run.for_each_group<clear_buckets>(Items::fixed(1));
  run.for_each_group<count_rows>(batches);
  run.for_each_group<lay_out_colours>(Items::fixed(1));
  run.for_each_group<fill_rows>(batches);
  run.for_each<pad_colour>(Items::fixed(colour_count + 1), Cost::tiny);
}

}  // namespace kiln::tgs
