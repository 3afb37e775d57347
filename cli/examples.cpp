#include "cli/examples.h"

#include <algorithm>

namespace kiln {
namespace {

/// Paths are relative to configs/. cmake/examples.cmake writes the list.
constexpr ExampleFile embedded_files[]{
#include "cli/example_files.inc"
};

constexpr std::string_view scene_extension = ".yaml";

void read_opening_comment(Example& example) {
  constexpr std::string_view command_mark = "#   ";
  std::string prose;
  for (std::string_view rest = example.scene; rest.starts_with('#');) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    if (line.starts_with(command_mark)) {
      example.commands.emplace_back(line.substr(command_mark.size()));
    } else {
      prose += line.substr(1);
    }
  }
  if (!prose.empty()) example.summary = prose.substr(1, (prose + " ").find(". ") - 1);
}

Example example_of(const ExampleFile& scene) {
  const std::string_view folder = scene.path.substr(0, scene.path.rfind('/') + 1);
  const std::size_t name_size = scene.path.size() - folder.size() - scene_extension.size();
  Example example{.name = std::string(scene.path.substr(folder.size(), name_size)),
                  .scene = scene.text};
  read_opening_comment(example);
  for (const ExampleFile& file : embedded_files) {
    if (file.path.ends_with(scene_extension) || !file.path.starts_with(folder)) continue;
    const std::string_view path = file.path.substr(folder.size());
    if (scene.text.find(path) != std::string_view::npos)
      example.side_files.push_back({path, file.text});
  }
  return example;
}

}  // namespace

const std::vector<Example>& built_in_examples() {
  static const std::vector<Example> examples = [] {
    std::vector<Example> found;
    for (const ExampleFile& file : embedded_files) {
      if (file.path.ends_with(scene_extension)) found.push_back(example_of(file));
    }
    std::ranges::sort(found, {}, &Example::name);
    return found;
  }();
  return examples;
}

}  // namespace kiln
