#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include "io/scene/scene_file.h"
#include "io/text/yaml_reader.h"
#include "tests/fuzz/files.h"
#include "tests/fuzz/small_run.h"
#include "tests/fuzz/targets.h"

namespace kiln {
namespace {

/// Whether it names a file outside the project, or asks for long work that is within the limits.
bool is_unfit_to_fuzz(const Value& value, std::string_view key) {
  const std::string& text = value.text();
  if (text == "-" || text.starts_with('/') || text.starts_with('\\') ||
      text.find("..") != std::string::npos) {
    return true;
  }
  const double number = std::strtod(text.c_str(), nullptr);
  const bool is_cooked = key == "chunks" || key == "slices" || key == "hulls" || key == "clusters";
  if (number <= 2e6 && number > (is_cooked ? 4 : key == "count" || key == "vertices" ? 40 : 2e6))
    return true;
  return key == "solidify" ||
         std::ranges::any_of(value.items(),
                             [&](const Value& item) { return is_unfit_to_fuzz(item, key); }) ||
         std::ranges::any_of(value.members(), [](const Member& member) {
           return is_unfit_to_fuzz(member.value, member.key);
         });
}

void read_fuzzed_scene(std::string_view text) {
  const std::string file = project_path("configs/fuzzed.yaml");
  if (is_unfit_to_fuzz(read_yaml(text, file), "")) return;
  const Scene scene = parse_scene(text, file);
  try_first_step(scene);
  if (!is_accepted([&] { parse_stored_scene(scene_text(scene), file, scene.assets); }))
    throw std::logic_error("a recording of this scene would not replay");
}

std::vector<std::string> scene_seeds() {
  std::vector<std::string> seeds;
  for (const char* folder : {"tests/fuzz/seeds", "tests/data", "configs", "configs/control"}) {
    for (std::string& text : project_files(folder, ".yaml")) seeds.push_back(std::move(text));
  }
  return seeds;
}

}  // namespace

const FuzzTarget scene_target{"scene", read_fuzzed_scene, scene_seeds};

}  // namespace kiln
