#include "io/recording/journal.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/threads.h"
#include "io/asset/asset_group.h"
#include "io/container/recording_header.h"
#include "io/recording/recording_writer.h"

namespace kiln {
namespace {

/// A process that is killed loses nothing that it wrote. This bounds what a power cut takes.
constexpr std::chrono::seconds journal_sync_interval{30};

void require_unchanged(JournalFile::Found found, const std::string& name) {
  if (found == JournalFile::Found::record) return;
  throw InputError({name}, "the journal changed while it was being read", "try again");
}

}  // namespace

std::unique_ptr<Journal> Journal::read(const Input& input) {
  if (input.path().empty()) {
    throw InputError({input.name()}, "this command cannot read a journal from a pipe",
                     "name the file");
  }
  auto journal = std::make_unique<Journal>(input.path(), input.name(), JournalFile::Access::read);
  if (journal->recover()) return journal;
  throw InputError({input.name()}, "the journal ends or is damaged before its run begins",
                   "run kiln simulate again");
}

Journal::Journal(const std::string& path, std::string name, JournalFile::Access access)
    : file_(path, std::move(name), access), is_locked_(access == JournalFile::Access::write) {}

bool Journal::recover() {
  file_.check_version();
  std::uint64_t offset = JournalFile::first_record;
  JournalFile::Found found = JournalFile::Found::end;
  while ((found = file_.read(offset, record_)) == JournalFile::Found::record) {
    try {
      take_record(offset);
    } catch (const InputError& error) {
      throw InputError({name()}, error.cause, error.remedy);
    }
    sound_size_ = offset = record_.next;
  }
  if (found == JournalFile::Found::damage) {
    damage_.push_back(fmt::format(
        "the record at byte {} fails its checksum, so those after it are lost", offset));
  }
  return sound_size_ > 0;
}

void Journal::take_record(std::uint64_t offset) {
  Unpacker::require(record_.kind == JournalRecord::Kind::header || sound_size_ > 0);
  Unpacker head(record_.head);
  switch (record_.kind) {
    case JournalRecord::Kind::header:
      take_header(read_run_header(Hdf5File::open_image(record_.body, name())));
      break;
    case JournalRecord::Kind::asset: {
      const auto index = head.take<std::uint64_t>();
      Unpacker::require(index < header_.assets.size());
      header_.assets[index].asset = std::make_shared<const Asset>(
          read_asset_group(Hdf5File::open_image(record_.body, name())));
      asset_is_stored_[index] = true;
      break;
    }
    case JournalRecord::Kind::segment:
      index_segment(unpack_segment_head(header_, head), offset, record_.next - offset);
      break;
    case JournalRecord::Kind::temporary_file:
      head.take_list(temporary_files_.emplace_back());
      break;
  }
}

void Journal::take_header(RunHeader header) {
  if (sound_size_ > 0) {
    Unpacker::require(dataset_difference(header_, header).empty());
    header.assets = std::move(header_.assets);
  }
  header_ = std::move(header);
  asset_is_stored_.resize(header_.assets.size());
}

// The header is a recording with no episodes.
void Journal::append_header() {
  file_.append(JournalRecord::Kind::header, {}, Hdf5File::make_image([&](const Hdf5Group& root) {
                 RecordingWriter(root, header_).finish(false);
               }));
  file_.flush();
}

void Journal::resume(RunHeader header) {
  const bool has_changed = header.episode_count != header_.episode_count ||
                           !controller_difference(header, header_).empty();
  header_ = std::move(header);
  file_.truncate(sound_size_);
  if (has_changed) append_header();
}

void Journal::restart(RunHeader header) {
  header_ = std::move(header);
  asset_is_stored_.assign(header_.assets.size(), false);
  index_.clear();
  episodes_.clear();
  loaded_offset_ = head_offset_ = 0;
  file_.truncate(0);
  sound_size_ = 0;
  append_header();
}

void Journal::index_segment(const Segment& segment, std::uint64_t offset, std::uint64_t size) {
  EpisodeIndex& episode = index_[segment.episode];
  std::vector<SegmentPlace>& segments = episode.segments;
  if (segment.start) episode = {};
  // A resumed episode goes on from its latest checkpoint, and replaces what had followed that.
  while (!segments.empty() && segments.back().after_step >= segment.after_step &&
         segments.back().checkpoint_step < 0)
    segments.pop_back();
  Unpacker::require(segments.empty() ? segment.start && segment.first_frame == 0
                                     : segments.back().end_frame == segment.first_frame);
  Unpacker::require(segment.first_decision ==
                    (segments.empty() ? 0 : segments.back().end_decision));
  const std::int64_t width = std::max<std::int64_t>(1, std::ssize(header_.decision_names));
  segments.push_back({offset, size, segment.after_step, segment.first_frame + segment.frame_count,
                      segment.checkpoint ? segment.checkpoint->step : -1,
                      segment.first_decision + std::ssize(segment.decisions) / width});
  if (segment.checkpoint_is_kept) episode.kept_checkpoints.push_back(segments.back());
  episode.finished = segment.end.has_value();
  episodes_.clear();
}

void Journal::store_asset(std::int32_t index) {
  const auto place = static_cast<std::uint64_t>(index);
  if (asset_is_stored_[place]) return;
  file_.append(JournalRecord::Kind::asset, std::as_bytes(std::span(&place, 1)),
               Hdf5File::make_image([&](const Hdf5Group& root) {
                 write_asset_group(root, *header_.assets[place].asset);
               }));
  asset_is_stored_[place] = true;
}

void Journal::accept(Segment segment) {
  if (segment.start) {
    for (const std::int32_t asset : segment.start->assets) store_asset(asset);
  }
  std::vector<std::byte> head;
  Packer packer(head);
  pack_segment_head(segment, packer);
  index_segment(segment, file_.append(JournalRecord::Kind::segment, head, segment.frames),
                head.size() + segment.frames.size());
}

void Journal::flush() {
  file_.flush();
  if (std::chrono::steady_clock::now() - last_sync_ < journal_sync_interval) return;
  file_.sync();
  has_synced_ = true;
  last_sync_ = std::chrono::steady_clock::now();
}

void Journal::note_temporary_file(const std::string& path) {
  std::vector<std::byte> head;
  Packer(head).put_list(path);
  file_.append(JournalRecord::Kind::temporary_file, head);
  file_.flush();
}

bool Journal::is_finished(std::int64_t episode) const {
  const auto found = index_.find(episode);
  return found != index_.end() && found->second.finished;
}

std::int64_t Journal::finished_count() const {
  return std::ranges::count_if(index_, [](const auto& entry) { return entry.second.finished; });
}

std::optional<Checkpoint> Journal::latest_checkpoint(std::int64_t episode) {
  const auto found = index_.find(episode);
  if (found == index_.end()) return std::nullopt;
  const std::vector<SegmentPlace>& segments = found->second.segments;
  const auto latest =
      std::find_if(segments.rbegin(), segments.rend(),
                   [](const SegmentPlace& place) { return place.checkpoint_step >= 0; });
  return latest == segments.rend() ? std::nullopt : load(*latest).checkpoint;
}

const std::vector<std::int64_t>& Journal::episodes() const {
  if (!episodes_.empty()) return episodes_;
  rows_.clear();
  for (const auto& [number, episode] : index_) {
    if (episode.segments.back().end_frame == 0) continue;
    episodes_.push_back(number);
    rows_.push_back(&episode);
  }
  return episodes_;
}

const Journal::EpisodeIndex& Journal::index_of(std::int64_t row) const {
  episodes();
  return *rows_[static_cast<std::size_t>(row)];
}

const Segment& Journal::load(const SegmentPlace& place) {
  if (place.offset == loaded_offset_) return loaded_;
  if (!ahead_ || !ahead_->take(place.turn, record_))
    require_unchanged(file_.read(place.offset, record_), name());
  Unpacker head(record_.head);
  loaded_ = unpack_segment_head(header_, head);
  loaded_offset_ = place.offset;
  unread_frames_ = Unpacker(record_.body);
  next_frame_ = loaded_.first_frame;
  return loaded_;
}

// No other process can change a locked file, whose records were checked or made here.
const Segment& Journal::load_head(const SegmentPlace& place) {
  if (place.offset == loaded_offset_ || !is_locked_) return load(place);
  if (place.offset == head_offset_) return head_;
  file_.flush();
  require_unchanged(file_.read_flushed(place.offset, head_record_, false), name());
  Unpacker head(head_record_.head);
  head_ = unpack_segment_head(header_, head);
  head_offset_ = place.offset;
  return head_;
}

void Journal::read_ahead() {
  if (thread_count() == 1) return;
  file_.flush();
  std::vector<JournalReadAhead::Place> order;
  for (auto& [number, episode] : index_) {
    for (SegmentPlace& place : episode.segments) {
      place.turn = order.size();
      order.push_back({place.offset, place.size});
    }
  }
  ahead_.emplace(file_, std::move(order));
}

EpisodeStart Journal::start(std::int64_t row) {
  EpisodeStart start = *load(index_of(row).segments.front()).start;
  if (!index_of(row).finished) return start;
  const ChannelData& late_rows = load_head(index_of(row).segments.back()).end->late_rows;
  if (!late_rows.empty()) start.data = late_rows;
  return start;
}

EpisodeEnd Journal::end(std::int64_t row) {
  const EpisodeIndex& episode = index_of(row);
  if (episode.finished) return *load_head(episode.segments.back()).end;
  Frame last;
  read_frame(row, frame_count(row) - 1, last);
  return {EpisodeStatus::unfinished, "the run was cut short", last.step};
}

std::int64_t Journal::frame_count(std::int64_t row) {
  return index_of(row).segments.back().end_frame;
}

std::int64_t Journal::load_segment_of(std::int64_t row, std::int64_t index) {
  const std::vector<SegmentPlace>& segments = index_of(row).segments;
  const auto found = std::ranges::upper_bound(segments, index, {}, &SegmentPlace::end_frame);
  load(*found);
  return found - segments.begin();
}

// The cursor holds a segment, and how much of it is read. It starts after the frame before.
bool Journal::read_event_block(std::int64_t row, std::int64_t index, EventBlockCursor& cursor,
                               EventBlock& event_block) {
  if (cursor.empty() && index == 0) cursor = {0, 0};
  if (cursor.empty()) {
    const std::int64_t segment = load_segment_of(row, index - 1);
    if (next_frame_ != index) read_frame(row, index - 1, skipped_);
    cursor = {segment, std::ssize(record_.body) - std::ssize(unread_frames_.rest())};
  }
  const std::vector<SegmentPlace>& segments = index_of(row).segments;
  for (; cursor[0] < std::ssize(segments); cursor = {cursor[0] + 1, 0}) {
    load(segments[static_cast<std::size_t>(cursor[0])]);
    Unpacker rest(std::span(record_.body).subspan(static_cast<std::size_t>(cursor[1])));
    if (rest.rest().empty()) continue;
    const bool found = unpack_event_block(header_.layout, rest, event_block);
    cursor[1] = std::ssize(record_.body) - std::ssize(rest.rest());
    return found;
  }
  return false;
}

void Journal::read_frame(std::int64_t row, std::int64_t index, Frame& frame) {
  load_segment_of(row, index);
  if (index < next_frame_) {
    unread_frames_ = Unpacker(record_.body);
    next_frame_ = loaded_.first_frame;
  }
  for (; next_frame_ <= index; ++next_frame_) unpack_frame(header_.layout, unread_frames_, frame);
}

void Journal::read_decisions(std::int64_t row, std::int64_t first, std::int64_t count,
                             std::vector<float>& decisions) {
  decisions.clear();
  const std::vector<SegmentPlace>& segments = index_of(row).segments;
  const auto place = std::ranges::upper_bound(segments, first, {}, &SegmentPlace::end_decision);
  if (place == segments.end()) return;
  const Segment& segment = load_head(*place);
  const std::int64_t width = std::ssize(header_.decision_names);
  const auto from = segment.decisions.begin() + (first - segment.first_decision) * width;
  decisions.assign(from, from + std::min(count, place->end_decision - first) * width);
}

std::vector<std::int64_t> Journal::checkpoint_steps(std::int64_t row) {
  std::vector<std::int64_t> steps;
  for (const SegmentPlace& place : index_of(row).kept_checkpoints)
    steps.push_back(place.checkpoint_step);
  return steps;
}

Checkpoint Journal::read_checkpoint(std::int64_t row, std::int64_t index) {
  return *load_head(index_of(row).kept_checkpoints[static_cast<std::size_t>(index)]).checkpoint;
}

}  // namespace kiln
