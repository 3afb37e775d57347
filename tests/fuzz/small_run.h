// Runs of a few steps: sound ones to edit, and trials of what a reader accepted.
#pragma once

#include <cstddef>
#include <string>

#include "core/error.h"
#include "simulate/run/run_plan.h"
#include "simulate/run/runner.h"

namespace kiln {

/// Its parts refer to each other, so it stays where it is made.
struct SmallRun {
  explicit SmallRun(Scene loaded);
  SmallRun(const SmallRun&) = delete;
  SmallRun& operator=(const SmallRun&) = delete;

  /// A sound scene may ask for any amount of work, which the fuzzer would take for a hang.
  bool is_cheap_to_step() const;

  Scene scene;
  SceneModel model = build_model(scene);
  RunPlan plan{scene, scene_physics(scene, model)};
  RunHeader header = plan.header(scene, model);
};

/// Builds the model and draws an episode. If that is small, it also takes a step.
void try_first_step(const Scene& scene);

/// A refusal by one use of an input must not hide a crash in the next.
template <class Use>
bool is_accepted(Use use) {
  try {
    use();
    return true;
  } catch (const Error&) {
    return false;
  }
}

struct SampleRun {
  std::string recording;
  std::string journal;
};

/// Between them, they have every system.
inline constexpr std::size_t sample_run_count = 7;
/// Its first action is "drive", of two numbers.
inline constexpr std::size_t sample_run_with_actions = 0;

/// The paths of its files, which are made on first use.
const SampleRun& sample_run(std::size_t index);

}  // namespace kiln
