// The contacts of links, which are solved in their articulation's passes by the equations of
// contact_solver.h. The articulation supplies the `Pair`, which gives its links' impulse response
// M^-1 J^T, and never sees a row.
//
// An env's contacts are solved in order. Those of eight envs lie side by side, the k-th of each in
// one block, so lanes are different envs and share no body.
#pragma once

#include "simulate/solvers/tgs/contact_solver.h"

namespace kiln::tgs {

class ArticulatedContacts {
 public:
  /// Calls `visit(body_a, body_b)` for each contact of an env.
  template <class Visit>
  KILN_INLINE static void for_ends(const Arrays& w, std::int32_t env, Visit visit) {
    for_blocks<float>(
        w, env, [&](std::int32_t row) { visit(w.row_ends[row].body_a, w.row_ends[row].body_b); });
  }

  /// Gives the contacts the effective masses of `Mobility(pair, arm_a, arm_b)`, and applies their
  /// last impulses to the pair. Its rigid bodies keep them only if `moves_bodies`.
  template <class F, template <class> class Pair, template <class> class Mobility, class Data>
  KILN_INLINE static void warm_start(const Data& w, std::int32_t first_env, bool moves_bodies) {
    for_blocks<F>(w, first_env, [&](std::int32_t row) {
      auto contacts = SolveContacts<Pass::warm_start, Pair>{}.template load<F>(w, row);
      const RowEnds* ends = &w.row_ends[row];
      store_masses<F>(
          contacts, Mobility<F>(contacts.bodies, contacts.frame.arm_a, contacts.frame.arm_b), ends);
      contacts.warm_start();
      if (moves_bodies) contacts.bodies.store(w, [&](int lane) -> auto& { return ends[lane]; });
    });
  }

  template <class F, Pass Kind, template <class> class Pair, class Data>
  KILN_INLINE static void solve(const Data& w, std::int32_t first_env, bool ends_substep) {
    for_blocks<F>(w, first_env, [&](std::int32_t row) {
      SolveContacts<Kind, Pair>{ends_substep}.template run<F>(w, row);
    });
  }

  /// Takes the latest pass's impulses out of the step's totals, before it is taken again.
  KILN_INLINE static void reopen_substep(const Arrays& w, std::int32_t env) {
    for_blocks<float>(w, env, [&](std::int32_t row) {
      ContactRows& rows = w.contact_rows[row / block_lanes];
      const BlockAccess<float> at{row % block_lanes};
      at.store(rows.total_friction, at(rows.total_friction) - at(rows.friction));
      for (int i = 0; i < w.row_ends[row].points; ++i) {
        PointRows& point = rows.points[i];
        at.store(point.total, at(point.total) - at(point.impulse));
      }
    });
  }

 private:
  /// Calls `visit(row)` for each block of rows that has a contact in one of the lanes.
  template <class F, class Visit>
  KILN_INLINE static void for_blocks(const Arrays& w, std::int32_t first_env, Visit visit) {
    std::int32_t count = 0;
    for (int lane = 0; lane < lane_count<F>; ++lane) {
      count = max(count, w.articulated_rows[first_env + lane].count);
    }
    for (std::int32_t i = 0; i < count; ++i)
      visit(w.articulated_rows[first_env].first + i * block_lanes);
  }

  template <class F, class Lanes, class Mobility>
  KILN_INLINE static void store_masses(Lanes& contacts, const Mobility& mobility,
                                       const RowEnds* ends) {
    const ContactFrame<F>& frame = contacts.frame;
    const BlockAccess<F> at = contacts.at;
    const Symmetric3<F> angular_inverse = mobility.angular_inverse_mass();
    const Symmetric3<F> inverse_mass =
        PrepareContacts::normal_inverse_mass(frame, mobility, angular_inverse);
    PrepareContacts::store_friction_masses(frame, mobility, angular_inverse, contacts.rows, at);
    at.store(contacts.rows.inverse_mass, inverse_mass);

    Block counts;
    for (int lane = 0; lane < lane_count<F>; ++lane) counts.lane[lane] = ends[lane].points;
    const F least =
        contacts.bodies.negligible_inverse_mass({frame.normal, frame.arm_a, frame.arm_b});
    for (int i = 0; i < contacts.points; ++i) {
      const Vec3<F> lever = contacts.lever(i);
      at.store(contacts.rows.points[i].mass,
               select(BlockAccess<F>{0}(counts) > static_cast<float>(i),
                      reciprocal_above(dot(lever, inverse_mass * lever), least), F(0.0F)));
    }
  }
};

}  // namespace kiln::tgs
