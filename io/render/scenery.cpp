#include "io/render/scenery.h"

namespace kiln {

Scenery::Scenery(const Stage& stage, const Camera& camera) {
  const auto local = [&](const Vec3d& point) {
    return (point - camera.focus) / camera.focus_radius;
  };
  eye = local(camera.eye);
  for (const Ground& ground : stage.grounds) {
    if (dot(camera.eye - ground.point, ground.normal) > 0) {
      grounds.push_back({local(ground.point), ground.normal, ground.segment});
    }
  }
  for (const PlacedFigure& placed : stage.figures) {
    for (const Ball& ball : placed.figure->balls) {
      const Vec3d center = local(transform(placed.pose, ball.center));
      balls.push_back({{center, ball.radius / camera.focus_radius}, &placed});
    }
    if (!placed.figure->balls.empty()) continue;
    const auto first = static_cast<std::int32_t>(mesh.vertices.size());
    for (const Vec3f& vertex : placed.figure->mesh.vertices) {
      mesh.vertices.push_back(local(transform(placed.pose, to_double(vertex))));
    }
    for (std::int32_t index = 0; const Triangle& corners : placed.figure->mesh.triangles) {
      mesh.triangles.push_back({first + corners[0], first + corners[1], first + corners[2]});
      sources.push_back({&placed, index++});
    }
  }
}

Vec3d Scenery::area_normal(std::size_t triangle) const {
  const auto& [a, b, c] = mesh.triangles[triangle];
  return cross(mesh.vertices[b] - mesh.vertices[a], mesh.vertices[c] - mesh.vertices[a]);
}

bool Scenery::is_cut_away(std::size_t triangle, const Vec3d& direction) const {
  return sources[triangle].placed->cutaway && dot(area_normal(triangle), direction) > 0;
}

}  // namespace kiln
