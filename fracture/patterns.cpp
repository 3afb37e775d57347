#include "fracture/patterns.h"

#include <utility>

#include "core/elementary.h"

namespace kiln {
namespace {

/// A row of walls, each facing the next. Cell i of the row lies between walls i - 1 and i.
using WallRow = std::vector<CellWall>;

CellWall far_side_of(const CellWall& wall) { return {wall.inside.opposite(), wall.id}; }

void add_walls_of_row(std::vector<CellWall>& walls, const WallRow& row, std::size_t cell) {
  if (cell > 0) walls.push_back(far_side_of(row[cell - 1]));
  if (cell < row.size()) walls.push_back(row[cell]);
}

int thinnest_axis(const Boundsd& box) {
  const Vec3d size = box.size();
  return size.z <= min(size.x, size.y) ? 2 : (size.y <= size.x ? 1 : 0);
}

/// Walls at right angles to `axis`, `step` apart from `first` on, that leave no sliver at the end.
WallRow joints_along(const Boundsd& box, int axis, double first, double step, double play,
                     RandomStream& random, std::int64_t& next_id) {
  WallRow row;
  for (int k = 0; first + step * (k + 0.01) < box.size()[axis]; ++k) {
    const double place = box.low[axis] + first + step * k + play * random.uniform(-1, 1);
    row.push_back({axis_half_space(axis, place), next_id++});
  }
  return row;
}

}  // namespace

std::vector<Cell> radial_cells(const Boundsd& box, const Vec3d& center, int count, double jitter,
                               RandomStream& random) {
  const int rings = max(static_cast<int>(std::lround(sqrt(count / 3.0))), 1);
  const int rays = max((count + rings / 2) / rings, 3);
  const int axis = thinnest_axis(box);
  const auto direction = [&](double angle) {
    Vec3d result{};
    result[(axis + 1) % 3] = kiln::cos(angle);
    result[(axis + 2) % 3] = kiln::sin(angle);
    return result;
  };
  // However they are turned, neighbouring rays stay less than half a turn apart.
  const double play = jitter * (rays > 3 ? 0.4 : 0.2);
  std::vector<double> angles;
  WallRow cracks;
  for (int k = 0; k < rays; ++k) {
    angles.push_back(2 * pi * (k + play * random.uniform(-1, 1)) / rays);
    const Vec3d normal = direction(angles.back() + pi / 2);
    cracks.push_back({{normal, dot(normal, center)}, k});
  }
  angles.push_back(angles[0] + 2 * pi);

  std::vector<Cell> cells;
  std::int64_t next_id = rays;
  for (int k = 0; k < rays; ++k) {
    const std::vector<CellWall> sides{far_side_of(cracks[k]), cracks[(k + 1) % rays]};
    const Vec3d outward = direction((angles[k] + angles[k + 1]) / 2);
    const Vec3d farthest =
        max(scaled(outward, box.low - center), scaled(outward, box.high - center));
    const double reach = max(farthest.x + farthest.y + farthest.z, 0.0);
    WallRow chords;
    for (int ring = 1; ring < rings; ++ring) {
      const double share = (ring + 0.4 * jitter * random.uniform(-1, 1)) / rings;
      chords.push_back(
          {{outward, dot(outward, center) + 0.8 * reach * share * sqrt(share)}, next_id++});
    }
    for (int ring = 0; ring < rings; ++ring) {
      std::vector<CellWall> walls = sides;
      add_walls_of_row(walls, chords, ring);
      cells.push_back(cell_within(std::move(walls), box));
    }
  }
  return cells;
}

std::array<int, 2> brick_axes(const Boundsd& box) {
  const int through = thinnest_axis(box);
  return {through == 0 ? 1 : 0, through == 2 ? 1 : 2};
}

std::vector<Cell> brick_cells(const Boundsd& box, const std::array<double, 2>& brick, double jitter,
                              RandomStream& random) {
  const auto [along, up] = brick_axes(box);
  const auto [length, height] = brick;
  std::int64_t next_id = 0;
  const WallRow beds =
      joints_along(box, up, height, height, 0.2 * jitter * height, random, next_id);
  std::vector<Cell> cells;
  for (std::size_t course = 0; course <= beds.size(); ++course) {
    const WallRow heads = joints_along(box, along, course % 2 == 0 ? length : length / 2, length,
                                       0.2 * jitter * length, random, next_id);
    for (std::size_t place = 0; place <= heads.size(); ++place) {
      std::vector<CellWall> walls;
      add_walls_of_row(walls, beds, course);
      add_walls_of_row(walls, heads, place);
      cells.push_back(cell_within(std::move(walls), box));
    }
  }
  return cells;
}

}  // namespace kiln
