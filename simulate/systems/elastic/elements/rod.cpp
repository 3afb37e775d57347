// Cosserat rods: Kugelstadt and Schoemer 2016, "Position and Orientation Based Cosserat Rods".
//
//   a segment:   energy = E A |x_1 - x_0 - l d|^2 / (2 l)
//   a bend:      energy = (phi - phi_0) . B (phi - phi_0) / (2 l)
//
// d is the z axis of the segment's frame, phi the rotation vector from one frame to the next, and B
// holds E I, E I and G J. Shear is thus as stiff as stretch, which a slender rod does not notice.
#include "simulate/engine/keyframes.h"
#include "simulate/systems/elastic/elements/elements.h"

namespace kiln::elastic {
namespace {

/// The terms of x_1 - x_0 - l d.
std::array<Term, 3> segment_terms(const Member& member, std::int32_t segment, const Substep& s) {
  const std::int32_t frame = member.first + member.own.nodes + segment;
  const Vec3d arm = rotate(s.blocks.orientation[frame], {0, 0, member.own.rod.lengths[segment]});
  return {{{member.first + segment, false, -1, {}},
           {member.first + segment + 1, false, 1, {}},
           {frame, true, -1, arm}}};
}

void add_segment(Member& member, std::int32_t segment, Substep& s) {
  const auto terms = segment_terms(member, segment, s);
  const Vec3d& arm = terms[2].arm;
  const double stiffness = member.own.rod.axial_stiffness / member.own.rod.lengths[segment];
  member.segment_forces[segment] =
      (s.blocks.now[terms[1].block] - s.blocks.now[terms[0].block] - arm) * stiffness;
  s.system.add_force(terms, -member.segment_forces[segment]);
  s.system.add_stiffness(terms, diagonal_matrix(stiffness));
  const Vec3d& force = member.state.segments[segment].force;
  s.system.add(terms[2].block, terms[2].block,
               s.system.is_exact ? diagonal_matrix(dot(force, arm)) -
                                       (outer(force, arm) + outer(arm, force)) * 0.5
                                 : arm_stiffness(arm, force));
  // A slack rope that is pulled taut within a sub-step is stopped as by an impact.
  const Vec3d along = normalized(arm);
  if (dot(force, along) >
      10 * (length(member.start_state.segments[segment].force) + 9.81 * member.own.mass))
    s.impacts.add(terms, {.direction = along, .stiffness = stiffness, .rebound = 0});
}

/// `frame` belongs to the block `a`, and the block `b` has its own.
void add_bend(std::int32_t a, const Quatd& frame, std::int32_t b, const Vec3d& rest,
              const Vec3d& stiffness, Substep& s) {
  const Vec3d turn = rotation_vector(conjugate(frame) * s.blocks.orientation[b]);
  const double square = length_squared(turn);
  // The inverse of the left Jacobian of the rotation vector, by its series.
  const double curved = 1.0 / 12 + square * (1.0 / 720 + square * (1.0 / 30240 + square / 1209600));
  const Mat3d jacobian = (Mat3d::identity() - skew(turn * 0.5) - point_inertia(turn) * curved) *
                         to_matrix(conjugate(frame));
  const Vec3d moment = transposed_times(jacobian, scaled(stiffness, turn - rest));
  s.system.forces[a] += moment;
  s.system.forces[b] -= moment;
  s.system.add_spring(
      a, b,
      transposed(jacobian) *
          Mat3d{jacobian.x * stiffness.x, jacobian.y * stiffness.y, jacobian.z * stiffness.z});
  if (s.system.is_exact) s.system.add(a, b, skew(moment * 0.5));
}

}  // namespace

void add_rod(Member& member, Substep& s) {
  const Rod& rod = member.own.rod;
  member.segment_forces.resize(rod.lengths.size());
  for (std::int32_t segment = 0; segment < std::ssize(rod.lengths); ++segment)
    add_segment(member, segment, s);
  for (const Bend& bend : rod.bends) {
    const std::int32_t block = member.first + member.own.nodes + bend.segment;
    add_bend(block, s.blocks.orientation[block], block + 1, bend.rest,
             rod.bending_stiffness / bend.length, s);
  }
}

void add_clamp(const Member& member, std::int32_t segment, std::int32_t other, const Quatd& frame,
               Substep& s) {
  const Rod& rod = member.own.rod;
  add_bend(other, frame, member.first + member.own.nodes + segment, {},
           rod.bending_stiffness * (2 / rod.lengths[segment]), s);
}

void follow_rod(Member& member, Substep& s) {
  const Rod& rod = member.own.rod;
  for (std::int32_t i = 0; i < std::ssize(rod.lengths); ++i) {
    member.state.segments[i].force = s.relaxed(
        member.state.segments[i].force,
        member.segment_forces[i] + motion_in(segment_terms(member, i, s), s.system.forces) *
                                       (rod.axial_stiffness / rod.lengths[i]));
  }
}

/// A spin about its own axis moves nothing, and no contact slows it. So that it cannot ask for
/// short sub-steps for ever, it is bounded.
void finish_rod(const Member& member, Substep& s) {
  const double most = 0.1 / s.nominal_beta;
  for (std::int32_t block = member.first + member.own.nodes;
       block < member.first + member.own.blocks(); ++block) {
    const Vec3d axis = rotate(s.blocks.orientation[block], {0, 0, 1});
    const double spin = dot(s.blocks.velocity[block], axis);
    if (abs(spin) < most) continue;
    History& history = s.blocks.history[block];
    s.blocks.velocity[block] += axis * (clamp(spin, -most, most) - spin);
    history.lag -= axis * dot(history.lag, axis);
    history.acceleration -= axis * dot(history.acceleration, axis);
  }
}

SegmentState first_segment_state(const Deformable& own, std::int32_t segment) {
  const double span = own.rod.lengths[segment];
  const Quatd& frame = own.first_orientations[segment];
  const Vec3d side = own.first_positions[segment + 1] - own.first_positions[segment];
  return {frame, (side - rotate(frame, {0, 0, span})) * (own.rod.axial_stiffness / span)};
}

double rod_energy(const Rod& rod, ConstSpan<SegmentState> segments) {
  double energy = 0;
  for (std::size_t i = 0; i < segments.size(); ++i)
    energy += 0.5 * length_squared(segments[i].force) * rod.lengths[i] / rod.axial_stiffness;
  for (const Bend& bend : rod.bends) {
    const Vec3d turn = rotation_vector(conjugate(segments[bend.segment].orientation) *
                                       segments[bend.segment + 1].orientation) -
                       bend.rest;
    energy += 0.5 * dot(turn, scaled(rod.bending_stiffness, turn)) / bend.length;
  }
  return energy;
}

}  // namespace kiln::elastic
