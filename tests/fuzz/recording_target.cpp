// A recording and a journal, each used as inspect, diff, merge, export, render and replay use it.
#include <array>
#include <optional>

#include "io/export/run_scene.h"
#include "io/export/run_table.h"
#include "io/recording/journal_file.h"
#include "io/recording/merge.h"
#include "io/recording/recording.h"
#include "render/run_sequence.h"
#include "simulate/run/replay.h"
#include "simulate/run/summary.h"
#include "tests/fuzz/files.h"
#include "tests/fuzz/hdf5_sample.h"
#include "tests/fuzz/small_run.h"
#include "tests/fuzz/targets.h"

namespace kiln {
namespace {

void replay_from_checkpoint(Recording& recording) {
  const SmallRun run(stored_scene(recording));
  if (!run.is_cheap_to_step() || run.scene.steps > 20 || recording.episodes().empty()) return;
  const std::vector<std::int64_t> steps = recording.checkpoint_steps(0);
  const auto items =
      choose_replay_items(recording, recording.episodes()[0], steps.empty() ? 0 : steps.back());
  Runner runner(run.plan, std::ssize(items), {});
  RunControl control;
  replay_and_compare(recording, items, run.header, {}, runner, control);
}

void export_every_table(const RunExcerpt& run) {
  const auto output = Output::scratch();
  std::string part = "episodes";
  for (const Channel& channel : run.recording.header().layout.channels) {
    const std::string next = channel.path.substr(0, channel.path.rfind('/'));
    if (next != part) is_accepted([&] { write_run_table(run, part, *output); });
    part = next;
  }
}

/// All the uses together would take too long, so the input picks one beside the first two.
void use_run(const std::string& path, const SampleRun& sound, const EditList& list) {
  const auto recording = open_recording(path, {.tolerate_damage = true});
  is_accepted([&] {
    count_outcomes(*recording);
    run_hash_of(*recording);
    verify_rows(*recording);
  });
  const RunExcerpt run{*recording, 0, std::ssize(recording->episodes())};
  const std::uint32_t use = list.edits.empty() ? 0 : (list.edits[0].place >> 24) % 10;
  if (use < 5 || run.end_row == 0) {
    replay_from_checkpoint(*recording);
  } else if (use == 5) {
    compare_recordings(*recording, *open_recording(sound.recording), {});
  } else if (use == 6) {
    merge_recordings({path}, {.partial = true}, *Output::scratch());
  } else if (use == 7) {
    export_every_table(run);
  } else if (use == 8) {
    write_run_glb(run, *Output::scratch());
  } else {
    const std::uint64_t bits = list.edits[0].bits;
    const Overlays overlays{bits % 2 == 0, bits % 3 == 0, bits % 5 == 0, bits % 7 == 0};
    const Sequence sequence =
        run_sequence(*recording, 0, {.overlays = overlays}, {.width = 16, .height = 16});
    sequence.labelled_picture(sequence.frames.back(), false);
  }
}

void read_fuzzed_recording(std::string_view input) {
  static std::array<std::optional<Hdf5Sample>, sample_run_count> samples;
  const EditList list(input);
  const SampleRun& sound = sample_run(list.base % sample_run_count);
  std::optional<Hdf5Sample>& sample = samples.at(list.base % sample_run_count);
  if (!sample) sample.emplace(sound.recording);
  use_run(sample->write_edited(list.edits), sound, list);
}

/// Its header and assets are HDF5, which the other targets cover, so only segments change.
std::string write_edited_journal(const std::string& sound, const std::vector<Edit>& edits) {
  std::vector<JournalRecord> records;
  std::vector<std::size_t> segments;
  JournalFile source(sound, sound, JournalFile::Access::read);
  for (JournalRecord record{.next = JournalFile::first_record};
       source.read(record.next, record) == JournalFile::Found::record;) {
    if (record.kind == JournalRecord::Kind::segment) segments.push_back(records.size());
    records.push_back(record);
  }
  for (const Edit& edit : edits) {
    JournalRecord& record = records[segments[edit.part % segments.size()]];
    std::vector<std::byte>& bytes = edit.kind % 32 < 24 ? record.head : record.body;
    if (edit.kind >= 240) record = records[edit.bits % records.size()];
    if (edit.kind >= 224 && edit.kind < 240) bytes.resize(edit.place % (bytes.size() + 1));
    // The counts and flags are at the start, and fields lie at any alignment.
    const std::size_t reach = std::min<std::size_t>(bytes.size(), edit.kind < 128 ? 96 : SIZE_MAX);
    if (edit.kind < 224 && record.kind == JournalRecord::Kind::segment && reach > 8) {
      const std::size_t shift = edit.small % 2 == 0 ? 0 : edit.bits % 8;
      edit_number(edit, 8, false, std::span(bytes).first(reach).subspan(shift));
    }
  }
  std::string path = write_scratch("edited.part", "");
  JournalFile copy(path, path, JournalFile::Access::write);
  copy.truncate(0);
  for (const JournalRecord& record : records) copy.append(record.kind, record.head, record.body);
  copy.flush();
  return path;
}

void read_fuzzed_journal(std::string_view input) {
  const EditList list(input);
  const SampleRun& sound = sample_run(list.base % sample_run_count);
  use_run(write_edited_journal(sound.journal, list.edits), sound, list);
}

std::vector<std::string> run_seeds() { return empty_edit_lists(sample_run_count); }

}  // namespace

const FuzzTarget recording_target{"recording", read_fuzzed_recording, run_seeds};
const FuzzTarget journal_target{"journal", read_fuzzed_journal, run_seeds};

}  // namespace kiln
