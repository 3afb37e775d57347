// What the pressure does to bodies.
//
// A patch of area A and outward direction e, at the offset d from its node's centre, takes the
// force
//
//   (p + density (g . d - (a . e) (d . e))) A e
//
// where a is its acceleration. The first term is solved for with the bodies' velocities, the second
// is known, and the third is the inertia of the liquid between the centre and the wall, which the
// body carries as *attached* mass. Batty et al. 2007, "A Fast Variational Framework for Accurate
// Solid-Fluid Coupling".
#include <algorithm>
#include <utility>

#include "simulate/engine/impulse.h"
#include "simulate/systems/liquid/pool.h"

namespace kiln::liquid {
namespace {

/// Pressure cannot turn a shape about its axis of revolution, though it could turn its patches.
Spatial without_spin(const Pool& pool, const Solid& solid, Spatial row) {
  const ShapeType type = solid.shape.type;
  const Vec3d torque =
      row.angular - pool.movers.all[solid.mover].row_at(solid.frame.origin, row.linear).angular;
  if (type == ShapeType::sphere) row.angular -= torque;
  if (type == ShapeType::capsule || type == ShapeType::cylinder || type == ShapeType::cone) {
    const Vec3d axis = transposed(solid.frame.rotation).z;
    row.angular -= axis * dot(axis, torque);
  }
  return row;
}

Spatial row_of(const Pool& pool, const Patch& patch) {
  const Solid& solid = pool.solids[patch.solid];
  const Vec3d place = pool.place_of(pool.grid.nodes[patch.node].at, patch.centroid);
  return without_spin(
      pool, solid,
      pool.movers.all[solid.mover].row_at(place, direction_of(patch.side) * patch.area));
}

/// Where a body lies on another there is no room for a patch, but a film of liquid still bears on
/// both. Its area is what the body's patches lack of a closed surface, and its pressure is the mean
/// of that on the other body around its rim.
void add_film(const Pool& pool, std::int32_t index, std::span<const std::int32_t> rim,
              const Spatial& missing, std::vector<Wall>& walls) {
  const Grid& grid = pool.grid;
  const Mover& mover = pool.movers.all[index];
  const auto faces_film = [&](const Patch& patch) {
    return missing.linear[patch.side / 2] * sign_of_side(patch.side) < -1e-4;
  };
  const auto place_of = [&](const Patch& patch) {
    return pool.place_of(grid.nodes[patch.node].at, patch.centroid);
  };
  Vec3d areas{};
  for (const std::int32_t i : rim) {
    if (faces_film(grid.patches[i])) areas[grid.patches[i].side / 2] += grid.patches[i].area;
  }
  const auto force_of = [&](const Patch& patch) {
    const int axis = patch.side / 2;
    return direction_of(patch.side) * (-abs(missing.linear[axis]) * patch.area / areas[axis]);
  };
  Vec3d torque = missing.angular;
  double total = 0;
  for (const std::int32_t i : rim) {
    if (!faces_film(grid.patches[i])) continue;
    torque -= mover.row_at(place_of(grid.patches[i]), force_of(grid.patches[i])).angular;
    total += length(force_of(grid.patches[i]));
  }
  const auto solid = std::ranges::find(pool.solids, index, &Solid::mover);
  const bool is_compound = std::ranges::count(pool.solids, index, &Solid::mover) > 1;
  const double gap = clamp(mover.gap / pool.cell, 0.0, 0.5);
  for (const std::int32_t i : rim) {
    const Patch& patch = grid.patches[i];
    if (!faces_film(patch)) continue;
    const Vec3d force = force_of(patch);
    const Spatial rest{{}, torque * (length(force) / total)};
    const Vec3d offset = to_double(patch.centroid);
    const Spatial row = mover.row_at(place_of(patch), force) + rest;
    walls.push_back({patch.node, index, is_compound ? row : without_spin(pool, *solid, row),
                     offset - direction_of(patch.side) * gap});
    const std::int32_t other = pool.solids[patch.solid].mover;
    if (pool.movers.all[other].is_covered) continue;  // It has a film of its own.
    walls.push_back({patch.node, other,
                     (pool.movers.all[other].row_at(place_of(patch), force) + rest) * -1, offset});
  }
}

void add_films(const Pool& pool, std::vector<Wall>& walls) {
  const Grid& grid = pool.grid;
  const std::vector<Mover>& movers = pool.movers.all;
  std::vector<Spatial> missing(movers.size());
  std::vector<std::vector<std::int32_t>> rims(movers.size());
  // The patches of one cell lie together, and so do the first walls, which stand for them.
  for (std::int32_t first = 0, end = 0; first < count_of(grid.patches); first = end) {
    const std::int32_t cell = grid.nodes[grid.patches[first].node].cell;
    while (end < count_of(grid.patches) && grid.nodes[grid.patches[end].node].cell == cell) ++end;
    for (std::int32_t i = first; i < end; ++i) {
      const Wall& wall = walls[i];
      if (!movers[wall.mover].is_covered) continue;
      missing[wall.mover] = missing[wall.mover] - wall.row;
      const auto is_same = [&](const Wall& other) {
        return other.node == wall.node && other.mover == wall.mover;
      };
      if (std::any_of(walls.begin() + first, walls.begin() + i, is_same)) continue;
      for (std::int32_t k = first; k < end; ++k) {
        if (walls[k].node == wall.node && walls[k].mover != wall.mover)
          rims[wall.mover].push_back(k);
      }
    }
  }
  for (std::int32_t i = 0; i < count_of(movers); ++i) {
    if (!rims[i].empty()) add_film(pool, i, rims[i], missing[i], walls);
  }
}

/// Where the centre lies beyond the wall, the attached mass is negative. A body takes that only if
/// it is heavy enough.
void attach_masses(Pool& pool, std::span<const Wall> walls) {
  std::vector<Mover>& movers = pool.movers.all;
  std::vector<SpatialMatrix> negative(movers.size());
  for (Mover& mover : movers) mover.attached = {};
  std::vector<std::int32_t> solids(movers.size());
  for (const Solid& solid : pool.solids) solids[solid.mover] += is_convex(solid.shape) ? 1 : 2;
  for (std::size_t i = 0; i < pool.grid.patches.size(); ++i) {
    const Patch& patch = pool.grid.patches[i];
    const Content& content = pool.grid.contents[patch.node];
    Mover& mover = movers[walls[i].mover];
    if (!content.is_wet() || mover.is_forecast() ||
        (!mover.is_dynamic && dot(mover.surprise, mover.surprise) == 0))
      continue;
    Vec3d outward = direction_of(patch.side);
    double area = patch.area;
    // Liquid flows around a convex body, and follows only the normal of its true surface. A
    // container takes all its liquid along.
    if (solids[walls[i].mover] == 1) {
      outward = -to_double(patch.normal);
      area *= abs(outward[patch.side / 2]);
    }
    const double depth = dot(outward, to_double(patch.centroid));
    const Spatial row = without_spin(
        pool, pool.solids[patch.solid],
        mover.row_at(pool.place_of(pool.grid.nodes[patch.node].at, patch.centroid), outward));
    (depth > 0 ? mover.attached : negative[walls[i].mover])
        .add_outer(row, content.density * area * depth * pool.cell_volume());
  }
  for (std::size_t i = 0; i < movers.size(); ++i) {
    Mover& mover = movers[i];
    mover.first_velocity = mover.velocity;
    if (mover.is_forecast()) continue;
    SpatialMatrix total = mover.mass;
    total.add(mover.attached, 1);
    SpatialMatrix trial = total;
    trial.add(negative[i], 1.5);
    if (!mover.is_dynamic || invert(trial, mover.inverse)) {
      total.add(negative[i], 1);
      mover.attached.add(negative[i], 1);
    }
    if (mover.is_dynamic && !invert(total, mover.inverse)) invert(mover.mass, mover.inverse);
    // The attached mass did not share a change of velocity that the liquid had not foreseen.
    const Spatial lag = mover.attached * std::exchange(mover.surprise, {}) * -1;
    if (dot(lag, lag) > 0) mover.push(lag);

    mover.velocity += mover.inverse * (mover.force * pool.h);
  }
}

/// The patches of a body a few cells wide miss its volume by some per cent, which would decide
/// whether it floats. So a body that is mostly under the surface gets the difference.
void correct_buoyancy(Pool& pool, std::span<const Wall> walls) {
  struct Survey {
    Spatial buoyancy;
    double area, wet_area, density;
  };
  std::vector<Survey> surveys(pool.movers.all.size());
  for (const Wall& wall : walls) {
    const Mover& mover = pool.movers.all[wall.mover];
    if (!mover.is_covered) continue;
    Survey& survey = surveys[wall.mover];
    const Vec3d arm = pool.place_of(pool.grid.nodes[wall.node].at) + wall.offset * pool.cell -
                      mover.pose.position;
    const double area = length(wall.row.linear);
    survey.buoyancy += wall.row * (dot(pool.gravity, arm) * pool.cell * pool.cell);
    survey.area += area;
    if (!pool.grid.contents[wall.node].is_wet()) continue;
    survey.wet_area += area;
    survey.density += area * pool.grid.contents[wall.node].density;
  }
  for (std::size_t i = 0; i < surveys.size(); ++i) {
    const Survey& survey = surveys[i];
    Mover& mover = pool.movers.all[i];
    const Displacement& space = mover.space;
    if (!(survey.wet_area > 0.6 * survey.area && space.volume > 0)) continue;
    const Vec3d lift = pool.gravity * -space.volume;
    const Spatial error =
        Spatial{lift, cross(rotate(mover.pose.orientation, space.centroid), lift)} -
        survey.buoyancy;
    // More is no error of the grid: the body's parts overlap, or it holds air.
    if (length(error.linear) > 0.3 * length(lift)) continue;
    const double share = (survey.wet_area / survey.area - 0.6) / 0.4;
    mover.push(error * (share * pool.h * survey.density / survey.wet_area));
  }
}

/// No film thinner than a spacing flows over a body, so a dense plate would float like a boat. A
/// free convex body that outweighs its buoyancy bears such a film, where only its underside is wet.
void flood_plates(Pool& pool, std::span<const Wall> walls) {
  std::vector<Mover>& movers = pool.movers.all;
  const double gravity = length(pool.gravity);
  if (gravity == 0) return;
  const Vec3d down = pool.gravity / gravity;
  std::vector<double> areas(movers.size());
  std::vector<std::int32_t> obstacles(movers.size(), -1);
  for (const Wall& wall : walls) {
    if (pool.grid.contents[wall.node].is_wet()) areas[wall.mover] -= dot(wall.row.linear, down);
  }
  for (const Solid& solid : pool.solids) obstacles[solid.mover] += is_convex(solid.shape) ? 1 : 2;
  for (const Row& row : pool.movers.rows) {
    if (row.law != Row::Law::lock && row.law != Row::Law::drive && row.impulse == 0) continue;
    for (const std::int32_t mover : row.movers) {
      if (mover >= 0) ++obstacles[mover];
    }
  }
  for (std::size_t i = 0; i < movers.size(); ++i) {
    Mover& mover = movers[i];
    const bool sinks = dot(mover.force.linear, down) > pool.heaviest * gravity * mover.space.volume;
    if (!mover.is_dynamic || mover.is_forecast() || obstacles[i] != 0 || !sinks || areas[i] <= 0 ||
        mover.gap < 0.1 * pool.cell)
      continue;
    mover.push(
        {pool.gravity * (0.75 * pool.heaviest * areas[i] * pool.cell_volume() * pool.h), {}});
  }
}

}  // namespace

void couple_walls(Pool& pool) {
  const Grid& grid = pool.grid;
  std::vector<Wall> walls;
  walls.reserve(grid.patches.size());
  for (const Patch& patch : grid.patches) {
    walls.push_back({patch.node, pool.solids[patch.solid].mover, row_of(pool, patch),
                     to_double(patch.centroid)});
  }
  add_films(pool, walls);
  attach_masses(pool, walls);
  correct_buoyancy(pool, walls);
  flood_plates(pool, walls);
  for (const Wall& wall : couple_soft_walls(pool)) walls.push_back(wall);

  std::vector<Link>& links = pool.projection.links;
  links.clear();
  for (const bool dynamic : {true, false}) {
    for (const Wall& wall : walls) {
      const Content& content = grid.contents[wall.node];
      Mover& mover = pool.movers.all[wall.mover];
      if (!content.is_wet() || mover.is_facet() || mover.is_dynamic != dynamic) continue;
      mover.push(wall.row *
                 (content.density * dot(pool.gravity, wall.offset) * pool.h * pool.cell_volume()));
      if (links.empty() || links.back().unknown != content.unknown ||
          links.back().mover != wall.mover)
        links.push_back({content.unknown, wall.mover, {}});
      links.back().row += wall.row;
    }
    if (dynamic) pool.projection.dynamic_links = count_of(links);
  }
}

void load_chunks(const Pool& pool) {
  if (pool.w->sizes.assemblies == 0) return;
  for (const Patch& patch : pool.grid.patches) {
    const Content& content = pool.grid.contents[patch.node];
    const Solid& solid = pool.solids[patch.solid];
    if (!content.is_wet() || solid.triangle >= 0) continue;
    const double pressure = content.pressure + content.density *
                                                   dot(pool.gravity, to_double(patch.centroid)) *
                                                   pool.cell;
    const Vec3d arm = pool.place_of(pool.grid.nodes[patch.node].at, patch.centroid) -
                      pool.movers.all[solid.mover].pose.position;
    const Vec3d impulse =
        direction_of(patch.side) * (pressure * patch.area * pool.cell * pool.cell * pool.h);
    apply_impulse(*pool.w, pool.env, solid.column, {to_float(arm), to_float(impulse)},
                  ForceMode::solved);
  }
}

}  // namespace kiln::liquid
