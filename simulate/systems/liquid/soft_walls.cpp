// What the liquid does to the surfaces of deformables.
//
// A patch's force is that of walls.cpp without the attached mass, which the forecast cannot take.
// It goes to the triangle's corners by their weights.
#include <algorithm>
#include <bit>

#include "simulate/systems/elastic/forecast.h"
#include "simulate/systems/liquid/pool.h"

namespace kiln::liquid {
namespace {

struct SoftWall {
  std::int32_t node, triangle;
  Vec3d row;     ///< The force of a unit pressure, over the area of a cell's side.
  Vec3d offset;  ///< From the node's centre [cells].
};

std::vector<SoftWall> wet_walls(const Pool& pool) {
  std::vector<SoftWall> walls;
  for (const Patch& patch : pool.grid.patches) {
    const std::int32_t triangle = pool.solids[patch.solid].triangle;
    if (triangle < 0 || !pool.grid.contents[patch.node].is_wet()) continue;
    walls.push_back(
        {patch.node, triangle, direction_of(patch.side) * patch.area, to_double(patch.centroid)});
  }
  return walls;
}

/// Where a soft body lies on a body there is no room for a patch, but a film of liquid still bears
/// on both. Each of the film's triangles takes the pressure at the nearest place on its rim.
void add_film(const Pool& pool, const elastic::Forecast::Part& part, std::vector<SoftWall>& walls,
              std::vector<Wall>& on_bodies) {
  const Grid& grid = pool.grid;
  const SoftWalls& soft = pool.soft;
  const auto is_own = [&](const Patch& patch) {
    const std::int32_t triangle = pool.solids[patch.solid].triangle;
    return triangle >= part.triangles.first && triangle < part.triangles.end();
  };
  std::vector<bool> is_beside(grid.nodes.size());
  for (const Patch& patch : grid.patches) {
    if (is_own(patch) && grid.contents[patch.node].is_wet()) is_beside[patch.node] = true;
  }
  std::vector<const Patch*> rim;
  std::vector<std::int32_t> supports;
  for (const Patch& patch : grid.patches) {
    if (!is_beside[patch.node] || pool.solids[patch.solid].triangle >= 0) continue;
    rim.push_back(&patch);
    if (std::ranges::count(supports, patch.solid) == 0) supports.push_back(patch.solid);
  }
  for (std::int32_t triangle = part.triangles.first;
       triangle < part.triangles.end() && !rim.empty(); ++triangle) {
    const Corners corners = soft.corners(triangle, soft.places);
    const Vec3d area = vector_area(corners);
    const Vec3d normal = area / (length(area) + 1e-300);
    const Vec3d center = centroid_of(corners);
    for (const std::int32_t support : supports) {
      const Solid& solid = pool.solids[support];
      const Vec3d local = solid.frame.to_local(center);
      Correction found{};
      if (!keep_out(pool.w->geometry, solid.shape, local, local, 1.96 * pool.rest_offset, found) ||
          dot(solid.frame.rotation * found.normal, normal) > -0.7)
        continue;
      const auto distance = [&](const Patch* patch) {
        return patch->solid != support
                   ? 1e300
                   : length_squared(pool.place_of(grid.nodes[patch->node].at) - center);
      };
      const std::int32_t node = std::ranges::min(rim, {}, distance)->node;
      const Vec3d row = area / -(pool.cell * pool.cell);
      const Vec3d offset = (center - pool.place_of(grid.nodes[node].at)) / pool.cell;
      walls.push_back({node, triangle, row, offset});
      on_bodies.push_back(
          {node, solid.mover, pool.movers.all[solid.mover].row_at(center, -row), offset});
      break;
    }
  }
}

void link_wall(Pool& pool, const SoftWall& wall) {
  SoftWalls& soft = pool.soft;
  Projection& p = pool.projection;
  const Content& content = pool.grid.contents[wall.node];
  const double head = content.density * dot(pool.gravity, wall.offset) * pool.h;
  const double dt = pool.w->settings.dt;
  const double area = length(wall.row);
  p.stand_ins[content.unknown] += area / content.density;
  const Vec3d weights =
      nearest_weights(soft.corners(wall.triangle, soft.places),
                      pool.place_of(pool.grid.nodes[wall.node].at) + wall.offset * pool.cell);
  for (int k = 0; k < 3; ++k) {
    const std::int32_t point = soft.triangles[wall.triangle][k];
    const Vec3d row = wall.row * weights[k];
    p.point_links.push_back({content.unknown, point, row});
    soft.pending[point] += row * (head * pool.cell_volume());
    // Where the true step differs from the forecast, it must move half a cell of liquid too.
    soft.damping[point] +=
        0.5 * content.density * pool.cell_volume() * length(row) * pool.h / (dt * dt);
  }
}

/// A particle that closes on a triangle.
struct Arrival {
  Particle* particle;
  std::int32_t triangle;
  Vec3d weights, normal;
  double mass;
};

std::vector<Arrival> find_arrivals(Pool& pool, std::vector<double>& speeds) {
  const SoftWalls& soft = pool.soft;
  std::vector<Arrival> arrivals;
  for (const Marker& marker : pool.markers) {
    if (marker.is_driven ||
        (marker.is_wet && std::has_single_bit(pool.grid.blocks[marker.block].filters)))
      continue;
    const SetParams& set = pool.sets[marker.set];
    const auto met = meet_facets(pool, marker, set.rest_offset);
    if (!met) continue;
    const Solid& solid = pool.solids[met->first];
    if (marker.is_wet && (pool.grid.blocks[marker.block].filters & ~solid.filters) == 0) continue;
    Particle& particle = pool.particles[marker.particle];
    const Vec3d weights =
        nearest_weights(soft.corners(solid.triangle, soft.places), particle.position);
    const Vec3d wall = point_at(soft.corners(solid.triangle, soft.velocities), weights);
    const Vec3d& normal = met->second.normal;
    const double closing = dot(normal, wall - to_double(particle.velocity));
    const double excess = min(closing, met->second.depth / pool.h);
    if (!(excess > 0)) continue;
    arrivals.push_back({&particle, solid.triangle, weights, normal, set.density * set.volume()});
    speeds.push_back(excess);
  }
  return arrivals;
}

}  // namespace

std::vector<Wall> couple_soft_walls(Pool& pool) {
  SoftWalls& soft = pool.soft;
  pool.projection.point_links.clear();
  pool.projection.stand_ins.clear();
  if (soft.forecast == nullptr) return {};
  const double share = pool.h / pool.w->settings.dt;
  const double lead = pool.h - pool.time * share;
  soft.lead += lead;
  for (std::size_t i = 0; i < soft.velocities.size(); ++i) {
    // The true step turns the pressure by itself.
    soft.pending[i] += soft.forecast->points[i].turning_force * lead;
    soft.impulses[i] -= soft.forecast->points[i].turning_force * lead;
    soft.velocities[i] += soft.forecast->points[i].free_change * share;
    soft.mean_places[i] += soft.places[i] * share;
  }
  std::vector<SoftWall> walls = wet_walls(pool);
  if (walls.empty()) return {};
  std::vector<Wall> supports;
  for (const elastic::Forecast::Part& part : soft.forecast->parts) {
    if (part.own->kind == elastic::Kind::solid) add_film(pool, part, walls, supports);
  }
  pool.projection.stand_ins.resize(pool.projection.nodes.size());
  for (const SoftWall& wall : walls) link_wall(pool, wall);
  return supports;
}

/// The impacts are inelastic, and solved together, since a particle may far outweigh a triangle.
/// Every iterate of conjugate gradients lowers the kinetic energy.
void stop_on_soft_walls(Pool& pool, double solids_travel) {
  constexpr int most_iterations = 12;
  SoftWalls& soft = pool.soft;
  gather_along_paths(pool, solids_travel);
  std::vector<double> speeds;
  const std::vector<Arrival> arrivals = find_arrivals(pool, speeds);
  if (arrivals.empty()) return;
  const auto for_corners = [&](auto visit) {
    for (std::size_t i = 0; i < arrivals.size(); ++i) {
      for (int k = 0; k < 3; ++k)
        visit(i, soft.triangles[arrivals[i].triangle][k],
              arrivals[i].normal * -arrivals[i].weights[k]);
    }
  };
  const auto fastest = [](const std::vector<double>& values) {
    return abs(std::ranges::max(values, {}, [](double value) { return abs(value); }));
  };
  const double tolerance = 0.02 * fastest(speeds) + 1e-4;
  std::vector<double> impulses(arrivals.size());
  pool.projection.solver.solve(
      impulses, speeds, most_iterations,
      [&](const std::vector<double>& x, std::vector<double>& out) {
        soft.work.assign(soft.places.size(), {});
        for_corners([&](std::size_t i, std::int32_t point, const Vec3d& row) {
          soft.work[point] += row * x[i];
        });
        soft.forecast->respond(soft.work);
        for (std::size_t i = 0; i < x.size(); ++i) out[i] = x[i] / arrivals[i].mass;
        for_corners([&](std::size_t i, std::int32_t point, const Vec3d& row) {
          out[i] += dot(row, soft.work[point]);
        });
      },
      [&](const std::vector<double>& right, std::vector<double>& out) {
        for (std::size_t i = 0; i < right.size(); ++i) out[i] = right[i] * arrivals[i].mass;
      },
      [&](const std::vector<double>& left) { return fastest(left) / tolerance; });
  const double dt = pool.w->settings.dt;
  for (std::size_t i = 0; i < arrivals.size(); ++i) {
    const Vec3d change = arrivals[i].normal * (impulses[i] / arrivals[i].mass);
    arrivals[i].particle->velocity += to_float(change);
    arrivals[i].particle->position += change * pool.h;
  }
  for_corners([&](std::size_t i, std::int32_t point, const Vec3d& row) {
    soft.pending[point] += row * impulses[i];
    soft.damping[point] += arrivals[i].mass * length(row) * pool.h / (dt * dt);
  });
  update_soft_walls(pool);
  for (std::size_t i = 0; i < soft.places.size(); ++i)
    soft.places[i] = soft.before[i] + soft.velocities[i] * pool.h;
}

/// To return each point's own share would pass its noise on to the liquid.
void refund_damping(Pool& pool) {
  const SoftWalls& soft = pool.soft;
  Vec3d given{};
  double lagging_mass = 0;
  for (const elastic::Forecast::Part& part : soft.forecast->parts) {
    if (part.triangles.count == 0) continue;
    for (std::int32_t i = part.points.first; i < part.points.end(); ++i) {
      const double mass = soft.damping[i] * pool.w->settings.dt;
      given += soft.forecast->lag(i) * mass;
      lagging_mass += mass;
    }
  }
  std::vector<Particle*> near;
  double near_mass = 0;
  for (const Marker& marker : pool.markers) {
    const Range solids = pool.grid.blocks[marker.block].solids;
    if (marker.is_driven || solids.count == 0 ||
        pool.solids[pool.grid.block_solids[solids.end() - 1]].triangle < 0)
      continue;
    near.push_back(&pool.particles[marker.particle]);
    near_mass += pool.sets[marker.set].density * pool.sets[marker.set].volume();
  }
  const Vec3f change =
      to_float(given * ((pool.calm - 1) / (max(near_mass, lagging_mass / 4) + 1e-300)));
  for (Particle* particle : near) particle->velocity += change;
}

}  // namespace kiln::liquid
