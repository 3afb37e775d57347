// Real meshes and robots belong to others, so they lie beside the checkout and may be absent.
#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <string>

namespace kiln {

/// A path under the folder `shared` beside the checkout, such as "meshes/cow.obj".
inline std::string shared_path(const std::string& relative = "") {
  return KILN_SOURCE_DIR "/../shared/" + relative;
}

inline bool has_shared_folder() { return access(shared_path("meshes").c_str(), R_OK) == 0; }

}  // namespace kiln

#define KILN_SKIP_WITHOUT_SHARED_FOLDER() \
  if (!kiln::has_shared_folder()) GTEST_SKIP() << "there is no folder ../shared with real meshes"
