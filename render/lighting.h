// A sun and a sky, both with shadows. Williams 1978, "Casting Curved Shadows on Curved Surfaces".
#pragma once

#include <cstdint>
#include <vector>

#include "render/flat_scene.h"

namespace kiln {

/// A pixel is the mean of this many samples across, and as many down.
inline constexpr int samples_across = 3;
inline constexpr int samples_per_pixel = samples_across * samples_across;

/// The depth map of one directional light, over a square around the focus.
class ShadowMap {
 public:
  /// Lookups are spread over `blur` focus radii, which softens the shadow's edge.
  /// A shadow fades out over `range` focus radii, as that of a broad light does.
  ShadowMap(const Vec3d& towards_light, int size, double blur, double range);

  void draw(const FlatScene& flat);

  /// The share of the light that falls on a surface: its cosine, or 0 in shadow. `plane` is the
  /// triangle's own normal, and `noise` jitters the lookup.
  float light_at(const Vec3d& point, const Vec3d& plane, const Vec3d& normal,
                 std::uint32_t noise) const;

 private:
  Vec3d to_map(const Vec3d& point) const;
  void draw_sphere(const RenderSphere& sphere);

  ViewAxes axes_;
  int size_;
  double blur_;
  double range_;
  std::vector<float> depth_;
};

class Lighting {
 public:
  Lighting(const FlatScene& flat, const Camera& camera);

  /// One sample's estimate of the light at a point. Each of a pixel's samples takes a different
  /// part of the sky, so their mean sees all of it.
  Color light_at(const Vec3d& point, const Vec3d& plane, const Vec3d& normal, int sample,
                 std::uint64_t noise) const;

 private:
  std::vector<ShadowMap> maps_;  ///< The sun's, then the sky's.
  Vec3d towards_eye_;
};

}  // namespace kiln
