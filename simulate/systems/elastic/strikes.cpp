#include "simulate/systems/elastic/strikes.h"

#include <utility>

#include "simulate/engine/impulse.h"
#include "simulate/engine/soft_striker.h"
#include "simulate/systems/elastic/seen_scene.h"

namespace kiln::elastic {
namespace {

SoftImpact& impact_of(const View& w, std::int32_t env, std::int32_t index) {
  return w.soft_impacts[env * w.sizes.deformables + w.elastic_model->first_impact + index];
}

bool loads_chunk(const View& w, const Island& island, const DeformableTouch& touch) {
  return assembly_at(w, island.env, touch.column) >= 0 &&
         !is_debris(island, owner_slot(w, island.env, touch.column));
}

/// The sub-steps resolve the impact of a soft one. That of a stiff solid has the force of a bar's,
/// mass times speed times the speed of sound over the length [s].
double strike_duration(const Deformable& own, const SoftImpact& impact, const StrikeTimes& times,
                       double h, double dt) {
  const double resolved = clamp(half_sine_duration(times.moments), h, dt);
  if (own.kind != Kind::solid) return resolved;
  return min(resolved, length(impact.impulse) * impact.length /
                           (impact.mass * impact.speed * own.solid.sound_speed));
}

void measure_strike(const View& w, const Island& island, const Member& member, SoftImpact& impact) {
  const StoredDeformable stored(w, island.env, member.index);
  const Deformable& own = member.own;
  StrikerShape shape(impact.impulse);
  for (std::int32_t i = 0; i < own.nodes; ++i) {
    if (own.pinned[i] == 0)
      shape.add(own.masses[i], stored.blocks[i].position, stored.blocks[i].velocity);
  }
  if (!shape.describe(own.rest_offset, impact)) return;
  const StrikeTimes& times = island.strike_times.at(member.index);
  const double dt = w.settings.dt;
  impact.duration = strike_duration(own, impact, times, dt / island.least_substeps, dt);
  impact.start =
      clamp(times.moments[1] / times.moments[0] - 0.5 * impact.duration, 0.0, dt - impact.duration);
  w.elastic_host->envs[island.env].struck_from[member.index] = {
      times.first, {stored.blocks.begin(), stored.blocks.end()}};
}

}  // namespace

void clear_strikes(const View& w, std::int32_t env) {
  w.elastic_host->envs[env].struck_from.clear();
  for (std::int32_t index = 0; index < std::ssize(w.elastic_model->layouts); ++index)
    impact_of(w, env, index) = {};
}

void measure_strikes(const View& w, const Island& island) {
  for (const auto& [key, touch] : island.touches) {
    if (!touch.is_tie && loads_chunk(w, island, touch))
      impact_of(w, island.env, touch.deformable).impulse -= touch.impulse;
  }
  for (const Member& member : island.members) {
    SoftImpact& impact = impact_of(w, island.env, member.index);
    if (length_squared(impact.impulse) > 0) measure_strike(w, island, member, impact);
  }
}

void load_chunks(const View& w, std::int32_t env) {
  const HostEnv& host = w.elastic_host->envs[env];
  for (const auto& [members, island] : host.islands) {
    for (const Mover& mover : island->rigid.movers) {
      if (!is_debris(*island, mover.slot)) continue;
      // It takes only its net impulse, so that a blow that goes on keeps the momentum.
      const Body& body = w.bodies[mover.slot];
      const Vec3f gained = (w.solver_bodies[mover.slot].linear - body.motion.velocity) * body.mass;
      apply_impulse(w, env, mover.slot % w.sizes.bodies,
                    {.linear = gained - to_float(mover.force * w.settings.dt)}, ForceMode::solved);
    }
  }
  for (const DeformableTouch& touch : host.touches) {
    if (assembly_at(w, env, touch.column) < 0) continue;
    const std::int32_t slot = owner_slot(w, env, touch.column);
    if (std::ranges::any_of(host.islands,
                            [&](const auto& own) { return is_debris(*own.second, slot); }))
      continue;
    const Vec3d arm = touch.position - w.bodies[slot].center;
    apply_impulse(w, env, touch.column,
                  {to_float(arm), to_float(-touch.impulse), to_float(-touch.angular_impulse)},
                  ForceMode::solved);
    if (!touch.is_tie)
      w.part_loads[env * w.sizes.bodies + touch.column].deformables |=
          bit_of_deformable(w.elastic_model->first_impact + touch.deformable);
  }
}

void refund_strikes(const View& w, std::int32_t env) {
  HostEnv& host = w.elastic_host->envs[env];
  for (const auto& [index, from] : std::exchange(host.struck_from, {})) {
    const auto& [arrival, before] = from;
    const SoftImpact& impact = impact_of(w, env, index);
    if (impact.refund == Vec3d{}) continue;
    const Deformable& own = host.params->all[index];
    const StoredDeformable stored(w, env, index);
    const Refund refund(impact, arrival, to_double(w.envs[env].gravity), w.settings.dt);
    for (std::int32_t i = 0; i < own.nodes; ++i) {
      if (own.pinned[i] != 0) continue;
      BlockState& node = stored.blocks[i];
      Vec3d displacement = node.position - before[i].position;
      refund.apply(before[i].velocity, displacement, node.velocity);
      node = {before[i].position + displacement, node.velocity, {}};
    }
    for (double& tension : stored.tensions)
      tension = tension == torn ? torn : tension * (1 - refund.share);
    for (RowMemory& row : remembered_rows(w, env)) {
      if (row.deformable == index) row.force *= static_cast<float>(1 - refund.share);
    }
    note_standing(stored, host.standing[index]);
    fit_standing(host);
  }
}

}  // namespace kiln::elastic
