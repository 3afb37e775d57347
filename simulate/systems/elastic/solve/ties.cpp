// Attachments, seams and clamps. A tie is a stiff spring of no length.
#include "simulate/systems/elastic/island/island.h"

namespace kiln::elastic {
namespace {

std::int32_t mover_of_column(Island& island, std::int32_t column) {
  return mover_for(island, owner_slot(*island.w, island.env, column));
}

/// About that of its elements at one node. A cloth's grows towards its strain limit [N/m].
double node_stiffness(const Deformable& own) {
  if (own.kind == Kind::rod) return own.rod.axial_stiffness / own.rod.lengths[0];
  if (own.kind == Kind::solid) return 3 * own.solid.mu * own.feature_size;
  return own.cloth.edges.empty() ? 0
                                 : 100 * own.cloth.edges[0].stiffness / own.cloth.edges[0].length;
}

}  // namespace

const Member* member_of(const Island& island, std::int32_t deformable) {
  const auto found = std::ranges::lower_bound(island.members, deformable, {}, &Member::index);
  return found != island.members.end() && found->index == deformable ? &*found : nullptr;
}

double rigid_stiffness(const Island& island) {
  constexpr double ratio = 1e4;
  return ratio * island.s.heaviest / (island.s.nominal_beta * island.s.nominal_beta);
}

void load_ties(Island& island) {
  island.ties.clear();
  for (std::int32_t i = 0; i < std::ssize(island.params->ties); ++i) {
    const Tie& tie = island.params->ties[i];
    if (member_of(island, tie.nodes[0].deformable) == nullptr) continue;
    SolvedTie& own = island.ties.emplace_back(
        SolvedTie{&tie, key_of({-3, i}), {}, mover_of_column(island, tie.column)});
    if (const RowState* last = take_match(island.start_rows, own.key, {0, 0, 1}))
      own.force = last->friction;
    // A body counts even while it sleeps.
    const Body& body = island.w->bodies[island.rigid.movers[own.mover].slot];
    if (body.type == BodyType::dynamic)
      island.s.heaviest = max(island.s.heaviest, double{body.mass});
  }
  for (SolvedTie& own : island.ties)
    own.stiffness = max(rigid_stiffness(island),
                        100 * node_stiffness(island.params->all[own.tie->nodes[0].deformable]));
  for (const Clamp& clamp : island.params->clamps) {
    if (member_of(island, clamp.deformable) != nullptr) mover_of_column(island, clamp.column);
  }
}

void add_ties(Island& island) {
  Substep& s = island.s;
  const Contacts& w = *island.w;
  const double time =
      static_cast<double>(w.envs[island.env].step) * w.settings.dt + island.time + s.h;
  for (SolvedTie& own : island.ties) {
    const Tie& tie = *own.tie;
    const Mover& mover = island.rigid.movers[own.mover];
    own.terms.clear();
    for (const Tie::Node& node : tie.nodes)
      own.terms.push_back(
          {member_of(island, node.deformable)->first + node.node, false, node.weight, {}});
    const Vec3d anchor = own.anchor =
        tie.column < 0 ? tie.anchor
                       : transform(pose_in(island, mover, s.blocks.now),
                                   tie.anchor - to_double(w.bodies[mover.slot].local_center));
    const double open_share = max(1 - sewing_speed * time / (length(tie.first_gap) + 1e-300), 0.0);
    own.present_force =
        (anchor + tie.first_gap * open_share - motion_in(own.terms, s.blocks.now)) * own.stiffness;
    add_point_terms(island, mover, anchor, -1, own.terms);
    s.system.add_force(own.terms, own.present_force);
    s.system.add_stiffness(own.terms, diagonal_matrix(own.stiffness));
    if (mover.is_solved)
      s.system.add(mover.block + 1, mover.block + 1,
                   arm_stiffness(own.terms.back().arm, -own.force));
  }
  for (const Clamp& clamp : island.params->clamps) {
    const Member* member = member_of(island, clamp.deformable);
    if (member == nullptr) continue;
    const std::int32_t block = island.rigid.movers[mover_of_column(island, clamp.column)].block + 1;
    add_clamp(*member, clamp.segment, block, s.blocks.orientation[block] * clamp.rest, s);
  }
}

void follow_ties(Island& island) {
  for (SolvedTie& tie : island.ties)
    tie.force = tie.present_force - motion_in(tie.terms, island.s.system.forces) * tie.stiffness;
}

void finish_ties(Island& island) {
  for (SolvedTie& tie : island.ties) {
    tie.gap = max(tie.gap, length(tie.force) / tie.stiffness);
    const RowState& row =
        island.start_rows.emplace_back(RowState{.key = tie.key,
                                                .mark = {0, 0, 1},
                                                .friction = tie.force,
                                                .deformable = tie.tie->nodes[0].deformable,
                                                .column = tie.tie->column,
                                                .point = tie.anchor});
    if (row.column >= 0) add_touch(island.touches, row, 0, tie.force * island.s.h, 0);
  }
}

}  // namespace kiln::elastic
