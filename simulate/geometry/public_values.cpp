#include "simulate/geometry/public_values.h"

#include <fmt/core.h>

#include "cook/lists.h"
#include "core/error.h"

namespace kiln {

Mesh single_mesh(const Meshd& mesh) { return {narrowed(mesh.vertices), mesh.triangles}; }

Meshd checked_mesh(const api::Mesh& mesh) {
  Meshd result{.triangles = mesh.triangles};
  for (const api::Vec3& vertex : mesh.vertices) {
    if (!is_finite(single(vertex))) {
      throw InputError({}, fmt::format("vertex {} is not finite", result.vertices.size()), "");
    }
    result.vertices.push_back(from_public(vertex));
  }
  for (const Triangle& triangle : mesh.triangles) {
    for (const std::int32_t corner : triangle) {
      if (corner >= 0 && corner < std::ssize(mesh.vertices)) continue;
      throw InputError(
          {}, fmt::format("a triangle names vertex {} of {}", corner, mesh.vertices.size()),
          "count vertices from 0");
    }
  }
  return result;
}

}  // namespace kiln
