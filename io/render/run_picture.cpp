#include "io/render/run_picture.h"

#include <fmt/core.h>

#include <algorithm>

#include "cook/mass.h"
#include "io/render/deformable_figures.h"
#include "io/render/draw.h"
#include "io/render/pose_reader.h"

namespace kiln {
namespace {

/// A few points that span a body, in its frame: its farthest vertex in each of 14 directions.
std::vector<Vec3d> outline_points(const BodyLook& look) {
  std::vector<Vec3d> points;
  for (const PlacedFigure& placed : look.parts.figures) {
    for (const Vec3f& direction :
         {Vec3f{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, 1}, {1, 1, -1}, {1, -1, 1}, {-1, 1, 1}}) {
      if (placed.figure->mesh.vertices.empty()) continue;
      const auto [low, high] = std::ranges::minmax(
          placed.figure->mesh.vertices, {}, [&](const Vec3f& v) { return dot(v, direction); });
      points.push_back(transform(placed.pose, to_double(low)));
      points.push_back(transform(placed.pose, to_double(high)));
    }
  }
  return points;
}

using BodyOutlines = std::vector<std::vector<Vec3d>>;

struct SceneFrame : PosedFrame {
  std::vector<DeformableShape> shapes;
};

struct SceneReader {
  const Scene& scene;
  const Layout& layout;
  PoseReader poses;

  SceneFrame read(std::int64_t index) {
    return {poses.read(index), deformable_shapes(scene, layout, poses.frame())};
  }
};

/// The mean distance, among as many vertices as both have.
double motion_between(const Mesh& a, const Mesh& b) {
  const std::size_t count = std::min(a.vertices.size(), b.vertices.size());
  double sum = 0;
  for (std::size_t i = 0; i < count; ++i) sum += length(a.vertices[i] - b.vertices[i]);
  return count > 0 ? sum / static_cast<double>(count) : 0;
}

/// How far all bodies together are from where they are in another frame.
double motion_between(const SceneFrame& a, const SceneFrame& b, const BodyOutlines& outlines) {
  double sum = 0;
  for (std::size_t i = 0; i < a.shapes.size(); ++i)
    sum += motion_between(a.shapes[i].mesh, b.shapes[i].mesh);
  for (std::size_t body = 0; body < outlines.size(); ++body) {
    if (!a.poses[body] || !b.poses[body]) continue;
    double farthest = 0;
    for (const Vec3d& point : outlines[body]) {
      farthest = max(farthest,
                     length(transform(*a.poses[body], point) - transform(*b.poses[body], point)));
    }
    sum += farthest;
  }
  return sum;
}

/// The frame by which all but a little of the motion is over. If nothing moves it is the last.
std::int64_t end_of_motion(SceneReader& reader, std::int64_t last, const BodyOutlines& outlines) {
  constexpr double ignored_share = 0.01;
  const std::int64_t probes = std::min<std::int64_t>(last, 100);
  std::vector<double> travelled{0};
  SceneFrame previous = reader.read(0);
  for (std::int64_t probe = 1; probe <= probes; ++probe) {
    SceneFrame frame = reader.read(last * probe / probes);
    travelled.push_back(travelled.back() + motion_between(previous, frame, outlines));
    previous = std::move(frame);
  }
  if (travelled.back() == 0) return last;
  const auto settled = std::ranges::lower_bound(travelled, (1 - ignored_share) * travelled.back());
  return last * (settled - travelled.begin()) / probes;
}

/// Spread evenly over the motion. The last of them is the episode's last, to show how it ended.
std::vector<SceneFrame> choose_frames(SceneReader& reader, std::int64_t stored, int wanted,
                                      const BodyOutlines& outlines) {
  const std::int64_t count = std::min<std::int64_t>(wanted, stored);
  const std::int64_t end = std::max(end_of_motion(reader, stored - 1, outlines), count - 1);
  std::vector<SceneFrame> frames;
  for (std::int64_t k = 0; k + 1 < count; ++k) frames.push_back(reader.read(end * k / (count - 1)));
  frames.push_back(reader.read(stored - 1));
  return frames;
}

/// Adds the points of the bodies that can move, except a few that have flown far from the rest.
void add_action_points(const SceneFrame& frame, std::span<const BodyLook> looks,
                       const BodyOutlines& outlines, std::vector<Vec3d>& points) {
  std::vector<Vec3d> own;
  for (std::size_t body = 0; body < looks.size(); ++body) {
    if (looks[body].is_static || !frame.poses[body]) continue;
    for (const Vec3d& point : outlines[body]) own.push_back(transform(*frame.poses[body], point));
  }
  for (const DeformableShape& shape : frame.shapes) {
    // Some vertices stand for the rest, so that one deformable counts as a few bodies.
    const std::vector<Vec3f>& vertices = shape.mesh.vertices;
    for (std::size_t i = 0; i < vertices.size(); i += vertices.size() / 300 + 1)
      own.push_back(to_double(vertices[i]));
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

/// What the camera must see: the action, and those static bodies that do not dwarf it.
std::vector<Vec3d> points_to_frame(std::span<const SceneFrame> frames,
                                   std::span<const BodyLook> looks, const BodyOutlines& outlines) {
  Meshd cloud;
  for (const SceneFrame& frame : frames) add_action_points(frame, looks, outlines, cloud.vertices);
  const bool has_action = !cloud.vertices.empty();
  const Boundsd action = bounds_of(cloud);
  const Boundsd surroundings = inflated(action, max_component(action.size()) / 2);
  for (std::size_t body = 0; body < looks.size(); ++body) {
    if (!looks[body].is_static) continue;
    Meshd own;
    for (const Vec3d& point : outlines[body])
      own.vertices.push_back(transform(looks[body].start, point));
    if (has_action && !contains(surroundings, bounds_of(own))) continue;
    cloud.vertices.insert(cloud.vertices.end(), own.vertices.begin(), own.vertices.end());
  }
  return cloud.vertices;
}

Stage stage_of_frame(const SceneFrame& frame, std::span<const BodyLook> looks) {
  Stage stage;
  for (std::size_t body = 0; body < looks.size(); ++body) {
    if (!frame.poses[body]) continue;
    const Posed& pose = *frame.poses[body];
    for (const PlacedFigure& part : looks[body].parts.figures) {
      stage.figures.emplace_back(part).pose = pose * part.pose;
    }
    for (const Ground& ground : looks[body].parts.grounds) {
      stage.grounds.push_back(
          {transform(pose, ground.point), rotate(pose.orientation, ground.normal)});
    }
  }
  for (std::size_t i = 0; i < frame.shapes.size(); ++i) {
    stage.figures.push_back(deformable_figure(frame.shapes[i], i));
  }
  return stage;
}

/// At least as many columns as rows, and a few more if that leaves no gap.
int sheet_columns(int frames) {
  int least = 1;
  while (least * least < frames) ++least;
  for (int columns = least; columns <= least + least / 2; ++columns) {
    if (frames % columns == 0) return columns;
  }
  return least;
}

}  // namespace

FrameSheet draw_run(Recording& recording, std::int64_t row, int frames,
                    const PictureOptions& options, Coloring coloring) {
  constexpr int gutter = 4;
  constexpr std::int64_t max_pixels = std::int64_t{8192} * 8192;
  if (std::int64_t{frames} * options.width * options.height > max_pixels) {
    throw InputError({}, fmt::format("the sheet would have more than {} pixels", max_pixels),
                     "use fewer --frames, or a smaller --size");
  }
  const Scene scene = stored_scene(recording);
  std::vector<BodyLook> looks = body_looks(scene, recording.episodes()[row]);
  BodyOutlines outlines;
  for (const BodyLook& look : looks) outlines.push_back(outline_points(look));
  SceneReader reader{scene, recording.header().layout, {recording, row, looks}};
  const std::vector<SceneFrame> chosen =
      choose_frames(reader, recording.frame_count(row), frames, outlines);
  const Camera camera = frame_points(points_to_frame(chosen, looks, outlines), options);

  const auto count = static_cast<int>(chosen.size());
  const int columns = sheet_columns(count);
  const int across = options.width + gutter;
  const int down = options.height + gutter;
  FrameSheet sheet{Image(columns * across - gutter, (count + columns - 1) / columns * down - gutter,
                         {255, 255, 255})};
  for (int index = 0; index < count; ++index) {
    const std::int64_t step = chosen[index].step;
    color_chunks(recording, row, chosen[index].index, coloring, looks);
    Image picture = draw_stage(stage_of_frame(chosen[index], looks), camera);
    if (index == 0) draw_color_scale(picture, coloring);
    draw_label(picture, fmt::format("{:.4g} s   step {}",
                                    static_cast<double>(step) * recording.header().dt, step));
    paste(sheet.image, picture, index % columns * across, index / columns * down);
    sheet.steps.push_back(step);
  }
  return sheet;
}

}  // namespace kiln
