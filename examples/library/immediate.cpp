// Drops three crates into a stack, with no scene: the arrays and the loop are the program's own.
#include <kiln/kiln.h>

#include <cstdio>

namespace api = kiln::api;

int main() try {
  api::ShapeSet shapes;
  const api::Collider ground{.shape = shapes.add_plane()};
  const int crate = shapes.add(api::Primitive::box({1, 1, 1}));

  // At a density of 1 kg/m^3, a shape's volume is its mass.
  const api::Mass mass = shapes.mass(crate);
  std::vector<api::RigidBody> bodies;
  for (const double height : {0.6, 1.7, 2.8}) {
    bodies.push_back(
        {.state = {.pose = {{0, 0, height}}}, .mass = mass.volume, .inertia = mass.inertia});
  }

  const api::SolverOptions options;
  std::vector<api::Manifold> contacts;
  for (int step = 0; step < 120; ++step) {
    constexpr double reach = 0.1;  // Farther than any pair closes in a step [m].
    const auto collider = [&](int i) { return api::Collider{crate, bodies[i].state.pose, i}; };
    std::vector<api::Manifold> fresh;
    for (int b = 0; b < std::ssize(bodies); ++b) {
      shapes.collide(ground, collider(b), reach, fresh);
      for (int a = 0; a < b; ++a) shapes.collide(collider(a), collider(b), reach, fresh);
    }
    api::carry_impulses(contacts, fresh);
    contacts = fresh;
    api::solve(bodies, contacts, {}, options);
  }

  double impulse = 0;
  for (const api::Manifold::Point& point : contacts.front().points) impulse += point.impulse;
  std::printf("the top crate is at %.3f m\n", bodies.back().state.pose.position.z);
  std::printf("the ground carries %.3f N\n", impulse / options.dt);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
