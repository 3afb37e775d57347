#include "io/recording/stored_events.h"

#include <algorithm>
#include <utility>

#include "simulate/run/rows.h"

namespace kiln {

StoredEvents::StoredEvents(const Layout& layout, std::vector<Hdf5Cursor>& channels)
    : layout_(layout), channels_(channels), has_event_blocks_(has_event_blocks(layout)) {}

void StoredEvents::add_group(std::string_view name, Hdf5Cursor offsets) {
  Group& group = groups_.emplace_back(
      Group{name, std::move(offsets), {}, find_event_steps(layout_, name).value_or(0)});
  for (std::size_t index = 0; index < layout_.channels.size(); ++index) {
    const Channel& channel = layout_.channels[index];
    if (channel.cadence == Cadence::event && group_of(channel) == name)
      group.channels.push_back(index);
  }
}

Hdf5Cursor* StoredEvents::offsets_of(std::string_view name) {
  const auto group = std::ranges::find(groups_, name, &Group::name);
  return group == groups_.end() ? nullptr : &group->offsets;
}

void StoredEvents::read_last(const Span& span, ChannelData& data) {
  for (Group& group : groups_) {
    const Rows rows = rows_of(group, span);
    read_rows(group, rows.last, rows.end, data);
  }
}

// The cursor holds two rows of each group: the next, and the end of the event blocks.
bool StoredEvents::read_event_block(const Span& span, EventBlockCursor& cursor,
                                    EventBlock& event_block) {
  const std::int64_t count = event_blocks_in(span);
  if (count == 0) return false;
  while (cursor.size() < 2 * groups_.size()) {
    const Rows rows = rows_of(groups_[cursor.size() / 2], span);
    cursor.insert(cursor.end(), {rows.first, rows.last});
  }
  // Whatever a damaged file says of an event's step, it falls in one of the event blocks.
  const auto number_of = [&](const Group& group, std::int64_t row) {
    const std::int64_t step = std::clamp(step_at(group, row), span.previous_step + 1, span.step);
    return std::min((step - span.previous_step - 1) / event_block_steps, count - 1);
  };
  std::int64_t number = count;
  for (std::size_t index = 0; index < groups_.size(); ++index) {
    const std::int64_t next = cursor[2 * index];
    if (next < cursor[(2 * index) + 1]) number = std::min(number, number_of(groups_[index], next));
  }
  if (number == count) return false;

  event_block.step = span.previous_step + ((number + 1) * event_block_steps);
  event_block.data.resize(channels_.size());
  for (std::size_t index = 0; index < groups_.size(); ++index) {
    std::int64_t& next = cursor[2 * index];
    const std::int64_t first = next;
    while (next < cursor[(2 * index) + 1] && number_of(groups_[index], next) <= number) ++next;
    read_rows(groups_[index], first, next, event_block.data);
  }
  return true;
}

std::int64_t StoredEvents::event_blocks_in(const Span& span) const {
  if (!has_event_blocks_ || span.previous_step < 0 || span.step <= span.previous_step) return 0;
  return (span.step - span.previous_step - 1) / event_block_steps;
}

StoredEvents::Rows StoredEvents::rows_of(Group& group, const Span& span) {
  const auto [first, count] =
      group.offsets.range(span.row, channels_[group.channels[0]].dataset().rows());
  const std::int64_t event_blocks = event_blocks_in(span);
  if (event_blocks == 0) return {first, first, first + count};
  const std::int64_t last_step = span.previous_step + (event_blocks * event_block_steps);
  std::int64_t last = first + count;
  while (last > first && step_at(group, last - 1) > last_step) --last;
  return {first, last, first + count};
}

std::int64_t StoredEvents::step_at(const Group& group, std::int64_t row) {
  return channels_[group.steps].value<std::int64_t>(row);
}

void StoredEvents::read_rows(const Group& group, std::int64_t first, std::int64_t end,
                             ChannelData& data) {
  for (const std::size_t index : group.channels)
    channels_[index].read(first, end - first, data[index]);
}

}  // namespace kiln
