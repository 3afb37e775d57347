// How episodes leave the runner: in segments, each a stretch of one episode.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "simulate/run/event_block.h"
#include "simulate/run/packing.h"
#include "simulate/run/run.h"

namespace kiln {

struct Segment {
  std::int64_t episode = 0;
  std::optional<EpisodeStart> start;  ///< In an episode's first segment.
  std::int64_t after_step = -1;       ///< Earlier segments have covered this step.
  std::int64_t first_frame = 0;
  std::int64_t frame_count = 0;
  std::vector<std::byte> frames;  ///< As pack_frame() and pack_event_block() lay them out.
  std::int64_t first_decision = 0;
  std::vector<float> decisions;          ///< Rows of RunHeader::decision_names.
  std::optional<Checkpoint> checkpoint;  ///< Taken after the last of the frames.
  bool checkpoint_is_kept = false;       ///< Otherwise it only serves to resume the run.
  std::optional<EpisodeEnd> end;
};

/// An episode's segments come in order, mixed with those of other episodes.
class Sink {
 public:
  virtual ~Sink() = default;

  virtual void accept(Segment segment) = 0;
  /// Passes on all that it has accepted.
  virtual void flush() {}
};

void pack_frame(const Layout& layout, const Frame& frame, std::vector<std::byte>& frames);
/// Passes over the event blocks before it.
void unpack_frame(const Layout& layout, Unpacker& unpacker, Frame& frame);

void pack_event_block(const Layout& layout, std::int64_t step, const ChannelData& events,
                      std::vector<std::byte>& frames);
/// Takes nothing, and returns false, unless an event block comes next.
bool unpack_event_block(const Layout& layout, Unpacker& unpacker, EventBlock& event_block);

void pack_failures(const std::vector<FailedExpectation>& failures, Packer& packer);
std::vector<FailedExpectation> unpack_failures(Unpacker& unpacker);

/// Refuses rows of that cadence whose size is not what the layout says.
void require_whole_rows(const Layout& layout, Cadence cadence, const ChannelData& data);

/// All of a segment but its frames.
void pack_segment_head(const Segment& segment, Packer& packer);
Segment unpack_segment_head(const RunHeader& header, Unpacker& unpacker);

}  // namespace kiln
