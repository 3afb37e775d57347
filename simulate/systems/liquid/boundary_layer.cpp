// What passes between the liquid and a wall within the last half cell.
//
// The shear of a boundary layer that is too thin for the grid is, for the slip s along the wall,
//
//   stress = (sqrt(density viscosity frequency) + density friction |s| / 2) s
//
// The first term is Stokes's layer under a wave some tens of cells long, and the second a turbulent
// one. What viscosity.cpp resolves is taken off.
#include "simulate/systems/liquid/pool.h"

namespace kiln::liquid {

void add_skin_friction(Pool& pool) {
  constexpr double friction_coefficient = 0.005;
  const double frequency = 0.25 * sqrt(length(pool.gravity) / pool.cell);
  Grid& grid = pool.grid;
  for (const Patch& patch : grid.patches) {
    const Content& content = grid.contents[patch.node];
    if (!content.is_wet() || content.viscosity == 0) continue;
    const Node& node = grid.nodes[patch.node];
    const Solid& solid = pool.solids[patch.solid];
    Mover& mover = pool.movers.all[solid.mover];
    const auto flow = [&](int side) -> Flow& { return grid.flows[node.faces[side]]; };
    const Vec3d place = pool.place_of(node.at, patch.centroid);
    const Vec3d normal = to_double(patch.normal);
    Vec3d slip =
        mean_velocity(grid, node) - pool.gravity * pool.h - mover.velocity_at(place) - solid.belt;
    slip -= normal * dot(normal, slip);
    const double speed = length(slip);
    const double shear = sqrt(content.density * content.viscosity * frequency) +
                         0.5 * friction_coefficient * content.density * speed -
                         2 * content.viscosity / pool.cell;
    if (!(speed > 1e-6 && shear > 0)) continue;
    const double area = patch.area * abs(normal[patch.side / 2]) * pool.cell * pool.cell;
    const double drag = shear * area * pool.h;
    const double mass = content.density * max(node.volume, 0.125F) * pool.cell_volume();
    const Spatial row = mover.row_at(place, slip / speed);
    const double mobility = 1 / mass + (mover.is_dynamic ? dot(row, mover.inverse * row) : 0);
    const double impulse = speed * drag / (1 + drag * mobility);
    mover.push(row * impulse);
    for (int side = 0; side < 6; ++side)
      flow(side).velocity -= row.linear[side / 2] * impulse / (2 * mass);
  }
}

void catch_arrivals(Pool& pool) {
  Grid& grid = pool.grid;
  for (std::size_t i = 0; i < grid.faces.size(); ++i) {
    if (grid.faces[i].patch < 0) continue;
    const Patch& patch = grid.patches[grid.faces[i].patch];
    if (!grid.contents[patch.node].is_wet() || grid.flows[i].loose_mass == 0) continue;
    const Node& node = grid.nodes[patch.node];
    const int axis = patch.side / 2;
    Vec3d velocity = mean_velocity(grid, node);
    velocity[axis] = grid.flows[i].velocity;
    Mover& mover = pool.movers.all[pool.solids[patch.solid].mover];
    const Spatial row =
        mover.row_at(pool.place_of(node.at, patch.centroid), -to_double(patch.normal));
    const double closing =
        dot(row.linear, velocity - pool.gravity * pool.h) - dot(row, mover.velocity);
    if (!(closing > 1e-6)) continue;
    const double mass =
        grid.flows[i].loose_mass * pool.cell_volume() * row.linear[axis] * row.linear[axis];
    mover.push(row * (closing * mass /
                      (1 + (mover.is_dynamic ? mass * dot(row, mover.inverse * row) : 0))));
  }
}

}  // namespace kiln::liquid
