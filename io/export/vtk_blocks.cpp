#include "io/export/vtk_blocks.h"

namespace kiln {
namespace {

VtkGrid particle_grid(const Recording& recording, const RecordedDeformable& deformable,
                      const Frame& frame) {
  const RecordedChannel velocity(recording, deformable.channels.velocity);
  const RecordedChannel pressure(recording, deformable.channels.pressure);
  VtkGrid grid;
  grid.point_data.declare("index", "Int32");
  grid.point_data.declare("radius", "Float32");
  if (velocity.is_recorded()) grid.point_data.declare("velocity", "Float32", 3);
  if (pressure.is_recorded()) grid.point_data.declare("pressure", "Float32");
  const NodePositions positions = deformable.node_positions(frame);
  for (std::size_t i = 0; i < positions.size(); ++i) {
    if (!positions[i]) continue;
    grid.add_cell(std::array{grid.add_point(to_double(*positions[i]))});
    grid.point_data.add("index", static_cast<std::int32_t>(i));
    grid.point_data.add("radius", double{deformable.particle_radius});
    if (velocity.is_recorded()) grid.point_data.add("velocity", velocity.vector(frame, i));
    if (pressure.is_recorded()) grid.point_data.add("pressure", pressure.number(frame, i));
  }
  return grid;
}

/// Points keep their numbers, so one with no position is put at the origin.
VtkGrid grid_of_points(const NodePositions& positions) {
  VtkGrid grid;
  for (const std::optional<Vec3f>& point : positions)
    grid.add_point(to_double(point.value_or(Vec3f{})));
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
  const RecordedChannel velocities(episode.recording, body_pose_channels.velocity);
  VtkGrid grid;
  for (std::size_t body = 0; body < episode.bodies.size(); ++body) {
    if (!frame.poses[body]) continue;
    const RecordedBody& recorded = episode.bodies[body];
    const std::int32_t column = recorded.channels == &body_pose_channels ? recorded.column : -1;
    const Vec3d velocity =
        velocities.is_recorded() && column >= 0 ? velocities.vector(frame, column) : Vec3d{};
    for (const RenderInstance& part : recorded.surfaces.instances) {
      const RenderMesh& mesh = *part.mesh;
      for (std::size_t index = 0; index < mesh.geometry.triangles.size(); ++index) {
        grid.add_cell(mesh.geometry.triangles[index], grid.point_count());
        grid.cell_data.add("body", column);
        grid.cell_data.add("interior", static_cast<std::uint8_t>(mesh.facets[index].cut));
        if (velocities.is_recorded()) grid.cell_data.add("velocity", velocity);
      }
      const Posed pose = *frame.poses[body] * part.pose;
      for (const Vec3f& vertex : mesh.geometry.vertices)
        grid.add_point(transform(pose, to_double(vertex)));
    }
  }
  return grid;
}

VtkGrid bond_grid(const ChunkChannels& chunks, const PosedFrame& frame) {
  VtkGrid grid;
  grid.cell_data.declare("bond", "Int32");
  for (const char* name : {"health", "compression", "tension", "shear"})
    grid.cell_data.declare(name, "Float32");
  for (const HalfBond& half : chunks.half_bonds(frame)) {
    grid.add_cell(
        std::array{grid.add_point(half.chunk_centroid), grid.add_point(half.face_centroid)});
    const auto [compression, tension, shear] = chunks.bond_stress(frame, *half.chunk, half.index);
    grid.cell_data.add("bond", half.index);
    grid.cell_data.add("health", chunks.bond_health(frame, *half.chunk, half.index));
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

VtkGrid node_grid(const Recording& recording, const RecordedDeformable& deformable,
                  const Frame& frame) {
  if (deformable.is_particles()) return particle_grid(recording, deformable, frame);
  VtkGrid grid = grid_of_points(deformable.node_positions(frame));
  const RecordedChannel velocity(recording, deformable.channels.velocity);
  for (std::int32_t i = 0; velocity.is_recorded() && i < grid.point_count(); ++i)
    grid.point_data.add("velocity", velocity.vector(frame, i));
  if (deformable.is_tube()) {
    for (std::int32_t i = 1; i < grid.point_count(); ++i) grid.add_cell(std::array{i - 1, i});
  } else if (deformable.tetrahedra.empty() && !deformable.surface.is_recorded()) {
    for (const Triangle& triangle : deformable.whole_triangles(frame)) grid.add_cell(triangle);
  }
  for (std::size_t cell = 0; cell < deformable.tetrahedra.size(); ++cell) {
    grid.add_cell(deformable.tetrahedra[cell]);
    if (deformable.stress.is_recorded())
      add_cell_stress(deformable.stress_of(frame, cell), grid.cell_data);
  }
  return grid;
}

VtkGrid surface_grid(const RecordedDeformable& deformable, const Frame& frame) {
  VtkGrid grid = grid_of_points(deformable.surface_positions(frame));
  for (const Triangle& triangle : deformable.triangles) grid.add_cell(triangle);
  return grid;
}

}  // namespace kiln
