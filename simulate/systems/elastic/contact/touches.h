// Sums a step's impulses for each deformable and each thing that it touches or is tied to.
#pragma once

#include <map>

#include "simulate/engine/deformable_scene.h"
#include "simulate/systems/elastic/contact/contact.h"

namespace kiln::elastic {

/// By deformable, column, other deformable, and whether they are tied.
using TouchSums =
    std::map<std::tuple<std::int32_t, std::int32_t, std::int32_t, bool>, DeformableTouch>;

/// A tie has no normal impulse.
inline void add_touch(TouchSums& sums, const RowState& row, double normal_impulse,
                      const Vec3d& impulse, double separation) {
  const bool is_tie = normal_impulse == 0;
  DeformableTouch& sum = sums.try_emplace({row.deformable, row.column, row.other, is_tie},
                                          DeformableTouch{.deformable = row.deformable,
                                                          .column = row.column,
                                                          .other = row.other,
                                                          .is_tie = is_tie,
                                                          .position = row.point,
                                                          .separation = separation})
                             .first->second;
  sum.normal_impulse += normal_impulse;
  const Vec3d shift =
      is_tie ? Vec3d{} : (row.point - sum.position) * (normal_impulse / sum.normal_impulse);
  sum.position += shift;
  sum.angular_impulse += cross(row.point - sum.position, impulse) - cross(shift, sum.impulse);
  sum.impulse += impulse;
  sum.normal += row.mark * normal_impulse;
  sum.separation = min(sum.separation, separation);
}

}  // namespace kiln::elastic
