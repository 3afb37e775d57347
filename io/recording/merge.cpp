#include "io/recording/merge.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "io/container/container.h"
#include "io/recording/earlier_run.h"
#include "io/recording/recording.h"
#include "io/recording/recording_writer.h"

namespace kiln {
namespace {

/// Only one shard is open at a time, since there may be more than a process can open.
struct MergeSource {
  Input input;
  std::int64_t first = 0;
  std::int64_t end = 0;
  bool complete = false;
};

std::string episode_range_text(std::int64_t first, std::int64_t end) {
  return end == first + 1 ? fmt::format("episode {}", first)
                          : fmt::format("episodes {} to {}", first, end - 1);
}

void require_shard_of(const RunHeader& header, const std::string& first_name,
                      const Recording& shard) {
  std::string difference = compare_origins(header, shard.header()).first_that_matters();
  if (difference.empty()) difference = dataset_difference(header, shard.header());
  if (difference.empty()) return;
  throw InputError({shard.name()},
                   fmt::format("this is not of the same run as {}: {}", first_name, difference),
                   "make every shard from one scene and seed, with one kiln");
}

/// Shards may well be given arguments of their own, such as a device, so those only earn a warning.
void compare_controllers(const RunHeader& header, const std::string& first_name,
                         const Recording& shard, bool force, std::vector<std::string>& warnings) {
  const std::string difference = controller_difference(header, shard.header());
  if (difference.empty()) return;
  if (!force && header.controller->files != shard.header().controller->files) {
    throw InputError(
        {shard.name()},
        fmt::format("this is not of the same run as {}: {}", first_name, difference),
        "make every shard with one controller, or add --force to join them as they are");
  }
  if (warnings.empty())
    warnings.push_back(fmt::format("{} against {}: {}", shard.name(), first_name, difference));
}

/// The ranges of episodes that no shard set out to make. The shards are in order.
std::vector<std::string> missing_episodes(const std::vector<MergeSource>& shards,
                                          std::int64_t episodes) {
  std::vector<std::string> missing;
  const MergeSource* before = nullptr;
  std::int64_t next = 0;
  for (const MergeSource& shard : shards) {
    if (shard.first == shard.end) continue;
    if (before != nullptr && shard.first < next) {
      throw InputError({shard.input.name()},
                       fmt::format("this repeats {} of {}",
                                   episode_range_text(shard.first, std::min(shard.end, next)),
                                   before->input.name()),
                       "name each shard once");
    }
    if (shard.first > next) {
      missing.push_back(
          fmt::format("{}, before {}", episode_range_text(next, shard.first), shard.input.name()));
    }
    before = &shard;
    next = shard.end;
  }
  if (next < episodes) missing.push_back(episode_range_text(next, episodes));
  return missing;
}

void require_whole_run(const std::vector<MergeSource>& shards,
                       const std::vector<std::string>& missing) {
  std::vector<std::string> unfinished;
  for (const MergeSource& shard : shards) {
    if (!shard.complete) unfinished.push_back(shard.input.name());
  }
  if (!unfinished.empty()) {
    throw InputError(
        {}, fmt::format("unfinished shards: {}", fmt::join(unfinished, ", ")),
        "finish them with kiln simulate --resume, or save what there is with --partial");
  }
  if (!missing.empty()) {
    throw InputError({},
                     fmt::format("shards are missing: nothing holds {}", fmt::join(missing, "; ")),
                     "name every shard, or save what there is with --partial");
  }
}

std::vector<std::int64_t> finished_episodes_of(Recording& recording) {
  std::vector<std::int64_t> finished;
  for (std::int64_t row = 0; row < std::ssize(recording.episodes()); ++row) {
    if (recording.complete() || recording.end(row).status != EpisodeStatus::unfinished)
      finished.push_back(recording.episodes()[static_cast<std::size_t>(row)]);
  }
  return finished;
}

/// If `path` has episodes of the run that the shards lack, a complete recording is refused. For an
/// earlier partial merge, this returns where to keep it.
std::string guard_unmerged_episodes(const std::string& path, const RunHeader& header,
                                    const std::vector<MergeSource>& shards) {
  const std::unique_ptr<Recording> earlier = open_earlier_recording(path);
  if (!earlier || !is_of_same_dataset(earlier->header(), header)) return {};
  const std::vector<std::int64_t> held = finished_episodes_of(*earlier);
  std::set<std::int64_t> lost(held.begin(), held.end());
  for (const MergeSource& shard : shards) {
    const auto recording = open_recording(shard.input, {.skip_assets = true});
    for (const std::int64_t episode : finished_episodes_of(*recording)) lost.erase(episode);
  }
  if (lost.empty()) return {};
  if (!earlier->complete()) return backup_path_for_content(path);
  throw InputError({path},
                   fmt::format("this would replace a complete recording of the same run, and the "
                               "shards lack {} of its episodes",
                               lost.size()),
                   "give -o another name, or add --force");
}

}  // namespace

MergeResult merge_recordings(const std::vector<std::string>& paths, const MergeOptions& options,
                             Output& output) {
  std::vector<MergeSource> shards;
  RunHeader header;
  std::set<std::string> scene_warnings;
  MergeResult result;
  for (const std::string& path : paths) {
    const Input input = Input::with_path(path);
    const std::unique_ptr<Recording> shard = open_recording(input, {.skip_assets = true});
    if (!options.partial && shard->complete() && check_seal(input) == Seal::broken) {
      throw InputError({input.name()}, "the file fails its checksum",
                       "make it again with kiln simulate --resume, or copy it again");
    }
    const RunHeader& own = shard->header();
    if (shards.empty()) header = own;
    shards.push_back(
        {input, own.first_episode, own.first_episode + own.episode_count, shard->complete()});
    require_shard_of(header, shards[0].input.name(), *shard);
    compare_controllers(header, shards[0].input.name(), *shard, options.force, result.warnings);
    scene_warnings.insert(own.warnings.begin(), own.warnings.end());
    result.episodes += std::ssize(shard->episodes());
  }
  std::ranges::sort(shards, {}, [](const MergeSource& shard) {
    return std::tie(shard.first, shard.end, shard.input.name());
  });
  const std::vector<std::string> missing = missing_episodes(shards, header.scene_episodes);
  if (!options.partial) require_whole_run(shards, missing);

  // The order in which shards are named must change no byte.
  header = open_recording(shards.front().input, {.skip_assets = true})->header();
  header.warnings.assign(scene_warnings.begin(), scene_warnings.end());
  header.first_episode = 0;
  header.episode_count = header.scene_episodes;
  result.complete = missing.empty() && std::ranges::all_of(shards, &MergeSource::complete);
  if (!result.complete && !options.force && !output.is_stream())
    result.backup = guard_unmerged_episodes(output.name(), header, shards);
  output.keep_replaced_as(result.backup);
  result.hash = write_recording(output, header, result.complete, [&](RecordingWriter& writer) {
    for (const MergeSource& shard : shards) writer.add(*open_recording(shard.input));
  });
  return result;
}

}  // namespace kiln
