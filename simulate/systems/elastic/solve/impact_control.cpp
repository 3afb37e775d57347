// A sub-step that is longer than an impact makes it inelastic, and spreads its force too thinly to
// dent anything. So a hard impact on a solid is taken again in shorter ones.
#include "core/elementary.h"
#include "simulate/systems/elastic/island/island.h"

namespace kiln::elastic {
namespace {

/// What the sub-step's closing contacts take from the motion against one member.
struct Jolt {
  double impulse = 0;  ///< [N s]
  double energy = 0;   ///< [J]
};

Jolt jolt_of(const Island& island, const Member& member) {
  const Substep& s = island.s;
  Jolt sum;
  for (const ContactRow& row : island.contacts.all) {
    const RowState& state = row.state;
    if (!(state.force > 0) || row.pair >= 0 || row.joint >= 0 ||
        (state.deformable != member.index && state.other != member.index))
      continue;
    const double closing =
        -dot(row.normal, motion_in(island.contacts.stencil(row), s.blocks.velocity));
    if (closing < least_impact_speed) continue;
    sum.impulse += state.force * s.beta;
    sum.energy += 0.5 * state.force * s.beta * closing;
  }
  return sum;
}

}  // namespace

int halvings_for_impacts(Island& island, int halvings) {
  constexpr double least_speed = 0.3;  // m/s
  constexpr double substeps_in_bounce = 16;
  constexpr int most_for_bounce = 6;  // So that the cost is bounded: stiffer ones do not bounce.
  const double h = island.s.h;
  int needed = halvings;
  for (const Member& member : island.members) {
    const Solid& solid = member.own.solid;
    const Jolt jolt = jolt_of(island, member);
    if (jolt.energy < 0.5 * member.own.mass * least_speed * least_speed) continue;
    // A longer sub-step would magnify what BDF2 carries over from this one.
    if (jolt.impulse > member.own.mass * least_speed)
      island.hold_until = max(island.hold_until, island.time + 5 * h);
    if (member.own.kind != Kind::solid) continue;

    const double capacity = solid.volume * solid.yield_stress * solid.yield_stress / (6 * solid.mu);
    if (capacity > 0 && jolt.energy > capacity)
      needed = max(needed, min(halvings + 1, most_halvings));
    const double bounce = 4 * kiln::cbrt(solid.volume) / solid.sound_speed;
    int wanted = halvings;
    while (wanted <= most_for_bounce &&
           h * substeps_in_bounce > bounce * (1 << (wanted - halvings)))
      ++wanted;
    if (wanted == halvings || wanted > most_for_bounce) continue;
    needed = max(needed, wanted);
    island.hold_until = max(island.hold_until, island.time + h + 1.5 * bounce);
  }
  return needed;
}

}  // namespace kiln::elastic
