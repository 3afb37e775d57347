// Particles against the true shapes. Each path is swept in the solid's own frame, so no particle
// passes through a wall, however thin or fast that is.
#include <algorithm>

#include "simulate/systems/liquid/pool.h"

namespace kiln::liquid {
namespace {

void note_touch(Touches& touches, std::int32_t solid, const Vec3f& normal) {
  for (int k = 0; k < touches.count; ++k) {
    if (touches.solids[k] == solid && dot(touches.normals[k], normal) > 0.9F) return;
  }
  if (touches.count == std::ssize(touches.solids)) return;
  touches.solids[touches.count] = solid;
  touches.normals[touches.count++] = normal;
}

void collide_particle(const Pool& pool, Marker& marker, Touches& touches) {
  constexpr int most_passes = 4;
  const SetParams& set = pool.sets[marker.set];
  const Range near = pool.grid.blocks[marker.block].solids;
  Vec3d& position = pool.particles[marker.particle].position;
  const auto for_corrections = [&](double offset, auto visit) {
    for (std::int32_t i = near.first; i < near.end(); ++i) {
      const std::int32_t index = pool.grid.block_solids[i];
      const Solid& solid = pool.solids[index];
      if (solid.triangle >= 0) break;
      const Boundsd path{min(marker.start, position), max(marker.start, position)};
      if ((solid.filters >> set.filter & 1) == 0 ||
          !overlaps(inflated(path, 1.01 * offset), solid.box) ||
          (marker.is_driven && solid.column == set.carrier))
        continue;
      Correction correction{};
      if (keep_out(pool.w->geometry, solid.shape, solid.before.to_local(marker.start),
                   solid.frame.to_local(position), offset, correction))
        visit(index, solid, correction);
    }
    if (const auto found = meet_facets(pool, marker, max(offset, 0.1 * set.rest_offset)))
      visit(found->first, pool.solids[found->first], found->second);
  };
  touches.count = 0;
  touches.depth = 0;
  bool has_moved = near.count > 0;
  for (int pass = 0; pass < most_passes && has_moved; ++pass) {
    has_moved = false;
    for_corrections(set.rest_offset,
                    [&](std::int32_t index, const Solid& solid, const Correction& found) {
                      const Vec3d normal = solid.frame.rotation * found.normal;
                      position += normal * max(found.depth, 0.0);
                      has_moved = has_moved || found.depth > 0.05 * set.rest_offset;
                      note_touch(touches, index, to_float(normal));
                    });
  }
  // Squeezed between two solids, it keeps its place beside the one that it would cross.
  if (has_moved) {
    for_corrections(0, [&](std::int32_t /*index*/, const Solid& solid, const Correction& found) {
      if (found.has_crossed && solid.triangle >= 0) {
        position = found.crossed + found.normal * (0.1 * set.rest_offset);
      } else if (found.has_crossed) {
        position = solid.frame.to_world(solid.before.to_local(marker.start));
      } else if (solid.shape.type == ShapeType::plane) {
        position += solid.frame.rotation * found.normal * found.depth;
      } else {
        touches.depth = max(touches.depth, static_cast<float>(found.depth));
      }
    });
  }
  marker.start = position;
}

/// An inelastic impact, and the shear of a film one spacing deep.
void stop_particle(Pool& pool, const Marker& marker, const Solid& solid, const Vec3d& normal) {
  const SetParams& set = pool.sets[marker.set];
  Particle& particle = pool.particles[marker.particle];
  Mover& mover = pool.movers.all[solid.mover];
  const double mass = set.density * set.volume();
  const auto resist = [&](const Vec3d& direction, double speed, double compliance) {
    const Spatial row = mover.row_at(particle.position, direction);
    const double mobility = mover.is_dynamic ? dot(row, mover.inverse * row) : 0;
    const double impulse = speed / (1 / mass + mobility + compliance);
    particle.velocity -= to_float(direction * (impulse / mass));
    mover.push(row * impulse);
  };
  const Vec3d relative = to_double(particle.velocity) - mover.velocity_at(particle.position);
  if (dot(relative, normal) < 0) resist(normal, dot(relative, normal), 0);
  Vec3d slip = relative - solid.belt;
  slip -= normal * dot(slip, normal);
  const double speed = length(slip);
  // Laminar, and then turbulent with a friction coefficient of 0.01.
  const double shear = 3 * set.viscosity / set.spacing + 0.005 * set.density * speed;
  if (speed > 1e-12) resist(slip / speed, speed, 1 / (shear * set.spacing * set.spacing * pool.h));
}

}  // namespace

std::optional<std::pair<std::int32_t, Correction>> meet_facets(const Pool& pool,
                                                               const Marker& marker,
                                                               double offset) {
  const Range near = pool.grid.blocks[marker.block].solids;
  const Vec3d& position = pool.particles[marker.particle].position;
  const Boundsd path =
      inflated(Boundsd{min(marker.start, position), max(marker.start, position)}, 1.01 * offset);
  const std::int32_t filter = pool.sets[marker.set].filter;
  std::optional<std::pair<std::int32_t, Correction>> best;
  double least = 1e300;
  for (std::int32_t i = near.end() - 1; i >= near.first; --i) {
    const Solid& solid = pool.solids[pool.grid.block_solids[i]];
    if (solid.triangle < 0) break;
    Correction found{};
    double time = 0;
    if (!overlaps(path, solid.box) || (solid.filters >> filter & 1) == 0 ||
        !keep_off_triangle(pool.soft.corners(solid.triangle, pool.soft.before),
                           pool.soft.corners(solid.triangle, pool.soft.places), marker.start,
                           position, offset, found, time))
      continue;
    const double rank = found.has_crossed ? time : 3 - found.depth / offset;
    if (rank >= least) continue;
    least = rank;
    best = {pool.grid.block_solids[i], found};
  }
  return best;
}

void gather_along_paths(Pool& pool, double solids_travel) {
  std::vector<CellBlock>& blocks = pool.grid.blocks;
  for (CellBlock& block : blocks) block.travel = 0;
  for (const Marker& marker : pool.markers) {
    double& travel = blocks[marker.block].travel;
    travel =
        max(travel, max_component(abs(pool.particles[marker.particle].position - marker.start)));
  }
  for (CellBlock& block : blocks) block.travel += solids_travel;
  gather_solids(pool);
}

void collide_particles(Pool& pool, double solids_travel) {
  gather_along_paths(pool, solids_travel);
  pool.touches.resize(pool.markers.size());
  pool.crew.each(count_of(pool.markers), Cost::light,
                 [&](std::int32_t i) { collide_particle(pool, pool.markers[i], pool.touches[i]); });
}

void stop_dry_particles(Pool& pool) {
  for (std::size_t i = 0; i < pool.markers.size(); ++i) {
    const Marker& marker = pool.markers[i];
    const Touches& touches = pool.touches[i];
    for (int k = 0; k < touches.count && !marker.is_driven; ++k) {
      const Solid& solid = pool.solids[touches.solids[k]];
      const bool cuts_grid = (pool.grid.blocks[marker.block].filters & ~solid.filters) == 0;
      if (!marker.is_wet || !cuts_grid)
        stop_particle(pool, marker, solid, to_double(touches.normals[k]));
    }
  }
}

}  // namespace kiln::liquid
