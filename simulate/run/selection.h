#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "simulate/engine/channel.h"
#include "simulate/scene/scene.h"
#include "simulate/scene/wildcard.h"

namespace kiln {

/// Whether `pattern` is the channel's path, a group that holds it, or its last part ("position").
/// A last part alone names no channel of events.
bool names_channel(std::string_view pattern, const Channel& channel);

/// The bodies and channels that `record:` chose from all that a world offers.
class Selection {
 public:
  /// Throws InputError for a name that matches nothing.
  Selection(Layout whole, const RecordSettings& settings);

  const Layout& whole() const { return whole_; }
  const Layout& chosen() const { return chosen_; }
  bool has_events() const;

  /// Moves the chosen rows of one cadence across, and leaves those of `whole` unspecified.
  /// An event is kept if it involves a chosen body; its other bodies become column -1.
  void take(Cadence cadence, ChannelData& whole, ChannelData& chosen) const;

 private:
  void choose_bodies(const std::vector<LocatedName>& patterns);
  void choose_channels(const RecordSettings& settings);
  void take_body_items(std::size_t source, const ChannelData& whole,
                       std::vector<std::byte>& rows) const;
  void take_events(std::size_t source, const ChannelData& whole,
                   std::vector<std::byte>& rows) const;
  std::int32_t chosen_column(std::int32_t column) const;

  Layout whole_;
  Layout chosen_;
  std::vector<std::size_t> sources_;  ///< For each chosen channel, its place in the whole layout.
  /// For each of the world's bodies, its chosen column or -1. Empty when all are chosen.
  std::vector<std::int32_t> columns_;
};

}  // namespace kiln
