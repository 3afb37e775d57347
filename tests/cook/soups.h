// Soups for the tests of cooking.
#pragma once

#include <gmock/gmock.h>

#include "cook/cook.h"
#include "core/random.h"
#include "tests/cook/block_solids.h"

namespace kiln {

inline void add_to_soup(Soup& soup, const Mesh& mesh, double scale = 1, const Vec3d& offset = {},
                        bool reversed = false) {
  const auto first = static_cast<std::int32_t>(soup.mesh.vertices.size());
  for (const Vec3f& v : mesh.vertices) soup.mesh.vertices.push_back(to_double(v) * scale + offset);
  for (const auto& [a, b, c] : mesh.triangles) {
    soup.mesh.triangles.push_back(
        {first + a, first + (reversed ? c : b), first + (reversed ? b : c)});
  }
}

inline Soup soup_from_mesh(const Mesh& mesh) {
  Soup soup;
  add_to_soup(soup, mesh);
  return soup;
}

inline Vec3d point_in_cube(RandomStream& random, double reach) {
  return {random.uniform(-reach, reach), random.uniform(-reach, reach),
          random.uniform(-reach, reach)};
}

inline auto warns_that(const std::string& text) {
  return testing::Contains(testing::HasSubstr(text));
}

}  // namespace kiln
