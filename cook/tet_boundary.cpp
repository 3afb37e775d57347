#include "cook/tet_boundary.h"

#include <algorithm>
#include <map>

namespace kiln {

std::vector<BoundaryFace> boundary_faces(std::span<const TetCell> cells) {
  std::map<Triangle, BoundaryFace> unpaired;
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    const auto& [a, b, c, d] = cells[cell];
    for (const Triangle& outward : {Triangle{a, c, b}, {a, b, d}, {a, d, c}, {b, c, d}}) {
      Triangle key = outward;
      std::ranges::sort(key);
      if (unpaired.erase(key) == 0) unpaired[key] = {outward, cell};
    }
  }
  std::vector<BoundaryFace> faces;
  faces.reserve(unpaired.size());
  for (const auto& entry : unpaired) faces.push_back(entry.second);
  return faces;
}

}  // namespace kiln
