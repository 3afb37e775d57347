// Takes the forecast of deformables (elastic/forecast.h) through a liquid's sub-steps.
//
// A triangle is a solid with no thickness, and has a mover of its own, a *facet*. Whatever pushes a
// facet, or a body that is solved with deformables, passes the impulse on to the forecast. The
// pressure solve has the forecast's whole response.
#include <algorithm>
#include <cmath>

#include "simulate/systems/elastic/forecast.h"
#include "simulate/systems/liquid/pool.h"

namespace kiln::liquid {
namespace {

std::int32_t facet_of(Pool& pool, std::int32_t triangle, std::span<const std::int32_t> sharers) {
  SoftWalls& soft = pool.soft;
  if (soft.movers[triangle] >= 0) return soft.movers[triangle];
  double mass = 0;
  for (const std::int32_t point : soft.triangles[triangle])
    mass += soft.forecast->points[point].mass / sharers[point];
  Mover mover{.column = -1, .is_dynamic = true, .is_near = true, .gap = pool.cell};
  mover.pose = mover.before = {centroid_of(soft.corners(triangle, soft.places)), Quatd::identity()};
  mover.velocity.linear = centroid_of(soft.corners(triangle, soft.velocities));
  constexpr double unturning = 1e10;  // m^2
  for (int axis = 0; axis < 3; ++axis) {
    mover.mass.rows[axis].linear[axis] = mass;
    mover.mass.rows[3 + axis].angular[axis] = unturning * mass;
    mover.inverse.rows[axis].linear[axis] = 1 / mass;
  }
  pool.movers.all.push_back(mover);
  return soft.movers[triangle] = count_of(pool.movers.all) - 1;
}

/// Calls `visit(block)` for the blocks that lie within `reach` [m] of a box, and maybe others.
template <class Visit>
void for_blocks_near(const Pool& pool, const Boundsd& box, double reach, Visit visit) {
  const auto place = [&](const Vec3d& at) {
    const Vec3d own = (at - pool.origin) / (4 * pool.cell);
    return Vec3d{std::floor(own.x), std::floor(own.y), std::floor(own.z)};
  };
  const Vec3d low = place(inflated(box, reach).low);
  const Vec3d high = place(inflated(box, reach).high);
  const Vec3d size = high - low + Vec3d{1, 1, 1};
  const Grid& grid = pool.grid;
  if (!(size.x * size.y * size.z < count_of(grid.blocks) && max_component(abs(low)) < 1e8)) {
    for (std::int32_t block = 0; block < count_of(grid.blocks); ++block) visit(block);
    return;
  }
  const Index3 first{static_cast<std::int32_t>(low.x), static_cast<std::int32_t>(low.y),
                     static_cast<std::int32_t>(low.z)};
  for (Index3 at = first; at.z <= high.z; ++at.z) {
    for (at.y = first.y; at.y <= high.y; ++at.y) {
      for (at.x = first.x; at.x <= high.x; ++at.x) {
        if (const std::int32_t block = grid.table.find(grid.blocks, at); block >= 0) visit(block);
      }
    }
  }
}

/// Where a particle that an emitter is about to make may go in this step.
Boundsd reach_of_birth(const View& w, std::int32_t env, const SetParams& set, const Birth& birth) {
  const Vec3d place = transform(deformable::frame_of_column(w, env, set.carrier), birth.position);
  double speed = length(birth.velocity);
  if (set.carrier != world_body) {
    const Body& body = w.bodies[owner_slot(w, env, set.carrier)];
    speed += length(body.motion.velocity) +
             length(body.motion.angular_velocity) * length(place - body.center);
  }
  return inflated(Boundsd{place, place}, 2 * speed * w.settings.dt);
}

}  // namespace

std::function<bool(const Boundsd&)> reach_of_liquids(const View& w, std::int32_t env) {
  const Span<Particle> particles = items_of(w.particles, env, w.liquid_sizes.particles);
  const Span<SetParams> sets = items_of(w.liquid_sets, env, w.liquid_sizes.sets);
  const double dt = w.settings.dt;
  const double drop = length(w.envs[env].gravity) * dt * dt;
  const Span<Birth> births = items_of(w.births, env, w.liquid_sizes.particles);
  std::vector<Boundsd> jets(sets.size, Boundsd::empty());
  for (std::int32_t index = 0; index < sets.size; ++index) {
    const SetParams& set = sets[index];
    for (std::int32_t i = set.particles.first; i < set.particles.end(); ++i) {
      if (particles[i].life == Life::unborn &&
          births[i].time < static_cast<double>(w.envs[env].step + 1) * dt)
        jets[index] = merged(jets[index], reach_of_birth(w, env, set, births[i]));
    }
  }
  return [=](const Boundsd& box) {
    return std::ranges::any_of(sets, [&](const SetParams& set) {
      const Boundsd near = inflated(box, 4 * set.spacing + drop);
      if (overlaps(near, jets[&set - sets.data])) return true;
      const auto reaches = [&](const Particle& particle) {
        const Boundsd here{particle.position, particle.position};
        return particle.life == Life::alive &&
               overlaps(near,
                        merged(here, particle.position + to_double(particle.velocity) * (2 * dt)));
      };
      return std::ranges::any_of(std::span(&particles[set.particles.first], set.particles.count),
                                 reaches);
    });
  };
}

void forecast_deformables(const View& w, std::int32_t env, const Crew& crew) {
  if (w.deformables == nullptr) return;
  w.forecasts[env].begin(*w.deformables, env, crew, reach_of_liquids(w, env));
  elastic::clear_fluid_loads(*w.deformables, env);
  survey_enclosures(w, env);
}

void begin_soft_walls(Pool& pool) {
  SoftWalls& soft = pool.soft = {};
  elastic::Forecast& forecast = pool.w->forecasts[pool.env];
  if (forecast.points.empty()) return;
  soft.forecast = &forecast;
  soft.triangles = forecast.triangles;
  soft.movers.assign(forecast.triangles.size(), -1);
  for (const elastic::Forecast::Point& point : forecast.points) {
    soft.places.push_back(point.position);
    soft.velocities.push_back(point.velocity);
  }
  soft.before = soft.places;
  for (auto* list : {&soft.mean_places, &soft.pending, &soft.impulses, &soft.flows})
    list->resize(soft.places.size());
  soft.damping.resize(soft.places.size());
  for (const auto& [column, point] : forecast.bodies)
    pool.movers.all[mover_of(pool, column, true)].in_forecast = point;
}

std::vector<std::vector<std::int32_t>> gather_facets(Pool& pool) {
  SoftWalls& soft = pool.soft;
  if (soft.triangles.empty()) return {};
  std::vector<Boundsd> reaches;
  double travel = 0;
  for (const CellBlock& block : pool.grid.blocks) {
    reaches.push_back(reach_of_block(pool, block));
    travel = max(travel, block.travel);
  }
  std::vector<std::int32_t> sharers(soft.places.size());
  for (const auto& triangle : soft.triangles) {
    for (const std::int32_t point : triangle) ++sharers[point];
  }
  std::vector<std::vector<std::int32_t>> by_block(reaches.size());
  for (const elastic::Forecast::Part& part : soft.forecast->parts) {
    Solid solid{.shape = {.type = ShapeType::mesh}, .column = -1};
    solid.frame = solid.before = {{}, Mat3d::identity()};
    for (const std::int32_t set : pool.members) {
      if (groups_collide(pool.sets[set], *part.own))
        solid.filters |= std::uint64_t{1} << pool.sets[set].filter;
    }
    if (solid.filters == 0) continue;
    for (solid.triangle = part.triangles.first; solid.triangle < part.triangles.end();
         ++solid.triangle) {
      solid.box = Boundsd::empty();
      for (const std::int32_t point : soft.triangles[solid.triangle])
        solid.box = merged(merged(solid.box, soft.places[point]), soft.before[point]);
      bool is_near = false;
      for_blocks_near(pool, solid.box, travel + pool.rest_offset + pool.cell / 2,
                      [&](std::int32_t block) {
                        if (!overlaps(solid.box, reaches[block])) return;
                        by_block[block].push_back(count_of(pool.solids));
                        is_near = true;
                      });
      if (!is_near) continue;
      solid.mover = facet_of(pool, solid.triangle, sharers);
      pool.solids.push_back(solid);
    }
  }
  return by_block;
}

void update_soft_walls(Pool& pool) {
  SoftWalls& soft = pool.soft;
  if (soft.forecast == nullptr) return;
  const auto for_facets = [&](auto visit) {
    for (std::int32_t triangle = 0; triangle < count_of(soft.movers); ++triangle) {
      if (soft.movers[triangle] >= 0) visit(triangle, pool.movers.all[soft.movers[triangle]]);
    }
  };
  const auto body_of = [&](std::int32_t column) -> Mover& {
    return pool.movers.all[pool.movers.of_column[column]];
  };
  for_facets([&](std::int32_t triangle, Mover& facet) {
    for (const std::int32_t point : soft.triangles[triangle])
      soft.pending[point] += facet.impulse.linear / 3;
    facet.impulse = {};
  });
  for (std::size_t i = 0; i < soft.pending.size(); ++i) soft.impulses[i] += soft.pending[i];
  for (const auto& [column, point] : soft.forecast->bodies) {
    Mover& body = body_of(column);
    const Spatial fresh = body.impulse - std::exchange(body.passed_on, body.impulse);
    soft.pending[point] = fresh.linear;
    soft.pending[point + 1] = fresh.angular;
  }
  if (std::ranges::count(soft.pending, Vec3d{}) < count_of(soft.pending))
    soft.forecast->respond(soft.pending);
  for (std::size_t i = 0; i < soft.pending.size(); ++i)
    soft.velocities[i] += std::exchange(soft.pending[i], {});
  for_facets([&](std::int32_t triangle, Mover& facet) {
    facet.velocity = {centroid_of(soft.corners(triangle, soft.velocities)), {}};
  });
  for (const auto& [column, point] : soft.forecast->bodies)
    body_of(column).velocity = {soft.velocities[point], soft.velocities[point + 1]};
}

void load_deformables(const View& w, std::int32_t env) {
  elastic::Forecast& forecast = w.forecasts[env];
  if (forecast.points.empty()) return;
  std::vector<Vec3d> impulses(forecast.points.size());
  for (const Pool& pool : w.pools[env]) {
    const SoftWalls& soft = pool.soft;
    for (std::int32_t i = 0; i < forecast.parts.back().points.end(); ++i) {
      if (soft.impulses[i] == Vec3d{} && soft.damping[i] == 0) continue;
      impulses[i] += soft.impulses[i];
      const Vec3d span = forecast.points[i].span;
      const Vec3d flow = soft.flows[i] / (soft.damping[i] + 1e-300);
      forecast.add_load(i, {soft.impulses[i] / w.settings.dt, 0, flow, flow,
                            span / (length(span) + 1e-300), soft.damping[i]});
    }
    for (const auto& [column, point] : forecast.bodies) {
      const Spatial& wrench = pool.movers.all[pool.movers.of_column[column]].impulse;
      impulses[point] += wrench.linear;
      impulses[point + 1] += wrench.angular;
    }
  }
  const SoftWalls& first = w.pools[env].front().soft;
  forecast.finish(impulses, first.mean_places, first.lead);
}

void meet_true_surfaces(Pool& pool) {
  constexpr double most_pieces = 16;
  SoftWalls& soft = pool.soft;
  if (soft.forecast == nullptr) return;
  std::vector<Vec3d> errors(soft.forecast->parts.back().points.end());
  double travel = 0;
  for (std::int32_t i = 0; i < count_of(errors); ++i) {
    errors[i] = soft.forecast->true_position(i) - soft.places[i];
    travel = max(travel, length(errors[i]));
  }
  // A triangle that turns far could sweep over a particle and leave it on the same side of its
  // plane.
  const int pieces =
      travel < 1e15 ? static_cast<int>(clamp(4 * travel / pool.cell, 1.0, most_pieces)) : 1;
  for (int piece = 1;; ++piece) {
    for (std::size_t i = 0; i < errors.size(); ++i) soft.places[i] += errors[i] / pieces;
    if (piece == pieces) break;
    mark_particles(pool);
    collide_particles(pool, travel / pieces);
    soft.before = soft.places;
  }
}

}  // namespace kiln::liquid
