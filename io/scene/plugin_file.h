#pragma once

#include <kiln/plugin.h>

#include <string>

namespace kiln {

/// Loads a shared library, which runs its code, and leaves it loaded. Throws InputError if it is no
/// plug-in. Only a path that the user gave may come here: never one from a scene or a recording.
api::Plugin load_plugin_file(const std::string& path);

}  // namespace kiln
