#include "cli/run_setup.h"

#include <algorithm>
#include <utility>

#include "cli/automatic_backend.h"
#include "core/threads.h"
#include "io/asset/asset_group.h"
#include "io/file/machine_paths.h"
#include "io/scene/scene_file.h"
#include "simulate/scene/scene_plugins.h"

namespace kiln {
namespace {

/// The stored scene gives a robot's meshes other names if the URDF has absolute paths.
void take_stored_asset_names(RunHeader& header, const std::string& file) {
  const auto has_path = [](const SceneAsset& asset) {
    const std::string mesh = asset.name.substr(asset.name.find(':') + 1);
    return mesh != asset.name && is_absolute_path(mesh);
  };
  if (std::ranges::none_of(header.assets, has_path)) return;
  const Scene stored = parse_stored_scene(header.scene_text, file, {});
  for (std::size_t i = 0; i < header.assets.size(); ++i)
    header.assets[i].name = stored.assets.at(i).name;
}

Scene runnable(Scene scene) {
  require_plugins(scene);
  return scene;
}

}  // namespace

void declare_run_options(Options& options, RunOptions& run, std::optional<Backend>& backend) {
  options.choice(
      "--backend", backend,
      {{"auto", std::nullopt},
       {"cpu", Backend::cpu},
       {"cuda", Backend::cuda},
       {"check", Backend::check}},
      "Where to step (default: auto, which takes a GPU that is faster in a short trial)");
  declare_device_option(options, run.device);
  options.choice("--lanes", run.lanes, {{"1", 1}, {"4", 4}, {"8", 8}},
                 "The SIMD width (default: the widest that the CPU has)");
  options.value("--envs", "N", run.envs,
                "Episodes to run side by side (default: by the scene's size)", Limits::at_least(1));
}

void declare_device_option(Options& options, int& device) {
  options.value("--device", "N", device, "Which of the visible GPUs to use (default: 0)",
                Limits::at_least(0));
}

std::string_view backend_name(Backend backend) {
  if (backend == Backend::cpu) return "cpu";
  return backend == Backend::cuda ? "cuda" : "check";
}

PreparedRun::PreparedRun(Scene loaded)
    : scene(runnable(std::move(loaded))),
      model(build_model(scene)),
      plan(scene, scene_physics(scene, model)),
      header(plan.header(scene, model)) {
  header.scene_text = scene_text(scene);
  take_stored_asset_names(header, scene.file);
  header.asset_hashes.resize(scene.assets.size());
  parallel_for(scene.assets.size(), [&](std::size_t index) {
    if (scene.assets[index].asset)
      header.asset_hashes[index] = hash_asset(*scene.assets[index].asset);
  });
}

void settle_backend(const PreparedRun& run, std::optional<Backend> wanted, std::int64_t episodes,
                    RunOptions& options, Report& report) {
  if (wanted) {
    options.backend = usable_backend(run.model.model, *wanted);
  } else {
    choose_backend(run, episodes, options, report);
  }
  if (wanted && options.backend != *wanted) {
    report.warn(
        run.model.model.features.has_plugins
            ? "the scene uses a plug-in, whose code is the host's, so it steps on the CPU"
            : "deformables of the method auto have no GPU code, so the scene steps on the CPU");
  }
  report.set("backend", backend_name(options.backend));
  report.set("plugins", plugins_json(run.scene.plugins));
}

Json plugins_json(const std::vector<PluginNeed>& plugins) {
  Json list = Json::array();
  for (const PluginNeed& plugin : plugins) {
    list.push(Json::object().set("name", plugin.name).set("version", plugin.version));
  }
  return list;
}

}  // namespace kiln
