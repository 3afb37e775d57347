// OUT.part: the segments of a run in the order that they came, with an index by episode.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/file/file.h"
#include "io/recording/journal_read_ahead.h"
#include "simulate/run/recording.h"
#include "simulate/run/segment.h"

namespace kiln {

/// It is written as a sink, and read as a recording that is never complete.
class Journal final : public Recording, public Sink {
 public:
  /// Opens one to look at, even while its run goes on.
  static std::unique_ptr<Journal> read(const Input& input);

  /// `name` is for messages. Call recover() or restart() next.
  Journal(const std::string& path, std::string name, JournalFile::Access access);

  /// Reads every sound record. Returns false if not even the header is there.
  bool recover();
  /// Goes on after recover(), with the header of the same run, whose assets are all loaded. It
  /// may have more episodes, or another controller.
  void resume(RunHeader header);
  void restart(RunHeader header);

  bool is_finished(std::int64_t episode) const;
  std::int64_t finished_count() const;
  std::optional<Checkpoint> latest_checkpoint(std::int64_t episode);

  /// Whether some of it may have been on the disk, safe from a power cut.
  bool has_lasting_work() const { return has_synced_ || sound_size_ > 0; }

  /// Notes a file that a crash would leave behind, for whoever recovers the journal to remove.
  void note_temporary_file(const std::string& path);
  const std::vector<std::string>& temporary_files() const { return temporary_files_; }

  /// Call it before reading every episode in order. Nothing may be added after that.
  void read_ahead();

  void accept(Segment segment) override;
  void flush() override;

  const std::string& name() const override { return file_.name(); }
  const RunHeader& header() const override { return header_; }
  bool complete() const override { return false; }
  const std::vector<std::int64_t>& episodes() const override;
  EpisodeStart start(std::int64_t row) override;
  EpisodeEnd end(std::int64_t row) override;
  std::int64_t frame_count(std::int64_t row) override;
  void read_frame(std::int64_t row, std::int64_t index, Frame& frame) override;
  bool read_event_block(std::int64_t row, std::int64_t index, EventBlockCursor& cursor,
                        EventBlock& event_block) override;
  void read_frame_stamp(std::int64_t row, std::int64_t index, Frame& frame) override {
    read_frame(row, index, frame);
  }
  void read_decisions(std::int64_t row, std::int64_t first, std::int64_t count,
                      std::vector<float>& decisions) override;
  std::vector<std::int64_t> checkpoint_steps(std::int64_t row) override;
  Checkpoint read_checkpoint(std::int64_t row, std::int64_t index) override;
  std::vector<std::string> damage() const override { return damage_; }

 private:
  struct SegmentPlace {
    std::uint64_t offset = 0, size = 0;
    std::int64_t after_step = -1;
    std::int64_t end_frame = 0;
    std::int64_t checkpoint_step = -1;
    std::int64_t end_decision = 0;
    std::size_t turn = SIZE_MAX;  ///< In the order of read_ahead().
  };
  struct EpisodeIndex {
    std::vector<SegmentPlace> segments;
    std::vector<SegmentPlace> kept_checkpoints;
    bool finished = false;
  };

  void take_record(std::uint64_t offset);
  void take_header(RunHeader header);
  void append_header();
  void index_segment(const Segment& segment, std::uint64_t offset, std::uint64_t size);
  void store_asset(std::int32_t index);
  const EpisodeIndex& index_of(std::int64_t row) const;
  const Segment& load(const SegmentPlace& place);
  /// The same, for all but its frames.
  const Segment& load_head(const SegmentPlace& place);
  /// Loads the segment that holds a frame, and returns its place among the episode's.
  std::int64_t load_segment_of(std::int64_t row, std::int64_t index);

  JournalFile file_;
  bool is_locked_;
  RunHeader header_;
  std::uint64_t sound_size_ = 0;
  std::vector<bool> asset_is_stored_;
  std::map<std::int64_t, EpisodeIndex> index_;
  mutable std::vector<std::int64_t> episodes_;     ///< Listed on demand.
  mutable std::vector<const EpisodeIndex*> rows_;  ///< One for each of those.
  std::vector<std::string> damage_;
  std::vector<std::string> temporary_files_;
  bool has_synced_ = false;
  std::chrono::steady_clock::time_point last_sync_ = std::chrono::steady_clock::now();

  // The segment that was read last, and how far into its frames.
  JournalRecord record_;
  std::uint64_t loaded_offset_ = 0;
  Segment loaded_;
  Unpacker unread_frames_{{}};
  std::int64_t next_frame_ = 0;
  Frame skipped_;

  JournalRecord head_record_;
  std::uint64_t head_offset_ = 0;
  Segment head_;
  std::optional<JournalReadAhead> ahead_;
};

}  // namespace kiln
