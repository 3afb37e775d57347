// The example scenes of configs/, which are compiled into the program so that it needs no folder.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kiln {

struct ExampleFile {
  std::string_view path;  ///< Relative to the scene.
  std::string_view text;
};

struct Example {
  std::string name;
  std::string_view scene;
  std::string summary;                  ///< The first sentence of the scene's opening comment.
  std::vector<std::string> commands;    ///< The indented lines of that comment.
  std::vector<ExampleFile> side_files;  ///< Those that the scene names, in a key or a comment.
};

/// Sorted by name.
const std::vector<Example>& built_in_examples();

}  // namespace kiln
