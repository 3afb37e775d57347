// A contact's rows for one step, laid out for lanes.
//
// The points of a manifold share a normal, so they act on only three coordinates of the pair:
// the gap at the friction centre, and the tilts about the two tangents. Each point is a row
// (1, lever_1, lever_2) in those. Friction acts on the other three: two slides and the twist.
#pragma once

#include <cstdint>

#include "simulate/collide/pair.h"

namespace kiln {

struct RowEnds {
  BodyEnd body_a, body_b;
  std::int32_t contact;  ///< Negative in a lane that only pads its block: ~slot of a real one.
  std::int16_t points;
  std::int16_t has_extras;
};

struct PointRows {
  Block lever_1, lever_2;  ///< [m]
  Block mass;              ///< 0 for a point that is not there.
  Block separation;        ///< At the start of the step.
  Block impulse;           ///< Of this sub-step.
  Block total;             ///< Of the step.
};

struct ContactRows {
  Vec3<Block> normal, tangent;   ///< The second tangent is normal x tangent.
  Vec3<Block> arm_a, arm_b;      ///< From each centre of mass to the friction centre.
  Symmetric3<Block> compliance;  ///< Gap and tilt rates for a unit impulse on each.
  Vec3<Block> travel;            ///< The change of gap and tilts since the start of the step.
  Block slide_mass_11, slide_mass_22, slide_mass_12;
  Block slipping_mass;  ///< The least slide mass of any direction.
  Block twist_from_1, twist_from_2, twist_mass;
  Block friction;
  Block twist_radius;  ///< [m]
  Vec3<Block> grip;    ///< The impulses of the two slides and the twist.
  Vec3<Block> total_grip;
  PointRows points[max_manifold_points];
};

/// What few contacts need, kept apart so that the others never load it.
struct ExtraRows {
  Block belt_1, belt_2;  ///< The slide that conveyors add [m/s].
  Block rolling_length;
  Block rolling_1, rolling_2;  ///< Impulses.
  Block restitution;
  Block impact_speed[max_manifold_points];
};

/// One end of a crowded contact, in its body's list.
struct CrowdEntry {
  std::uint64_t key;
  std::int32_t row;
  std::int32_t is_b;
};

}  // namespace kiln
