// An episode as meshes that move, for formats that hold geometry.
#pragma once

#include <string>
#include <vector>

#include "io/export/run_excerpt.h"
#include "io/file/file.h"

namespace kiln {

struct ExportedRun {
  std::size_t objects = 0;
  std::size_t frames = 0;
  std::vector<std::string> side_files;
};

/// A node for each body and deformable of the first episode, and one animation. Y is up.
ExportedRun write_run_glb(const RunExcerpt& run, Output& output);

/// A ParaView collection in `output`, which is a file, and VTK XML files for each frame in a
/// folder beside it.
ExportedRun write_run_vtk(const RunExcerpt& run, Output& output);

}  // namespace kiln
