#include <kiln/immediate.h>

#include <algorithm>
#include <map>

#include "api/guard.h"
#include "simulate/engine/patch_update.h"
#include "simulate/geometry/custom_shape_check.h"
#include "simulate/world/immediate.h"

namespace kiln::api {
namespace {

/// Each old point gives its impulse to the nearest new one, which keeps the sum.
void add_former_impulses(const Manifold& former, Manifold& fresh) {
  const auto points = std::span(fresh.points).first(std::min(fresh.count, fresh.points.size()));
  fresh.friction_impulse = fresh.friction_impulse + former.friction_impulse;
  for (const Manifold::Point& old :
       std::span(former.points).first(std::min(former.count, former.points.size()))) {
    const auto remoteness = [&](const Manifold::Point& point) {
      return length(point.position - old.position);
    };
    std::ranges::min_element(points, {}, remoteness)->impulse += old.impulse;
  }
}

template <class Code>
std::vector<std::string> check_borrowed(const Code& code) {
  return guarded([&] {
    return check_custom_shape(CustomShape(std::shared_ptr<const Code>(&code, [](const Code*) {})));
  });
}

}  // namespace

void carry_impulses(std::span<const Manifold> former, std::span<Manifold> fresh) {
  std::multimap<std::pair<int, int>, Manifold*> by_bodies;
  for (Manifold& manifold : fresh) {
    if (manifold.count > 0) by_bodies.insert({{manifold.body_a, manifold.body_b}, &manifold});
  }
  for (const Manifold& old : former) {
    Manifold* heir = nullptr;
    const auto remoteness = [&](const Manifold& manifold) {
      return length(manifold.points[0].position - old.points[0].position);
    };
    const auto [first, end] = by_bodies.equal_range({old.body_a, old.body_b});
    for (auto at = first; at != end; ++at) {
      if (dot(at->second->normal, old.normal) <= same_contact_cosine) continue;
      if (heir == nullptr || remoteness(*at->second) < remoteness(*heir)) heir = at->second;
    }
    if (heir != nullptr) add_former_impulses(old, *heir);
  }
}

void solve(std::span<RigidBody> bodies, std::span<Manifold> manifolds,
           std::span<Connection> connections, const SolverOptions& options) {
  guarded([&] { solve_immediately(bodies, manifolds, connections, options); });
}

std::vector<std::string> check_geometry(const Geometry& geometry) {
  return check_borrowed(geometry);
}

std::vector<std::string> check_geometry(const ConvexGeometry& geometry) {
  return check_borrowed(geometry);
}

}  // namespace kiln::api
