// Takes an island through a step, in sub-steps that are halved where they must be.
#include "simulate/systems/elastic/island/island.h"

namespace kiln::elastic {
namespace {

template <class Visit>
void for_fluid_loads(Island& island, Visit visit) {
  for (Member& member : island.members) {
    for (std::int32_t i = 0; i < std::ssize(member.fluid_loads); ++i)
      visit(member.fluid_loads[i], member.first + i);
  }
}

/// Its history would make BDF2 rebound from a stiff stop. So what the stopped rows have of the
/// velocity and the history is taken out, by the matrix of the last iteration: a stiff body stops
/// as a whole, and a soft one only where it touches. Returns the impulse that each row adds [N s].
std::vector<double> resolve_impacts(Island& island) {
  Substep& s = island.s;
  Blocks& blocks = s.blocks;
  const auto stencil = [&](const Impact& impact) {
    return Stencil(s.impacts.terms).subspan(impact.terms.first, impact.terms.count);
  };
  std::vector<double> forces(s.impacts.all.size());
  std::vector<double> impulses(forces.size());
  // `weight` is the quantity's part in the momentum that BDF2 keeps, M (v + a h / 2).
  const auto project = [&](auto of, bool rebounds, double weight) {
    s.system.forces.assign(blocks.size(), {});
    for (std::size_t i = 0; i < forces.size(); ++i) {
      const Impact& impact = s.impacts.all[i];
      forces[i] = impact.stiffness * ((rebounds ? impact.rebound : 0) -
                                      dot(impact.direction, motion_of(stencil(impact), of)));
      s.system.add_force(stencil(impact), impact.direction * forces[i]);
    }
    solve_system(island);
    for (std::int32_t block = 0; block < island.unknowns; ++block)
      of(block) += s.system.forces[block];
    for_fluid_loads(island, [&](FluidLoad& load, std::int32_t block) {
      load.damping_impulse -= s.system.forces[block] * (load.damping * s.beta * weight);
    });
    for (std::size_t i = 0; i < forces.size(); ++i) {
      const Impact& impact = s.impacts.all[i];
      const double given =
          impact.stiffness * dot(impact.direction, motion_in(stencil(impact), s.system.forces));
      impulses[i] += (forces[i] - given) * s.beta * s.beta * weight;
    }
  };
  if (forces.empty()) return impulses;
  project([&](std::int32_t block) -> Vec3d& { return blocks.history[block].lag; }, false, 0);
  project([&](std::int32_t block) -> Vec3d& { return blocks.history[block].acceleration; }, false,
          s.h / 2);
  project([&](std::int32_t block) -> Vec3d& { return blocks.velocity[block]; }, true, 1);
  return impulses;
}

/// The engine takes an impulse's moment about where the body's centre was as the step began.
Vec3d at_step_start(Island& island, std::int32_t slot, const Vec3d& point) {
  const std::int32_t block = island.rigid.movers[mover_for(island, slot)].block;
  return point + island.w->bodies[slot].center - island.s.blocks.start[block];
}

void report_contact(Island& island, const ContactRow& row, double normal_impulse) {
  const Vec3d impulse = row.normal * normal_impulse + row.state.friction * island.s.h;
  if (row.pair >= 0) {
    RigidPair& pair = island.rigid.pairs[row.pair];
    RigidPair::Point& point = pair.points[row.manifold_point];
    pair.impulse += impulse;
    pair.normal_impulse += row.normal * normal_impulse;
    const ContactEdge edge = island.w->contact_edges[pair.slot];
    point = {point.impulse + normal_impulse,
             row.gap,
             {at_step_start(island, slot_of(edge.body_a), row.state.point),
              at_step_start(island, slot_of(edge.body_b), row.state.point)}};
  } else if (row.joint >= 0) {
    SolvedJoint& joint = island.rigid.joints[row.joint];
    const Term& last = island.contacts.stencil(row).back();
    const bool is_angle = !last.has_arm;
    (is_angle ? joint.angular_impulse : joint.impulse) += impulse * last.weight;
  } else if (row.state.other != row.state.deformable) {
    const bool is_chunk = assembly_at(*island.w, island.env, row.state.column) >= 0;
    RowState state = row.state;
    if (is_chunk)
      state.point =
          at_step_start(island, owner_slot(*island.w, island.env, state.column), state.point);
    add_touch(island.touches, state, normal_impulse, impulse, row.gap - row.reach);
    if (!is_chunk) return;
    StrikeTimes& times =
        island.strike_times.try_emplace(row.state.deformable, StrikeTimes{island.time, {}})
            .first->second;
    const double time = island.time + island.s.h / 2;
    times.moments[0] += normal_impulse;
    times.moments[1] += normal_impulse * time;
    times.moments[2] += normal_impulse * time * time;
  }
}

void report_contacts(Island& island, std::span<const double> impact_impulses) {
  const Substep& s = island.s;
  std::vector<RowState> struck;
  struck.reserve(impact_impulses.size());
  for (std::size_t i = 0; i < impact_impulses.size(); ++i)
    struck.push_back({.key = s.impacts.all[i].key,
                      .mark = s.impacts.all[i].direction,
                      .force = impact_impulses[i]});
  std::ranges::stable_sort(struck, {}, &RowState::key);
  island.start_rows.clear();
  for (ContactRow& row : island.contacts.all) {
    if (row.joint < 0)
      island.penetration = max(island.penetration, min(row.start_gap, row.reach) - row.gap);
    const RowState* impact =
        row.state.force > 0 ? take_match(struck, row.state.key, row.normal) : nullptr;
    const double impulse = row.state.force * s.h + (impact != nullptr ? impact->force : 0);
    if (impulse > 0) report_contact(island, row, impulse);
    defer_friction(row, max(impulse, 0.0), s);
    if (row.state.force > 0 || row.state.overlap > 0 || row.state.deferred > 0)
      island.start_rows.push_back(row.state);
  }
}

void note_extents(Island& island) {
  const Blocks& blocks = island.s.blocks;
  island.fastest = 0;
  for (std::size_t i = 0; i < island.members.size(); ++i) {
    const Member& member = island.members[i];
    island.swept[i] = merged(island.swept[i],
                             inflated(island.surfaces[i].nodes[1].whole(), member.own.rest_offset));
    for (std::int32_t block = member.first; block < member.first + member.own.nodes; ++block)
      island.fastest = max(island.fastest, length_squared(blocks.velocity[block]));
  }
  island.fastest = sqrt(island.fastest);
  for (std::size_t i = island.members.size(); i < island.swept.size(); ++i) {
    const Mover& mover = island.rigid.movers[i - island.members.size()];
    const Vec3d& center = blocks.now[mover.block];
    island.swept[i] = merged(
        island.swept[i], inflated(Boundsd{center, center}, island.w->bodies[mover.slot].radius));
  }
}

void finish_substep(Island& island) {
  Substep& s = island.s;
  Blocks& blocks = s.blocks;
  finish_contacts(island.contacts, s);
  const double rate = 1 / s.h;
  for (std::int32_t i = 0; i < island.unknowns; ++i) {
    const Vec3d velocity = s.velocity(i);
    blocks.history[i] = {(velocity - (blocks.now[i] - blocks.start[i]) * rate) * rate,
                         (velocity - blocks.velocity[i]) * rate};
    blocks.velocity[i] = velocity;
  }
  const double share = (island.time + s.h) / island.w->settings.dt;
  for_fluid_loads(island, [&](FluidLoad& load, std::int32_t block) {
    load.damping_impulse += load.damping_force(blocks.velocity[block], share) * s.h;
  });
  report_contacts(island, resolve_impacts(island));
  finish_joints(island);
  finish_ties(island);
  std::ranges::stable_sort(island.start_rows, {}, &RowState::key);
  for (Member& member : island.members) {
    // A longer sub-step would stop a hammer before it has done its work.
    constexpr double fast_flow = 0.004;
    if (member.own.kind == Kind::solid && finish_solid(member) > fast_flow)
      island.hold_until = max(island.hold_until, island.time + 1.5 * s.h);
    if (member.own.kind == Kind::rod) finish_rod(member, s);
  }
  note_extents(island);
  for (std::int32_t i = 0; i < island.unknowns; ++i) {
    blocks.start[i] = blocks.lever[i] > 0 ? Vec3d{} : blocks.now[i];
    blocks.start_orientation[i] = blocks.orientation[i];
  }
  island.time += s.h;
}

/// BDF2 slows a spin, and CCD takes chords for arcs, so nothing may turn far in a sub-step.
int halvings_for_turning(const Island& island, double h) {
  constexpr double most_turn = 0.125;  // rad
  constexpr int most = 6;
  const Blocks& blocks = island.s.blocks;
  double spin = 0;
  for (const Member& member : island.members)
    spin = max(spin, length(fit_rigid_motion(member.own, &blocks.start[member.first],
                                             &blocks.velocity[member.first])
                                .spin));
  for (const Mover& mover : island.rigid.movers) {
    const Body& body = island.w->bodies[mover.slot];
    const bool is_ball = body.radius < 1.01F * body.thickness;
    const bool matters = mover.is_solved || body.type == BodyType::kinematic;
    if (matters) spin = max(spin, length(blocks.velocity[mover.block + 1]) * (is_ball ? 0.2 : 1));
  }
  int halvings = 0;
  while (halvings < most && spin * h > most_turn * (1 << halvings)) ++halvings;
  return halvings;
}

}  // namespace

bool step_island(Island& island) {
  constexpr int easy_iterations = 8;
  constexpr std::int64_t whole = 1 << most_halvings;
  Substep& s = island.s;
  const double longest = island.w->settings.dt / island.least_substeps;
  for (std::int64_t tick = 0; tick < whole * island.least_substeps;) {
    int halvings = max(island.halvings, halvings_for_turning(island, longest));
    while (tick % (whole >> halvings) != 0) ++halvings;
    s.h = longest / (1 << halvings);
    s.beta = 2 * s.h / 3;
    for (Member& member : island.members) member.start_state = member.state;
    const int iterations = solve_substep(island);
    if (!island.wanted.empty() || (iterations == 0 && halvings == most_halvings)) return false;
    const int needed = iterations == 0 ? halvings + 1 : halvings_for_impacts(island, halvings);
    if (needed > halvings) island.halvings = needed;
    if (needed > halvings || std::ranges::count_if(island.members, tear_cloth) > 0) {
      for (Member& member : island.members) member.state = member.start_state;
      continue;
    }
    finish_substep(island);
    tick += whole >> halvings;
    if (iterations <= easy_iterations && island.time > island.hold_until)
      island.halvings = max(min(island.halvings, halvings - 1), 0);
  }
  return true;
}

}  // namespace kiln::elastic
