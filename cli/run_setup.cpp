#include "cli/run_setup.h"

#include <utility>

#include "core/threads.h"
#include "io/asset_group.h"
#include "io/scene_file.h"

namespace kiln {

void declare_run_options(Options& options, RunOptions& run) {
  options.choice("--backend", run.backend,
                 {{"auto", Backend::cpu},
                  {"cpu", Backend::cpu},
                  {"cuda", Backend::cuda},
                  {"check", Backend::check}},
                 "Where to step (default: auto, which takes the CPU)");
  options.choice("--lanes", run.lanes, {{"1", 1}, {"4", 4}, {"8", 8}},
                 "The SIMD width (default: the widest that the CPU has)");
  options.value("--envs", "N", run.envs,
                "Episodes to run side by side (default: by the scene's size)", Limits::at_least(1));
}

std::string_view backend_name(Backend backend) {
  if (backend == Backend::cpu) return "cpu";
  return backend == Backend::cuda ? "cuda" : "check";
}

PreparedRun::PreparedRun(Scene loaded)
    : scene(std::move(loaded)),
      model(build_model(scene)),
      plan(scene, scene_physics(scene, model)),
      header(plan.header(scene, model)) {
  header.scene_text = scene_text(scene);
  header.asset_hashes.resize(scene.assets.size());
  parallel_for(scene.assets.size(), [&](std::size_t index) {
    if (scene.assets[index].asset)
      header.asset_hashes[index] = hash_asset(*scene.assets[index].asset);
  });
}

}  // namespace kiln
