// The one pass that puts episodes into HDF5 in order, from a journal or from shards.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "io/file/file.h"
#include "io/hdf5/hdf5_appender.h"
#include "io/recording/journal.h"

namespace kiln {

class RecordingWriter {
 public:
  RecordingWriter(Hdf5Group root, const RunHeader& header);

  /// Copies every episode of a run of the same scene. They must follow those that it has.
  void add(Recording& source);
  /// The same, with reading, sorting into columns and writing on threads of their own.
  void add(Journal& source);
  /// Returns the run's hash.
  std::uint64_t finish(bool complete);

 private:
  struct Column {
    Hdf5Appender appender;
    std::string units;
    bool is_orientation = false;
  };
  /// An `offset` dataset, and the one whose rows it divides.
  struct Division {
    Hdf5Appender* offset;
    const Hdf5Appender* rows;

    void close_item() const { offset->append_value(rows->rows()); }
  };

  Hdf5Appender& column(const std::string& path, Hdf5Type type, const std::string& units = "",
                       const Extents& row = {});
  template <class T>
  Hdf5Appender& column(const std::string& path, const std::string& units = "") {
    return column(path, Hdf5Type::of<T>(), units);
  }
  Division divide(const std::string& path, const Hdf5Appender& rows);
  void add_start(const EpisodeStart& start, const RunHeader& source);
  void add_events(const ChannelData& data);
  void add_frame(const Frame& frame);
  void add_decisions(Recording& source, std::int64_t row);
  void add_end(const EpisodeEnd& end);
  void write_reasons();

  Hdf5Group root_;
  const RunHeader& header_;
  std::shared_ptr<Hdf5ChunkQueue> queue_ = std::make_shared<Hdf5ChunkQueue>();
  std::deque<Column> columns_;

  Hdf5Appender& episode_ = column<std::int64_t>("episodes/episode");
  Hdf5Appender& status_ = column("episodes/status", {Hdf5Type::text, sizeof "terminated" - 1});
  Hdf5Appender& steps_ = column<std::int64_t>("episodes/steps");
  Hdf5Appender& drawn_asset_ = column<std::int32_t>("episodes/assets/index");
  Hdf5Appender& failed_condition_ = column<std::int32_t>("episodes/failures/condition");
  Hdf5Appender& failed_step_ = column<std::int64_t>("episodes/failures/step");
  Hdf5Appender& failed_value_ = column<double>("episodes/failures/value");
  Hdf5Appender& step_ = column<std::int64_t>("frames/step");
  Hdf5Appender& time_ = column<double>("frames/time", "s");
  Hdf5Appender& frame_hash_ = column<std::uint64_t>("frames/hash");
  Hdf5Appender& checkpoint_step_ = column<std::int64_t>("checkpoints/step");
  Hdf5Appender& checkpoint_frames_ = column<std::int64_t>("checkpoints/frames");
  Hdf5Appender& checkpoint_state_ = column<std::uint8_t>("checkpoints/state");
  Hdf5Appender* decisions_ = nullptr;
  std::vector<Hdf5Appender*> channels_;
  std::vector<Hdf5Appender*> samples_;
  std::vector<Hdf5Appender*> accuracy_;  ///< As `accuracy_fields`; empty in version 1.

  std::vector<Division> by_episode_;
  std::vector<Division> by_frame_;
  Division by_checkpoint_ = divide("checkpoints/state_offset", checkpoint_state_);

  /// Reasons wait until the longest is known. Most episodes share theirs.
  std::set<std::string> distinct_reasons_;
  std::vector<const std::string*> reasons_;
  std::vector<bool> asset_is_stored_;
  std::uint64_t hash_ = 0;
};

/// Writes a whole recording, and commits it. Returns its hash. If `durable`, the data is on the
/// disk before the file has its name.
std::uint64_t write_recording(Output& output, const RunHeader& header, bool complete,
                              const std::function<void(RecordingWriter&)>& add_sources,
                              bool durable = true);

}  // namespace kiln
