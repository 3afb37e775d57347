#include "simulate/systems/elastic/contact/swept_surface.h"

namespace kiln::elastic {

/// A triangle's normal is a quadratic in time, which its three Bernstein coefficients bound.
Boundsd SweptSurface::normals_of(std::int32_t primitive) const {
  if (is_gone(primitive)) return {{-1, -1, -1}, {1, 1, 1}};
  const auto [a, b, c] = surface->primitives[primitive].points;
  const Vec3d first[2] = {safe[b] - safe[a], safe[c] - safe[a]};
  const Vec3d last[2] = {now[b] - now[a], now[c] - now[a]};
  Boundsd box = Boundsd::empty();
  for (const Vec3d& normal : {cross(first[0], first[1]), cross(last[0], last[1]),
                              cross(first[0], last[1]) + cross(last[0], first[1])})
    box = merged(box, normal * (1 / (length(normal) + 1e-300)));
  return box;
}

/// Boxes that start flush would otherwise have no side to keep to, along their rims.
void SweptSurface::inset(double depth) {
  Boundsd box = Boundsd::empty();
  for (const Vec3d& point : start) box = merged(box, point);
  Vec3d rates{};
  for (int k = 0; k < 3; ++k) rates[k] = 2 * depth / max(box.size()[k], 20 * depth + 1e-300);
  for (std::size_t i = 0; i < start.size(); ++i) {
    const Vec3d shift = scaled(box.center() - start[i], rates);
    for (auto* points : {&start, &safe, &now}) (*points)[i] += shift;
  }
}

void SweptSurface::refit(const Deformable& own, const std::array<const Vec3d*, 3>& nodes_at,
                         ConstSpan<double> tensions, Purpose purpose) {
  // A squashed solid folds its surface over within one plane, which the normals do not show.
  const bool has_normals =
      purpose == Purpose::contact && own.self_collides && own.kind == Kind::cloth;
  surface = own.surface.get();
  place_points(*surface, nodes_at[0], start);
  place_points(*surface, nodes_at[1], safe);
  place_points(*surface, nodes_at[2], now);
  if (purpose == Purpose::contact && own.kind == Kind::solid) inset(0.02 * own.rest_offset);
  const auto& triangle_edges = own.cloth.triangle_edges;
  is_torn.resize(triangle_edges.size());
  for (std::size_t i = 0; i < is_torn.size(); ++i)
    is_torn[i] = has_torn(triangle_edges[surface->primitives[i].source], tensions) ? 1 : 0;

  primitives.resize(surface->primitives.size());
  nodes.resize(2 * static_cast<std::size_t>(surface->leaves));
  normals_.assign(has_normals ? nodes.size() : 0, Boundsd::empty());
  for (std::int32_t leaf = surface->leaves; leaf < 2 * surface->leaves; ++leaf) {
    const Range range = surface->leaf_primitives(leaf);
    for (std::int32_t i = range.first; i < range.end(); ++i) {
      const auto of = [&](int k) {
        const std::int32_t point = surface->primitives[i].points[k];
        return Sweep::of(safe[point], now[point]);
      };
      primitives[i] = joined(joined(of(0), of(1)), of(2));
      nodes[leaf] = i == range.first ? primitives[i] : joined(nodes[leaf], primitives[i]);
      if (has_normals) normals_[leaf] = merged(normals_[leaf], normals_of(i));
    }
  }
  for (std::size_t node = surface->leaves - 1; node >= 1; --node) {
    nodes[node] = joined(nodes[2 * node], nodes[2 * node + 1]);
    if (has_normals) normals_[node] = merged(normals_[2 * node], normals_[2 * node + 1]);
  }
}

/// Volino and Magnenat-Thalmann 1994, "Efficient Self-collision Detection on Smoothly Discretized
/// Surface Animations using Geometrical Shape Regularity".
bool SweptSurface::is_too_flat_to_touch(std::int32_t a, std::int32_t b) const {
  constexpr double least_cosine = 0.35;
  if (normals_.empty()) return false;
  const Boundsd box = merged(normals_[a], normals_[b]);
  const Vec3d axis = box.center();
  const Vec3d least = min(scaled(axis, box.low), scaled(axis, box.high));
  return least.x + least.y + least.z > least_cosine * length(axis) && surface->is_one_patch(a, b);
}

void SweptSurface::descend(std::int32_t a, const SweptSurface& other, std::int32_t b, double reach,
                           std::vector<std::array<std::int32_t, 2>>& pairs) const {
  const bool is_self = &other == this;
  if (!may_meet(nodes[a], other.nodes[b], reach) || (is_self && is_too_flat_to_touch(a, b))) return;
  const int splits_a = a < surface->leaves ? 1 : 0;
  const int splits_b = b < other.surface->leaves ? 1 : 0;
  if (splits_a + splits_b > 0) {
    for (std::int32_t i = a << splits_a; i <= (a << splits_a) + splits_a; ++i) {
      for (std::int32_t j = b << splits_b; j <= (b << splits_b) + splits_b; ++j) {
        if (!is_self || i <= j) descend(i, other, j, reach, pairs);
      }
    }
    return;
  }
  const Range own = surface->leaf_primitives(a);
  const Range others = other.surface->leaf_primitives(b);
  for (std::int32_t i = own.first; i < own.end(); ++i) {
    if (!may_meet(primitives[i], other.nodes[b], reach)) continue;
    for (std::int32_t j = is_self && a == b ? i + 1 : others.first; j < others.end(); ++j) {
      if (may_meet(primitives[i], other.primitives[j], reach)) pairs.push_back({i, j});
    }
  }
}

void SweptSurface::find_pairs(const SweptSurface& other, double reach,
                              std::vector<std::array<std::int32_t, 2>>& pairs) const {
  descend(1, other, 1, reach, pairs);
}

}  // namespace kiln::elastic
