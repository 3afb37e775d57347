#include "cli/plugin_option.h"

#include "io/scene/plugin_file.h"

namespace kiln {

void PluginOption::declare(Options& options) {
  options.repeated("--plugin", "FILE", paths_, "Load a shared library that adds scene types");
}

std::vector<api::Plugin> PluginOption::load() const {
  std::vector<api::Plugin> plugins;
  plugins.reserve(paths_.size());
  for (const std::string& path : paths_) plugins.push_back(load_plugin_file(path));
  return plugins;
}

}  // namespace kiln
