// Rejection sampling against the exact shapes, with a hashed grid to find the near ones.
#include "simulate/scene/scatter.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/hash.h"
#include "simulate/geometry/queries.h"
#include "simulate/scene/body_keys.h"

namespace kiln {
namespace {

constexpr int scatter_attempts = 1000;

/// A collider in the world frame.
struct PlacedSolid {
  Shape shape;
  Posed pose;
  Boundsd bounds;

  PlacedSolid moved(const Vec3d& offset) const {
    return {shape,
            {pose.position + offset, pose.orientation},
            {bounds.low + offset, bounds.high + offset}};
  }
};

std::vector<PlacedSolid> obstacles_of(const EpisodeDraft& draft, Range columns) {
  const Params& params = draft.episode.params;
  std::vector<PlacedSolid> obstacles;
  for (std::int32_t column = columns.first; column < columns.end(); ++column) {
    const BodyParams& body = params.bodies[column];
    for (std::int32_t i = body.colliders.first; i < body.colliders.end(); ++i) {
      const ColliderParams& collider = params.colliders[i];
      const Posed pose =
          Posed{body.position, to_double(body.orientation)} *
          Posed{to_double(collider.pose.position), to_double(collider.pose.orientation)};
      const Boundsf box =
          shape_bounds(draft.model.geometry.view(), collider.shape, to_float(pose.orientation));
      obstacles.push_back(
          {collider.shape,
           pose,
           {to_double(box.low) + pose.position, to_double(box.high) + pose.position}});
    }
  }
  return obstacles;
}

class ObstacleGrid {
 public:
  ObstacleGrid(const GeometryView& view, double cell_size) : view_(view), cell_size_(cell_size) {}

  void add(const PlacedSolid& obstacle) {
    // A solid no larger than a cell is filed by its centre alone.
    const bool small = max_component(obstacle.bounds.size()) <= cell_size_;
    (small ? cells_[cell_key(obstacle.bounds.center(), 0)] : large_).push_back(obstacle);
  }

  /// `piece`, grown by `gap`, must be no larger than a cell.
  bool blocks(const PlacedSolid& piece, double gap) const {
    const auto is_near = [&](const PlacedSolid& other) { return within(piece, other, gap); };
    for (int neighbour = -13; neighbour <= 13; ++neighbour) {
      const auto cell = cells_.find(cell_key(piece.bounds.center(), neighbour));
      if (cell != cells_.end() && std::ranges::any_of(cell->second, is_near)) return true;
    }
    return std::ranges::any_of(large_, is_near);
  }

 private:
  /// `neighbour` counts the 27 cells around the point's from -13, with its own at 0.
  std::uint64_t cell_key(const Vec3d& point, int neighbour) const {
    std::uint64_t key = 0;
    for (int axis = 0, digits = neighbour + 13; axis < 3; ++axis, digits /= 3) {
      const auto cell =
          static_cast<std::int64_t>(std::floor(clamp(point[axis] / cell_size_, -1e18, 1e18)));
      key = mix_bits(key + static_cast<std::uint64_t>(cell + digits % 3 - 1));
    }
    return key;
  }

  /// Two meshes are kept apart by their AABBs.
  bool within(const PlacedSolid& a, const PlacedSolid& b, double gap) const {
    if (!overlaps(inflated(a.bounds, gap), b.bounds)) return false;
    const PlacedSolid& convex = is_convex(a.shape) ? a : b;
    const PlacedSolid& target = is_convex(a.shape) ? b : a;
    if (!is_convex(convex.shape)) return target.shape.type == convex.shape.type;
    const Posed pose = inverse(target.pose) * convex.pose;
    Distance found{};
    return distance(view_, target.shape, convex.shape,
                    {to_float(pose.position), to_float(pose.orientation)}, static_cast<float>(gap),
                    found) &&
           found.separation < gap;
  }

  GeometryView view_;
  double cell_size_;
  std::unordered_map<std::uint64_t, std::vector<PlacedSolid>> cells_;
  std::vector<PlacedSolid> large_;
};

SampledEntry scatter_of(const BodyPlan& plan) {
  return SampledEntry(*plan.entry)[keys_of<BodyKeys>().scatter];
}

Vec3d find_free_place(const EpisodeDraft& draft, const BodyPlan& plan, const ObstacleGrid& grid) {
  const auto& keys = keys_of<ScatterKeys>();
  const SampledEntry scatter = scatter_of(plan);
  const Boundsd region{scatter[keys.min], scatter[keys.max]};
  const double gap = scatter[keys.gap];
  const std::vector<PlacedSolid> pieces = obstacles_of(draft, plan.columns);
  RandomStream random(draft.scene.seed, draft.number,
                      hash_text(draft.sample_keys[plan.position_sample].path));
  for (int attempt = 0; attempt < scatter_attempts; ++attempt) {
    Vec3d place{};
    for (int axis = 0; axis < 3; ++axis)
      place[axis] = random.uniform(region.low[axis], region.high[axis]);
    const auto is_blocked = [&](const PlacedSolid& piece) {
      return grid.blocks(piece.moved(place), gap);
    };
    if (std::ranges::none_of(pieces, is_blocked)) return place;
  }
  throw InputError(scatter.where(),
                   fmt::format("in episode {}, {} tries found no free place for '{}'", draft.number,
                               scatter_attempts, draft.model.body_names[plan.columns.first]),
                   "widen the region, or lower its count or gap");
}

void move_scattered_body(EpisodeDraft& draft, const BodyPlan& plan, const Vec3d& place) {
  Params& params = draft.episode.params;
  for (int axis = 0; axis < 3; ++axis)
    draft.episode.samples[plan.position_sample + axis] = place[axis];
  for (std::int32_t column = plan.columns.first; column < plan.columns.end(); ++column) {
    BodyParams& body = params.bodies[column];
    body.position += place;
    for (std::int32_t i = body.keyframes.first; i < body.keyframes.end(); ++i) {
      params.keyframes[i].position += place;
    }
  }
}

}  // namespace

void scatter_bodies(EpisodeDraft& draft) {
  double cell_size = 0;
  for (const BodyPlan& plan : draft.plan.bodies) {
    if (plan.position_sample < 0) continue;
    const double gap = scatter_of(plan)[keys_of<ScatterKeys>().gap];
    for (const PlacedSolid& piece : obstacles_of(draft, plan.columns)) {
      cell_size = max(cell_size, max_component(piece.bounds.size()) + 2 * gap + 1e-9);
    }
  }
  if (cell_size == 0) return;

  ObstacleGrid grid(draft.model.geometry.view(), cell_size);
  for (const Range columns : {draft.model.links, draft.model.movers}) {
    for (const PlacedSolid& piece : obstacles_of(draft, columns)) grid.add(piece);
  }
  const auto add_to_grid = [&](const BodyPlan& plan) {
    if (SampledEntry(*plan.entry)[keys_of<BodyKeys>().trigger]) return;
    for (const PlacedSolid& piece : obstacles_of(draft, plan.columns)) grid.add(piece);
  };
  for (const BodyPlan& plan : draft.plan.bodies) {
    if (plan.position_sample < 0) add_to_grid(plan);
  }
  for (const BodyPlan& plan : draft.plan.bodies) {
    if (plan.position_sample < 0) continue;
    move_scattered_body(draft, plan, find_free_place(draft, plan, grid));
    add_to_grid(plan);
  }
}

}  // namespace kiln
