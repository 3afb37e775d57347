// The contacts of solved bodies with other bodies. Each sub-step collides them once, at its start,
// and their gaps are linear in the motion from there.
#include "simulate/engine/contact_graph.h"
#include "simulate/engine/error_bounds.h"
#include "simulate/engine/patch_update.h"
#include "simulate/systems/elastic/island/island.h"

namespace kiln::elastic {
namespace {

class PairCollision {
 public:
  PairCollision(Island& island, std::int32_t index)
      : island_(island),
        w_(*island.w),
        index_(index),
        slot_(island.rigid.pairs[index].slot),
        contact_(w_.contacts[slot_]),
        movers_{island.rigid.movers[mover_for(island, slot_of(w_.contact_edges[slot_].body_a))],
                island.rigid.movers[mover_for(island, slot_of(w_.contact_edges[slot_].body_b))]} {}

  /// The parts of one pair follow each other, and the first collides for all.
  void add_rows() {
    if (contact_.part != 0 || (is_held(contact_) && contact_.patch.count == 0)) return;
    const Collider& a = w_.colliders[contact_.collider_a];
    const Collider& b = w_.colliders[contact_.collider_b];
    const Blocks& blocks = island_.s.blocks;
    const Posed pose_a =
        shape_pose(w_.bodies[movers_[0].slot], a, pose_in(island_, movers_[0], blocks.start));
    const Posed pose_b =
        shape_pose(w_.bodies[movers_[1].slot], b, pose_in(island_, movers_[1], blocks.start));
    const Posed between = inverse(pose_a) * pose_b;
    const Posef b_in_a{to_float(between.position), to_float(between.orientation)};
    tolerance_ = min(double{lasting_error_bound(w_, movers_[0].slot, movers_[1].slot)}, 1.0);
    const auto margin = static_cast<float>(
        4 * tolerance_ +
        2 * island_.s.h * (speed_of(movers_[0]) + speed_of(movers_[1]) + island_.fastest));
    Manifold manifolds[max_mesh_manifolds];
    int count = 1;
    if (has_several_manifolds(a, b)) {
      count = collide_several(w_, a, b, b_in_a, margin, manifolds);
    } else {
      PairCache cache{};
      collide_convex(w_.geometry, a.shape, b.shape, b_in_a, margin, cache, manifolds[0]);
    }
    for (int part = 0; part < count; ++part) {
      for (int i = 0; i < manifolds[part].count; ++i)
        add_point(manifolds[part], part, i, pose_b, b);
    }
  }

 private:
  double speed_of(const Mover& mover) const {
    const Blocks& blocks = island_.s.blocks;
    return length(blocks.velocity[mover.block]) +
           length(blocks.velocity[mover.block + 1]) * blocks.lever[mover.block + 1] +
           (mover.is_solved ? island_.s.h * length(mover.force) / mover.mass : 0);
  }

  void add_point(const Manifold& manifold, int part, int point, const Posed& pose,
                 const Collider& b) {
    const ColliderFrame<float>& first = contact_frame(w_, slot_, 0);
    const ColliderFrame<float>& second = contact_frame(w_, slot_, 1);
    const Vec3d local = to_double(manifold.points[point].position);
    const Vec3d normal = normalized(rotate(pose.orientation, to_double(manifold.normal)));
    const Vec3d place = transform(pose, local);
    const double gap = manifold.points[point].separation;
    ContactSet& rows = island_.rigid.start_rows;
    const auto first_term = static_cast<std::int32_t>(rows.terms.size());
    double mass = 1e300;
    for (int side = 0; side < 2; ++side) {
      const Mover& mover = movers_[side];
      if (mover.is_solved) mass = min(mass, mover.mass);
      // The iterate is still at the start, but for prescribed bodies.
      const Vec3d lead = island_.s.blocks.now[mover.block] - island_.s.blocks.start[mover.block];
      add_point_terms(island_, mover, place + lead - normal * (side == 0 ? gap : 0), 2 * side - 1,
                      rows.terms);
    }
    const std::int32_t base = island_.env * w_.sizes.colliders;
    rows.all.push_back(
        {.state = {.key = key_of({-1, contact_.collider_a - base, contact_.collider_b - base}),
                   .mark = normalized(local - to_double(b.center) + Vec3d{0, 0, 1e-12}),
                   .deformable = island_.members[0].index,
                   .point = place - normal * gap},
         .terms = {first_term, static_cast<std::int32_t>(rows.terms.size()) - first_term},
         .normal = normal,
         .gap = gap,
         .start_gap = gap,
         .reach = 0,
         .range = 0.5 * tolerance_,
         .mass = mass,
         .static_friction = sqrt(double{first.static_friction} * second.static_friction),
         .dynamic_friction = sqrt(double{first.dynamic_friction} * second.dynamic_friction),
         .restitution = 0,
         .belt = to_double(first.surface_velocity - second.surface_velocity),
         .pair = index_ + part,
         .manifold_point = point});
    ContactRow& row = rows.all.back();
    if (-dot(normal, motion_in(rows.stencil(row), island_.s.blocks.velocity)) >
        w_.settings.restitution_threshold)
      row.restitution = max(first.restitution, second.restitution);
  }

  Island& island_;
  const Contacts& w_;
  std::int32_t index_, slot_;
  const Contact& contact_;
  Mover movers_[2];
  double tolerance_ = 0;
};

}  // namespace

void collide_rigid_pairs(Island& island) {
  island.rigid.start_rows.clear();
  for (const RigidPair& pair : island.rigid.pairs) {  // So that `movers` stays where it is.
    const ContactEdge edge = island.w->contact_edges[pair.slot];
    for (const BodyEnd end : {edge.body_a, edge.body_b}) mover_for(island, slot_of(end));
  }
  for (std::int32_t i = 0; i < std::ssize(island.rigid.pairs); ++i)
    PairCollision(island, i).add_rows();
}

void add_rigid_rows(Island& island) {
  const Blocks& blocks = island.s.blocks;
  const ContactSet& start = island.rigid.start_rows;
  ContactSet& rows = island.contacts;
  for (ContactRow row : start.all) {
    const Stencil stencil = start.stencil(row);
    row.gap += dot(row.normal, motion_of(stencil, [&](std::int32_t block) {
                     return blocks.now[block] - blocks.start[block];
                   }));
    row.terms.first = static_cast<std::int32_t>(rows.terms.size());
    rows.terms.insert(rows.terms.end(), stencil.begin(), stencil.end());
    rows.all.push_back(row);
    if (row.gap > 0) continue;
    const ContactEdge edge = island.w->contact_edges[island.rigid.pairs[row.pair].slot];
    for (const BodyEnd end : {edge.body_a, edge.body_b})
      note_touched(island, island.rigid.movers[mover_for(island, slot_of(end))]);
  }
}

void commit_rigid_pairs(const Island& island) {
  const Contacts& w = *island.w;
  if (w.contact_impulses.size == 0) return;
  for (const RigidPair& pair : island.rigid.pairs) {
    ContactImpulse& out = w.contact_impulses[pair.slot] = {.contact = -1};
    const ContactEdge edge = w.contact_edges[pair.slot];
    if (!(length_squared(pair.normal_impulse) > 0) || is_debris(island, slot_of(edge.body_a)) ||
        is_debris(island, slot_of(edge.body_b)))
      continue;
    const Vec3f normal = to_float(normalized(pair.normal_impulse));
    const Vec3f tangent = perpendicular(normal);
    const Vec3f total = to_float(pair.impulse);
    double sum = 0;
    Vec3d middles[2] = {};
    for (const RigidPair::Point& point : pair.points) {
      sum += point.impulse;
      for (int side = 0; side < 2; ++side) middles[side] += point.positions[side] * point.impulse;
    }
    const auto arm = [&](int side, BodyEnd end) {
      return to_float(middles[side] / sum - w.bodies[slot_of(end)].center);
    };
    out.contact = pair.slot;
    out.frame = {normal, tangent, cross(normal, tangent), arm(0, edge.body_a), arm(1, edge.body_b)};
    out.friction = {dot(total, tangent), dot(total, out.frame.tangent_2), 0};
    for (const RigidPair::Point& point : pair.points) {
      if (!(point.impulse > 0)) continue;
      const auto impulse = static_cast<float>(point.impulse / sum * dot(total, normal));
      const auto gap = static_cast<float>(point.gap);
      const Vec3f lever = to_float(point.positions[0] - middles[0] / sum);
      out.points[out.count++] = {
          dot(lever, out.frame.tangent_2),
          -dot(lever, tangent),
          gap,
          gap,
          impulse,
          to_float(point.positions[0] - w.placed[w.contacts[pair.slot].collider_a].position),
          impulse};
    }
    out.sum_points();
  }
}

}  // namespace kiln::elastic
