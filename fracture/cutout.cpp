#include "fracture/cutout.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/error.h"
#include "core/union_find.h"
#include "fracture/checks.h"
#include "fracture/line_map.h"
#include "fracture/patterns.h"

namespace kiln {
namespace {

using CutoutSide = std::array<std::int32_t, 2>;

std::vector<DrawnLine> tiled_lines(const Drawing& drawing, const Vec3d& tile, const Vec3d& size) {
  constexpr double most_lines = 200'000;
  const double columns = std::ceil(size.x / tile.x);
  const double rows = std::ceil(size.y / tile.y);
  double count = 0;
  for (const DrawnStroke& stroke : drawing)
    count += static_cast<double>(stroke.size()) * columns * rows;
  if (count > most_lines) {
    throw InputError(
        {}, fmt::format("the cutout has {:.0f} points, and the limit is {:.0f}", count, most_lines),
        "use a larger tile, or a simpler drawing");
  }
  // What a drawing has beyond its frame falls in the next tile.
  const int beyond = columns * rows > 1 ? 1 : 0;
  std::vector<DrawnLine> lines;
  for (int row = -beyond; row < rows + beyond; ++row) {
    for (int column = -beyond; column < columns + beyond; ++column) {
      const auto place = [&](const std::array<double, 2>& point) {
        return Vec3d{(column + point[0]) * tile.x, (row + point[1]) * tile.y, 0};
      };
      for (const DrawnStroke& stroke : drawing) {
        for (std::size_t i = 1; i < stroke.size(); ++i) {
          lines.push_back({place(stroke[i - 1]), place(stroke[i])});
        }
      }
    }
  }
  return lines;
}

/// The sine of the angle by which a path turns left at `b`.
double left_turn(const Vec3d& a, const Vec3d& b, const Vec3d& c) {
  return cross(normalized(b - a), normalized(c - b)).z;
}

constexpr double straight_turn = 1e-9;

/// Triangulates a region, then removes the diagonals that no corner needs. Hertel and Mehlhorn
/// 1983. A diagonal is the whole side of both its polygons, so their faces on it match.
class ConvexDivider {
 public:
  ConvexDivider(const std::vector<Vec3d>& points, const std::vector<Loop>& loops)
      : points_(points) {
    for (const Loop& loop : loops) {
      for (std::size_t i = 0; i < loop.size(); ++i) {
        drawn_.insert({loop[i], loop[(i + 1) % loop.size()]});
      }
    }
    std::vector<Triangle> triangles;
    triangulate(points, loops, triangles);
    for (const auto& [a, b, c] : triangles) {
      if (!(cross(points[b] - points[a], points[c] - points[a]).z > 0)) continue;
      sides_[{a, b}] = {c, c};
      sides_[{b, c}] = {a, a};
      sides_[{c, a}] = {b, b};
    }
  }

  std::vector<Loop> polygons() && {
    std::vector<std::pair<double, CutoutSide>> diagonals;
    for (const auto& [side, ends] : sides_) {
      if (side[0] < side[1] && !drawn_.contains(side) && sides_.contains({side[1], side[0]})) {
        diagonals.emplace_back(-length(points_[side[0]] - points_[side[1]]), side);
      }
    }
    std::ranges::sort(diagonals);
    for (const auto& [longest_first, side] : diagonals) remove_if_needless(side[0], side[1]);
    std::vector<Loop> result;
    while (!sides_.empty()) {
      Loop& loop = result.emplace_back();
      for (auto at = sides_.begin(); at != sides_.end();) {
        const CutoutSide next{at->first[1], at->second.after};
        loop.push_back(at->first[0]);
        sides_.erase(at);
        at = sides_.find(next);
      }
    }
    return result;
  }

 private:
  struct Neighbours {
    std::int32_t before, after;
  };

  [[nodiscard]] bool may_be_corner(std::int32_t a, std::int32_t b, std::int32_t c) const {
    const double turn = left_turn(points_[a], points_[b], points_[c]);
    return turn > straight_turn ||
           (turn >= -straight_turn && a != c && drawn_.contains({a, b}) && drawn_.contains({b, c}));
  }

  void link(std::int32_t a, std::int32_t b, std::int32_t c) {
    sides_[{a, b}].after = c;
    sides_[{b, c}].before = a;
  }

  void remove_if_needless(std::int32_t a, std::int32_t b) {
    const Neighbours left = sides_[{a, b}];
    const Neighbours right = sides_[{b, a}];
    if (!may_be_corner(left.before, a, right.after) ||
        !may_be_corner(right.before, b, left.after)) {
      return;
    }
    link(left.before, a, right.after);
    link(right.before, b, left.after);
    sides_.erase({a, b});
    sides_.erase({b, a});
  }

  const std::vector<Vec3d>& points_;
  std::set<CutoutSide> drawn_;
  std::map<CutoutSide, Neighbours> sides_;
};

/// Turns the sides of convex polygons into walls. Sides in line are one wall.
class CutoutWalls {
 public:
  CutoutWalls(const std::vector<Vec3d>& points, const std::vector<Loop>& polygons,
              const Boundsd& box)
      : points_(points), box_(box), axes_(brick_axes(box)) {
    for (const Loop& polygon : polygons) {
      for (std::size_t i = 0; i < polygon.size(); ++i) sides_.push_back(side_of(polygon, i));
    }
    std::ranges::sort(sides_);
    DisjointSets in_line(sides_.size());
    for (const Loop& polygon : polygons) {
      for (std::size_t i = 0; i < polygon.size(); ++i) {
        const Vec3d a = corner(polygon, i);
        const Vec3d b = corner(polygon, i + 1);
        const Vec3d c = corner(polygon, i + 2);
        if (left_turn(a, b, c) > straight_turn || dot(b - a, c - b) < 0) continue;
        in_line.join(number_of(polygon, i), number_of(polygon, i + 1));
      }
    }
    wall_of_ = std::move(in_line).roots();
  }

  [[nodiscard]] std::vector<CellWall> around(const Loop& polygon) const {
    std::vector<CellWall> walls;
    for (std::size_t i = 0; i < polygon.size(); ++i) {
      const std::int32_t wall = wall_of_[number_of(polygon, i)];
      const Vec3d& from = points_[sides_[wall][0]];
      const Vec3d& to = points_[sides_[wall][1]];
      if (is_on_frame(from, to) || std::ranges::count(walls, wall, &CellWall::id) > 0) continue;
      const Vec3d right = normalized(in_space({to.y - from.y, from.x - to.x, 0}));
      const HalfSpace left_of{right, dot(right, box_.low + in_space(from))};
      const bool agrees = dot(to - from, corner(polygon, i + 1) - corner(polygon, i)) > 0;
      walls.push_back({agrees ? left_of : left_of.opposite(), wall});
    }
    return walls;
  }

 private:
  static CutoutSide side_of(const Loop& polygon, std::size_t i) {
    const std::int32_t a = polygon[i % polygon.size()];
    const std::int32_t b = polygon[(i + 1) % polygon.size()];
    return {min(a, b), max(a, b)};
  }

  [[nodiscard]] Vec3d corner(const Loop& polygon, std::size_t i) const {
    return points_[polygon[i % polygon.size()]];
  }

  [[nodiscard]] std::int32_t number_of(const Loop& polygon, std::size_t i) const {
    return static_cast<std::int32_t>(std::ranges::lower_bound(sides_, side_of(polygon, i)) -
                                     sides_.begin());
  }

  [[nodiscard]] Vec3d in_space(const Vec3d& flat) const {
    Vec3d result{};
    result[axes_[0]] = flat.x;
    result[axes_[1]] = flat.y;
    return result;
  }

  [[nodiscard]] bool is_on_frame(const Vec3d& a, const Vec3d& b) const {
    return std::ranges::any_of(std::array{0, 1}, [&](int k) {
      return a[k] == b[k] && (a[k] == 0 || a[k] == box_.size()[axes_[k]]);
    });
  }

  const std::vector<Vec3d>& points_;
  Boundsd box_;
  std::array<int, 2> axes_;
  std::vector<CutoutSide> sides_;
  std::vector<std::int32_t> wall_of_;
};

}  // namespace

std::vector<Cell> cutout_cells(const Boundsd& box, const FractureOptions& options,
                               std::vector<std::string>& warnings) {
  const auto [along, up] = brick_axes(box);
  const Vec3d size{box.size()[along], box.size()[up], 0};
  const Vec3d tile = options.tile ? Vec3d{(*options.tile)[0], (*options.tile)[1], 0} : size;
  const double snap = 1e-3 * min(min(tile.x, tile.y), min(size.x, size.y));
  const LineMap map = map_lines(tiled_lines(options.cutout, tile, size), size, snap);
  constexpr const char* advice =
      "a line must close on itself, or end on another line or on the drawing's edge";
  if (map.regions.size() < 2) {
    throw InputError({}, "the cutout divides nothing",
                     fmt::format("{}; a list of points spans 0 to 1 each way", advice));
  }
  if (map.idle_length > 20 * snap) {
    warnings.push_back(
        fmt::format("{:.3g} m of the cutout's lines divide nothing, and are left out; {}",
                    map.idle_length, advice));
  }
  check_cell_total(static_cast<double>(map.regions.size()), options, "cutout");

  std::vector<Loop> polygons;
  std::vector<std::int32_t> region_of;
  for (std::int32_t region = 0; region < std::ssize(map.regions); ++region) {
    for (Loop& polygon : ConvexDivider(map.points, map.regions[region]).polygons()) {
      polygons.push_back(std::move(polygon));
      region_of.push_back(region);
    }
  }
  const CutoutWalls walls(map.points, polygons, box);
  std::vector<Cell> cells;
  for (std::size_t i = 0; i < polygons.size(); ++i) {
    cells.emplace_back(cell_within(walls.around(polygons[i]), box)).region = region_of[i];
  }
  return cells;
}

}  // namespace kiln
