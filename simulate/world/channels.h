// The channels of rigid bodies, contacts, joints, triggers and fractured bodies.
//
// Each group is declared once, as a function that names each channel and says how a row's items
// are found. Listing the layout and filling a frame both walk those declarations.
#pragma once

#include <span>

#include "simulate/arrays.h"
#include "simulate/channel.h"
#include "simulate/model.h"

namespace kiln {

/// A body's first or last overlap with a trigger.
struct TriggerEvent {
  std::int32_t trigger, body;
  bool entered;
};

/// What channels are read from. Only what one cadence needs has to be up to date.
struct ChannelSource {
  const Arrays& episode;
  std::int64_t step = 0;
  std::span<const ContactReport> contacts;
  std::span<const TriggerEvent> triggers;
  std::span<const BreakReport> breaks;
};

inline bool is_node_alive(const Arrays& episode, std::int32_t node) {
  return episode.node_params[node].birth < episode.envs[0].step * episode.settings.substeps;
}

/// Replaces the channels of one cadence. Numbers that are not finite are written as 0.
void fill_channels(const Model& model, const ChannelSource& source, Cadence cadence,
                   ChannelData& data);

}  // namespace kiln
