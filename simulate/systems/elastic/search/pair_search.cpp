#include "simulate/systems/elastic/search/pair_search.h"

#include <bit>

namespace kiln::elastic {
namespace {

/// Edges, and triangles against a collider's corners, keep a smaller distance, so that on a smooth
/// surface only points touch.
constexpr double lesser_reach = 0.7;

double point_mass(const Deformable& own) {
  return own.mass / static_cast<double>(max<std::size_t>(own.nodes, own.surface->rest.size()));
}

double cell_force(const Deformable& own) {
  return own.solid.mu * own.feature_size * own.feature_size;
}

bool is_rod(const Side& side) {
  return side.member != nullptr && side.member->own.kind == Kind::rod;
}

/// Whether a plane with this normal keeps `first` more than `reach` ahead of `second` all the way.
template <int First, int Second>
KILN_INLINE bool are_separated(const Vec3d& axis, const Side& a, const std::int32_t* first,
                               const Side& b, const std::int32_t* second, double reach) {
  const auto separation = [&](const Vec3d* of_a, const Vec3d* of_b) {
    double least = dot(axis, of_a[first[0]]);
    double most = dot(axis, of_b[second[0]]);
    KILN_UNROLL
    for (int k = 1; k < First; ++k) least = min(least, dot(axis, of_a[first[k]]));
    KILN_UNROLL
    for (int k = 1; k < Second; ++k) most = max(most, dot(axis, of_b[second[k]]));
    return least - most;
  };
  const double least = min(separation(a.safe, b.safe), separation(a.now, b.now));
  return least > 0 && least * least > reach * reach * length_squared(axis);
}

/// Tries the line between the two centres, and the normal that the corners span. Each side has
/// three corners, of which some may repeat.
template <int First, int Second>
KILN_INLINE bool stay_apart(const Side& a, const std::int32_t* first, const Side& b,
                            const std::int32_t* second, double reach) {
  Vec3d between{};
  KILN_UNROLL
  for (int k = 0; k < First; ++k) between += a.now[first[k]] * Second;
  KILN_UNROLL
  for (int k = 0; k < Second; ++k) between -= b.now[second[k]] * First;
  if (are_separated<First, Second>(between, a, first, b, second, reach)) return true;
  const Vec3d other =
      Second == 3 ? b.now[second[2]] - b.now[second[0]] : a.now[first[First - 1]] - a.now[first[0]];
  const Vec3d normal = cross(b.now[second[1]] - b.now[second[0]], other);
  return are_separated<First, Second>(dot(normal, between) < 0 ? -normal : normal, a, first, b,
                                      second, reach);
}

/// Whether the closest points are inside both edges. If not, some point has that contact.
bool are_crossed(const Features::Places& at, const Nearest& found, double reach) {
  constexpr double least_sine = 0.05;  // Between edges that are more nearly parallel, they jump.
  const double* weights = found.weights;
  if (!(min(min(weights[0], weights[1]), min(-weights[2], -weights[3])) > 0)) return false;
  const Vec3d a = at[1] - at[0];
  const Vec3d b = at[3] - at[2];
  return found.distance < 0.7 * reach || length_squared(cross(a, b)) > least_sine * least_sine *
                                                                           length_squared(a) *
                                                                           length_squared(b);
}

/// Of the corners' weights, within the face or the edge that holds the closest point [1/m].
std::array<Vec3d, 3> weight_gradients(const Vec3d* places, std::span<const std::int32_t> points,
                                      const double* weights) {
  std::array<Vec3d, 3> slopes{};
  int used[3];
  int count = 0;
  for (int k = 0; k < std::ssize(points); ++k) {
    if (weights[k] != 0) used[count++] = k;
  }
  const auto side = [&](int from, int to) { return places[points[to]] - places[points[from]]; };
  if (count == 2) {
    const Vec3d edge = side(used[0], used[1]);
    slopes[used[1]] = edge / (length_squared(edge) + 1e-60);
    slopes[used[0]] = -slopes[used[1]];
  }
  const Vec3d normal = count == 3 ? cross(side(0, 1), side(0, 2)) : Vec3d{};
  for (int k = 0; count == 3 && k < 3; ++k)
    slopes[k] = cross(normal, side((k + 1) % 3, (k + 2) % 3)) / (length_squared(normal) + 1e-60);
  return slopes;
}

}  // namespace

Side side_of(const Member& member, const SweptSurface& surface) {
  return {surface.start.data(), surface.safe.data(), surface.now.data(), &member};
}

PairSearch::PairSearch(Island& island, const Side& a, const Side& b, double& safe_share)
    : island_(island),
      a_(a),
      b_(b),
      safe_share_(safe_share),
      reach_(a.member->own.rest_offset),
      edge_share_(is_rod(a) || is_rod(b) ? 1 : lesser_reach) {
  const Deformable& own = a.member->own;
  const auto rub = [&](double static_friction, double dynamic_friction) {
    prototype_.static_friction = sqrt(own.static_friction * static_friction);
    prototype_.dynamic_friction = sqrt(own.dynamic_friction * dynamic_friction);
  };
  prototype_.state.deformable = a.member->index;
  prototype_.mass = point_mass(own);
  prototype_.is_guarded = true;
  prototype_.least_crushing_force =
      min(cell_force(own), cell_force(b.member != nullptr ? b.member->own : own));
  if (b.member != nullptr) {
    reach_ += b.member->own.rest_offset;
    rub(b.member->own.static_friction, b.member->own.dynamic_friction);
    prototype_.mass = min(prototype_.mass, point_mass(b.member->own));
    prototype_.state.other = b.member->index;
    return;
  }
  const Contacts& w = *island.w;
  const Collider& collider = w.colliders[b.collider];
  const Mover& mover = island.rigid.movers[b.mover];
  rub(collider.static_friction, collider.dynamic_friction);
  prototype_.is_soft = is_mover(w, collider.column);
  // A deformable that has broken through may lie across chunks, and could never get clear of them.
  constexpr int desperate_halvings = 7;
  may_block_ =
      island.halvings < desperate_halvings || assembly_at(w, island.env, collider.column) < 0;
  prototype_.belt = to_double(w.collider_frames[b.collider].surface_velocity);
  prototype_.state.column = collider.column;
  if (mover.is_solved) prototype_.mass = min(prototype_.mass, mover.mass);
}

void PairSearch::test(const Primitive& of_a, bool is_a_torn, const Primitive& of_b,
                      bool is_b_torn) {
  // A bit for each corner that the two have in common.
  unsigned shared[2] = {};
  if (a_.member == b_.member) {
    const std::int32_t* welds = a_.member->own.surface->welds.data();
    KILN_UNROLL
    for (int k = 0; k < 9; ++k) {
      const unsigned is_same = welds[of_a.points[k / 3]] == welds[of_b.points[k % 3]] ? 1 : 0;
      shared[0] |= is_same << (k / 3);
      shared[1] |= is_same << (k % 3);
    }
  }
  if (shared[0] == 0 && stay_apart<3, 3>(a_, of_a.points, b_, of_b.points, reach())) return;
  const auto test_points = [&](const Side& side, const Primitive& own, unsigned skipped,
                               const Side& other_side, const Primitive& other) {
    for (unsigned bits = other.corners > 1 ? own.owned_points & ~skipped : 0; bits != 0;
         bits &= bits - 1) {
      const std::int32_t* point = &own.points[std::countr_zero(bits)];
      if (stay_apart<1, 3>(side, point, other_side, other.points, reach())) continue;
      test_features(
          {&side, 1, {*point}},
          {&other_side, other.corners, {other.points[0], other.points[1], other.points[2]}});
    }
  };
  if (!is_b_torn && b_.convex == nullptr) test_points(a_, of_a, shared[0], b_, of_b);
  if (!is_a_torn) test_points(b_, of_b, shared[1], a_, of_a);
  if (is_a_torn || is_b_torn) return;
  const double edge_reach = listed_reach * edge_share_ * reach_ + b_.radius;
  for (unsigned own = of_a.owned_edges; own != 0; own &= own - 1) {
    const int i = std::countr_zero(own);
    const Corners first{&a_, 2, {of_a.points[i], of_a.points[(i + 1) % 3]}};
    for (unsigned others = of_b.owned_edges; others != 0; others &= others - 1) {
      const int j = std::countr_zero(others);
      const Corners second{&b_, 2, {of_b.points[j], of_b.points[(j + 1) % 3]}};
      if (shared[0] != 0 && are_joined(first, second)) continue;
      if (!stay_apart<2, 2>(a_, first.points, b_, second.points, edge_reach))
        test_features(first, second);
    }
  }
}

bool PairSearch::are_joined(const Corners& first, const Corners& second) const {
  const auto weld = [&](const Corners& edge, int k) {
    return a_.member->own.surface->welds[edge.points[k]];
  };
  return weld(first, 0) == weld(second, 0) || weld(first, 0) == weld(second, 1) ||
         weld(first, 1) == weld(second, 0) || weld(first, 1) == weld(second, 1);
}

/// It is 0 for features that never touch.
double PairSearch::reach_between(const Corners& first, const Corners& second,
                                 const Features& pair) const {
  const double share = first.count == 2 || first.side->member == nullptr ? edge_share_ : 1;
  if (a_.member != b_.member) return share * reach_;
  // Parts that lie near each other at rest must not press each other apart.
  const Deformable& own = a_.member->own;
  Features::Places rest;
  for (int k = 0; k < pair.count; ++k)
    rest[k] = own.surface->rest[k < pair.split ? first.points[k] : second.points[k - pair.split]];
  const double apart = own.scale * nearest_of(pair, rest).distance;
  if (own.kind == Kind::rod) return apart < pi / 2 * reach_ ? 0 : reach_;
  return share * min(reach_, 0.5 * apart);
}

/// Creases would hold a part that starts inside a convex shape, which its points push out.
bool PairSearch::is_sunk(const Corners& own, double reach) const {
  for (int k = 0; b_.convex != nullptr && k < own.count; ++k) {
    const Vec3d local = untransform(b_.safe_pose, a_.safe[own.points[k]]);
    if (signed_distance(island_.w->geometry, *b_.convex, local, reach).distance <
        coincident_share * reach)
      return true;
  }
  return false;
}

/// Gives a point that lies in a triangle the side that it belongs on, if either of them has one.
bool PairSearch::find_side(const Corners& first, const Corners& second, const Features& pair,
                           Nearest& found) const {
  if (second.count != 3) return false;
  found.normal = normalized(vector_area({pair.safe[1], pair.safe[2], pair.safe[3]}));
  const Member* owner = first.side->member;
  const Member* other = second.side->member;
  if (other != nullptr && other->own.kind == Kind::solid) return true;
  if (owner == nullptr || owner->own.kind != Kind::solid) return other == nullptr;
  Vec3d middle{};
  for (std::int32_t node = 0; node < owner->own.nodes; ++node)
    middle += island_.s.blocks.safe[owner->first + node] - pair.safe[0];
  if (dot(middle, found.normal) < 0) found.normal = -found.normal;
  return true;
}

void PairSearch::test_features(const Corners& first, const Corners& second) {
  Features pair{first.count, first.count + second.count};
  const auto gather = [&](const Vec3d* Side::* state, Features::Places& at) {
    for (int k = 0; k < first.count; ++k) at[k] = (first.side->*state)[first.points[k]];
    for (int k = 0; k < second.count; ++k)
      at[first.count + k] = (second.side->*state)[second.points[k]];
  };
  gather(&Side::safe, pair.safe);
  gather(&Side::now, pair.now);
  Nearest found = nearest_of(pair, pair.safe);
  const double listed = listed_reach * (first.count == 2 ? edge_share_ : 1) * reach_ + b_.radius;
  if (found.distance > listed && separated_until(pair, found.normal, listed, 0) == 1) return;
  const double own_reach = reach_between(first, second, pair);
  if (!(own_reach > 0) || is_sunk(first.side == &a_ ? first : second, own_reach)) return;

  const double radius = b_.radius;
  const double safe_gap = found.distance - radius;
  double share = 1;
  if (safe_gap > coincident_share * own_reach) {
    share = advance(pair, radius + least_gap(safe_gap, own_reach), found);
    if (share == 1) found = nearest_of(pair, pair.now);
    if (share == 1 && found.distance - radius > listed_reach * own_reach) return;
    if (share == 1 && first.count == 2 && !are_crossed(pair.now, found, own_reach)) return;
  } else if (found.distance <= coincident_share * own_reach &&
             !find_side(first, second, pair, found)) {
    return;
  }
  // Features that all but coincide may block each other at any length of sub-step.
  const bool is_stuck =
      island_.halvings == most_halvings && safe_gap < 5 * coincident_share * own_reach;
  if (may_block_ && !is_stuck) safe_share_ = min(safe_share_, share);

  Proximity added{prototype_, found.distance, share < 1};
  ContactRow& row = added.row;
  const auto name = [](const Corners& corners, int k) -> std::int64_t {
    const Side& side = *corners.side;
    return side.names != nullptr ? side.names[corners.points[k]] : corners.points[k];
  };
  const auto owner = [&](const Side& side) {
    return side.member != nullptr ? side.member->index
                                  : -1 - side.collider % island_.w->sizes.colliders;
  };
  row.state.key = first.count == 1
                      ? key_of({owner(*first.side), name(first, 0), max(owner(*second.side), -1)})
                      : key_of({owner(a_), name(first, 0), name(first, 1), owner(b_),
                                name(second, 0), name(second, 1)});
  row.normal = found.normal;
  row.gap = dot(found.normal, weighted(pair, pair.now, found.weights)) - radius;
  row.reach = own_reach;
  row.tilt_arm = found.distance + 0.5 * a_.member->own.feature_size;
  Features::Places start;
  gather(&Side::start, start);
  row.start_gap = nearest_of(pair, start).distance - radius;
  const bool acts_on_a = first.side == &a_;
  Vec3d on_first{};
  Vec3d on_second{};
  for (int k = 0; k < pair.count; ++k)
    (k < pair.split ? on_first : on_second) += pair.now[k] * abs(found.weights[k]);
  row.state.point =
      acts_on_a ? on_second + found.normal * radius : on_first - found.normal * radius;
  const std::size_t first_term = island_.contacts.terms.size();
  add_terms(first, found.weights, row.state.point, first_term);
  add_terms(second, found.weights + pair.split, row.state.point, first_term);
  add(added, first_term, acts_on_a);
}

/// The distance is convex along a straight path, so Newton's steps never overshoot.
void PairSearch::test_convex(std::int32_t point, const Posed& start_pose, const Posed& pose) {
  constexpr int most_iterations = 20;
  const GeometryView& geometry = island_.w->geometry;
  const Vec3d from = untransform(b_.safe_pose, a_.safe[point]);
  const Vec3d way = untransform(pose, a_.now[point]) - from;
  const double listed = listed_reach * reach_;
  const double most = listed + length(way);
  SignedDistance found = signed_distance(geometry, *b_.convex, from, most);
  if (found.distance + min(dot(found.normal, way), 0.0) > listed) return;
  const bool is_apart = !prototype_.is_soft && found.distance > coincident_share * reach_;
  const double least = least_gap(found.distance, reach_);
  double share = prototype_.is_soft ? 1 : 0;
  if (prototype_.is_soft) found = signed_distance(geometry, *b_.convex, from + way, most);
  for (int iteration = 0; is_apart && share < 1 && iteration < most_iterations; ++iteration) {
    const double closing = -dot(found.normal, way);
    const double room = found.distance - least;
    if (closing * (1 - share) > room && iteration > 0 && room < 0.3 * least) break;
    share = closing * (1 - share) > room ? share + max(room, 0.0) / closing : 1;
    found = signed_distance(geometry, *b_.convex, from + way * share, most);
  }
  if (share == 1 && found.distance > listed) return;
  if (is_apart && may_block_) safe_share_ = min(safe_share_, share);

  Proximity added{prototype_, found.distance, is_apart && share < 1};
  ContactRow& row = added.row;
  row.state.key = key_of({a_.member->index, point, -1});
  row.normal = rotate(pose.orientation, found.normal);
  row.gap = found.distance + dot(found.normal, way) * (1 - share);
  row.start_gap =
      signed_distance(geometry, *b_.convex, untransform(start_pose, a_.start[point]), most)
          .distance;
  row.reach = reach_;
  row.state.point = a_.now[point] - row.normal * row.gap;
  const std::size_t first_term = island_.contacts.terms.size();
  const double weights[2] = {1, -1};
  add_terms({&a_, 1, {point}}, weights, row.state.point, first_term);
  add_terms({&b_, 1, {}}, weights + 1, row.state.point, first_term);
  add(added, first_term, true);
}

void PairSearch::add_terms(const Corners& corners, const double* weights, const Vec3d& point,
                           std::size_t first) {
  std::vector<Term>& terms = island_.contacts.terms;
  const Member* member = corners.side->member;
  if (member == nullptr) {
    double sign = 0;
    for (int k = 0; k < corners.count; ++k) sign += weights[k];
    return add_point_terms(island_, island_.rigid.movers[b_.mover], point, sign > 0 ? 1 : -1,
                           terms);
  }
  const auto slopes =
      weight_gradients(corners.side->now, std::span(corners.points).first(corners.count), weights);
  const auto add_node = [&](std::int32_t node, int corner, double share) {
    const double weight = weights[corner] * share;
    if (weight == 0) return;
    const auto own = std::span(terms).subspan(first);
    const auto found = std::ranges::find(own, member->first + node, &Term::block);
    if (found != own.end()) {
      found->weight += weight;
      found->arm += slopes[corner] * share;
    } else {
      terms.push_back({member->first + node, false, weight, slopes[corner] * share});
    }
  };
  const auto& embeddings = member->own.surface->embeddings;
  for (int k = 0; k < corners.count; ++k) {
    if (embeddings.empty()) {
      add_node(corners.points[k], k, 1);
      continue;
    }
    const deformable::Embedding& in = embeddings[corners.points[k]];
    add_node(in.nodes[0], k, 1 - (double{in.weights[1]} + in.weights[2] + in.weights[3]));
    for (int i = 1; i < 4; ++i) add_node(in.nodes[i], k, in.weights[i]);
  }
}

/// Turns the row so that its normal points to side A.
void PairSearch::add(Proximity found, std::size_t first_term, bool acts_on_a) {
  ContactRow& row = found.row;
  const auto terms = std::span(island_.contacts.terms).subspan(first_term);
  row.terms = {static_cast<std::int32_t>(first_term), static_cast<std::int32_t>(terms.size())};
  if (!acts_on_a) {
    row.normal = -row.normal;
    for (Term& term : terms) term.weight = -term.weight;
  }
  row.state.mark = row.normal;
  row.range = contact_range * row.reach;
  if (b_.member == nullptr && row.gap < row.reach)
    note_touched(island_, island_.rigid.movers[b_.mover]);
  const bool can_give = std::ranges::any_of(terms, [&](const Term& term) {
    return island_.s.blocks.fixed[term.block] == 0 && abs(term.weight) > 1e-3;
  });
  if (can_give) island_.proximities.push_back(found);
}

}  // namespace kiln::elastic
