#include "simulate/run/event_block.h"

#include <string>

#include "core/hash.h"
#include "simulate/run/rows.h"

namespace kiln {

std::optional<std::size_t> find_event_steps(const Layout& layout, std::string_view group) {
  const std::optional<std::size_t> index = find_channel(layout, std::string(group) + "/step");
  if (!index) return std::nullopt;
  const Channel& channel = layout.channels[*index];
  const bool fits = channel.cadence == Cadence::event && channel.type == ElementType::int64 &&
                    channel.shape.empty();
  return fits ? index : std::nullopt;
}

bool has_event_blocks(const Layout& layout) {
  bool has_events = false;
  for (const Channel& channel : layout.channels) {
    if (channel.cadence != Cadence::event) continue;
    if (!find_event_steps(layout, group_of(channel))) return false;
    has_events = true;
  }
  return has_events;
}

bool holds_events(const Layout& layout, const ChannelData& data) {
  for (std::size_t index = 0; index < layout.channels.size(); ++index) {
    if (layout.channels[index].cadence == Cadence::event && !data[index].empty()) return true;
  }
  return false;
}

std::uint64_t extend_event_block_hash(std::uint64_t hash, const Layout& layout,
                                      const ChannelData& events) {
  for (std::size_t index = 0; index < layout.channels.size(); ++index) {
    if (layout.channels[index].cadence != Cadence::event || events[index].empty()) continue;
    hash = hash_bytes(events[index].data(), events[index].size(), hash);
  }
  return hash;
}

}  // namespace kiln
