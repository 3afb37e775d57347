#include <algorithm>

#include "simulate/engine/keyframes.h"
#include "simulate/engine/scene_query.h"
#include "simulate/geometry/shape_bounds.h"
#include "simulate/systems/liquid/pool.h"

namespace kiln::liquid {
namespace {

Posed moved_by(const Posed& pose, const Spatial& velocity, double time) {
  if (velocity.angular == Vec3d{})
    return {pose.position + velocity.linear * time, pose.orientation};
  return {pose.position + velocity.linear * time,
          normalized(from_rotation_vector(velocity.angular * time) * pose.orientation)};
}

/// A locked axis is all but infinitely heavy, and a link without mass gets a trace of it.
SpatialMatrix mass_matrix(const Body& body, const BodyParams& params) {
  constexpr double heavy = 1e10;
  const double mass = max(double{body.mass}, 1e-4 * params.mean_link_mass + 1e-18);
  const Mat3d rotation = to_matrix(normalized(to_double(body.motion.orientation)));
  const Mat3d inertia = rotation * to_double(to_matrix(body.inertia)) * transposed(rotation) +
                        Mat3d::identity() * (1e-6 * mass * (body.radius * body.radius + 1e-12));
  SpatialMatrix matrix{};
  for (int axis = 0; axis < 3; ++axis) {
    matrix.rows[axis].linear[axis] = (params.locked_axes >> axis & 1U) != 0 ? heavy * mass : mass;
    matrix.rows[3 + axis].angular = inertia[axis];
    if ((params.locked_axes >> (3 + axis) & 1U) != 0)
      matrix.rows[3 + axis].angular[axis] += heavy * trace(inertia);
  }
  return matrix;
}

/// It is not known for a body of several chunks, or for a chunk that was cut in this episode.
Displacement displacement_of_owner(const Pool& pool, std::int32_t column) {
  const View& w = *pool.w;
  const std::int32_t slot = pool.env * w.sizes.bodies + column;
  if (const std::int32_t assembly = assembly_at(w, pool.env, column); assembly >= 0) {
    if (w.body_params[slot].is_replaced) return {};
    for (std::int32_t other = column + 1; other < w.assemblies[assembly].bodies.end(); ++other) {
      if (pool.owner_of(other) == column) return {};
    }
  }
  return w.displacements[slot];
}

Frame shape_frame(const Posed& center, const Vec3d& local_center, const Collider& collider) {
  const Quatd orientation = center.orientation * to_double(collider.pose.orientation);
  const Mat3d rotation = to_matrix(normalized(orientation));
  return {transform(center, to_double(collider.pose.position) - local_center) -
              rotation * to_double(collider.center),
          rotation};
}

Boundsd placed_box(const GeometryView& view, const Shape& shape, const Frame& frame) {
  if (shape.type == ShapeType::plane) return {{-1e30, -1e30, -1e30}, {1e30, 1e30, 1e30}};
  const Boundsf own = shape_bounds(view, shape, Quatf::identity());
  const Vec3d half = to_double(own.size()) * 0.5;
  const Mat3d& r = frame.rotation;
  const Vec3d center = frame.to_world(to_double(own.center()));
  const Vec3d reach{dot(abs(r.x), half), dot(abs(r.y), half), dot(abs(r.z), half)};
  return {center - reach, center + reach};
}

bool reaches(const Solid& solid, const Boundsd& box) {
  if (solid.shape.type != ShapeType::plane) return overlaps(solid.box, box);
  const Vec3d normal = transposed(solid.frame.rotation).z;
  return solid.frame.to_local(box.center()).z <= 0.5 * dot(abs(normal), box.size());
}

/// Solid::mover is -1 if its body has none yet.
Solid place_solid(const Pool& pool, std::int32_t index) {
  const View& w = *pool.w;
  const Collider& collider = w.colliders[index];
  const Body& body = pool.body_of(collider.column);
  Solid solid{collider.shape, pool.movers.of_column[pool.owner_of(collider.column)],
              collider.column};
  Vec3d local_center = to_double(body.local_center);
  for (const std::int32_t set : pool.members) {
    if (groups_collide(pool.sets[set], collider))
      solid.filters |= std::uint64_t{1} << pool.sets[set].filter;
  }
  Posed pose{body.center, normalized(to_double(body.motion.orientation))};
  Posed before = pose;
  if (solid.mover >= 0) {
    pose = pool.movers.all[solid.mover].pose;
    before = pool.movers.all[solid.mover].before;
    local_center = pool.movers.all[solid.mover].local_center;
  } else if (is_moving(body)) {
    pose =
        moved_by(pose, {to_double(body.motion.velocity), to_double(body.motion.angular_velocity)},
                 pool.time);
  }
  solid.frame = shape_frame(pose, local_center, collider);
  solid.before = shape_frame(before, local_center, collider);
  solid.box = merged(placed_box(w.geometry, solid.shape, solid.frame),
                     placed_box(w.geometry, solid.shape, solid.before));
  solid.belt = rotate(pose.orientation, to_double(w.collider_states[index].surface_velocity));
  return solid;
}

}  // namespace

/// Gauss-Jordan elimination, whose pivots are all positive exactly when the matrix is definite.
bool invert(const SpatialMatrix& matrix, SpatialMatrix& inverse) {
  SpatialMatrix left = matrix;
  inverse = {};
  for (int k = 0; k < 3; ++k) inverse.rows[k].linear[k] = inverse.rows[3 + k].angular[k] = 1;
  for (int k = 0; k < 6; ++k) {
    const double pivot = left.rows[k][k];
    if (!(pivot > 0)) return false;
    left.rows[k] = left.rows[k] * (1 / pivot);
    inverse.rows[k] = inverse.rows[k] * (1 / pivot);
    for (int other = 0; other < 6; ++other) {
      const double factor = other == k ? 0 : -left.rows[other][k];
      left.rows[other] += left.rows[k] * factor;
      inverse.rows[other] += inverse.rows[k] * factor;
    }
  }
  return true;
}

std::int32_t mover_of(Pool& pool, std::int32_t column, bool is_dynamic) {
  column = pool.owner_of(column);
  std::int32_t& index = pool.movers.of_column[column];
  if (index >= 0) return index;
  index = count_of(pool.movers.all);
  const View& w = *pool.w;
  const std::int32_t slot = pool.env * w.sizes.bodies + column;
  const Body& body = w.bodies[slot];
  Mover mover{.column = column,
              .is_dynamic = is_dynamic && body.type == BodyType::dynamic,
              .radius = min(double{body.radius}, 1e4),
              .local_center = to_double(body.local_center),
              .gap = pool.cell,
              .before = {body.center, normalized(to_double(body.motion.orientation))}};
  if (is_moving(body))
    mover.velocity = {to_double(body.motion.velocity), to_double(body.motion.angular_velocity)};
  mover.first_velocity = mover.velocity;
  if (const Load& last = w.loads[slot]; last.is_touched != 0 && pool.time == 0)
    mover.surprise =
        mover.velocity - Spatial{to_double(last.velocity), to_double(last.angular_velocity)};
  mover.pose = moved_by(mover.before, mover.velocity, pool.time);
  mover.travel = mover.velocity * pool.time;
  if (mover.is_dynamic) {
    mover.space = displacement_of_owner(pool, column);
    const Vec3d& e = mover.space.extents;
    const double middle = e.x + e.y + e.z - min_component(e) - max_component(e);
    mover.is_small = mover.space.volume > 0 && middle < 0.999 * pool.cell;
    mover.mass = mass_matrix(body, w.body_params[slot]);
    mover.is_dynamic = invert(mover.mass, mover.inverse);
    mover.force = {to_double(body.motion.force) + pool.gravity * body.mass * body.gravity_scale,
                   to_double(body.motion.torque)};
    // Wheels have no rows here. Their force is taken to be what it was in the last step.
    if (w.sizes.features.mixes_methods && w.method_needs[slot].passes != 0) {
      const Load& last = w.loads[slot];
      mover.support = Spatial{to_double(last.support_force), to_double(last.support_torque)} +
                      mover.mass * mover.surprise * (1 / w.settings.dt);
      if (last.is_touched == 0) mover.support = mover.force * -1;
      mover.force += mover.support;
    }
  }
  if (!mover.is_dynamic) mover.inverse = {};
  pool.movers.all.push_back(mover);
  return index;
}

std::int32_t near_mover_of(Pool& pool, std::int32_t column) {
  const std::int32_t index = mover_of(pool, column, true);
  Mover& mover = pool.movers.all[index];
  if (!mover.is_near && mover.is_dynamic) pool.movers.lacks_rows = true;
  mover.is_near = true;
  return index;
}

Boundsd reach_of_block(const Pool& pool, const CellBlock& block) {
  const Vec3d low = pool.origin + to_double(block.at) * (4 * pool.cell);
  return inflated(Boundsd{low, low + Vec3d{4, 4, 4} * pool.cell},
                  block.travel + pool.rest_offset + pool.cell / 2);
}

void gather_solids(Pool& pool) {
  const View& w = *pool.w;
  Grid& grid = pool.grid;
  Boundsd all = Boundsd::empty();
  for (const CellBlock& block : grid.blocks) all = merged(all, reach_of_block(pool, block));
  std::vector<std::int32_t> found;
  const Boundsd loose = inflated(all, 1e-6 * max_component(max(abs(all.low), abs(all.high))));
  for_colliders_in(w, pool.env, {to_float(loose.low), to_float(loose.high)},
                   [&](std::int32_t index) { found.push_back(index); });
  std::ranges::sort(found);
  pool.solids.clear();
  for (const std::int32_t index : found) {
    const Collider& collider = w.colliders[index];
    if (collider.column < 0 || collider.trigger) continue;
    Solid solid = place_solid(pool, index);
    const auto is_reached = [&](const CellBlock& block) {
      return reaches(solid, reach_of_block(pool, block));
    };
    if (solid.filters == 0 || std::ranges::none_of(grid.blocks, is_reached)) continue;
    solid.mover = near_mover_of(pool, collider.column);
    if (!pool.movers.all[solid.mover].is_small) pool.solids.push_back(solid);
  }
  const std::int32_t rigid = count_of(pool.solids);
  const std::vector<std::vector<std::int32_t>> facets = gather_facets(pool);
  grid.block_solids.clear();
  for (std::size_t i = 0; i < grid.blocks.size(); ++i) {
    CellBlock& block = grid.blocks[i];
    const Boundsd box = reach_of_block(pool, block);
    block.solids.first = count_of(grid.block_solids);
    for (std::int32_t solid = 0; solid < rigid; ++solid) {
      if (reaches(pool.solids[solid], box)) grid.block_solids.push_back(solid);
    }
    if (!facets.empty())
      grid.block_solids.insert(grid.block_solids.end(), facets[i].begin(), facets[i].end());
    block.solids.count = count_of(grid.block_solids) - block.solids.first;
  }
}

void advance_movers(Pool& pool) {
  for (Mover& mover : pool.movers.all) {
    mover.before = mover.pose;
    mover.pose = moved_by(mover.pose, mover.velocity, pool.h);
    mover.travel += mover.velocity * pool.h;
  }
  SoftWalls& soft = pool.soft;
  for (std::size_t i = 0; i < soft.places.size(); ++i)
    soft.places[i] += soft.velocities[i] * pool.h;
  for (Row& row : pool.movers.rows) {
    for (int end = 0; end < 2; ++end) {
      if (row.movers[end] >= 0)
        row.position += pool.h * dot(row.jacobians[end], pool.movers.all[row.movers[end]].velocity);
    }
  }
}

void settle_movers(Pool& pool) {
  update_soft_walls(pool);
  pool.soft.before = pool.soft.places;
  for (Mover& mover : pool.movers.all) {
    mover.impulse = mover.impulse - mover.attached * (mover.velocity - mover.first_velocity);
    mover.before = mover.pose;
  }
}

}  // namespace kiln::liquid
