#include "simulate/systems/elastic/contact/contact.h"

#include "simulate/engine/keyframes.h"

namespace kiln::elastic {
namespace {

class ContactLaw {
 public:
  ContactLaw(const ContactRow& row, const Substep& s)
      : first_stiffness_(contact_stiffness_ratio * row.mass / (s.nominal_beta * s.nominal_beta)),
        rest_gap_(row.reach - row.state.overlap),
        range_(row.is_soft                       ? 1e6
               : row.is_guarded && rest_gap_ > 0 ? min(row.range, 0.3 * rest_gap_)
                                                 : row.range),
        crushed_range_(row.is_guarded && !row.is_soft ? max(0.93 * (rest_gap_ - range_), 0.0) : 0),
        crushing_force_(max(crushing_acceleration * s.heaviest, row.least_crushing_force)) {}

  double first_stiffness() const { return first_stiffness_; }
  double range() const { return range_; }
  double gap_at(double force) const {
    return rest_gap_ -
           force * (range_ / (force + knee()) + crushed_range_ / (force + crushing_force_) +
                    last_compliance / first_stiffness_);
  }
  double stiffness_at(double force) const {
    const double sum = force + knee();
    const double crushing_sum = force + crushing_force_;
    return 1 / (range_ * knee() / (sum * sum) +
                crushed_range_ * crushing_force_ / (crushing_sum * crushing_sum) +
                last_compliance / first_stiffness_);
  }

 private:
  static constexpr double last_compliance = 1e-7;        ///< c, times k.
  static constexpr double crushing_acceleration = 1500;  ///< F, over the heaviest mass [m/s^2].

  double knee() const { return first_stiffness_ * range_; }

  double first_stiffness_, rest_gap_, range_, crushed_range_, crushing_force_;
};

/// An overlap is pushed out so slowly that it throws nothing, unless it is deep.
double overlap_after(double overlap, double h) {
  constexpr double least_speed = 0.02;  // m/s
  constexpr double rate = 4;            // 1/s
  return max(overlap - max(least_speed, rate * overlap) * h, 0.0);
}

Vec3d tangential(const Vec3d& v, const Vec3d& normal) { return v - normal * dot(v, normal); }

Vec3d within_unit_ball(const Vec3d& v) { return length_squared(v) > 1 ? normalized(v) : v; }

double friction_of(const ContactRow& row, const Vec3d& velocity) {
  constexpr double sliding_speed = 0.01;  // m/s
  const bool slides =
      length_squared(tangential(velocity - row.belt, row.normal)) > sliding_speed * sliding_speed;
  return slides ? row.dynamic_friction : row.static_friction;
}

double rubbing_force(const ContactRow& row, double closing, double h) {
  constexpr double first_share = 0.3;
  constexpr double later_share = 0.6;
  const bool is_struck = closing > least_impact_speed && row.restitution == 0;
  const double rise = is_struck ? max(row.state.force - row.start_force, 0.0) : 0;
  return max(row.state.force - (1 - first_share) * rise + later_share * row.state.deferred / h,
             0.0);
}

/// A contact that stops within a sub-step has still moved, so after an impact its velocity counts.
/// Otherwise a point of a turning body moves along its chord, or what lies on it would spiral [m].
Vec3d slip_of(const ContactRow& row, Stencil stencil, bool is_sudden, const Substep& s) {
  if (is_sudden)
    return (motion_of(stencil, [&](std::int32_t block) { return s.velocity(block); }) - row.belt) *
           s.beta;
  const double side = row.pair >= 0 ? 1 : -1;  // A rigid pair's arms are those of the start.
  Vec3d slip = row.belt * -s.h;
  for (const Term& term : stencil) {
    const Vec3d moved = s.blocks.now[term.block] - s.blocks.start[term.block];
    slip += term.has_arm ? (rotate(from_rotation_vector(moved * side), term.arm) - term.arm) *
                               (side * term.weight)
                         : moved * term.weight;
  }
  return slip;
}

void linearise_friction(ContactRow& row, Stencil stencil, bool is_sudden, const Substep& s) {
  // How far a contact gives before it slips, over its range. A sudden load gains speed on that way,
  // so it is short, unless the contact bears thousands of times its lighter side's weight.
  const double stuck_share = clamp(1e-5 * row.state.rubbing / (9.81 * row.mass), 0.01, 0.2);
  const Vec3d slip = slip_of(row, stencil, is_sudden, s);
  const Vec3d held = within_unit_ball(row.state.friction / row.friction_limit) * row.friction_limit;
  const double stiffness = row.friction_limit / (stuck_share * row.range);
  const Vec3d trial = tangential(held - slip * stiffness, row.normal);
  const double size = length(trial);
  const double share = size > row.friction_limit ? row.friction_limit / size : 1;
  row.present_friction = trial * share;
  row.friction_stiffness = point_inertia(row.normal);
  if (share < 1) {
    const Mat3d coupling = outer(tangential(row.state.grip, row.normal), trial * (0.4999 / size));
    row.friction_stiffness = row.friction_stiffness - coupling - transposed(coupling);
  }
  row.friction_stiffness = row.friction_stiffness * (stiffness * share);
}

/// The force turns with the face or the edge that it acts on, and moves along it as that slides.
/// This is a definite stand-in for the geometric stiffness of both.
void add_tilt_stiffness(const ContactRow& row, Stencil stencil, LinearSystem& system) {
  const Mat3d along = outer(row.normal, row.normal * (row.state.force * row.tilt_arm));
  for (std::size_t i = 0; i < stencil.size(); ++i) {
    for (const Term& other : stencil.first(i + 1)) {
      if (!stencil[i].has_arm && !other.has_arm && dot(stencil[i].arm, other.arm) != 0)
        system.add(stencil[i].block, other.block, along * dot(stencil[i].arm, other.arm));
    }
  }
}

}  // namespace

const RowState* take_match(std::span<RowState> sorted, std::uint64_t key, const Vec3d& mark) {
  RowState* best = nullptr;
  double most = 0.7;
  for (auto at = std::ranges::lower_bound(sorted, key, {}, &RowState::key);
       at != sorted.end() && at->key == key; ++at) {
    if (at->is_taken || !(dot(at->mark, mark) > most)) continue;
    most = dot(at->mark, mark);
    best = &*at;
  }
  if (best != nullptr) best->is_taken = true;
  return best;
}

double resume_contacts(ContactSet& rows, std::span<RowState> start, std::span<RowState> last,
                       const Substep& s) {
  constexpr double most_push = 30;  // m/s^2
  for (RowState& state : start) state.is_taken = false;
  double worst = 0;
  for (ContactRow& row : rows.all) {
    RowState& state = row.state;
    const RowState* first = take_match(start, state.key, state.mark);
    const RowState* latest = take_match(last, state.key, state.mark);
    const double pressed =
        row.is_soft
            ? 0
            : ContactLaw(row, s).gap_at(first != nullptr ? first->force : 0) - row.start_gap;
    // A feature that is wedged between two faces could be pushed for ever, with any force.
    const bool is_wedged = first != nullptr && first->force > most_push * s.heaviest;
    state.overlap =
        overlap_after(max(pressed, first != nullptr ? first->overlap : 0), is_wedged ? 0 : s.h);
    if (first != nullptr) {
      state.friction = first->friction;
      state.deferred = first->deferred;
      row.start_force = first->force;
    }
    if (latest != nullptr) {
      state.rubbing = latest->rubbing;
      state.force = latest->force;
      state.grip = latest->grip;
    } else if (first != nullptr) {
      state.force = first->force;
      state.grip =
          within_unit_ball(first->friction / (row.dynamic_friction * first->force + 1e-300));
    }
    const ContactLaw law(row, s);
    const double depth = law.gap_at(state.force) - row.gap;
    worst = max(worst, max(depth / law.range(),
                           state.force > 0 && !row.is_soft ? -0.5 * depth / row.range : 0));
  }
  return worst;
}

void add_contacts(ContactSet& rows, Substep& s) {
  for (ContactRow& row : rows.all) {
    const ContactLaw law(row, s);
    const double force = row.state.force;
    const double depth = law.gap_at(force) - row.gap;
    row.stiffness = force > 0 || depth > 0 ? law.stiffness_at(force) : 0;
    row.friction_limit = row.state.rubbing = 0;
    if (row.stiffness == 0 && !(row.state.deferred > 0)) continue;
    const Stencil stencil = rows.stencil(row);
    const Vec3d velocity = motion_in(stencil, s.blocks.velocity);
    const double closing = -dot(velocity, row.normal);
    row.present_force = force + row.stiffness * depth;
    row.state.rubbing = rubbing_force(row, closing, s.h);
    row.friction_limit = row.state.rubbing * friction_of(row, velocity);
    row.present_friction = {};
    row.friction_stiffness = {};
    if (row.friction_limit > 0)
      linearise_friction(row, stencil,
                         closing > least_impact_speed || row.state.deferred > 0.1 * force * s.h, s);
    s.system.add_force(stencil, row.normal * row.present_force + row.present_friction);
    // The force turns as features slide over each other, which a spring across it stands in for.
    const double across = force / ((row.tilt_arm > 0 ? 10 : 1000) * row.range);
    s.system.add_stiffness(stencil, diagonal_matrix(across) +
                                        outer(row.normal, row.normal * (row.stiffness - across)) +
                                        row.friction_stiffness);
    if (row.tilt_arm > 0) add_tilt_stiffness(row, stencil, s.system);
    if (closing > least_impact_speed && row.stiffness > 0) {
      s.impacts.add(stencil, {.direction = row.normal,
                              .stiffness = row.stiffness,
                              .rebound = row.restitution * closing,
                              .key = row.state.key});
    }
  }
}

void follow_contacts(ContactSet& rows, Substep& s) {
  constexpr double most_stale_share = 0.1;
  double total = 0;
  double total_stale = 0;
  double worst = 0;
  for (ContactRow& row : rows.all) {
    if (row.stiffness == 0 && row.friction_limit == 0) continue;
    const Vec3d step = motion_in(rows.stencil(row), s.system.forces);
    const double force =
        s.relaxed(row.state.force, row.present_force - row.stiffness * dot(row.normal, step));
    const double mobility = contact_stiffness_ratio / ContactLaw(row, s).first_stiffness();
    const double stale =
        max(-force, row.static_friction * (abs(force - row.state.force) - 0.2 * force));
    total += max(force, 0.0);
    total_stale += max(stale, 0.0);
    worst = max(worst, stale * mobility);
    row.state.force = max(force, 0.0);
    row.state.grip = row.friction_limit > 0
                         ? within_unit_ball((row.present_friction - row.friction_stiffness * step) /
                                            row.friction_limit)
                         : Vec3d{};
  }
  // Contacts that pull, or whose friction had the wrong limit, hold back a step that is yet to
  // come.
  if (total_stale > most_stale_share * total) s.mismatch = max(s.mismatch, worst);
}

void finish_contacts(ContactSet& rows, const Substep& s) {
  for (ContactRow& row : rows.all) {
    RowState& state = row.state;
    const double friction = friction_of(row, motion_in(rows.stencil(row), s.blocks.velocity));
    state.friction = tangential(state.grip, row.normal) * (friction * state.rubbing);
    if (!row.is_soft)
      state.overlap = max(state.overlap + ContactLaw(row, s).gap_at(state.force) - row.gap, 0.0);
  }
}

void defer_friction(ContactRow& row, double impulse, const Substep& s) {
  constexpr double least_speed = 1e-3;  // m/s
  RowState& state = row.state;
  const double left = state.deferred + impulse - state.rubbing * s.h;
  const bool is_stuck = state.rubbing > 0 && length_squared(state.grip) < 0.99;
  const bool is_small = is_stuck ? left < 0.1 * state.force * s.h + least_speed * row.mass
                                 : state.force == 0 && left < least_speed * row.mass;
  state.deferred = is_small || row.static_friction == 0 ? 0 : left;
}

}  // namespace kiln::elastic
