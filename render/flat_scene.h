#pragma once

#include <cstdint>
#include <vector>

#include "io/playback/render_scene.h"
#include "render/camera.h"

namespace kiln {

/// All of a scene's triangles in one mesh, and its spheres. The origin is the camera's focus and
/// the unit the focus radius, so one set of tolerances serves at any scale.
struct FlatScene {
  FlatScene(const RenderScene& scene, const Camera& camera);

  /// Whether a triangle is a culled back face when seen along `direction`.
  bool is_culled(std::size_t triangle, const Vec3d& direction) const;

  /// A triangle's normal, as long as twice its area.
  Vec3d area_normal(std::size_t triangle) const;

  struct Source {
    const RenderInstance* instance;
    std::int32_t triangle;
  };

  struct SphereInstance : RenderSphere {
    const RenderInstance* instance = nullptr;
  };

  Meshd mesh;
  std::vector<SphereInstance> spheres;
  std::vector<Source> sources;       ///< One for each triangle.
  std::vector<GroundPlane> grounds;  ///< The planes that face the eye.
  Vec3d eye;
};

}  // namespace kiln
