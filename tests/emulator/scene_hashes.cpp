// Runs a scene as the self-test does, on the GPU, and exits 1 unless it gives the expected hash.
//
//   emulated_scene_hashes                                  lists the golden scenes
//   emulated_scene_hashes NAME [KEY=VALUE...] [--direct]   runs one, or standard input for "-"
//
// KEY=VALUE replaces the line of a top-level key. --direct reads and writes states between steps,
// as the library does. Only an unchanged golden scene has a known hash; the CPU gives any other.
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <span>
#include <stdexcept>
#include <string>

#include "core/hash.h"
#include "io/scene/scene_file.h"
#include "selftest/golden_run.h"
#include "simulate/world/direct_access.h"

namespace kiln {
namespace {

const WorldOptions on_gpu{.backend = Backend::cuda, .envs = golden_envs};
const WorldOptions on_cpu{.envs = golden_envs, .lanes = 1};

std::string read_standard_input() {
  std::string text = "\n";
  for (int c = 0; (c = std::getchar()) != EOF;) text += static_cast<char>(c);
  return text;
}

void replace_line(std::string& text, const std::string& setting) {
  const std::size_t equals = setting.find('=');
  const std::string start = "\n" + setting.substr(0, equals) + ": ";
  if (const std::size_t at = text.find(start); at != std::string::npos) {
    text.erase(at, text.find('\n', at + 1) - at);
  }
  text += start + setting.substr(equals + 1) + "\n";
}

/// Puts bodies, and then robots' joints, back to where they were two steps before.
std::uint64_t hash_direct_access(const std::string& text, const WorldOptions& options) {
  constexpr std::size_t most_state_bytes = 1 << 20;
  const Scene scene = parse_scene(text, "scene");
  const SceneModel built = build_model(scene);
  const auto world = make_world(built.model, options);
  world->start(0, sample_episode(scene, built, 0).params);
  std::uint64_t hash = 0;
  const auto add = [&](const void* data, std::size_t size) { hash = hash_bytes(data, size, hash); };
  for (const char* name : {"bodies", "robot_joints"}) {
    std::vector<std::byte> states(most_state_bytes);
    world->direct_access()->read_states(name, states.data(), false);
    world->step();
    world->step();
    world->direct_access()->write_states(name, states.data(), false);
    world->step();
    const Residuals residuals = world->residuals(0);
    const double penetration = world->measure(0).max_penetration;
    const std::vector<std::byte> saved = world->save(0);
    add(states.data(), states.size());
    add(&residuals, sizeof residuals);
    add(&penetration, sizeof penetration);
    add(saved.data(), saved.size());
  }
  return hash;
}

bool print_hashes(std::uint64_t hash, std::uint64_t expected) {
  fmt::print("{{\"hash\": \"{:016x}\", \"expected\": \"{:016x}\"}}\n", hash, expected);
  return hash == expected;
}

bool gives_expected_hash(std::string_view name, std::span<char*> options) {
  const auto* const golden = std::ranges::find(golden_scenes, name, &GoldenScene::name);
  const bool is_golden = golden != golden_scenes.end();
  if (!is_golden && name != "-") throw std::invalid_argument("no golden scene has that name");
  std::string text =
      is_golden ? std::string(golden->text) + std::string(golden->solver) : read_standard_input();
  const bool is_direct = !options.empty() && options.back() == std::string_view("--direct");
  for (const char* setting : options.first(options.size() - (is_direct ? 1 : 0))) {
    replace_line(text, setting);
  }
  if (is_direct) {
    return print_hashes(hash_direct_access(text, on_gpu), hash_direct_access(text, on_cpu));
  }
  const GoldenRun scene({name, text});
  const bool is_known = is_golden && options.empty();
  if (print_hashes(scene.run(on_gpu).hash(),
                   is_known ? known_hash(*golden) : scene.run(on_cpu).hash())) {
    return true;
  }
  if (const auto stage = first_different_stage(scene.trace(on_cpu), scene.trace(on_gpu))) {
    fmt::print(stderr, "it first differs after the stage {} of step {}\n", stage->name,
               stage->step);
  }
  return false;
}

}  // namespace
}  // namespace kiln

int main(int count, char** arguments) try {
  if (count > 1) {
    return kiln::gives_expected_hash(arguments[1], {arguments + 2, arguments + count}) ? 0 : 1;
  }
  for (const kiln::GoldenScene& golden : kiln::golden_scenes) fmt::print("{}\n", golden.name);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
