#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "simulate/run/compare_rows.h"

namespace kiln {

struct EventGroupPair {
  std::span<const ChannelPair> channels;
  std::span<const std::int32_t> columns_in_a;  ///< For each body of run B.
  std::span<const std::string> body_names;
};

/// Compares one frame's events of one group.
///
/// Events are paired when their integers agree (the step and the bodies), each with the nearest
/// such event. Under a tolerance, one that has no partner differs by the size of its impulse, so
/// that a grazing contact passes; if it has no impulse, or the comparison is bitwise, it fails.
void compare_events(const EventGroupPair& group, const ChannelData& a, const ChannelData& b,
                    const Difference& where, EpisodeDifferences& found);

}  // namespace kiln
