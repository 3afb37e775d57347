#include "render/flat_scene.h"

namespace kiln {

FlatScene::FlatScene(const RenderScene& scene, const Camera& camera) {
  const auto local = [&](const Vec3d& point) {
    return (point - camera.focus) / camera.focus_radius;
  };
  eye = local(camera.eye);
  for (const GroundPlane& ground : scene.grounds) {
    if (dot(camera.eye - ground.point, ground.normal) > 0) {
      grounds.push_back({local(ground.point), ground.normal, ground.segment});
    }
  }
  for (const RenderInstance& instance : scene.instances) {
    for (const RenderSphere& sphere : instance.mesh->spheres) {
      const Vec3d center = local(transform(instance.pose, sphere.center));
      spheres.push_back({{center, sphere.radius / camera.focus_radius}, &instance});
    }
    if (!instance.mesh->spheres.empty()) continue;
    const auto first = static_cast<std::int32_t>(mesh.vertices.size());
    for (const Vec3f& vertex : instance.mesh->geometry.vertices) {
      mesh.vertices.push_back(local(transform(instance.pose, to_double(vertex))));
    }
    for (std::int32_t index = 0; const Triangle& corners : instance.mesh->geometry.triangles) {
      mesh.triangles.push_back({first + corners[0], first + corners[1], first + corners[2]});
      sources.push_back({&instance, index++});
    }
  }
}

Vec3d FlatScene::area_normal(std::size_t triangle) const {
  const auto& [a, b, c] = mesh.triangles[triangle];
  return cross(mesh.vertices[b] - mesh.vertices[a], mesh.vertices[c] - mesh.vertices[a]);
}

bool FlatScene::is_culled(std::size_t triangle, const Vec3d& direction) const {
  return sources[triangle].instance->culls_back_faces && dot(area_normal(triangle), direction) > 0;
}

}  // namespace kiln
