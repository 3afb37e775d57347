#include "render/overlay.h"

#include <cmath>

namespace kiln {
namespace {

constexpr Color hull_stroke_color{0.0F, 0.13F, 0.02F};
constexpr Color bond_stroke_color{0.01F, 0.012F, 0.03F};
constexpr Color contact_stroke_color{0.9F, 0.0F, 0.35F};

/// A sphere has no edges, so three great circles stand for it.
HullEdges great_circles(const Posed& pose, double radius) {
  constexpr int segments = 48;
  HullEdges edges;
  for (int axis = 0; axis < 3; ++axis) {
    const auto place = [&](int k) {
      Vec3d point{};
      point[axis] = radius * std::cos(2 * pi * k / segments);
      point[(axis + 1) % 3] = radius * std::sin(2 * pi * k / segments);
      return transform(pose, point);
    };
    for (int k = 0; k < segments; ++k) edges.push_back({place(k), place(k + 1)});
  }
  return edges;
}

}  // namespace

HullEdges hull_edges(const RenderInstance& collider) {
  if (!collider.mesh->spheres.empty())
    return great_circles(collider.pose, collider.mesh->spheres[0].radius);
  const RenderMesh faceted(collider.mesh->geometry, Lines::between_faces);
  const auto place = [&](std::int32_t vertex) {
    return transform(collider.pose, to_double(faceted.geometry.vertices[vertex]));
  };
  HullEdges edges;
  for (std::size_t index = 0; index < faceted.facets.size(); ++index) {
    const Facet& facet = faceted.facets[index];
    for (int edge = 0; edge < 3; ++edge) {
      const std::int32_t from = faceted.geometry.triangles[index][edge];
      const std::int32_t to = faceted.geometry.triangles[index][(edge + 1) % 3];
      // Of the two triangles that share an edge, one has it in rising order.
      const unsigned drawn = facet.open_edges | (from < to ? facet.lines : 0U);
      if ((drawn >> edge & 1U) != 0) edges.push_back({place(from), place(to)});
    }
  }
  return edges;
}

void add_hull_strokes(const HullEdges& edges, const Posed& pose,
                      std::vector<OverlayStroke>& strokes) {
  for (const auto& [from, to] : edges)
    strokes.push_back({transform(pose, from), transform(pose, to), hull_stroke_color, 1.2F, 0.12F});
}

void add_bond_strokes(const Vec3d& chunk, const Vec3d& face, const std::optional<Color>& color,
                      std::vector<OverlayStroke>& strokes) {
  strokes.push_back({chunk, face, color.value_or(bond_stroke_color), color ? 2.5F : 1.3F});
  strokes.push_back({chunk, chunk, bond_stroke_color, 4});
}

void add_contact_strokes(const Vec3d& position, const Vec3d& tip,
                         std::vector<OverlayStroke>& strokes) {
  strokes.push_back({position, tip, contact_stroke_color, 1.5F});
  strokes.push_back({position, position, contact_stroke_color, 5});
}

}  // namespace kiln
