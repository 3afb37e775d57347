// An episode as meshes that move, for formats that hold geometry.
#pragma once

#include <string>
#include <vector>

#include "io/export/run_excerpt.h"
#include "io/file.h"
#include "io/render/body_figures.h"

namespace kiln {

/// The looks of the first episode of `run`, in which each endless plane has become a square under
/// all that happens.
std::vector<BodyLook> bounded_looks(const RunExcerpt& run);

struct ExportedRun {
  std::size_t bodies = 0;
  std::size_t frames = 0;
  std::vector<std::string> side_files;
};

/// A node for each body, and one animation. Y is up.
ExportedRun write_run_glb(const RunExcerpt& run, Output& output);

/// A ParaView collection in `output`, which is a file, and a VTK XML file for each frame in a
/// folder beside it.
ExportedRun write_run_vtk(const RunExcerpt& run, Output& output);

}  // namespace kiln
