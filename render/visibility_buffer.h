// A visibility buffer: the nearest primitive and its depth at each sample, which is shaded later.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "render/flat_scene.h"

namespace kiln {

/// The depth of the near plane, in focus radii.
inline constexpr double near_depth = 1e-4;

struct VisibilitySample {
  enum Kind : std::uint8_t { nothing, triangle, sphere, ground };

  float inverse_depth = 0;  ///< Depth is along the camera's axis, in focus radii.
  std::int32_t index = 0;   ///< Among the flat scene's primitives of that kind.
  Kind kind = nothing;
};

/// A grid of `samples` by `samples` rays through each pixel. Columns and rows count rays.
class VisibilityBuffer {
 public:
  VisibilityBuffer(const FlatScene& flat, const Camera& camera, int samples);

  int columns() const { return columns_; }
  /// A sample's ray, scaled to advance by 1 along the camera's axis.
  Vec3d ray(int column, int row) const;
  /// Rasterises the rows in [top, bottom).
  std::vector<VisibilitySample> rows(int top, int bottom) const;

 private:
  struct Band;

  Vec3d to_screen(const Vec3d& seen) const;
  int clip_to_screen(const Triangle& triangle, std::array<Vec3d, 4>& corners) const;
  void rasterise_triangles(Band& band) const;
  void rasterise_sphere(std::int32_t index, Band& band) const;
  void rasterise_ground(std::int32_t index, Band& band) const;

  const FlatScene& flat_;
  ViewAxes axes_;
  int columns_;
  double focal_length_;
  Vec3d middle_;
  std::vector<Vec3d> in_view_;  ///< The vertices in view space.
  std::vector<Vec3d> on_screen_;
};

/// Calls `work(top, bottom)` for bands of the picture's rows of pixels, in parallel.
void for_each_band(const Camera& camera, const std::function<void(int, int)>& work);

/// The depth and id at each pixel's centre, in rows from the top. Both are 0 where nothing is.
struct DepthAndSegments {
  DepthAndSegments(const RenderScene& scene, const Camera& camera);

  std::vector<float> depth;  ///< Along the camera's axis [m].
  std::vector<std::int32_t> segment;
};

}  // namespace kiln
