// Walks an island's surfaces and the colliders near them, and turns what touches into rows.
#include <numeric>

#include "simulate/engine/scene_query.h"
#include "simulate/geometry/mesh_walk.h"
#include "simulate/systems/elastic/search/pair_search.h"

namespace kiln::elastic {
namespace {

bool excludes(const Deformable& own, std::int32_t other) {
  return std::ranges::count(own.excluded, other) > 0;
}

void search_surfaces(Island& island, std::size_t first, std::size_t second, double& safe_share) {
  const Member& a = island.members[first];
  const Member& b = island.members[second];
  if (first == second ? !a.own.self_collides
                      : !groups_collide(a.own, b.own) || excludes(a.own, ~b.index))
    return;
  const SweptSurface& own = island.surfaces[first];
  const SweptSurface& other = island.surfaces[second];
  if (!may_meet(own.nodes[1], other.nodes[1],
                listed_reach * (a.own.rest_offset + b.own.rest_offset)))
    return;
  const Side sides[2] = {side_of(a, own), side_of(b, other)};
  PairSearch search(island, sides[0], sides[1], safe_share);
  island.primitive_pairs.clear();
  own.find_pairs(other, search.reach(), island.primitive_pairs);
  for (const auto& [i, j] : island.primitive_pairs)
    search.test(own.surface->primitives[i], own.is_gone(i), other.surface->primitives[j],
                other.is_gone(j));
}

/// One deformable against one collider.
class ColliderSearch {
 public:
  ColliderSearch(Island& island, std::size_t member, std::int32_t collider, double& safe_share)
      : island_(island),
        w_(*island.w),
        collider_(w_.colliders[collider]),
        surface_(island.surfaces[member]),
        own_(side_of(island.members[member], surface_)),
        other_{.collider = collider,
               .mover = mover_for(island, owner_slot(w_, island.env, collider_.column))},
        search_(island, own_, other_, safe_share) {
    const Mover& mover = island.rigid.movers[other_.mover];
    const Blocks& blocks = island.s.blocks;
    int k = 0;
    for (const auto* state : {&blocks.start, &blocks.safe, &blocks.now})
      poses_[k++] = shape_pose(w_.bodies[mover.slot], collider_, pose_in(island, mover, *state));
    other_.safe_pose = poses_[1];
  }

  void run() { collider_.shape.type == ShapeType::mesh ? search_mesh() : search_convex(); }

 private:
  /// Of a box in the shape's frame.
  Sweep sweep_of(const Boundsd& box) const {
    const auto turned = [&](const Mat3d& m) {
      const Vec3d half = box.size() * 0.5;
      return Vec3d{dot(abs(m.x), half), dot(abs(m.y), half), dot(abs(m.z), half)};
    };
    const Mat3d first = to_matrix(poses_[1].orientation);
    const Vec3d at = transform(poses_[1], box.center());
    const Vec3d moved = transform(poses_[2], box.center()) - at;
    const Vec3d spread = turned(to_matrix(poses_[2].orientation) - first);
    return {{at - turned(first), at + turned(first)}, {moved - spread, moved + spread}};
  }

  void place(std::span<const Vec3d> points) {
    for (int k = 0; k < 3; ++k) {
      placed_[k].clear();
      for (const Vec3d& point : points) placed_[k].push_back(transform(poses_[k], point));
    }
    other_.start = placed_[0].data();
    other_.safe = placed_[1].data();
    other_.now = placed_[2].data();
  }

  void test(const Primitive& primitive) {
    const auto of = [&](int k) {
      return Sweep::of(other_.safe[primitive.points[k]], other_.now[primitive.points[k]]);
    };
    surface_.for_primitives_near(
        joined(joined(of(0), of(1)), of(2)), search_.reach(), [&](std::int32_t i) {
          search_.test(surface_.surface->primitives[i], surface_.is_gone(i), primitive, false);
          return true;
        });
  }

  void search_convex() {
    other_.convex = &collider_.shape;
    auto known = island_.outlines->find(other_.collider);
    if (known == island_.outlines->end())
      known = island_.outlines->emplace(other_.collider, outline_of(w_.geometry, collider_.shape))
                  .first;
    const Outline& outline = known->second;
    other_.radius = outline.radius;
    Boundsd box = Boundsd::empty();
    for (const Vec3d& point : outline.points) box = merged(box, point);
    // A curved shape bulges beyond its outline.
    const Sweep sweep = collider_.shape.type == ShapeType::plane
                            ? surface_.nodes[1]
                            : sweep_of(inflated(box, collider_.shape.type > ShapeType::hull
                                                         ? 0.01 * max_component(box.size())
                                                         : 0));
    bool is_near = false;
    surface_.for_primitives_near(sweep, search_.reach(), [&](std::int32_t i) {
      const Primitive& primitive = surface_.surface->primitives[i];
      for (int k = 0; k < primitive.corners; ++k) {
        if ((primitive.owned_points >> k & 1) != 0)
          search_.test_convex(primitive.points[k], poses_[0], poses_[2]);
      }
      return is_near = true;
    });
    if (!is_near || is_mover(w_, collider_.column)) return;
    place(outline.points);
    for (const Primitive& primitive : outline.primitives) test(primitive);
  }

  /// No triangle owns a vertex, so a contact there is found several times, and then hidden.
  void search_mesh() {
    const Vec3d scale = to_double(collider_.shape.size);
    const auto reaches = [&](const Boundsf& unscaled) {
      const Vec3d low = scaled(to_double(unscaled.low), scale);
      const Vec3d high = scaled(to_double(unscaled.high), scale);
      return !surface_.for_primitives_near(sweep_of({min(low, high), max(low, high)}),
                                           search_.reach(), [](std::int32_t) { return false; });
    };
    const int second = is_mirrored(collider_.shape) ? 2 : 1;
    collide::walk_mesh(
        w_.geometry, collider_.shape, reaches, [&](const collide::PlacedTriangle& triangle) {
          const MeshTriangle& links = *triangle.links;
          const Vec3d corners[3] = {to_double(triangle.corners[0]), to_double(triangle.corners[1]),
                                    to_double(triangle.corners[2])};
          Primitive primitive{{0, second, 3 - second}, 3, 0b111, 0, 0};
          for (int k = 0; k < 3; ++k) {
            if (links.opposite_vertices[k] < 0 ||
                links.corners[(k + 2) % 3] <= links.opposite_vertices[k])
              primitive.owned_edges |= 1U << (second == 1 ? k : 2 - k);
          }
          place(corners);
          other_.names = links.corners;
          test(primitive);
          return true;
        });
  }

  Island& island_;
  const Contacts& w_;
  const Collider& collider_;
  const SweptSurface& surface_;
  Side own_, other_;
  PairSearch search_;
  Posed poses_[3];  ///< At the start, in the safe state, and at the iterate.
  std::vector<Vec3d> placed_[3];
};

void search_colliders(Island& island, std::size_t member, double& safe_share) {
  const Contacts& w = *island.w;
  const Deformable& own = island.members[member].own;
  const Boundsd box =
      inflated(island.surfaces[member].nodes[1].whole(), listed_reach * own.rest_offset);
  std::vector<std::int32_t> near;
  list_colliders_near(w, island.env, box, near);
  // A solved body may have left the box that the broad phase has for it, and a character is late.
  const auto add_all_of = [&](std::int32_t slot) {
    const Range range = w.body_params[slot].colliders;
    for (std::int32_t i = range.first; i < range.end(); ++i)
      near.push_back(island.env * w.sizes.colliders + i);
  };
  for (const Mover& mover : island.rigid.movers) {
    if (mover.is_solved && overlaps(box, inflated(merged(Boundsd{island.s.blocks.now[mover.block],
                                                                 island.s.blocks.now[mover.block]},
                                                         island.s.blocks.safe[mover.block]),
                                                  w.bodies[mover.slot].radius)))
      add_all_of(mover.slot);
  }
  for (std::int32_t column = w.sizes.movers.first; column < w.sizes.movers.end(); ++column)
    add_all_of(island.env * w.sizes.bodies + column);
  std::ranges::sort(near);
  near.erase(std::ranges::unique(near).begin(), near.end());
  for (const std::int32_t index : near) {
    if (can_touch(w, island.env, own, index))
      ColliderSearch(island, member, index, safe_share).run();
  }
}

/// Drops each contact of a point that lies on or behind the plane of a nearer one, as across a seam
/// in a floor.
void keep_visible(Island& island) {
  std::vector<std::tuple<std::uint64_t, double, std::size_t>> order;
  order.reserve(island.proximities.size());
  for (const Proximity& found : island.proximities)
    order.emplace_back(found.row.state.key, found.distance, order.size());
  std::ranges::sort(order);
  std::vector<const Proximity*> kept;
  for (const auto& [key, distance, index] : order) {
    const Proximity& own = island.proximities[index];
    if (!kept.empty() && kept[0]->row.state.key != key) kept.clear();
    const bool is_hidden = std::ranges::any_of(kept, [&](const Proximity* nearer) {
      const double facing = dot(own.row.normal, nearer->row.normal);
      if (own.blocks || nearer->blocks)
        return facing > 0.999 && own.row.gap > nearer->row.gap - 0.02 * own.row.reach;
      return facing > -0.1 && own.distance * facing > nearer->distance - 1e-3 * own.row.reach;
    });
    if (is_hidden) continue;
    kept.push_back(&own);
    island.contacts.all.push_back(own.row);
  }
}

}  // namespace

void list_colliders_near(const Contacts& w, std::int32_t env, const Boundsd& box,
                         std::vector<std::int32_t>& near) {
  if (w.sizes.colliders == 0) return;
  const Boundsd padded = inflated(box, 4e-7 * max_component(abs(box.low) + abs(box.high)));
  for_colliders_in(w, env, {to_float(padded.low), to_float(padded.high)},
                   [&](std::int32_t collider) { near.push_back(collider); });
}

bool can_touch(const Contacts& w, std::int32_t env, const Deformable& own, std::int32_t collider) {
  const Collider& other = w.colliders[collider];
  return other.column >= 0 && !other.trigger && groups_collide(other, own) &&
         !excludes(own, other.column) &&
         w.bodies[owner_slot(w, env, other.column)].type != BodyType::absent;
}

double find_contacts(Island& island) {
  island.contacts.clear();
  island.proximities.clear();
  double safe_share = 1;
  for (std::size_t i = 0; i < island.members.size(); ++i) {
    const Member& member = island.members[i];
    const Blocks& blocks = island.s.blocks;
    island.surfaces[i].refit(
        member.own,
        {&blocks.start[member.first], &blocks.safe[member.first], &blocks.now[member.first]},
        member.state.tensions, SweptSurface::Purpose::contact);
    for (std::size_t j = 0; j <= i; ++j) search_surfaces(island, j, i, safe_share);
    search_colliders(island, i, safe_share);
  }
  keep_visible(island);
  return safe_share;
}

}  // namespace kiln::elastic
