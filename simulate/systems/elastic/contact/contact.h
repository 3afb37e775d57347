// The law of contact and friction, for deformables, rigid pairs and joint limits alike.
//
//   gap = reach - overlap - range f / (f + k range) - R f / (f + F) - c f,      f >= 0
//
// The force f is an unknown of Newton's method. A contact starts with the stiffness k of its
// lighter side, and stiffens with its load, so no mass ratio needs a setting. A force F, far above
// any weight, uses up most of the offset that is left, R, as a kinematic press does. The compliance
// c keeps the matrix within what doubles can factor.
//
// Friction is a spring that yields at Coulomb's cone, and whose force is carried from step to step,
// so that nothing creeps. Its matrix is that of a primal-dual Newton method: Chan et al. 1999, "A
// Nonlinear Primal-Dual Method for Total Variation-Based Image Restoration".
//
// BDF2 carries a third of a sub-step's force over to the next, so friction that ended at once would
// throw a body backwards. That of an impact is therefore spread over a few sub-steps.
#pragma once

#include "core/hash.h"
#include "simulate/systems/elastic/elements/blocks.h"

namespace kiln::elastic {

/// k, over the lighter side's mass / beta^2.
inline constexpr double contact_stiffness_ratio = 10;

inline std::uint64_t key_of(std::initializer_list<std::int64_t> parts) {
  std::uint64_t key = 0;
  for (const std::int64_t part : parts)
    key = mix_bits(key + static_cast<std::uint64_t>(part) + 0x9e3779b97f4a7c15);
  return key | 1;
}

/// What a row hands to the next iteration, or to the next sub-step: see RowMemory.
struct RowState {
  std::uint64_t key = 0;
  Vec3d mark{};
  double force = 0, overlap = 0;
  Vec3d friction{};     ///< [N]
  Vec3d grip{};         ///< Friction over its limit.
  double rubbing = 0;   ///< The normal force that the limit was taken from [N].
  double deferred = 0;  ///< The normal impulse whose friction has yet to act [N s].
  std::int32_t deformable = 0, column = -1, other = -1;
  Vec3d point{};
  bool is_taken = false;
};

/// World frame. The force acts along `normal` on the side whose weights are positive.
struct ContactRow {
  RowState state;
  Range terms;
  Vec3d normal;
  double gap;        ///< At Blocks::now [m].
  double start_gap;  ///< [m]
  double reach, range;
  double mass;  ///< Of its lighter side [kg].
  double static_friction = 0, dynamic_friction = 0, restitution = 0;
  Vec3d belt{};         ///< The velocity of the other side's surface [m/s].
  double tilt_arm = 0;  ///< If the normal turns with the nodes: see add_tilt_stiffness() [m].
  double least_crushing_force = 0;  ///< A solid gives way by itself before that [N].
  bool is_soft = false;             ///< Its stiffness stays k, so that it cannot crush.
  bool is_guarded = false;          ///< CCD keeps its gap above 0.

  std::int32_t pair = -1;           ///< In RigidSide::pairs, if both sides are rigid.
  std::int32_t manifold_point = 0;  ///< Of that.
  std::int32_t joint = -1;          ///< In RigidSide::joints, if it is a limit.

  // The linearisation.
  double start_force = 0, stiffness = 0, present_force = 0, friction_limit = 0;
  Vec3d present_friction{};
  Mat3d friction_stiffness{};
};

/// Rows in the order of their keys, and their stencils.
struct ContactSet {
  Stencil stencil(const ContactRow& row) const {
    return std::span(terms).subspan(row.terms.first, row.terms.count);
  }
  void clear() {
    all.clear();
    terms.clear();
  }

  std::vector<ContactRow> all;
  std::vector<Term> terms;
};

/// Takes the state in `sorted` that has this key and the nearest mark, if there is one.
const RowState* take_match(std::span<RowState> sorted, std::uint64_t key, const Vec3d& mark);

/// Gives fresh rows their states at the sub-step's `start`, and of the `last` iteration. Returns
/// how far the worst is from its law, over its range.
double resume_contacts(ContactSet& rows, std::span<RowState> start, std::span<RowState> last,
                       const Substep& s);
void add_contacts(ContactSet& rows, Substep& s);
void follow_contacts(ContactSet& rows, Substep& s);
/// Sets the friction and the overlap that the sub-step ends with.
void finish_contacts(ContactSet& rows, const Substep& s);
/// Sets RowState::deferred, given the row's normal impulse in the whole sub-step.
void defer_friction(ContactRow& row, double impulse, const Substep& s);

}  // namespace kiln::elastic
