#include "io/render/deformable_figures.h"

#include <algorithm>

#include "io/render/color_scale.h"
#include "simulate/batch/rows.h"
#include "simulate/scene/scene_keys.h"
#include "simulate/scene/settings.h"

namespace kiln {
namespace {

/// Far along the palette from the first bodies, and from the blue of water.
constexpr std::size_t first_deformable_color = 6;

NodePlaces places_in(const Frame& frame, const RecordedChannel& points,
                     const RecordedChannel& alive) {
  NodePlaces places(points.size(frame) / 3);
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (alive.is_recorded() && alive.number(frame, i) == 0) continue;
    if (const Vec3d place = points.vector(frame, i); is_within_measure(place))
      places[i] = to_float(place);
  }
  return places;
}

bool has_every_corner(const Triangle& triangle, const NodePlaces& places) {
  return std::ranges::all_of(triangle, [&](std::int32_t i) { return places[i].has_value(); });
}

Mesh placed_vertices(const NodePlaces& places) {
  Mesh mesh;
  for (const std::optional<Vec3f>& place : places) mesh.vertices.push_back(place.value_or(Vec3f{}));
  return mesh;
}

/// The indices come from the scene and the points from the file, which may be damaged.
template <class Cell>
void check_corners(const Recording& recording, const std::string& path,
                   const std::vector<Cell>& cells) {
  const Layout& layout = recording.header().layout;
  const Channel& channel = layout.channels[*find_channel(layout, path)];
  const std::size_t points = channel.cadence == Cadence::frame ? row_elements(channel) / 3 : 0;
  for (const Cell& cell : cells) {
    if (static_cast<std::size_t>(std::ranges::max(cell)) < points) continue;
    throw InputError({recording.name()}, path + " has too few points for its scene",
                     "the file is damaged; run the scene again");
  }
}

/// Fluids are blue and grains sandy, and more of one kind take other shades.
void dress_particles(const Scene& scene, std::array<std::size_t, 2>& dressed,
                     DeformableLook& look) {
  static constexpr Pixel shades[2][3] = {{{70, 160, 226}, {226, 170, 40}, {60, 190, 170}},
                                         {{214, 180, 120}, {150, 110, 80}, {170, 170, 160}}};
  const auto& keys = keys_of<ParticleKeys>();
  for (const Entry& entry : Drawn(scene.settings->root)[keys_of<SceneKeys>().particles]) {
    if (entry.name != look.name && !look.name.starts_with(entry.name + "/")) continue;
    const int type = Drawn(entry).option<int>(keys.type);
    look.radius = Drawn(entry).single(keys.spacing) / 2;
    look.color = to_color(shades[type][dressed[type]++ % 3]);
  }
}

}  // namespace

double von_mises(const CellStress& stress) {
  const auto& [xx, yy, zz, xy, xz, yz] = stress;
  return sqrt(length_squared(Vec3d{xx - yy, yy - zz, zz - xx}) / 2 +
              3 * length_squared(Vec3d{xy, xz, yz}));
}

NodePlaces DeformableLook::node_places(const Frame& frame) const {
  return places_in(frame, position, alive);
}

NodePlaces DeformableLook::surface_places(const Frame& frame) const {
  return places_in(frame, surface.is_recorded() ? surface : position, alive);
}

CellStress DeformableLook::stress_of(const Frame& frame, std::size_t cell) const {
  CellStress parts{};
  for (std::size_t k = 0; k < parts.size(); ++k)
    parts[k] = stress.number(frame, parts.size() * cell + k);
  return parts;
}

PlacedFigure DeformableLook::figure(const Frame& frame) const {
  const NodePlaces places = surface_places(frame);
  Mesh mesh = placed_vertices(places);
  std::ranges::copy_if(triangles, std::back_inserter(mesh.triangles),
                       [&](const Triangle& corners) { return has_every_corner(corners, places); });
  const auto made = std::make_shared<Figure>(std::move(mesh), Lines::none);
  for (const std::optional<Vec3f>& place : places) {
    if (is_particles() && place) made->balls.push_back({to_double(*place), radius});
  }
  return {.figure = made, .color = color};
}

PlacedFigure DeformableLook::stress_figure(const Frame& frame, double most) const {
  const NodePlaces places = node_places(frame);
  Mesh mesh = placed_vertices(places);
  std::vector<Color> colors;
  for (const BoundaryFace& face : cell_faces) {
    if (!has_every_corner(face.corners, places)) continue;
    mesh.triangles.push_back(face.corners);
    colors.push_back(heat_color(von_mises(stress_of(frame, face.cell)) / most));
  }
  const auto made = std::make_shared<Figure>(std::move(mesh), Lines::none);
  made->facet_colors = std::move(colors);
  return {.figure = made, .color = color};
}

std::vector<DeformableLook> deformable_looks(const Recording& recording, const Scene& scene,
                                             const Model& model) {
  const std::size_t first_number = model.body_names.size() + model.wheel_names.size();
  std::vector<DeformableLook> looks;
  std::array<std::size_t, 2> dressed{};
  for (std::size_t index = 0; index < model.deformables.layouts.size(); ++index) {
    const DeformableLayout& layout = model.deformables.layouts[index];
    const std::string path = layout.group + "/" + layout.name;
    DeformableLook look{.group = layout.group,
                        .name = layout.name,
                        .position = {recording, path + "/position"},
                        .surface = {recording, path + "/surface"},
                        .alive = {recording, path + "/alive"},
                        .stress = {recording, path + "/stress"},
                        .number = static_cast<std::int32_t>(first_number + index),
                        .color = distinct_color(first_deformable_color + index),
                        .cells = layout.cells,
                        .cell_faces = boundary_faces(layout.cells)};
    if (!look.position.is_recorded() && !look.surface.is_recorded()) continue;
    // Where a soft body's finer surface was not recorded, its cells stand in for it.
    if (look.surface.is_recorded() || look.cells.empty()) {
      look.triangles = layout.triangles;
    } else {
      for (const BoundaryFace& face : look.cell_faces) look.triangles.push_back(face.corners);
    }
    check_corners(recording, path + (look.surface.is_recorded() ? "/surface" : "/position"),
                  look.triangles);
    if (look.position.is_recorded()) check_corners(recording, path + "/position", look.cells);
    if (look.is_particles()) dress_particles(scene, dressed, look);
    looks.push_back(std::move(look));
  }
  return looks;
}

}  // namespace kiln
