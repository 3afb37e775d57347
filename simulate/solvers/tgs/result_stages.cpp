// Turns the rows of the latest step into the solver's output.
#include "simulate/solvers/tgs/contact_setup.h"
#include "simulate/solvers/tgs/stages.h"

namespace kiln::tgs {

namespace {

KILN_HOST_DEVICE void publish_impulse(const View& w, std::int32_t row) {
  ContactImpulse& out = w.contact_impulses[row];
  out.contact = w.row_ends[row].contact;
  if (out.contact < 0) return;
  read_impulse(w, row, out);
  const Patch<float>& patch = w.contacts[out.contact].patch;
  for (int i = 0; i < out.count; ++i) {
    const Patch<float>::Point& point = patch.points[i];
    out.points[i].position = patch.offset + point.position - out.frame.normal * point.separation;
  }
}

KILN_HOST_DEVICE void clear_residuals(const Contacts& w, std::int32_t env) {
  w.residuals[env] = {};
}

KILN_HOST_DEVICE void add_residuals(const View& w, std::int32_t row) {
  const std::int32_t contact = w.row_ends[row].contact;
  if (contact < 0) return;
  ContactImpulse result;
  read_impulse(w, row, result);
  const ContactEdge edge = w.contact_edges[contact];
  const Vec3f velocity = result.frame.normal_motion(w.solver_bodies[slot_of(edge.body_a)],
                                                    w.solver_bodies[slot_of(edge.body_b)]);
  FixedResiduals& worst = w.residuals[w.contacts[contact].collider_a / w.sizes.colliders];
  for (int i = 0; i < result.count; ++i) {
    lower_residual(worst.separation, result.points[i].final_separation);
    if (result.points[i].impulse > 0)
      lower_residual(worst.normal_velocity, dot(result.lever(i), velocity));
  }
}

}  // namespace

void publish_impulses(Executor& run) {
  run.for_each<publish_impulse>(solved_contacts(run), Cost::light);
}

void measure_residuals(Executor& run) {
  run.for_each<clear_residuals>(all_envs(run), Cost::tiny);
  run.for_each<add_residuals>(solved_contacts(run), Cost::light);
}

}  // namespace kiln::tgs
