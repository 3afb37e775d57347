// Events that travel ahead of their frame, so that memory does not grow with the stride.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "simulate/engine/channel.h"

namespace kiln {

/// Counted from the frame before. It is part of the format, since frame hashes depend on it.
inline constexpr std::int64_t event_block_steps = 16;

/// The events of `event_block_steps` steps that end before the next frame. It is never empty.
struct EventBlock {
  std::int64_t step = 0;  ///< The last of those steps.
  ChannelData data;       ///< Only the channels of event cadence count.
};

/// How far the event blocks of one frame have been read. Only the recording looks inside.
using EventBlockCursor = std::vector<std::int64_t>;

/// The channel that says in which step each event of a group happened.
std::optional<std::size_t> find_event_steps(const Layout& layout, std::string_view group);

/// Whether there are events, and all say their step. Otherwise they stay with their frame.
bool has_event_blocks(const Layout& layout);

bool holds_events(const Layout& layout, const ChannelData& data);

/// The hash of a frame's event blocks starts at 0, and takes in each in turn.
std::uint64_t extend_event_block_hash(std::uint64_t hash, const Layout& layout,
                                      const ChannelData& events);

}  // namespace kiln
