// Which surface the camera sees at each sample of a picture.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "io/render/scenery.h"

namespace kiln {

/// What lies closer to the eye than this is not drawn. In focus radii.
inline constexpr double near_depth = 1e-4;

struct Sighting {
  enum Kind : std::uint8_t { nothing, triangle, ball, ground };

  float inverse_depth = 0;  ///< Depth is along the camera's axis, in focus radii.
  std::int32_t index = 0;   ///< Among the scenery's things of that kind.
  Kind kind = nothing;
};

/// A grid of `samples` by `samples` rays through each pixel. Columns and rows count rays.
class Sight {
 public:
  Sight(const Scenery& scenery, const Camera& camera, int samples);

  int columns() const { return columns_; }
  /// It advances by 1 along the camera's axis.
  Vec3d ray(int column, int row) const;
  /// The rows in [top, bottom).
  std::vector<Sighting> look(int top, int bottom) const;

 private:
  struct Band;

  Vec3d to_screen(const Vec3d& seen) const;
  int clip_to_screen(const Triangle& triangle, std::array<Vec3d, 4>& corners) const;
  void find_triangles(Band& band) const;
  void find_ball(std::int32_t index, Band& band) const;
  void find_ground(std::int32_t index, Band& band) const;

  const Scenery& scenery_;
  ViewAxes axes_;
  int columns_;
  double focal_length_;
  Vec3d middle_;
  std::vector<Vec3d> seen_;  ///< The vertices along the camera's axes.
  std::vector<Vec3d> on_screen_;
};

/// Calls `work(top, bottom)` for bands of the picture's rows of pixels, in parallel.
void for_each_band(const Camera& camera, const std::function<void(int, int)>& work);

/// What lies at the middle of each pixel, in rows from the top. Both are 0 where nothing does.
struct SurfaceMap {
  SurfaceMap(const Stage& stage, const Camera& camera);

  std::vector<float> depth;  ///< Along the camera's axis [m].
  std::vector<std::int32_t> segment;
};

}  // namespace kiln
