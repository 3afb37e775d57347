// The loads of fluids in the true step.
#include "simulate/systems/elastic/elements/elements.h"

namespace kiln::elastic {

std::vector<Vec3d> pressure_forces(const Surface& surface, std::span<const FluidLoad> loads,
                                   std::span<const Vec3d> places) {
  std::vector<double> pressures(places.size());
  for (std::int32_t i = 0; i < std::ssize(places); ++i) {
    for_nodes(embedding_of(surface, i), [&](std::int32_t node, double weight) {
      pressures[i] += loads[node].pressure * weight;
    });
  }
  std::vector<Vec3d> forces(places.size());
  for (const Primitive& triangle : surface.primitives) {
    const auto [a, b, c] = triangle.points;
    const Vec3d force = cross(places[b] - places[a], places[c] - places[a]) *
                        ((pressures[a] + pressures[b] + pressures[c]) / -18);
    for (const std::int32_t point : triangle.points) forces[point] += force;
  }
  Vec3d net{};
  for (const Vec3d& force : forces) net += force;
  for (Vec3d& force : forces) force -= net / static_cast<double>(forces.size());
  return forces;
}

void add_fluid_loads(const Member& member, double share, Substep& s) {
  bool has_pressure = false;
  for (std::int32_t i = 0; i < std::ssize(member.fluid_loads); ++i) {
    const FluidLoad& load = member.fluid_loads[i];
    if (!load.acts()) continue;
    has_pressure = has_pressure || load.pressure != 0;
    const std::int32_t block = member.first + i;
    s.system.forces[block] += load.force + load.damping_force(s.velocity(block), share);
    s.system.add(
        block, block,
        (Mat3d::identity() - outer(load.free_axis, load.free_axis)) * (load.damping / s.beta));
  }
  if (!has_pressure) return;
  std::vector<Vec3d> places;
  place_points(*member.own.surface, &s.blocks.now[member.first], places);
  const std::vector<Vec3d> forces =
      pressure_forces(*member.own.surface, member.fluid_loads, places);
  for (std::int32_t i = 0; i < std::ssize(forces); ++i) {
    for_nodes(embedding_of(*member.own.surface, i), [&](std::int32_t node, double weight) {
      s.system.forces[member.first + node] += forces[i] * weight;
    });
  }
}

}  // namespace kiln::elastic
