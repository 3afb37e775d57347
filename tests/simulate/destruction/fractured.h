// Scenes whose fractured body is called b, and ways to read it.
#pragma once

#include <fmt/format.h>

#include <set>

#include "simulate/systems/destruction/model.h"
#include "tests/simulate/simulation.h"

namespace kiln::destruction {

/// The bond or pin whose centroid is nearest `x` in the asset's frame.
inline std::size_t bond_near(const Simulation& run, double x) {
  const std::vector<BondParams>& bonds = params_of(run.params()).bonds;
  const auto nearest = std::ranges::min_element(
      bonds, {}, [&](const BondParams& bond) { return std::abs(bond.centroid.x - x); });
  return static_cast<std::size_t>(nearest - bonds.begin());
}

/// Compression, tension or shear (0, 1, 2).
inline double stress_near(Simulation& run, double x, int kind) {
  return run.channel("destructibles/b/bond_stress")[bond_near(run, x) * 3 + kind];
}

inline double health_near(Simulation& run, double x) {
  return run.channel("destructibles/b/bond_health")[bond_near(run, x)];
}

inline std::size_t count_actors(Simulation& run) {
  const std::vector<double> actors = run.channel("destructibles/b/actor");
  return std::set(actors.begin(), actors.end()).size();
}

struct Momenta {
  Vec3d linear{}, angular{};
};

inline Momenta momenta_of(Simulation& run) {
  Momenta sum;
  for (std::size_t column = 0; column < run.params().bodies.size(); ++column) {
    const BodyParams& body = run.params().bodies[column];
    const std::string& name = run.body_name(column);
    const Quatd q = run.orientation(name);
    const Vec3d center = run.position(name) + rotate(q, to_double(body.center_of_mass));
    const Vec3d momentum = run.velocity(name) * body.mass;
    sum.linear += momentum;
    sum.angular += cross(center, momentum) +
                   rotate(q, to_double(body.inertia) * unrotate(q, run.angular_velocity(name)));
  }
  return sum;
}

/// Ten slices along x, pinned at the world's origin. The text ends within `bodies`.
inline std::string cantilever_scene(double length) {
  return fmt::format(R"(
assets: {{beam: {{shape: {{type: box, size: [{0}, 0.2, 0.2]}}, fracture: {{pattern: slice, slices: [10, 1, 1]}}}}}}
bodies:
  b: {{asset: beam, material: {{density: 2400}}, position: [{1}, 0, 0], pin: {{min: [-1, -1, -1], max: [0.001, 1, 1]}}}})",
                     length, length / 2);
}

}  // namespace kiln::destruction
