// Times rigid-body scenes in kiln and in Bullet, in one run.
#include <fmt/core.h>
#include <malloc.h>
#include <unistd.h>

#include <chrono>
#include <cmath>
#include <ctime>
#include <fstream>
#include <map>

#include "core/threads.h"
#include "io/scene/scene_file.h"
#include "simulate/scene/episode.h"
#include "simulate/systems/joints/model.h"
#include "tests/bench/rigid/quality.h"

namespace kiln::bench {
namespace {

constexpr const char* usage = R"(Usage: kiln_bench [OPTION...] SCENE...

A SCENE is a file, or the name of one in configs/bench: pyramid, pile, chains, batch, mass_ratio,
stack or offset_stack. Times are of the step calls alone, and a step advances every episode.

  --threads N        For kiln; Bullet always has one (default: 1)
  --lanes N          1, 4 or 8 (default: the widest)
  --repeats N        Reports the fastest of N runs (default: 1)
  --envs N           Episodes that kiln runs side by side (default: all)
  --peer-envs N      Likewise for Bullet; 1 runs each to its end in turn (default: all)
  --set KEY=VALUE    Changes the scene
  --no-peer          Skips Bullet
)";

struct BenchOptions {
  std::vector<std::string> scenes;
  std::vector<std::string> sets{"solver.sleep=false"};
  int threads = 1;
  int lanes = 0;
  int repeats = 1;
  int envs = 1 << 30;
  int peer_envs = 1 << 30;
  bool peer = true;
};

BenchOptions read_options(const std::vector<std::string>& arguments) {
  BenchOptions options;
  const std::map<std::string, int*> counts{{"--threads", &options.threads},
                                           {"--lanes", &options.lanes},
                                           {"--repeats", &options.repeats},
                                           {"--envs", &options.envs},
                                           {"--peer-envs", &options.peer_envs}};
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& argument = arguments[i];
    const std::string value = i + 1 < arguments.size() ? arguments[i + 1] : "";
    if (!argument.starts_with('-')) {
      options.scenes.push_back(argument);
    } else if (argument == "--no-peer") {
      options.peer = false;
    } else if (argument == "--set") {
      options.sets.push_back(value);
      ++i;
    } else if (counts.contains(argument) && std::atoi(value.c_str()) > 0) {
      *counts.at(argument) = std::atoi(value.c_str());
      ++i;
    } else {
      return {};
    }
  }
  return options;
}

struct Result {
  double cpu_ms = HUGE_VAL;  ///< For each step, summed over threads.
  double wall_ms = HUGE_VAL;
  std::vector<Figure> figures;
};

struct Stopwatch {
  template <class Work>
  void time(Work work) {
    const std::clock_t cpu_start = std::clock();
    const auto wall_start = std::chrono::steady_clock::now();
    work();
    wall_ms +=
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - wall_start)
            .count();
    cpu_ms += 1e3 * static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;
  }

  double cpu_ms = 0;
  double wall_ms = 0;
};

/// Freed memory goes back to the system first, so that using it again counts.
double resident_bytes() {
  malloc_trim(0);
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * static_cast<double>(sysconf(_SC_PAGESIZE));
}

/// Runs the episodes, `envs` at a time, and keeps the times in `best` if they are better.
template <class MakeEngine>
void run_episodes(MakeEngine make_engine, const Scene& scene, const Model& model,
                  std::span<const Params> episodes, std::size_t envs, Result& best) {
  const double resident_before = resident_bytes();
  const std::unique_ptr<Engine> owner = make_engine();
  Engine& engine = *owner;
  Quality quality(model);
  Stopwatch watch;
  const bool watches_steps = quality.watches_steps(episodes.front());
  for (std::size_t first = 0; first < episodes.size(); first += envs) {
    const auto running = episodes.subspan(first, std::min(envs, episodes.size() - first));
    engine.start(running);
    for (std::int64_t step = 1; step <= scene.steps; ++step) {
      watch.time([&] { engine.step(); });
      for (int i = 0; watches_steps && i < std::ssize(running); ++i) {
        quality.observe_step(running[i], engine.bodies(i), static_cast<double>(step) * scene.dt);
      }
    }
    for (int i = 0; i < std::ssize(running); ++i) quality.observe_end(running[i], engine.bodies(i));
  }
  const auto steps = static_cast<double>(scene.steps);
  best = {std::min(best.cpu_ms, watch.cpu_ms / steps),
          std::min(best.wall_ms, watch.wall_ms / steps), quality.figures()};
  const auto bodies =
      static_cast<double>(model.body_names.size() * std::min(envs, episodes.size()));
  best.figures.push_back({"memory, bytes a body", (resident_bytes() - resident_before) / bodies});
}

void print_results(const Result& ours, const Result* peer) {
  const auto row = [&](const std::string& label, double value, double peer_value) {
    fmt::print("  {:<32}{:>10.4g}{}\n", label, value,
               peer ? fmt::format("{:>10.4g}", peer_value) : "");
  };
  const Result& other = peer != nullptr ? *peer : ours;
  fmt::print("  {:<32}{:>10}{}\n", "", "kiln", peer ? "    Bullet" : "");
  row("CPU ms per step", ours.cpu_ms, other.cpu_ms);
  row("wall ms per step", ours.wall_ms, other.wall_ms);
  if (peer != nullptr) row("speed over Bullet's, by CPU", peer->cpu_ms / ours.cpu_ms, 1);
  for (std::size_t i = 0; i < ours.figures.size(); ++i) {
    row(ours.figures[i].label, ours.figures[i].value, other.figures[i].value);
  }
  std::fflush(stdout);
}

void run_scene(const std::string& name, const BenchOptions& options) {
  const bool is_path = name.find_first_of("./") != std::string::npos;
  const Scene scene = load_scene(
      is_path ? name : KILN_SOURCE_DIR "/configs/bench/" + name + ".yaml", {.sets = options.sets});
  const SceneModel built = build_model(scene);
  const Model& model = built.model;
  std::vector<Params> episodes;
  episodes.reserve(scene.episodes);
  for (std::int64_t i = 0; i < scene.episodes; ++i)
    episodes.push_back(sample_episode(scene, built, i).params);
  fmt::print("{}: bodies {}, joints {}, episodes {}, steps {}, threads {}\n", name,
             model.body_names.size(), joints::model_of(model).names.size(), scene.episodes,
             scene.steps, options.threads);

  const int envs = std::min(options.envs, static_cast<int>(scene.episodes));
  Result ours;
  Result peer;
  for (int repeat = 0; repeat < options.repeats; ++repeat) {
    const WorldOptions world{.envs = envs, .threads = options.threads, .lanes = options.lanes};
    run_episodes([&] { return make_kiln_engine(model, world); }, scene, model, episodes, envs,
                 ours);
    if (options.peer)
      run_episodes([&] { return make_bullet_engine(model); }, scene, model, episodes,
                   options.peer_envs, peer);
  }
  print_results(ours, options.peer ? &peer : nullptr);
}

}  // namespace
}  // namespace kiln::bench

int main(int argc, char** argv) try {
  const auto options = kiln::bench::read_options({argv + 1, argv + argc});
  if (options.scenes.empty()) {
    std::fputs(kiln::bench::usage, stderr);
    return 2;
  }
  kiln::set_thread_count(options.threads);
  for (const std::string& scene : options.scenes) kiln::bench::run_scene(scene, options);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
