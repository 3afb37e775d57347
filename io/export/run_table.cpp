#include "io/export/run_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>
#include <vector>

#include "io/export/csv_writer.h"
#include "simulate/run/rows.h"
#include "simulate/run/selection.h"

namespace kiln {
namespace {

constexpr std::string_view episode_table = "episodes";
constexpr std::array tensor_parts{"_xx", "_yy", "_zz", "_xy", "_xz", "_yz"};

void write_episode_table(const RunExcerpt& run, CsvWriter& csv) {
  for (const char* title : {"episode", "status", "reason", "steps"}) csv.text(title);
  for (const SampleKey& key : run.recording.header().sample_keys) csv.text(key.path);
  csv.end_line();
  for (std::int64_t row = run.first_row; row < run.end_row; ++row) {
    const EpisodeEnd end = run.recording.end(row);
    csv.integer(run.episode(row));
    csv.text(status_name(end.status));
    csv.text(end.reason);
    csv.integer(end.steps);
    for (const double sample : run.recording.start(row).samples) csv.real(sample);
    csv.end_line();
  }
}

/// The channels of one group that `part` names. Those of episode cadence count only when no
/// other does.
std::vector<std::size_t> table_channels(const Recording& recording, const std::string& part) {
  const std::vector<Channel>& channels = recording.header().layout.channels;
  std::vector<std::size_t> named;
  std::set<std::string_view> all_groups;
  std::set<std::string_view> named_groups;
  for (std::size_t index = 0; index < channels.size(); ++index) {
    all_groups.insert(group_of(channels[index]));
    if (!names_channel(part, channels[index])) continue;
    named_groups.insert(group_of(channels[index]));
    named.push_back(index);
  }
  if (named_groups.size() != 1) {
    all_groups.insert(episode_table);
    throw InputError(
        {recording.name()},
        fmt::format("'{}' names {} of its tables", part, named.empty() ? "none" : "several"),
        fmt::format("give --part one of: {}",
                    fmt::join(named.empty() ? all_groups : named_groups, ", ")));
  }
  const auto cadence = [&](std::size_t index) { return channels[index].cadence; };
  const Cadence kept = cadence(std::ranges::max(named, {}, cadence));
  std::erase_if(named, [&](std::size_t index) { return cadence(index) != kept; });
  // A soft body's finer surface and its cells are not its nodes, so each is a table of its own.
  const auto is_apart = [&](std::size_t index) {
    const std::string& path = channels[index].path;
    return is_of_deformable(channels[index]) &&
           (path.ends_with("/surface") || path.ends_with("/stress"));
  };
  if (!std::ranges::all_of(named, is_apart)) std::erase_if(named, is_apart);
  return named;
}

/// A line for each event, or for each item of each frame or episode.
class ChannelTable {
 public:
  ChannelTable(const RunExcerpt& run, const std::string& part, CsvWriter& csv)
      : run_(run),
        layout_(run.recording.header().layout),
        csv_(csv),
        channels_(table_channels(run.recording, part)),
        first_(layout_.channels[channels_[0]]) {
    const auto has_same_items = [&](std::size_t index) {
      const Channel& channel = layout_.channels[index];
      const bool is_list = !channel.names.empty() || is_of_deformable(channel);
      return channel.names == first_.names && channel.shape.size() > (is_list ? 0U : 1U) &&
             channel.shape[0] == first_.shape[0];
    };
    has_items_ = first_.cadence != Cadence::event && std::ranges::all_of(channels_, has_same_items);
    if (has_items_) names_ = find_names(layout_, first_.names);
  }

  void write() {
    write_titles();
    for (std::int64_t row = run_.first_row; row < run_.end_row; ++row) {
      if (first_.cadence == Cadence::episode) {
        write_lines(row, run_.recording.start(row).data);
        continue;
      }
      const FrameSpan span(run_.recording, row, run_.range);
      for (std::int64_t index = span.first; index < span.end; ++index) {
        if (first_.cadence == Cadence::event || span.keeps(index)) write_frame(row, index);
      }
    }
  }

 private:
  std::span<const std::int64_t> item_shape(const Channel& channel) const {
    return std::span(channel.shape).subspan(has_items_ ? 1 : 0);
  }

  std::size_t item_elements(const Channel& channel) const {
    std::size_t count = 1;
    for (const std::int64_t extent : item_shape(channel)) count *= static_cast<std::size_t>(extent);
    return count;
  }

  /// A column's title, such as "position_x", "inertia_xy", "bond_health_17" or "effort_elbow".
  std::string title_of(const Channel& channel, std::size_t element) const {
    const std::span<const std::int64_t> shape = item_shape(channel);
    const std::string name = channel.path.substr(channel.path.rfind('/') + 1);
    if (is_of_deformable(channel) && item_elements(channel) == tensor_parts.size())
      return name + tensor_parts.at(element);
    const bool is_spatial =
        (names_ != nullptr || channel.cadence == Cadence::event || is_of_deformable(channel)) &&
        std::ranges::all_of(shape, [&](std::int64_t extent) {
          return extent == (channel.meaning == Meaning::orientation ? 4 : 3);
        });
    const NameList* labels = has_items_ ? nullptr : find_names(layout_, channel.names);
    std::string ending;
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      const auto extent = static_cast<std::size_t>(shape[axis]);
      const std::size_t at = element % extent;
      if (axis == 0 && labels != nullptr && at < labels->names.size()) {
        ending.insert(0, labels->names[at]);
      } else {
        ending.insert(0, is_spatial ? std::string(1, "xyzw"[at]) : std::to_string(at));
      }
      if (!is_spatial || axis == 0) ending.insert(0, "_");
      element /= extent;
    }
    return name + ending;
  }

  void write_titles() {
    csv_.text("episode");
    if (first_.cadence == Cadence::frame) {
      csv_.text("step");
      csv_.text("time");
    }
    if (has_items_) csv_.text(names_ != nullptr ? "name" : "index");
    for (const std::size_t index : channels_) {
      const Channel& channel = layout_.channels[index];
      for (std::size_t element = 0; element < item_elements(channel); ++element)
        csv_.text(title_of(channel, element));
    }
    csv_.end_line();
  }

  void write_frame(std::int64_t row, std::int64_t index) {
    if (first_.cadence == Cadence::event) {
      for (EventBlockCursor cursor;
           run_.recording.read_event_block(row, index, cursor, event_block_);)
        write_lines(row, event_block_.data);
    }
    run_.recording.read_frame(row, index, frame_);
    write_lines(row, frame_.data);
  }

  void write_lines(std::int64_t row, const ChannelData& data) {
    std::size_t items = has_items_ ? static_cast<std::size_t>(first_.shape[0]) : 1;
    if (first_.cadence == Cadence::event) items = data[channels_[0]].size() / row_size(first_);
    for (std::size_t item = 0; item < items; ++item) {
      csv_.integer(run_.episode(row));
      if (first_.cadence == Cadence::frame) {
        csv_.integer(frame_.step);
        csv_.real(frame_.time);
      }
      if (names_ != nullptr) {
        csv_.text(names_->names[item]);
      } else if (has_items_) {
        csv_.integer(static_cast<std::int64_t>(item));
      }
      for (const std::size_t index : channels_)
        write_item(layout_.channels[index], data[index], item);
      csv_.end_line();
    }
  }

  void write_item(const Channel& channel, std::span<const std::byte> rows, std::size_t item) {
    const std::size_t count = item_elements(channel);
    for (std::size_t at = item * count; at < (item + 1) * count; ++at) {
      if (channel.meaning != Meaning::body_column || bodies_ == nullptr) {
        csv_.element(channel.type, rows, at);
        continue;
      }
      const double column = element_at(channel.type, rows, at);
      const bool is_known = column >= 0 && column < static_cast<double>(bodies_->names.size());
      csv_.text(is_known ? bodies_->names[static_cast<std::size_t>(column)] : "");
    }
  }

  const RunExcerpt& run_;
  const Layout& layout_;
  CsvWriter& csv_;
  std::vector<std::size_t> channels_;
  const Channel& first_;
  /// Whether the channels share their first axis. Otherwise a whole row takes one line.
  bool has_items_ = false;
  const NameList* names_ = nullptr;
  const NameList* bodies_ = find_names(layout_, body_name_list);
  Frame frame_;
  EventBlock event_block_;
};

}  // namespace

bool is_of_deformable(const Channel& channel) {
  return channel.path.starts_with("cloths/") || channel.path.starts_with("soft_bodies/") ||
         channel.path.starts_with("particles/") || channel.path.starts_with("rods/");
}

std::int64_t write_run_table(const RunExcerpt& run, const std::string& part, Output& output) {
  CsvWriter csv(output);
  if (part == episode_table) {
    write_episode_table(run, csv);
  } else {
    ChannelTable(run, part, csv).write();
  }
  return csv.finish() - 1;
}

}  // namespace kiln
