// Dynamic bodies that are too thin to cut the grid. Each is a row of balls along its longest axis.
// One of wet volume V and frontal area A takes the impulse
//
//   (density V + added) (du - h g) + h (3 pi viscosity diameter + density drag A |s| / 2) s
//
// for the liquid's change of velocity du, and the slip s at the end of the sub-step. The added mass
// is half that of the liquid displaced. Maxey and Riley 1983, without the history term.
#include "core/elementary.h"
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
    Vec3f offset;
    const std::int32_t home = node_at(pool, place, offset);
    if (home < 0) continue;
    const Stencil stencil(pool.grid, home, offset);
    const FlowSample flow = sample_flow(pool.grid, stencil, offset);
    // The fill falls over about a cell, so a smaller body floats as if it were that high.
    const double wet = clamp((flow.fill - 0.5) / 0.6 + 0.5, 0.0, 1.0);
    if (wet == 0) continue;
    Float4 sums = 0.0F;
    for (int k = 0; k < 8; ++k) sums += pool.grid.node_sums[stencil.nodes[k]] * stencil.weight(k);
    const double density = sums.lanes[1] / sums.lanes[0];
    const double viscosity = sums.lanes[2] / sums.lanes[0];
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
  return has_changed;
}

}  // namespace kiln::liquid
