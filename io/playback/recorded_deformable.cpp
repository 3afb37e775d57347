#include "io/playback/recorded_deformable.h"

#include <algorithm>
#include <utility>

#include "io/playback/color_scale.h"
#include "io/playback/tube.h"
#include "simulate/run/rows.h"

namespace kiln {
namespace {

/// This index is far along the palette from the first bodies, and from the blue of water.
constexpr std::size_t first_deformable_color = 6;

NodePositions positions_in(const Frame& frame, const RecordedChannel& points,
                           const RecordedChannel& alive) {
  NodePositions positions(points.size(frame) / 3);
  for (std::size_t i = 0; i < positions.size(); ++i) {
    if (alive.is_recorded() && alive.number(frame, i) == 0) continue;
    if (const Vec3d point = points.vector(frame, i); is_drawable_position(point))
      positions[i] = to_float(point);
  }
  return positions;
}

bool has_every_corner(const Triangle& triangle, const NodePositions& positions) {
  return std::ranges::all_of(triangle, [&](std::int32_t i) { return positions[i].has_value(); });
}

Mesh mesh_of_points(const NodePositions& positions) {
  Mesh mesh;
  for (const std::optional<Vec3f>& point : positions)
    mesh.vertices.push_back(point.value_or(Vec3f{}));
  return mesh;
}

std::int64_t point_count(const Recording& recording, const std::string& path) {
  const Layout& layout = recording.header().layout;
  const Channel& channel = layout.channels[*find_channel(layout, path)];
  return static_cast<std::int64_t>(channel.cadence == Cadence::frame ? row_elements(channel) / 3
                                                                     : 0);
}

template <class Cell>
void check_corners(const Recording& recording, const std::string& path,
                   const std::vector<Cell>& cells) {
  const std::int64_t points = point_count(recording, path);
  for (const Cell& cell : cells) {
    if (std::ranges::min(cell) >= 0 && std::ranges::max(cell) < points) continue;
    throw InputError({recording.name()}, path + " lacks a point that its mesh names",
                     "the file is damaged; run the scene again");
  }
}

}  // namespace

double von_mises(const CellStress& stress) {
  const auto& [xx, yy, zz, xy, xz, yz] = stress;
  return sqrt(length_squared(Vec3d{xx - yy, yy - zz, zz - xx}) / 2 +
              3 * length_squared(Vec3d{xy, xz, yz}));
}

RecordedDeformable::RecordedDeformable(const Recording& recording, DeformingVisual visual,
                                       const Color& otherwise)
    : DeformingVisual(std::move(visual)),
      position(recording, channels.position),
      surface(recording, channels.surface),
      alive(recording, channels.alive),
      stress(recording, channels.stress),
      torn(recording, channels.torn),
      base_color(color ? to_color(*color) : otherwise),
      cell_faces(boundary_faces(tetrahedra)) {
  // Where a finer surface was not recorded, the boundary of the tetrahedra stands in for it.
  if (!surface.is_recorded() && !tetrahedra.empty()) {
    triangles.clear();
    for (const BoundaryFace& face : cell_faces) triangles.push_back(face.corners);
  }
  check_corners(recording, surface.is_recorded() ? channels.surface : channels.position, triangles);
  if (position.is_recorded()) check_corners(recording, channels.position, tetrahedra);
  if (is_tube()) triangles = tube_triangles(point_count(recording, channels.position));
}

NodePositions RecordedDeformable::node_positions(const Frame& frame) const {
  return positions_in(frame, position, alive);
}

NodePositions RecordedDeformable::surface_positions(const Frame& frame) const {
  if (is_tube()) return tube_vertices(node_positions(frame), tube_radius);
  return positions_in(frame, surface.is_recorded() ? surface : position, alive);
}

std::vector<Triangle> RecordedDeformable::whole_triangles(const Frame& frame) const {
  if (!torn.is_recorded() || torn.size(frame) != triangles.size()) return triangles;
  std::vector<Triangle> whole;
  for (std::size_t i = 0; i < triangles.size(); ++i) {
    if (torn.number(frame, i) == 0) whole.push_back(triangles[i]);
  }
  return whole;
}

CellStress RecordedDeformable::stress_of(const Frame& frame, std::size_t cell) const {
  CellStress parts{};
  for (std::size_t k = 0; k < parts.size(); ++k)
    parts[k] = stress.number(frame, parts.size() * cell + k);
  return parts;
}

RenderInstance RecordedDeformable::mesh(const Frame& frame) const {
  const NodePositions positions = surface_positions(frame);
  Mesh geometry = mesh_of_points(positions);
  std::ranges::copy_if(
      whole_triangles(frame), std::back_inserter(geometry.triangles),
      [&](const Triangle& corners) { return has_every_corner(corners, positions); });
  const auto made = std::make_shared<RenderMesh>(std::move(geometry), Lines::none);
  for (const std::optional<Vec3f>& point : positions) {
    if (is_particles() && point) made->spheres.push_back({to_double(*point), particle_radius});
  }
  return {.mesh = made, .color = base_color};
}

RenderInstance RecordedDeformable::stress_mesh(const Frame& frame, double most) const {
  const NodePositions positions = node_positions(frame);
  Mesh geometry = mesh_of_points(positions);
  std::vector<Color> colors;
  for (const BoundaryFace& face : cell_faces) {
    if (!has_every_corner(face.corners, positions)) continue;
    geometry.triangles.push_back(face.corners);
    colors.push_back(heat_color(von_mises(stress_of(frame, face.cell)) / most));
  }
  const auto made = std::make_shared<RenderMesh>(std::move(geometry), Lines::none);
  made->facet_colors = std::move(colors);
  return {.mesh = made, .color = base_color};
}

std::vector<RecordedDeformable> recorded_deformables(const Recording& recording,
                                                     const Visuals& visuals) {
  const Layout& layout = recording.header().layout;
  std::vector<RecordedDeformable> deformables;
  for (std::size_t index = 0; index < visuals.deforming.size(); ++index) {
    const DeformingVisual& visual = visuals.deforming[index];
    if (find_channel(layout, visual.channels.position) ||
        find_channel(layout, visual.channels.surface)) {
      deformables.emplace_back(recording, visual, distinct_color(first_deformable_color + index));
    }
  }
  return deformables;
}

}  // namespace kiln
