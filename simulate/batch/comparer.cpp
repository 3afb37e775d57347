#include "simulate/batch/comparer.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "simulate/batch/rows.h"
#include "simulate/batch/selection.h"
#include "simulate/scene/scalar_text.h"

namespace kiln {
namespace {

void require_known_tolerances(const Tolerances& tolerances, const Layout& a, const Layout& b) {
  for (const Tolerances::ForChannels& entry : tolerances.by_channel) {
    const auto named = [&](const Channel& channel) {
      return names_channel(entry.pattern, channel);
    };
    if (std::ranges::any_of(a.channels, named) || std::ranges::any_of(b.channels, named)) continue;
    throw InputError({},
                     fmt::format("--tolerance names '{}', which is no channel here", entry.pattern),
                     suggest_name(entry.pattern, channel_paths(a)));
  }
}

void compare_numbers(Difference where, double a, double b, const Tolerances& tolerances,
                     EpisodeDifferences& found) {
  if (std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b)) return;
  where.a = a;
  where.b = b;
  where.size = std::isnan(a - b) ? std::numeric_limits<double>::infinity() : std::abs(a - b);
  found.add(where, tolerances.bitwise() || where.size > tolerances.overall.value_or(0));
}

Difference frame_in_one_run(std::int64_t episode, std::int64_t step, bool is_in_a) {
  return text_difference({episode, step}, "frames/step", is_in_a ? "present" : "absent",
                         is_in_a ? "absent" : "present");
}

}  // namespace

Comparer::Comparer(Recording& a, const RunHeader& b, const Tolerances& tolerances,
                   bool b_may_add_channels)
    : a_(a),
      b_(b),
      tolerances_(tolerances),
      rows_(a.header().layout, b.layout, tolerances),
      no_events_(std::max(a.header().layout.channels.size(), b.layout.channels.size())) {
  require_known_tolerances(tolerances, a.header().layout, b.layout);
  for (const Difference& mismatch : rows_.mismatches()) {
    const bool is_added =
        mismatch.name.empty() && !find_channel(a.header().layout, mismatch.channel);
    if (!mismatch_ && !(is_added && b_may_add_channels)) mismatch_ = mismatch;
  }
}

void Comparer::begin(std::int64_t episode, std::int64_t first_frame, std::int64_t after_step,
                     std::optional<EpisodeStart> start) {
  OpenEpisode& open = open_[episode] = {*a_.find_row(episode), first_frame, std::move(start)};
  while (take_interlude(open, after_step)) open.interludes.hash_b = open.interludes.hash_a;
  if (!mismatch_) return;
  mismatch_->episode = episode;
  open.found.add(*mismatch_, true);
}

void Comparer::skip_frames_before(std::int64_t episode, OpenEpisode& open, std::int64_t step) {
  for (; open.next_frame < a_.frame_count(open.row); ++open.next_frame) {
    a_.read_frame_stamp(open.row, open.next_frame, frame_);
    if (frame_.step >= step) return;
    open.found.add(frame_in_one_run(episode, frame_.step, true), true);
    open.in_step = false;
    open.interludes = {};
  }
}

bool Comparer::take_interlude(OpenEpisode& open, std::int64_t step) {
  InterludeCursor cursor = open.interludes.cursor;
  if (open.next_frame == a_.frame_count(open.row) ||
      !a_.read_interlude(open.row, open.next_frame, cursor, interlude_) || interlude_.step > step) {
    return false;
  }
  open.interludes.cursor = std::move(cursor);
  open.interludes.hash_a =
      extend_interlude_hash(open.interludes.hash_a, a_.header().layout, interlude_.data);
  return true;
}

void Comparer::pass_interludes_before(std::int64_t episode, OpenEpisode& open, std::int64_t step) {
  while (open.in_step && take_interlude(open, step - 1)) {
    rows_.compare(Cadence::event, interlude_.data, no_events_, {episode, interlude_.step},
                  open.found);
  }
}

void Comparer::compare(std::int64_t episode, const Interlude& interlude) {
  OpenEpisode& open = open_.at(episode);
  skip_frames_before(episode, open, interlude.step + 1);
  if (!open.in_step || open.next_frame == a_.frame_count(open.row)) return;
  pass_interludes_before(episode, open, interlude.step);
  const ChannelData& stored = take_interlude(open, interlude.step) ? interlude_.data : no_events_;
  rows_.compare(Cadence::event, stored, interlude.data, {episode, interlude.step}, open.found);
  open.interludes.hash_b = extend_interlude_hash(open.interludes.hash_b, b_.layout, interlude.data);
}

void Comparer::compare(std::int64_t episode, const Frame& frame) {
  OpenEpisode& open = open_.at(episode);
  skip_frames_before(episode, open, frame.step);
  if (open.next_frame == a_.frame_count(open.row) || frame_.step != frame.step) {
    open.found.add(frame_in_one_run(episode, frame.step, false), true);
    open.in_step = false;
    return;
  }
  pass_interludes_before(episode, open, frame.step);
  a_.read_frame(open.row, open.next_frame++, frame_);
  const Difference where{episode, frame.step};
  rows_.compare(Cadence::frame, frame_.data, frame.data, where, open.found);
  if (std::exchange(open.in_step, true)) {
    rows_.compare(Cadence::event, frame_.data, frame.data, where, open.found);
  }
  compare_stamps(frame, where, open);
  open.interludes = {};
  if (open.start) compare_starts(open);
  open.found.close_step(frame.step);
  ++result_.frames;
}

void Comparer::compare_stamps(const Frame& b, const Difference& where, OpenEpisode& open) const {
  EpisodeDifferences& found = open.found;
  if (std::bit_cast<std::uint64_t>(frame_.time) != std::bit_cast<std::uint64_t>(b.time)) {
    compare_numbers(
        {.episode = where.episode, .step = where.step, .channel = "frames/time", .units = "s"},
        frame_.time, b.time, tolerances_, found);
  }
  // Where the data agrees, a hash differs only if one run's stored hash is not that of its data.
  if (frame_.hash == b.hash || found.first || !tolerances_.bitwise()) return;
  if (frame_.hash != hash_frame(a_.header().layout, frame_, open.interludes.hash_a) ||
      b.hash != hash_frame(b_.layout, b, open.interludes.hash_b)) {
    found.add(text_difference(where, "frames/hash", hash_digits(frame_.hash), hash_digits(b.hash)),
              true);
  }
}

void Comparer::compare_starts(OpenEpisode& open) {
  const EpisodeStart a = a_.start(open.row);
  const EpisodeStart b = *std::exchange(open.start, std::nullopt);
  rows_.compare(Cadence::episode, a.data, b.data, {a.episode}, open.found);
  const std::vector<SampleKey>& keys = a_.header().sample_keys;
  for (std::size_t index = 0; index < std::min(keys.size(), b.samples.size()); ++index) {
    if (keys[index].path != b_.sample_keys[index].path) continue;
    compare_numbers({.episode = a.episode,
                     .channel = "episodes/samples",
                     .name = keys[index].path,
                     .units = keys[index].units},
                    a.samples[index], b.samples[index], tolerances_, open.found);
  }
}

void Comparer::end(std::int64_t episode, const EpisodeEnd& end) {
  OpenEpisode& open = open_.at(episode);
  skip_frames_before(episode, open, std::numeric_limits<std::int64_t>::max());
  const EpisodeEnd stored = a_.end(open.row);
  const Difference where{episode, std::min(stored.steps, end.steps)};
  if (stored.status != end.status) {
    open.found.add(
        text_difference(where, "episodes/status", std::string(status_name(stored.status)),
                        std::string(status_name(end.status))),
        true);
  }
  result_.add(open.found);
  open_.erase(episode);
}

void Comparer::add_unpaired(std::int64_t episode, bool is_in_a) {
  Difference difference = frame_in_one_run(episode, 0, is_in_a);
  difference.channel = "episodes/episode";
  EpisodeDifferences found;
  found.add(difference, true);
  result_.add(found);
}

Comparison compare_recordings(Recording& a, Recording& b, const Tolerances& tolerances,
                              std::optional<std::int64_t> only_episode) {
  const auto wanted = [&](std::int64_t episode) {
    return only_episode.value_or(episode) == episode;
  };
  Comparer comparer(a, b.header(), tolerances, false);
  for (const std::int64_t episode : a.episodes()) {
    if (wanted(episode) && !b.find_row(episode)) comparer.add_unpaired(episode, true);
  }
  Frame frame;
  Interlude interlude;
  for (std::int64_t row = 0; row < std::ssize(b.episodes()); ++row) {
    const std::int64_t episode = b.episodes()[static_cast<std::size_t>(row)];
    if (!wanted(episode)) continue;
    if (!a.find_row(episode)) {
      comparer.add_unpaired(episode, false);
      continue;
    }
    comparer.begin(episode, 0, -1, b.start(row));
    for (std::int64_t index = 0; index < b.frame_count(row); ++index) {
      for (InterludeCursor cursor; b.read_interlude(row, index, cursor, interlude);)
        comparer.compare(episode, interlude);
      b.read_frame(row, index, frame);
      comparer.compare(episode, frame);
    }
    comparer.end(episode, b.end(row));
  }
  return comparer.result();
}

}  // namespace kiln
