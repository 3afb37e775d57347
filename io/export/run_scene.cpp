#include "io/export/run_scene.h"

#include <algorithm>
#include <memory>

#include "core/bounds.h"
#include "io/recording.h"
#include "io/render/pose_reader.h"

namespace kiln {
namespace {

constexpr Color exported_ground_color{0.55f, 0.56f, 0.58f};

/// Holds the bodies in a few frames from the first to the last.
Boundsd bounds_of_motion(const RunExcerpt& run, std::span<const BodyLook> looks) {
  constexpr std::int64_t probes = 8;
  PoseReader reader(run.recording, run.first_row, looks);
  Boundsd bounds = Boundsd::empty();
  for (std::int64_t probe = 0; probe <= probes; ++probe) {
    const PosedFrame frame =
        reader.read((run.recording.frame_count(run.first_row) - 1) * probe / probes);
    for (std::size_t body = 0; body < looks.size(); ++body) {
      if (!frame.poses[body]) continue;
      for (const PlacedFigure& part : looks[body].parts.figures) {
        const Posed pose = *frame.poses[body] * part.pose;
        for (const Vec3f& vertex : part.figure->mesh.vertices)
          bounds = merged(bounds, transform(pose, to_double(vertex)));
      }
    }
  }
  return bounds.low.x <= bounds.high.x ? bounds : Boundsd{{-1, -1, -1}, {1, 1, 1}};
}

/// `center` is in the body's frame, as the ground is.
PlacedFigure ground_square(const Ground& ground, const Vec3d& center, double reach) {
  const Vec3d& up = ground.normal;
  const Vec3d middle = center - (up * dot(center - ground.point, up));
  const Vec3d v =
      normalized(cross(up, up.x * up.x < 0.5 ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0})) * reach;
  const Vec3d u = cross(v, up);
  const Mesh square{{to_float(middle - u - v), to_float(middle + u - v), to_float(middle + u + v),
                     to_float(middle - u + v)},
                    {{0, 1, 2}, {0, 2, 3}}};
  return {.figure = std::make_shared<Figure>(square, Lines::none), .color = exported_ground_color};
}

}  // namespace

std::vector<BodyLook> bounded_looks(const RunExcerpt& run) {
  std::vector<BodyLook> looks = body_looks(stored_scene(run.recording), run.episode(run.first_row));
  const Boundsd bounds = bounds_of_motion(run, looks);
  for (BodyLook& look : looks) {
    const Vec3d center =
        unrotate(look.start.orientation, ((bounds.low + bounds.high) * 0.5) - look.start.position);
    for (const Ground& ground : look.parts.grounds)
      look.parts.figures.push_back(ground_square(ground, center, max_component(bounds.size())));
    look.parts.grounds.clear();
  }
  return looks;
}

}  // namespace kiln
