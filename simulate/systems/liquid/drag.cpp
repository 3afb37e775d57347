// Dynamic bodies that are too thin to cut the grid. Each is a row of balls along its longest axis.
// One of wet volume V and frontal area A takes the impulse
//
//   (density V + added) (du - h g) + h (3 pi viscosity diameter + density drag A |s| / 2) s
//
// for the liquid's change of velocity du, and the slip s at the end of the sub-step. The added mass
// is half that of the liquid displaced. Maxey and Riley 1983, without the history term.
#include <optional>

#include "core/elementary.h"
#include "simulate/systems/elastic/forecast.h"
#include "simulate/systems/liquid/pool.h"

namespace kiln::liquid {
namespace {

void push_liquid(Pool& pool, const Stencil& stencil, const Vec3d& change) {
  Grid& grid = pool.grid;
  for (int k = 0; k < 8; ++k) {
    for (int side = 0; side < 6; ++side) {
      Flow& flow = grid.flows[grid.nodes[stencil.nodes[k]].faces[side]];
      if (flow.mobility > 0) flow.velocity += 0.5 * stencil.weight(k) * change[side / 2];
    }
  }
}

/// The liquid at a place, as a small body feels it.
struct Bath {
  Stencil stencil;
  FlowSample flow;
  double wet;  ///< The share of the body that is under the surface.
  double density, viscosity;
};

std::optional<Bath> bath_at(const Pool& pool, const Vec3d& place) {
  Vec3f offset;
  const std::int32_t home = node_at(pool, place, offset);
  if (home < 0) return std::nullopt;
  const Stencil stencil(pool.grid, home, offset);
  const FlowSample flow = sample_flow(pool.grid, stencil, offset);
  // The fill falls over about a cell, so a smaller body floats as if it were that high.
  const double wet = clamp((flow.fill - 0.5) / 0.6 + 0.5, 0.0, 1.0);
  if (wet == 0) return std::nullopt;
  Float4 sums = 0.0F;
  for (int k = 0; k < 8; ++k) sums += pool.grid.node_sums[stencil.nodes[k]] * stencil.weight(k);
  return Bath{stencil, flow, wet, sums.lanes[1] / sums.lanes[0], sums.lanes[2] / sums.lanes[0]};
}

/// A rod's node has the drag of a cylinder across the flow. The rod takes that as a damper, so the
/// liquid gets an estimate of it. Returns whether the liquid touches the node.
bool drag_rod_node(Pool& pool, std::int32_t index, double radius) {
  SoftWalls& soft = pool.soft;
  const elastic::Forecast::Point& point = soft.forecast->points[index];
  const std::optional<Bath> bath = bath_at(pool, soft.places[index]);
  if (!bath) return false;
  const double span = length(point.span) + 1e-300;
  Vec3d slip = to_double(bath->flow.velocity) - point.velocity;
  slip -= point.span * (dot(slip, point.span) / (span * span));
  const double damping =
      bath->wet * span * (pi * bath->viscosity + bath->density * radius * length(slip));
  const Vec3d lift = to_double(bath->flow.change) * (bath->density * point.volume * bath->wet);
  const double share = pool.h / pool.w->settings.dt;
  soft.pending[index] += lift;
  soft.damping[index] += damping * share;
  soft.flows[index] += to_double(bath->flow.velocity) * (damping * share);
  const double liquid_mass = bath->density * pool.cell_volume();
  const double drag = damping * pool.h;
  push_liquid(pool, bath->stencil, (lift + slip * drag) / -(liquid_mass + drag));
  return true;
}

/// A cloth cuts the grid with no thickness, so where both sides are wet it gets its buoyancy here.
bool lift_cloth_triangle(Pool& pool, std::int32_t triangle, double thickness) {
  SoftWalls& soft = pool.soft;
  if (soft.movers[triangle] < 0) return false;
  const Corners corners = soft.corners(triangle, soft.places);
  const Vec3d center = centroid_of(corners);
  const Vec3d area = vector_area(corners);
  const Vec3d aside = area * (0.25 * pool.cell / (length(area) + 1e-300));
  const std::optional<Bath> front = bath_at(pool, center + aside);
  const std::optional<Bath> back = front ? bath_at(pool, center - aside) : std::nullopt;
  if (!front || !back) return false;
  const double displaced = front->density * length(area) * thickness * min(front->wet, back->wet);
  const Vec3d lift = to_double(front->flow.change + back->flow.change) * (displaced / 2);
  for (const std::int32_t point : soft.triangles[triangle]) soft.pending[point] += lift / 3;
  for (const Bath& side : {*front, *back})
    push_liquid(pool, side.stencil, lift / (-2 * side.density * pool.cell_volume()));
  return true;
}

bool drag_deformable(Pool& pool, const elastic::Forecast::Part& part) {
  const auto meets = [&](std::int32_t set) { return groups_collide(pool.sets[set], *part.own); };
  if (std::ranges::none_of(pool.members, meets)) return false;
  bool is_wet = false;
  if (part.own->kind == elastic::Kind::rod) {
    for (std::int32_t i = part.points.first; i < part.points.end(); ++i)
      is_wet = drag_rod_node(pool, i, part.own->rod.radius) || is_wet;
  } else {
    for (std::int32_t i = part.triangles.first; i < part.triangles.end(); ++i)
      is_wet = lift_cloth_triangle(pool, i, part.own->cloth.thickness) || is_wet;
  }
  return is_wet;
}

/// Returns whether the liquid touches it.
bool drag_body(Pool& pool, Mover& mover) {
  constexpr double most_balls = 256;

  const Displacement& space = mover.space;
  const Vec3d& extents = space.extents;
  const int axis = extents.x >= max(extents.y, extents.z) ? 0 : extents.y >= extents.z ? 1 : 2;
  const int balls = static_cast<int>(min(extents[axis] / pool.cell + 1, most_balls));
  const double volume = space.volume / balls;
  const double diameter = kiln::cbrt(6 * volume / pi);
  const double width = max(extents[(axis + 1) % 3], extents[(axis + 2) % 3]);
  // A ball's drag coefficient is 0.47, and that of a cylinder across the flow is 1.
  const double drag_area =
      balls > 1 ? width * extents[axis] / balls : 0.47 * pi / 4 * diameter * diameter;
  const double mass = max(double{pool.body_of(mover.column).mass}, 1e-18) / balls;
  const Mover before = mover;
  bool is_wet = false;
  for (int ball = 0; ball < balls; ++ball) {
    Vec3d arm = space.centroid;
    arm[axis] += extents[axis] * ((ball + 0.5) / balls - 0.5);
    const Vec3d place = transform(mover.pose, arm);
    const std::optional<Bath> bath = bath_at(pool, place);
    if (!bath) continue;
    const auto& [stencil, flow, wet, density, viscosity] = *bath;
    const double displaced = density * volume * wet;
    const double added = mover.is_held ? 0 : displaced / 2;
    const Vec3d slip = to_double(flow.velocity) - before.velocity_at(place);
    const Vec3d lift = to_double(flow.change) * (displaced + added);
    const double free_speed = length(slip - lift / (mass + added));
    const double braking = pool.h * wet * 0.5 * density * drag_area * free_speed / (mass + added);
    const double speed = 2 * free_speed / (1 + sqrt(1 + 4 * braking));
    const double drag =
        pool.h * wet * (3 * pi * viscosity * diameter + 0.5 * density * drag_area * speed);
    const double liquid_mass = density * pool.cell_volume();
    const Vec3d impulse = (lift + slip * drag) / (1 + (added + drag) / mass + drag / liquid_mass);
    const Vec3d spin = (before.mass * Spatial{{}, before.velocity.angular}).angular;
    mover.push(mover.row_at(place, impulse) -
               Spatial{{}, spin * (drag / (drag + mass) / (balls * balls))});
    push_liquid(pool, stencil, impulse / -liquid_mass);
    is_wet = true;
  }
  return is_wet;
}

}  // namespace

bool drag_small_bodies(Pool& pool) {
  bool is_extended = false;
  bool has_changed = false;
  for (Mover& mover : pool.movers.all) {
    if (!mover.is_small || !mover.is_near) continue;
    if (!is_extended) extend_flow(pool);
    is_extended = true;
    has_changed = drag_body(pool, mover) || has_changed;
  }
  if (pool.soft.forecast == nullptr) return has_changed;
  for (const elastic::Forecast::Part& part : pool.soft.forecast->parts) {
    if (part.own->kind == elastic::Kind::solid) continue;
    if (!std::exchange(is_extended, true)) extend_flow(pool);
    has_changed = drag_deformable(pool, part) || has_changed;
  }
  return has_changed;
}

}  // namespace kiln::liquid
