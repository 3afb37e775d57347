#include "io/recording/recording_writer.h"

#include <algorithm>
#include <chrono>
#include <future>
#include <utility>

#include "io/asset/asset_group.h"
#include "io/container/container.h"
#include "io/container/recording_header.h"
#include "simulate/run/rows.h"

namespace kiln {
namespace {

/// Runs `write` while another thread sends its data to the disk, so that the last sync is short.
void write_and_sync(Output& output, const std::function<void()>& write) {
  constexpr std::chrono::milliseconds interval{40};
  std::future<void> syncing;
  {
    std::promise<void> writing;  // Its end, by an exception too, stops the thread.
    syncing = std::async(std::launch::async, [&output, interval, ended = writing.get_future()] {
      while (ended.wait_for(interval) == std::future_status::timeout) output.sync();
    });
    write();
  }
  syncing.get();
  output.sync();
}

}  // namespace

RecordingWriter::RecordingWriter(Hdf5Group root, const RunHeader& header)
    : root_(std::move(root)), header_(header), asset_is_stored_(header.assets.size()) {
  write_run_header(root_, header);
  by_episode_ = {divide("episodes/offset", step_), divide("episodes/assets/offset", drawn_asset_),
                 divide("episodes/failures/offset", failed_step_),
                 divide("checkpoints/offset", checkpoint_step_)};
  if (!header.decision_names.empty()) {
    decisions_ = &column("decisions/values", Hdf5Type::of<float>(), "SI",
                         {std::ssize(header.decision_names)});
    by_episode_.push_back(divide("decisions/offset", *decisions_));
  }
  if (header.format_version > 1) {
    for (const AccuracyField& field : accuracy_fields) {
      accuracy_.push_back(
          &column<double>(std::string("episodes/accuracy/") + field.name, field.units));
    }
  }

  std::set<std::string_view> event_groups;
  for (const Channel& channel : header.layout.channels) {
    channels_.push_back(
        &column(channel.path, stored_type(channel.type), channel.units, channel.shape));
    columns_.back().is_orientation = channel.meaning == Meaning::orientation;
    if (channel.cadence == Cadence::event && event_groups.insert(group_of(channel)).second) {
      by_frame_.push_back(divide(std::string(group_of(channel)) + "/offset", *channels_.back()));
    }
  }
  root_.create_group("episodes/samples");
  for (const SampleKey& key : header.sample_keys) {
    samples_.push_back(key.is_index ? &column<std::int32_t>(sample_path(key))
                                    : &column<double>(sample_path(key), key.units));
  }
}

Hdf5Appender& RecordingWriter::column(const std::string& path, Hdf5Type type,
                                      const std::string& units, const Extents& row) {
  columns_.push_back({{root_, path, type, row, header_.compression, queue_}, units});
  return columns_.back().appender;
}

RecordingWriter::Division RecordingWriter::divide(const std::string& path,
                                                  const Hdf5Appender& rows) {
  const Division division{&column<std::int64_t>(path), &rows};
  division.close_item();
  return division;
}

void RecordingWriter::add(Journal& source) {
  source.read_ahead();
  queue_->write_in_background(true);
  try {
    add(static_cast<Recording&>(source));
  } catch (...) {
    queue_->write_in_background(false);
    throw;
  }
  queue_->write_in_background(false);
}

void RecordingWriter::add(Recording& source) {
  const bool has_events = !by_frame_.empty();
  Frame frame;
  EventBlock event_block;
  for (std::int64_t row = 0; row < std::ssize(source.episodes()); ++row) {
    add_start(source.start(row), source.header());
    const std::int64_t frames = source.frame_count(row);
    for (std::int64_t index = 0; index < frames; ++index) {
      for (EventBlockCursor cursor;
           has_events && source.read_event_block(row, index, cursor, event_block);)
        add_events(event_block.data);
      source.read_frame(row, index, frame);
      add_frame(frame);
    }
    const std::int64_t checkpoints = std::ssize(source.checkpoint_steps(row));
    for (std::int64_t index = 0; index < checkpoints; ++index) {
      const Checkpoint checkpoint = source.read_checkpoint(row, index);
      checkpoint_step_.append_value(checkpoint.step);
      checkpoint_frames_.append_value(checkpoint.frames);
      checkpoint_state_.append(checkpoint.state, std::ssize(checkpoint.state));
      by_checkpoint_.close_item();
    }
    if (decisions_ != nullptr) add_decisions(source, row);
    add_end(source.end(row));
    for (const Division& division : by_episode_) division.close_item();
  }
}

void RecordingWriter::add_start(const EpisodeStart& start, const RunHeader& source) {
  episode_.append_value(start.episode);
  for (std::size_t index = 0; index < samples_.size(); ++index) {
    if (header_.sample_keys[index].is_index) {
      samples_[index]->append_value(static_cast<std::int32_t>(start.samples[index]));
    } else {
      samples_[index]->append_value(start.samples[index]);
    }
  }
  for (const std::int32_t drawn : start.assets) {
    drawn_asset_.append_value(drawn);
    const auto index = static_cast<std::size_t>(drawn);
    if (asset_is_stored_[index] || !source.assets[index].asset) continue;
    queue_->drain();
    const Hdf5Group group = root_.create_group(stored_asset_path(index));
    group.set_text("name", source.assets[index].name);
    write_asset_group(group, *source.assets[index].asset);
    asset_is_stored_[index] = true;
  }
  for (std::size_t index = 0; index < channels_.size(); ++index) {
    if (header_.layout.channels[index].cadence != Cadence::episode) continue;
    channels_[index]->append(start.data[index], 1);
  }
}

void RecordingWriter::add_events(const ChannelData& data) {
  for (std::size_t index = 0; index < channels_.size(); ++index) {
    const Channel& channel = header_.layout.channels[index];
    if (channel.cadence != Cadence::event) continue;
    channels_[index]->append(data[index],
                             static_cast<std::int64_t>(data[index].size() / row_size(channel)));
  }
}

void RecordingWriter::add_frame(const Frame& frame) {
  step_.append_value(frame.step);
  time_.append_value(frame.time);
  frame_hash_.append_value(frame.hash);
  hash_ = extend_run_hash(hash_, frame.hash);
  for (std::size_t index = 0; index < channels_.size(); ++index) {
    if (header_.layout.channels[index].cadence != Cadence::frame) continue;
    channels_[index]->append(frame.data[index], 1);
  }
  add_events(frame.data);
  for (const Division& division : by_frame_) division.close_item();
}

void RecordingWriter::add_decisions(Recording& source, std::int64_t row) {
  constexpr std::int64_t rows_at_a_time = 1024;
  std::vector<float> decisions;
  for (std::int64_t first = 0;;) {
    source.read_decisions(row, first, rows_at_a_time, decisions);
    if (decisions.empty()) return;
    const std::int64_t count = std::ssize(decisions) / std::ssize(header_.decision_names);
    decisions_->append(std::as_bytes(std::span(decisions)), count);
    first += count;
  }
}

void RecordingWriter::add_end(const EpisodeEnd& end) {
  status_.append_text(status_name(end.status));
  steps_.append_value(end.steps);
  reasons_.push_back(&*distinct_reasons_.insert(end.reason).first);
  for (std::size_t index = 0; index < accuracy_.size(); ++index)
    accuracy_[index]->append_value(end.accuracy.*accuracy_fields.at(index).value);
  for (const FailedExpectation& failure : end.failures) {
    failed_condition_.append_value(failure.condition);
    failed_step_.append_value(failure.step);
    failed_value_.append_value(failure.value);
  }
}

void RecordingWriter::write_reasons() {
  std::size_t width = 1;
  for (const std::string& reason : distinct_reasons_) width = std::max(width, reason.size());
  Hdf5Appender& reason = column("episodes/reason", {Hdf5Type::text, width});
  for (const std::string* text : reasons_) reason.append_text(*text);
}

std::uint64_t RecordingWriter::finish(bool complete) {
  write_reasons();
  for (Column& made : columns_) {
    const Hdf5Dataset dataset = made.appender.finish();
    if (!made.units.empty()) dataset.set_text("units", made.units);
    if (made.is_orientation) dataset.set_text("order", "xyzw");
  }
  root_.set_text("hash", hash_digits(hash_));
  root_.set_number<std::uint8_t>("complete", complete ? 1 : 0);
  return hash_;
}

std::uint64_t write_recording(Output& output, const RunHeader& header, bool complete,
                              const std::function<void(RecordingWriter&)>& add_sources,
                              bool durable) {
  std::uint64_t hash = 0;
  const auto write = [&] {
    write_container(
        output, FileKind::recording,
        [&](const Hdf5Group& root) {
          RecordingWriter writer(root, header);
          add_sources(writer);
          hash = writer.finish(complete);
        },
        header.format_version);
  };
  durable ? write_and_sync(output, write) : write();
  output.commit();
  return hash;
}

}  // namespace kiln
