#include "io/scene/plugin_file.h"

#include <dlfcn.h>
#include <unistd.h>

#include <cerrno>

#include "core/error.h"
#include "io/file/file.h"
#include "simulate/scene/plugin_type.h"

namespace kiln {

api::Plugin load_plugin_file(const std::string& path) {
  if (access(path.c_str(), R_OK) != 0) throw_file_error(path, "read", errno);
  note_input(path);
  // Without a slash, the loader would search the system's folders.
  const std::string exact = path.find('/') == std::string::npos ? "./" + path : path;
  void* library = dlopen(exact.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    throw InputError({path}, std::string("it cannot be loaded: ") + dlerror(),
                     "give a shared library that was built with kiln::plugin");
  }
  void* describe = dlsym(library, "kiln_plugin_1");
  if (describe == nullptr) {
    throw InputError({path}, "this library is no plug-in for this kiln",
                     "define KILN_PLUGIN(plugin) in it, and build it with this kiln's headers");
  }
  api::Plugin plugin;
  try {
    reinterpret_cast<void (*)(api::Plugin&)>(describe)(plugin);
    plugin_types({plugin});
  } catch (const InputError& error) {
    throw InputError({path}, error.cause, error.remedy);
  } catch (const std::exception& error) {
    throw InputError({path}, std::string("the plug-in failed to start: ") + error.what(), "");
  }
  return plugin;
}

}  // namespace kiln
