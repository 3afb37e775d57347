#include "io/export/vtk_blocks.h"

namespace kiln {
namespace {

VtkGrid particle_grid(const Recording& recording, const DeformableLook& look, const Frame& frame) {
  const RecordedChannel velocity(recording, look.path() + "/velocity");
  const RecordedChannel pressure(recording, look.path() + "/pressure");
  VtkGrid grid;
  grid.point_data.declare("index", "Int32");
  grid.point_data.declare("radius", "Float32");
  if (velocity.is_recorded()) grid.point_data.declare("velocity", "Float32", 3);
  if (pressure.is_recorded()) grid.point_data.declare("pressure", "Float32");
  const NodePlaces places = look.node_places(frame);
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (!places[i]) continue;
    grid.add_cell(std::array{grid.add_point(to_double(*places[i]))});
    grid.point_data.add("index", static_cast<std::int32_t>(i));
    grid.point_data.add("radius", double{look.radius});
    if (velocity.is_recorded()) grid.point_data.add("velocity", velocity.vector(frame, i));
    if (pressure.is_recorded()) grid.point_data.add("pressure", pressure.number(frame, i));
  }
  return grid;
}

/// Points keep their numbers, so one that has left all measure is put at the origin.
VtkGrid grid_of_points(const NodePlaces& places) {
  VtkGrid grid;
  for (const std::optional<Vec3f>& place : places)
    grid.add_point(to_double(place.value_or(Vec3f{})));
  return grid;
}

void add_cell_stress(const CellStress& stress, VtkArrays& cell_data) {
  constexpr std::array vtk_order{0, 1, 2, 3, 5, 4};  // VTK has yz before xz.
  std::array<float, 6> tensor{};
  for (std::size_t k = 0; k < tensor.size(); ++k)
    tensor[k] = static_cast<float>(stress[vtk_order[k]]);
  cell_data.add("stress", tensor);
  cell_data.add("von_mises", von_mises(stress));
}

}  // namespace

VtkGrid body_grid(const RecordedEpisode& episode, const PosedFrame& frame) {
  const RecordedChannel velocities(episode.recording, "bodies/velocity");
  VtkGrid grid;
  for (std::size_t body = 0; body < episode.bodies.size(); ++body) {
    if (!frame.poses[body]) continue;
    const BodyLook& look = episode.bodies[body];
    const std::int32_t column = look.is_wheel ? -1 : episode.column_of(body);
    const Vec3d velocity =
        velocities.is_recorded() && column >= 0 ? velocities.vector(frame, column) : Vec3d{};
    for (const PlacedFigure& part : look.parts.figures) {
      const Figure& figure = *part.figure;
      for (std::size_t index = 0; index < figure.mesh.triangles.size(); ++index) {
        grid.add_cell(figure.mesh.triangles[index], grid.point_count());
        grid.cell_data.add("body", column);
        grid.cell_data.add("interior", static_cast<std::uint8_t>(figure.facets[index].cut));
        if (velocities.is_recorded()) grid.cell_data.add("velocity", velocity);
      }
      const Posed pose = *frame.poses[body] * part.pose;
      for (const Vec3f& vertex : figure.mesh.vertices)
        grid.add_point(transform(pose, to_double(vertex)));
    }
  }
  return grid;
}

VtkGrid bond_grid(const ChunkGauge& gauge, const PosedFrame& frame) {
  VtkGrid grid;
  grid.cell_data.declare("bond", "Int32");
  for (const char* name : {"health", "compression", "tension", "shear"})
    grid.cell_data.declare(name, "Float32");
  for (const HalfBond& half : gauge.half_bonds(frame)) {
    grid.add_cell(
        std::array{grid.add_point(half.chunk_centroid), grid.add_point(half.face_centroid)});
    const auto [compression, tension, shear] = gauge.bond_stress(frame, *half.chunk, half.index);
    grid.cell_data.add("bond", half.index);
    grid.cell_data.add("health", gauge.bond_health(frame, *half.chunk, half.index));
    grid.cell_data.add("compression", compression);
    grid.cell_data.add("tension", tension);
    grid.cell_data.add("shear", shear);
  }
  return grid;
}

VtkGrid contact_grid(const RecordedEpisode& episode, const Frame& frame) {
  VtkGrid grid;
  for (const char* name : {"normal", "impulse"}) grid.point_data.declare(name, "Float32", 3);
  for (const RecordedContact& contact : episode.contacts(frame)) {
    grid.add_cell(std::array{grid.add_point(contact.position)});
    grid.point_data.add("normal", contact.normal);
    grid.point_data.add("impulse", contact.impulse);
  }
  return grid;
}

VtkGrid node_grid(const Recording& recording, const DeformableLook& look, const Frame& frame) {
  if (look.is_particles()) return particle_grid(recording, look, frame);
  VtkGrid grid = grid_of_points(look.node_places(frame));
  const RecordedChannel velocity(recording, look.path() + "/velocity");
  for (std::int32_t i = 0; velocity.is_recorded() && i < grid.point_count(); ++i)
    grid.point_data.add("velocity", velocity.vector(frame, i));
  if (look.cells.empty() && !look.surface.is_recorded()) {
    for (const Triangle& triangle : look.triangles) grid.add_cell(triangle);
  }
  for (std::size_t cell = 0; cell < look.cells.size(); ++cell) {
    grid.add_cell(look.cells[cell]);
    if (look.stress.is_recorded()) add_cell_stress(look.stress_of(frame, cell), grid.cell_data);
  }
  return grid;
}

VtkGrid surface_grid(const DeformableLook& look, const Frame& frame) {
  VtkGrid grid = grid_of_points(look.surface_places(frame));
  for (const Triangle& triangle : look.triangles) grid.add_cell(triangle);
  return grid;
}

}  // namespace kiln
