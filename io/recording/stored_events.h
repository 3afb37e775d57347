#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "io/hdf5/hdf5_cursor.h"
#include "simulate/run/event_block.h"

namespace kiln {

/// Reads a recording's events, and divides those of a frame into its event blocks and the rest.
class StoredEvents {
 public:
  /// A frame's row in the file, its step, and the step of the frame before, or 0.
  struct Span {
    std::int64_t row = 0;
    std::int64_t step = 0;
    std::int64_t previous_step = 0;
  };

  /// `channels` will have a cursor for each channel of the layout. Both must outlive this.
  StoredEvents(const Layout& layout, std::vector<Hdf5Cursor>& channels);

  void add_group(std::string_view name, Hdf5Cursor offsets);
  /// Null if the group was not added.
  Hdf5Cursor* offsets_of(std::string_view name);

  /// Reads the events that follow the frame's event blocks.
  void read_last(const Span& span, ChannelData& data);
  bool read_event_block(const Span& span, EventBlockCursor& cursor, EventBlock& event_block);

 private:
  struct Group {
    std::string_view name;
    Hdf5Cursor offsets;
    std::vector<std::size_t> channels;
    std::size_t steps = 0;  ///< The channel that has them, if there are event blocks.
  };
  /// Of one frame: the rows of its event blocks end at `last`, and the others at `end`.
  struct Rows {
    std::int64_t first = 0;
    std::int64_t last = 0;
    std::int64_t end = 0;
  };

  /// How many event blocks fit before the frame, empty ones included.
  std::int64_t event_blocks_in(const Span& span) const;
  Rows rows_of(Group& group, const Span& span);
  std::int64_t step_at(const Group& group, std::int64_t row);
  void read_rows(const Group& group, std::int64_t first, std::int64_t end, ChannelData& data);

  const Layout& layout_;
  std::vector<Hdf5Cursor>& channels_;
  bool has_event_blocks_;
  std::vector<Group> groups_;
};

}  // namespace kiln
