#include "io/recording/journal.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "io/recording/recording.h"
#include "io/recording/recording_writer.h"
#include "simulate/run/comparer.h"
#include "simulate/run/summary.h"
#include "tests/io/scratch_folder.h"
#include "tests/simulate/run/counting_world.h"

namespace kiln {
namespace {

class JournalTest : public testing::Test {
 protected:
  JournalTest() {
    scene.episodes = 3;
    scene.steps = 20;
    scene.record.every = 3;
    scene.record.checkpoint_every = 7;
  }

  RunHeader header() const { return RunPlan(scene, CountingWorld::physics()).header(scene, {}); }

  /// Finishes whatever the journal at `path` holds, and saves it as `name`.
  std::unique_ptr<Recording> finish(const std::string& path, const std::string& name) {
    const RunHeader run = header();
    Journal journal(path, path, JournalFile::Access::write);
    journal.recover() ? journal.resume(run) : journal.restart(run);
    for (std::int64_t episode = 0; episode < scene.episodes; ++episode) {
      if (journal.is_finished(episode)) continue;
      run_counting(scene, episode, episode + 1, journal, {}, journal.latest_checkpoint(episode));
    }
    Output output(folder.path(name));
    write_recording(output, run, true, [&](RecordingWriter& writer) { writer.add(journal); });
    return open_recording(folder.path(name));
  }

  Scene scene;
  ScratchFolder folder;
};

TEST_F(JournalTest, ARecordingHoldsWhatTheJournalDid) {
  const auto recording = finish(folder.path("a.part"), "a.h5");
  const auto journal = open_recording(folder.path("a.part"));
  EXPECT_TRUE(recording->complete());
  EXPECT_FALSE(journal->complete());
  const Comparison comparison = compare_recordings(*recording, *journal, {});
  EXPECT_TRUE(comparison.equal());
  EXPECT_EQ(comparison.frames, 3 * 8);
  EXPECT_THAT(recording->checkpoint_steps(2), testing::ElementsAre(7, 14));
  EXPECT_EQ(recording->read_checkpoint(2, 1).state, journal->read_checkpoint(2, 1).state);
}

TEST_F(JournalTest, AJournalCutOrDamagedAnywhereResumesToTheSameFile) {
  finish(folder.path("a.part"), "a.h5");
  const std::string whole(Input(folder.path("a.part")).bytes());
  const std::string expected(Input(folder.path("a.h5")).bytes());
  constexpr std::size_t segments_bytes = 6000;  // The header comes before them.
  for (std::size_t back = 1; back < whole.size(); back += back < segments_bytes ? 331 : 19'997) {
    std::string flipped = whole;
    flipped[whole.size() - back] ^= 4;
    for (const std::string& left : {whole.substr(0, whole.size() - back), flipped}) {
      finish(folder.write("b.part", left), "b.h5");
      EXPECT_TRUE(Input(folder.path("b.h5")).bytes() == expected) << back;
    }
  }
}

TEST_F(JournalTest, LongAndCompressedRunsSpanManyChunks) {
  scene.episodes = 1;
  scene.steps = 20'000;
  scene.record = {.every = 1, .compression = true};
  const auto recording = finish(folder.path("a.part"), "a.h5");
  EXPECT_THAT(verify_rows(*recording), testing::IsEmpty());
  Frame frame;
  recording->read_frame(0, 12'345, frame);
  EXPECT_EQ(element_at(ElementType::float64, frame.data[CountingWorld::position], 8), -12'345);
  EXPECT_LT(Input(folder.path("a.h5")).bytes().size(),
            Input(folder.path("a.part")).bytes().size() / 4);
}

TEST_F(JournalTest, ASecondWriterAndAForeignFileAreRefused) {
  const auto opening = [](const std::string& path) {
    return [path] { const Journal journal(path, path, JournalFile::Access::write); };
  };
  const Journal first(folder.path("a.part"), "a.part", JournalFile::Access::write);
  EXPECT_THAT(opening(folder.path("a.part")),
              testing::ThrowsMessage<InputError>(testing::HasSubstr("another kiln")));
  EXPECT_THAT(opening(folder.write("b.part", "notes")),
              testing::ThrowsMessage<InputError>(testing::HasSubstr("other file")));
}

}  // namespace
}  // namespace kiln
