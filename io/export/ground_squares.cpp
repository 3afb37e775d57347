#include "io/export/ground_squares.h"

#include <algorithm>
#include <memory>

#include "core/bounds.h"
#include "io/playback/frame_range.h"

namespace kiln {
namespace {

constexpr Color exported_ground_color{0.55f, 0.56f, 0.58f};

/// The bounds of all meshes, over a few frames from the first to the last.
Boundsd bounds_of_motion(const RecordedEpisode& episode, std::span<const std::int64_t> frames) {
  constexpr std::size_t probes = 9;
  const std::vector<RecordedBody>& bodies = episode.bodies;
  Boundsd bounds = Boundsd::empty();
  for (const std::int64_t index : spread_frames(frames, probes, frames.size() - 1)) {
    const PosedFrame frame = episode.read(index);
    for (const RecordedDeformable& deformable : episode.deformables) {
      for (const std::optional<Vec3f>& place : deformable.surface_positions(frame)) {
        if (place) bounds = merged(bounds, to_double(*place));
      }
    }
    for (std::size_t body = 0; body < bodies.size(); ++body) {
      if (!frame.poses[body]) continue;
      for (const RenderInstance& part : bodies[body].surfaces.instances) {
        const Posed pose = *frame.poses[body] * part.pose;
        for (const Vec3f& vertex : part.mesh->geometry.vertices)
          bounds = merged(bounds, transform(pose, to_double(vertex)));
      }
    }
  }
  return bounds.low.x <= bounds.high.x ? bounds : Boundsd{{-1, -1, -1}, {1, 1, 1}};
}

/// `center` is in the body's frame, as the ground is.
RenderInstance ground_square(const GroundPlane& ground, const Vec3d& center, double reach) {
  const Vec3d& up = ground.normal;
  const Vec3d middle = center - (up * dot(center - ground.point, up));
  const Vec3d v =
      normalized(cross(up, up.x * up.x < 0.5 ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0})) * reach;
  const Vec3d u = cross(v, up);
  const Mesh square{{to_float(middle - u - v), to_float(middle + u - v), to_float(middle + u + v),
                     to_float(middle - u + v)},
                    {{0, 1, 2}, {0, 2, 3}}};
  return {.mesh = std::make_shared<RenderMesh>(square, Lines::none),
          .color = exported_ground_color};
}

}  // namespace

void bound_grounds(RecordedEpisode& episode, std::span<const std::int64_t> frames) {
  const Boundsd bounds = bounds_of_motion(episode, frames);
  for (RecordedBody& body : episode.bodies) {
    const Vec3d center =
        unrotate(body.start.orientation, ((bounds.low + bounds.high) * 0.5) - body.start.position);
    for (const GroundPlane& ground : body.surfaces.grounds)
      body.surfaces.instances.push_back(
          ground_square(ground, center, max_component(bounds.size())));
    body.surfaces.grounds.clear();
  }
}

}  // namespace kiln
