#include "render/framing.h"

#include <algorithm>

#include "cook/mass.h"
#include "io/playback/frame_range.h"

namespace kiln {
namespace {

/// A few points that span a body, in its frame: its farthest vertex in each of 14 directions.
std::vector<Vec3d> outline_points(const RecordedBody& body) {
  std::vector<Vec3d> points;
  for (const RenderInstance& instance : body.surfaces.instances) {
    for (const Vec3f& direction :
         {Vec3f{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, 1}, {1, 1, -1}, {1, -1, 1}, {-1, 1, 1}}) {
      if (instance.mesh->geometry.vertices.empty()) continue;
      const auto [low, high] = std::ranges::minmax(
          instance.mesh->geometry.vertices, {}, [&](const Vec3f& v) { return dot(v, direction); });
      points.push_back(transform(instance.pose, to_double(low)));
      points.push_back(transform(instance.pose, to_double(high)));
    }
  }
  return points;
}

}  // namespace

Framing::Framing(RecordedEpisode& episode) : episode_(episode) {
  for (const RecordedBody& body : episode.bodies) outlines_.push_back(outline_points(body));
}

/// How far all bodies together are from where they are in another frame.
double Framing::motion_between(const PosedFrame& a, const PosedFrame& b) const {
  double sum = 0;
  for (const RecordedDeformable& deformable : episode_.deformables) {
    const NodePositions from = deformable.surface_positions(a);
    const NodePositions to = deformable.surface_positions(b);
    for (std::size_t i = 0; i < std::min(from.size(), to.size()); ++i) {
      if (from[i] && to[i]) sum += length(*to[i] - *from[i]) / static_cast<double>(from.size());
    }
  }
  for (std::size_t body = 0; body < outlines_.size(); ++body) {
    if (!a.poses[body] || !b.poses[body]) continue;
    double farthest = 0;
    for (const Vec3d& point : outlines_[body]) {
      farthest = max(farthest,
                     length(transform(*a.poses[body], point) - transform(*b.poses[body], point)));
    }
    sum += farthest;
  }
  return sum;
}

std::size_t Framing::end_of_motion(std::span<const std::int64_t> frames) const {
  constexpr double ignored_share = 0.01;
  const std::size_t last = frames.size() - 1;
  const std::size_t probes = std::min<std::size_t>(last, 100);
  std::vector<double> travelled{0};
  PosedFrame previous = episode_.read(frames[0]);
  for (std::size_t probe = 1; probe <= probes; ++probe) {
    PosedFrame frame = episode_.read(frames[last * probe / probes]);
    travelled.push_back(travelled.back() + motion_between(previous, frame));
    previous = std::move(frame);
  }
  if (travelled.back() == 0) return last;
  const auto settled = std::ranges::lower_bound(travelled, (1 - ignored_share) * travelled.back());
  return last * static_cast<std::size_t>(settled - travelled.begin()) / probes;
}

/// Adds the points of the bodies that can move, except a few that have flown far from the rest.
void Framing::add_moving_points(const PosedFrame& frame, std::vector<Vec3d>& points) const {
  std::vector<Vec3d> own;
  for (std::size_t body = 0; body < outlines_.size(); ++body) {
    if (episode_.bodies[body].is_static || !frame.poses[body]) continue;
    for (const Vec3d& point : outlines_[body]) own.push_back(transform(*frame.poses[body], point));
  }
  for (const RecordedDeformable& deformable : episode_.deformables) {
    // Some vertices stand for the rest, so that one deformable counts as a few bodies.
    const NodePositions positions = deformable.surface_positions(frame);
    for (std::size_t i = 0; i < positions.size(); i += positions.size() / 300 + 1) {
      if (positions[i]) own.push_back(to_double(*positions[i]));
    }
  }
  if (own.empty()) return;
  Vec3d median{};
  for (int axis = 0; axis < 3; ++axis) {
    std::ranges::sort(own, {}, [&](const Vec3d& point) { return point[axis]; });
    median[axis] = own[own.size() / 2][axis];
  }
  const auto distance = [&](const Vec3d& point) { return length(point - median); };
  std::ranges::sort(own, {}, distance);
  const double reach = 1.7 * distance(own[own.size() * 9 / 10]);
  std::ranges::copy_if(own, std::back_inserter(points),
                       [&](const Vec3d& p) { return distance(p) <= reach; });
}

std::vector<Vec3d> Framing::points_to_see(std::span<const std::int64_t> frames) const {
  constexpr std::size_t most_probes = 64;
  const std::vector<RecordedBody>& bodies = episode_.bodies;
  Meshd cloud;
  for (const std::int64_t index : spread_frames(frames, most_probes, frames.size() - 1))
    add_moving_points(episode_.read(index), cloud.vertices);
  const bool has_motion = !cloud.vertices.empty();
  const Boundsd motion = bounds_of(cloud);
  const Boundsd surroundings = inflated(motion, max_component(motion.size()) / 2);
  for (std::size_t body = 0; body < bodies.size(); ++body) {
    if (!bodies[body].is_static) continue;
    Meshd own;
    for (const Vec3d& point : outlines_[body])
      own.vertices.push_back(transform(bodies[body].start, point));
    if (has_motion && !contains(surroundings, bounds_of(own))) continue;
    cloud.vertices.insert(cloud.vertices.end(), own.vertices.begin(), own.vertices.end());
  }
  return cloud.vertices;
}

}  // namespace kiln
