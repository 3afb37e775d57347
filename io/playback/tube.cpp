#include "io/playback/tube.h"

#include "core/elementary.h"

namespace kiln {
namespace {

constexpr std::int32_t tube_sides = 8;

}  // namespace

std::vector<Triangle> tube_triangles(std::int64_t points) {
  std::vector<Triangle> triangles;
  const auto tip = static_cast<std::int32_t>(points * tube_sides);
  for (std::int32_t a = 0; a < tip; ++a) {
    const std::int32_t b = a - a % tube_sides + (a + 1) % tube_sides;
    if (a < tube_sides) triangles.push_back({b, a, tip});
    if (a + tube_sides >= tip) {
      triangles.push_back({a, b, tip + 1});
      continue;
    }
    triangles.push_back({a, b, b + tube_sides});
    triangles.push_back({a, b + tube_sides, a + tube_sides});
  }
  return triangles;
}

NodePositions tube_vertices(const NodePositions& line, float radius) {
  NodePositions vertices(line.size() * tube_sides + 2);
  Vec3d across{};
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (!line[i]) continue;
    const Vec3d center = to_double(*line[i]);
    const auto neighbour = [&](std::size_t at) {
      return at < line.size() ? to_double(line[at].value_or(*line[i])) : center;
    };
    const Vec3d chord = neighbour(i + 1) - neighbour(i - 1);
    const Vec3d along = length_squared(chord) > 0 ? normalized(chord) : Vec3d{0, 0, 1};
    // Each ring starts from the last, so that the tube does not twist.
    across -= along * dot(across, along);
    across = length_squared(across) > 1e-6 ? normalized(across) : perpendicular(along);
    for (std::int32_t k = 0; k < tube_sides; ++k) {
      const double angle = 2 * pi * k / tube_sides;
      vertices[i * tube_sides + k] = to_float(
          center + (across * kiln::cos(angle) + cross(along, across) * kiln::sin(angle)) * radius);
    }
    if (i == 0) vertices[vertices.size() - 2] = to_float(center - along * radius);
    vertices.back() = to_float(center + along * radius);
  }
  return vertices;
}

}  // namespace kiln
