#pragma once

#include <kiln/plugin.h>

#include <string>
#include <vector>

#include "cli/options.h"

namespace kiln {

/// --plugin FILE, any number of times.
class PluginOption {
 public:
  void declare(Options& options);
  /// Loads them, which runs their code.
  std::vector<api::Plugin> load() const;

 private:
  std::vector<std::string> paths_;
};

}  // namespace kiln
