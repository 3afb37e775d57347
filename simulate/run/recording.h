#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "simulate/run/event_block.h"
#include "simulate/run/run.h"

namespace kiln {

/// A stored run.
///
/// Episodes are addressed by row, in the order of their numbers. Frames are read on demand, and
/// fastest in order. One thread uses it at a time. Damage throws InputError.
class Recording {
 public:
  virtual ~Recording() = default;

  /// For messages.
  virtual const std::string& name() const = 0;
  virtual const RunHeader& header() const = 0;
  /// Whether it holds the whole of every episode that the run set out to make.
  virtual bool complete() const = 0;

  /// The number of the episode in each row, rising.
  virtual const std::vector<std::int64_t>& episodes() const = 0;
  virtual EpisodeStart start(std::int64_t row) = 0;
  virtual EpisodeEnd end(std::int64_t row) = 0;

  /// An episode has at least one frame.
  virtual std::int64_t frame_count(std::int64_t row) = 0;
  /// Reusing `frame` avoids allocation.
  virtual void read_frame(std::int64_t row, std::int64_t index, Frame& frame) = 0;
  /// Reads the next of the event blocks before a frame, if there is one. Start with an empty
  /// cursor.
  virtual bool read_event_block(std::int64_t row, std::int64_t index, EventBlockCursor& cursor,
                                EventBlock& event_block) = 0;
  /// Reads the step and hash alone.
  virtual void read_frame_stamp(std::int64_t row, std::int64_t index, Frame& frame) = 0;

  /// Up to `count` of an episode's decisions, from `first` on; none only past its last.
  virtual void read_decisions(std::int64_t row, std::int64_t first, std::int64_t count,
                              std::vector<float>& decisions) = 0;

  /// The steps of an episode's stored checkpoints, rising.
  virtual std::vector<std::int64_t> checkpoint_steps(std::int64_t row) = 0;
  virtual Checkpoint read_checkpoint(std::int64_t row, std::int64_t index) = 0;

  /// What has failed a checksum so far, in a recording opened to tolerate that.
  virtual std::vector<std::string> damage() const = 0;

  std::optional<std::int64_t> find_row(std::int64_t episode) const;
  /// Throws InputError, naming the episodes that there are.
  std::int64_t require_row(std::int64_t episode) const;
};

}  // namespace kiln
