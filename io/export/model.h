// An asset's geometry as named parts, ready for any mesh format.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cook/asset.h"

namespace kiln {

enum class ExportPart : std::uint8_t { mesh, hulls, chunks };

struct ExportObject {
  std::string name;
  std::size_t first_triangle = 0, end_triangle = 0;
  std::size_t first_vertex = 0, end_vertex = 0;
};

/// Metres, Z up. The objects lie end to end in one mesh, and share no vertex.
struct ExportModel {
  Mesh mesh;
  Surface surface;
  std::vector<ExportObject> objects;
};

/// Chunks are the leaves, with the asset's materials on their outer faces and a material "interior"
/// on their cuts. The hulls of a fractured asset are those of its chunks. Throws InputError, with
/// no location, if the asset has no such part.
ExportModel export_model(Asset asset, ExportPart part);

}  // namespace kiln
