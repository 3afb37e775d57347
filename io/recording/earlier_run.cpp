#include "io/recording/earlier_run.h"

#include <fmt/core.h>
#include <unistd.h>

#include "io/container/container.h"
#include "io/recording/recording.h"
#include "io/recording/run_output.h"
#include "simulate/run/summary.h"

namespace kiln {
namespace {

bool is_unsharded(const RunHeader& header) { return header.episode_count == header.scene_episodes; }

std::string episode_share_text(const RunHeader& header) {
  return fmt::format("{} episodes from number {}", header.episode_count, header.first_episode);
}

RunHeader without_record_key(RunHeader header) {
  std::string& text = header.scene_text;
  const std::size_t first = text.find("\nrecord:");
  if (first == std::string::npos) return header;
  std::size_t end = text.find('\n', first + 1);
  while (end != std::string::npos && text[end + 1] == ' ') end = text.find('\n', end + 1);
  text.erase(first, end - first);
  return header;
}

/// Empty if the file is as it was written. An edited one has no seal, so its rows are read.
std::string damage_of_recording(const Input& input) {
  const Seal seal = check_seal(input);
  if (seal != Seal::absent) return seal == Seal::broken ? "the file fails its checksum" : "";
  const std::vector<std::string> faults = verify_rows(*open_recording(input));
  return faults.empty() ? "" : faults.front();
}

/// The run was stopped between naming its recording and removing its journal.
void remove_spent_journal(const std::string& journal, const RunHeader& finished) {
  Journal left(journal, journal, JournalFile::Access::write);
  if (!left.recover() || (resume_difference(left.header(), finished).empty() &&
                          controller_difference(left.header(), finished).empty())) {
    unlink(journal.c_str());
  }
}

}  // namespace

std::unique_ptr<Recording> open_earlier_recording(const std::string& path) {
  if (!is_regular_file(path)) return nullptr;
  try {
    return open_recording(Input::of_output(path), {.skip_assets = true});
  } catch (const InputError&) {
    return nullptr;
  }
}

std::string resume_difference(const RunHeader& stored, const RunHeader& header) {
  const bool is_extended =
      is_unsharded(stored) && is_unsharded(header) && stored.scene_episodes < header.scene_episodes;
  std::string difference = compare_origins(stored, header, is_extended).first_that_matters();
  if (!difference.empty()) return difference;
  if (!is_extended && (stored.first_episode != header.first_episode ||
                       stored.episode_count != header.episode_count)) {
    return fmt::format("it is of {}, not {}", episode_share_text(stored),
                       episode_share_text(header));
  }
  return dataset_difference(stored, header);
}

bool is_other_shard(const RunHeader& stored, const RunHeader& header) {
  return (stored.first_episode != header.first_episode ||
          stored.episode_count != header.episode_count) &&
         compare_origins(stored, header).first_that_matters().empty();
}

bool is_of_same_dataset(const RunHeader& stored, const RunHeader& header) {
  if (stored.seed != header.seed) return false;
  const OriginDifferences origins =
      compare_origins(without_record_key(stored), without_record_key(header), true);
  if (origins.scene.empty() && origins.assets.empty()) return true;
  // Another version may store the same scene and assets differently.
  const bool is_of_other_version =
      !origins.physics_revision.empty() || stored.format_version != header.format_version;
  return is_of_other_version && stored.scene_episodes == header.scene_episodes;
}

void refuse_other_shard(const std::string& name, const RunHeader& stored, const RunHeader& header) {
  const auto end = [](const RunHeader& run) { return run.first_episode + run.episode_count; };
  const bool is_made_again =
      stored.episode_count == 0 ||
      (stored.first_episode >= header.first_episode && end(stored) <= end(header));
  if (is_made_again || !is_of_same_dataset(stored, header)) return;
  throw InputError(
      {name},
      fmt::format("this would replace a different shard of the same run: it holds {}, "
                  "and this run makes {}",
                  episode_share_text(stored), episode_share_text(header)),
      "give each a name of its own, as with -o 'run-{shard}.h5' for shards, or add --force");
}

EarlierOutput find_earlier_output(const std::string& path, const RunHeader& header, bool force) {
  if (!is_regular_file(path) || !starts_like_hdf5(file_start(path))) return {};
  std::unique_ptr<Recording> found;
  std::string damage;
  try {
    const Input input = Input::of_output(path);
    found = open_recording(input, {.skip_assets = true});
    damage = damage_of_recording(input);
  } catch (const InputError& error) {
    damage = error.cause;
  }
  if (!found || !damage.empty() || !found->complete()) {
    EarlierOutput unusable{.is_worth_keeping =
                               !found || !resume_difference(found->header(), header).empty()};
    if (!damage.empty()) {
      unusable.warnings.push_back(
          fmt::format("{} is damaged or unreadable, so it is made again: {}", path, damage));
    }
    return unusable;
  }

  const std::string journal = journal_path(path);
  std::string difference = resume_difference(found->header(), header);
  const bool is_same_scene = difference.empty();
  if (is_same_scene) difference = controller_difference(found->header(), header);
  if (!difference.empty()) {
    if (is_same_scene && force) return {.is_worth_keeping = true};
    if (is_regular_file(journal) || (force && is_other_shard(found->header(), header))) return {};
    if (is_other_shard(found->header(), header)) refuse_other_shard(path, found->header(), header);
    refuse_to_resume(path, difference);
  }
  if (found->header().episode_count < header.episode_count)
    return {open_recording(Input::of_output(path))};
  if (is_regular_file(journal)) remove_spent_journal(journal, found->header());
  return {std::move(found), true};
}

}  // namespace kiln
