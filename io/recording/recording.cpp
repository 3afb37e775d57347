#include "io/recording/recording.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <set>

#include "io/asset/asset_group.h"
#include "io/container/container.h"
#include "io/container/recording_header.h"
#include "io/hdf5/hdf5_cursor.h"
#include "io/recording/journal.h"
#include "io/recording/stored_events.h"
#include "simulate/run/stored_step.h"

namespace kiln {
namespace {

class Hdf5Recording final : public Recording {
 public:
  Hdf5Recording(const Input& input, const RecordingOptions& options)
      : input_(input),
        options_(options),
        file_(open_container(input, FileKind::recording)),
        header_(read_run_header(file_)) {
    if (!std::ranges::is_sorted(episodes_, std::less_equal()) ||
        (count_ > 0 && (episodes_.front() < 0 || episodes_.back() >= header_.scene_episodes))) {
      file_.refuse("episodes/episode", "does not rise through the scene's episodes");
    }
    if (complete_ && count_ != header_.episode_count) {
      file_.refuse("episodes/episode", "has not as many episodes as the run");
    }
    for (const Channel& channel : header_.layout.channels) open_channel(channel);
    if (!header_.decision_names.empty()) open_decisions();
    if (header_.format_version > 1) open_accuracy();
    if (!options.skip_assets) read_assets();
  }

  const std::string& name() const override { return input_.name(); }
  const RunHeader& header() const override { return header_; }
  bool complete() const override { return complete_; }
  const std::vector<std::int64_t>& episodes() const override { return episodes_; }
  std::vector<std::string> damage() const override { return {damage_.begin(), damage_.end()}; }

  EpisodeStart start(std::int64_t row) override {
    EpisodeStart start{.episode = episodes_[static_cast<std::size_t>(row)],
                       .data = ChannelData(channels_.size())};
    for (std::size_t key = samples_.size(); key < header_.sample_keys.size(); ++key) {
      samples_.push_back(cursor<double>(sample_path(header_.sample_keys[key]), count_));
    }
    for (Hdf5Cursor& sample : samples_) start.samples.push_back(sample.value<double>(row));
    const auto [first, drawn] = asset_offset_.range(row, asset_index_.dataset().rows());
    for (std::int64_t at = first; at < first + drawn; ++at) {
      const auto index = start.assets.emplace_back(asset_index_.value<std::int32_t>(at));
      if (index < 0 || index >= std::ssize(header_.assets)) {
        asset_index_.dataset().refuse("", "names an asset that the scene does not have");
      }
    }
    for (std::size_t index = 0; index < channels_.size(); ++index) {
      if (header_.layout.channels[index].cadence != Cadence::episode) continue;
      channels_[index].read(row, 1, start.data[index]);
    }
    return start;
  }

  EpisodeEnd end(std::int64_t row) override {
    EpisodeEnd end{read_status(row), reason_.text(row), read_stored_step(steps_, row)};
    const auto [first, failed] = failure_offset_.range(row, failed_step_.dataset().rows());
    for (std::int64_t at = first; at < first + failed; ++at) {
      end.failures.push_back({failed_condition_.value<std::int32_t>(at),
                              read_stored_step(failed_step_, at), failed_value_.value<double>(at)});
    }
    for (std::size_t index = 0; index < accuracy_.size(); ++index)
      end.accuracy.*accuracy_fields.at(index).value = accuracy_[index].value<double>(row);
    return end;
  }

  std::int64_t frame_count(std::int64_t row) override {
    const std::int64_t count = frame_offset_.range(row, frames_).second;
    if (count == 0) frame_offset_.dataset().refuse("", "gives an episode no frames");
    return count;
  }

  void read_frame_stamp(std::int64_t row, std::int64_t index, Frame& frame) override {
    const std::int64_t at = frame_offset_.range(row, frames_).first + index;
    frame.step = read_stored_step(step_, at);
    frame.time = time_.value<double>(at);
    frame.hash = hash_.value<std::uint64_t>(at);
  }

  void read_frame(std::int64_t row, std::int64_t index, Frame& frame) override {
    read_frame_stamp(row, index, frame);
    const std::int64_t at = frame_offset_.range(row, frames_).first + index;
    frame.data.resize(channels_.size());
    for (std::size_t place = 0; place < channels_.size(); ++place) {
      if (header_.layout.channels[place].cadence != Cadence::frame) continue;
      channels_[place].read(at, 1, frame.data[place]);
    }
    events_.read_last(span_of(row, index), frame.data);
  }

  bool read_event_block(std::int64_t row, std::int64_t index, EventBlockCursor& cursor,
                        EventBlock& event_block) override {
    return events_.read_event_block(span_of(row, index), cursor, event_block);
  }

  void read_decisions(std::int64_t row, std::int64_t first, std::int64_t count,
                      std::vector<float>& decisions) override {
    decisions.clear();
    if (!decisions_) return;
    const auto [start, all] = decisions_->offset.range(row, decisions_->values.dataset().rows());
    if (first >= all) return;
    std::vector<std::byte> bytes;
    decisions_->values.read(start + first, std::min(count, all - first), bytes);
    decisions.resize(bytes.size() / sizeof(float));
    std::memcpy(decisions.data(), bytes.data(), bytes.size());
  }

  std::vector<std::int64_t> checkpoint_steps(std::int64_t row) override {
    const auto [first, count] = checkpoint_offset_.range(row, checkpoints_);
    std::vector<std::int64_t> steps;
    for (std::int64_t at = first; at < first + count; ++at) {
      steps.push_back(read_stored_step(checkpoint_step_, at));
    }
    return steps;
  }

  Checkpoint read_checkpoint(std::int64_t row, std::int64_t index) override {
    const std::int64_t at = checkpoint_offset_.range(row, checkpoints_).first + index;
    Checkpoint checkpoint{read_stored_step(checkpoint_step_, at),
                          checkpoint_frames_.value<std::int64_t>(at)};
    if (checkpoint.frames < 0 || checkpoint.frames > frame_count(row)) {
      checkpoint_frames_.dataset().refuse("", "counts frames that the episode does not have");
    }
    const auto [first, size] = state_offset_.range(at, state_.dataset().rows());
    state_.read(first, size, checkpoint.state);
    return checkpoint;
  }

 private:
  std::set<std::string>* damage_list() { return options_.tolerate_damage ? &damage_ : nullptr; }

  std::int64_t read_stored_step(Hdf5Cursor& steps, std::int64_t row) {
    const auto step = steps.value<std::int64_t>(row);
    if (is_possible_step(step)) return step;
    try {
      steps.dataset().refuse("", "has the impossible step " + std::to_string(step));
    } catch (const InputError& error) {
      if (!options_.tolerate_damage) throw;
      damage_.insert(error.cause);
    }
    return std::clamp<std::int64_t>(step, 0, last_possible_step);
  }

  StoredEvents::Span span_of(std::int64_t row, std::int64_t index) {
    const std::int64_t at = frame_offset_.range(row, frames_).first + index;
    const std::int64_t previous = index == 0 ? 0 : read_stored_step(step_, at - 1);
    return {at, read_stored_step(step_, at), previous};
  }

  template <class T>
  Hdf5Cursor cursor(const std::string& path, std::int64_t rows = any_extent) {
    return {file_.dataset(path, {rows}), Hdf5Type::of<T>(), damage_list()};
  }

  Hdf5Cursor text_cursor(const std::string& path) {
    const Hdf5Dataset dataset = file_.dataset(path, {count_});
    return {dataset, {Hdf5Type::text, dataset.type().size}, damage_list()};
  }

  void open_channel(const Channel& channel) {
    Extents shape = channel.shape;
    shape.insert(shape.begin(), channel.cadence == Cadence::episode ? count_ : frames_);
    if (channel.cadence == Cadence::event) {
      const std::string_view group = group_of(channel);
      if (events_.offsets_of(group) == nullptr) {
        events_.add_group(group, cursor<std::int64_t>(std::string(group) + "/offset", frames_ + 1));
      }
      shape[0] = events_.offsets_of(group)->value<std::int64_t>(frames_);
    }
    channels_.emplace_back(file_.dataset(channel.path, shape), stored_type(channel.type),
                           damage_list());
  }

  void open_decisions() {
    const Extents shape{any_extent, std::ssize(header_.decision_names)};
    decisions_ = {cursor<std::int64_t>("decisions/offset", count_ + 1),
                  {file_.dataset("decisions/values", shape), Hdf5Type::of<float>(), damage_list()}};
  }

  void open_accuracy() {
    for (const AccuracyField& field : accuracy_fields)
      accuracy_.push_back(cursor<double>(std::string("episodes/accuracy/") + field.name, count_));
  }

  void read_assets() {
    for (std::size_t index = 0; index < header_.assets.size(); ++index) {
      const std::string path = stored_asset_path(index);
      if (!file_.has(path)) continue;
      auto asset = std::make_shared<const Asset>(read_asset_group(file_.group(path)));
      if (hash_asset(*asset) != header_.asset_hashes[index]) {
        if (!options_.tolerate_damage) file_.refuse(path, "does not match its hash");
        damage_.insert("/" + path + " does not match its hash");
      }
      header_.assets[index].asset = std::move(asset);
    }
  }

  EpisodeStatus read_status(std::int64_t row) {
    const std::string word = status_.text(row);
    for (const EpisodeStatus status : {EpisodeStatus::terminated, EpisodeStatus::truncated,
                                       EpisodeStatus::invalid, EpisodeStatus::unfinished}) {
      if (word == status_name(status)) return status;
    }
    status_.dataset().refuse("", "holds the unknown word '" + word + "'");
  }

  Input input_;
  RecordingOptions options_;
  Hdf5File file_;
  RunHeader header_;
  std::set<std::string> damage_;
  bool complete_ = file_.number<int>("complete") != 0;
  std::vector<std::int64_t> episodes_ = file_.read<std::int64_t>("episodes/episode");
  std::int64_t count_ = std::ssize(episodes_);
  std::int64_t frames_ = file_.dataset("frames/step").rows();
  std::int64_t checkpoints_ = file_.dataset("checkpoints/step").rows();

  Hdf5Cursor status_ = text_cursor("episodes/status");
  Hdf5Cursor reason_ = text_cursor("episodes/reason");
  Hdf5Cursor steps_ = cursor<std::int64_t>("episodes/steps", count_);
  Hdf5Cursor frame_offset_ = cursor<std::int64_t>("episodes/offset", count_ + 1);
  Hdf5Cursor asset_offset_ = cursor<std::int64_t>("episodes/assets/offset", count_ + 1);
  Hdf5Cursor asset_index_ = cursor<std::int32_t>("episodes/assets/index");
  Hdf5Cursor failure_offset_ = cursor<std::int64_t>("episodes/failures/offset", count_ + 1);
  Hdf5Cursor failed_condition_ = cursor<std::int32_t>("episodes/failures/condition");
  Hdf5Cursor failed_step_ = cursor<std::int64_t>("episodes/failures/step");
  Hdf5Cursor failed_value_ = cursor<double>("episodes/failures/value");
  Hdf5Cursor step_ = cursor<std::int64_t>("frames/step", frames_);
  Hdf5Cursor time_ = cursor<double>("frames/time", frames_);
  Hdf5Cursor hash_ = cursor<std::uint64_t>("frames/hash", frames_);
  Hdf5Cursor checkpoint_offset_ = cursor<std::int64_t>("checkpoints/offset", count_ + 1);
  Hdf5Cursor checkpoint_step_ = cursor<std::int64_t>("checkpoints/step", checkpoints_);
  Hdf5Cursor checkpoint_frames_ = cursor<std::int64_t>("checkpoints/frames", checkpoints_);
  Hdf5Cursor state_offset_ = cursor<std::int64_t>("checkpoints/state_offset", checkpoints_ + 1);
  Hdf5Cursor state_ = cursor<std::uint8_t>("checkpoints/state");
  struct Decisions {
    Hdf5Cursor offset, values;
  };
  std::optional<Decisions> decisions_;
  std::vector<Hdf5Cursor> accuracy_;  ///< As `accuracy_fields`; empty in version 1.
  std::vector<Hdf5Cursor> channels_;
  StoredEvents events_{header_.layout, channels_};
  std::vector<Hdf5Cursor> samples_;  ///< Opened on first use, since a scene may sample thousands.
};

}  // namespace

std::unique_ptr<Recording> open_recording(const std::string& path,
                                          const RecordingOptions& options) {
  return open_recording(Input::with_path(path), options);
}

std::unique_ptr<Recording> open_recording(const Input& input, const RecordingOptions& options) {
  if (input.bytes().starts_with(journal_signature)) return Journal::read(input);
  return std::make_unique<Hdf5Recording>(input, options);
}

}  // namespace kiln
