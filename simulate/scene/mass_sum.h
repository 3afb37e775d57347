#pragma once

#include "core/pose.h"
#include "simulate/geometry/shape_mass.h"

namespace kiln {

struct MassSum {
  /// `inertia` is about `center`.
  void add(double part_mass, const Vec3d& part_center, const Mat3d& part_inertia) {
    if (!(part_mass > 0)) return;
    const double total = mass + part_mass;
    const Vec3d offset = part_center - center;
    inertia = inertia + part_inertia + point_inertia(offset) * (mass * part_mass / total);
    center += offset * (part_mass / total);
    mass = total;
  }
  void add(const ShapeMass& solid, const Posed& pose, double density) {
    const Mat3d turn = to_matrix(pose.orientation);
    add(solid.volume * density, transform(pose, solid.center),
        turn * solid.inertia * transposed(turn) * density);
  }
  void scale(double factor) {
    mass *= factor;
    inertia = inertia * factor;
  }

  double mass = 0;
  Vec3d center{};
  Mat3d inertia{};
};

}  // namespace kiln
