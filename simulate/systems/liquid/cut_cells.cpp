// Casts the lines between a cell's points and their neighbours against the solids.
//
// A point whose line along axis a meets a surface of normal n, after the share t of a spacing, gets
//
//   extent = (1/2 + (t - 1/2) n_a^2) spacings
//
// on that side. That is exact for a wall along the axes. For any other plane, the points' boxes
// hold the right volume to first order, and it does not jump as the plane passes a point.
#include <algorithm>

#include "simulate/geometry/mesh_walk.h"
#include "simulate/systems/liquid/pool.h"

namespace kiln::liquid {
namespace {

/// From a cell's centre: to the end of a line, to the farthest such end, and to a point [cells].
constexpr double line_reach = 0.75;
constexpr double line_radius = 0.83;
constexpr double point_radius = 0.44;

class CellCutter {
 public:
  CellCutter(const Pool& pool, const Cell& cell)
      : pool_(pool),
        geometry_(pool.w->geometry),
        block_(pool.grid.blocks[cell.block]),
        center_(pool.place_of(cell.at)),
        skin_(max(pool.rest_offset - pool.cell / 4, 0.0)) {}

  /// Returns whether a surface is near, unless the cell is buried.
  bool survey(std::int32_t& buried_in) const {
    bool is_near = false;
    for_solids([&](std::int32_t index, const Solid& solid) {
      if (solid.shape.type == ShapeType::mesh) {
        if (!is_near) for_triangles(solid, [&](const auto&...) { return !(is_near = true); });
        return;
      }
      const double distance = distance_to(solid);
      if (distance < -point_radius) buried_in = index;
      is_near = is_near || distance < line_radius;
    });
    return is_near && buried_in < 0;
  }

  void cut(CutCell& points) const {
    points = {};
    for_solids([&](std::int32_t index, const Solid& solid) {
      if (solid.shape.type != ShapeType::mesh) return cut_convex(index, points);
      for_triangles(solid, [&](const Vec3d(&corners)[3], const Vec3d& normal) {
        cut_triangle(index, corners, normal, points);
        return true;
      });
    });
    for (Point& point : points) {
      if (!point.is_plain) shape_box(point);
    }
  }

 private:
  /// A solid cuts the grid only where it stops all the particles.
  template <class Visit>
  void for_solids(Visit visit) const {
    const Boundsd box = inflated(Boundsd{center_, center_}, line_reach * pool_.cell + skin_);
    for (std::int32_t i = block_.solids.first; i < block_.solids.end(); ++i) {
      const std::int32_t index = pool_.grid.block_solids[i];
      const Solid& solid = pool_.solids[index];
      if ((block_.filters & ~solid.filters) == 0 && overlaps(solid.box, box)) visit(index, solid);
    }
  }

  /// Visits corners and a unit normal along the grid's axes, in cells from the centre.
  template <class Visit>
  void for_triangles(const Solid& solid, Visit visit) const {
    const auto visit_if_near = [&](const Vec3d(&corners)[3]) {
      const Vec3d area = cross(corners[1] - corners[0], corners[2] - corners[0]);
      const Vec3d size = abs(area);
      const double reach = 0.25 * (size.x + size.y + size.z) + 0.5 * max_component(size);
      return !(abs(dot(area, corners[0])) < reach) || visit(corners, normalized(area));
    };
    if (solid.triangle >= 0) {
      const auto [a, b, c] = pool_.soft.corners(solid.triangle, pool_.soft.places);
      const double scale = 1 / pool_.cell;
      visit_if_near({(a - center_) * scale, (b - center_) * scale, (c - center_) * scale});
      return;
    }
    const Vec3d local = solid.frame.to_local(center_);
    const Boundsd box = inflated(Boundsd{local, local}, line_radius * pool_.cell);
    const Mat3d to_cells = solid.frame.rotation * (1 / pool_.cell);
    collide::for_triangles_in(geometry_, solid.shape, {to_float(box.low), to_float(box.high)},
                              [&](const collide::PlacedTriangle& triangle) {
                                Vec3d corners[3];
                                for (int k = 0; k < 3; ++k)
                                  corners[k] = to_cells * (to_double(triangle.corners[k]) - local);
                                return visit_if_near(corners);
                              });
  }

  double distance_to(const Solid& solid) const {
    return (nearest_plane(geometry_, solid.shape, solid.frame.to_local(center_)).distance - skin_) /
           pool_.cell;
  }

  /// The low one of the two points on one of an axis's four lines.
  static int first_point(int axis, int line) {
    return (line & 1) << (axis + 1) % 3 | (line >> 1) << (axis + 2) % 3;
  }

  /// Until shape_box(), Side::extent is the distance to the surface.
  static void add_hit(Point& point, int side, double distance, const Vec3d& normal,
                      std::int32_t solid) {
    // A surface through a point blocks both its sides, so that rounding opens no way round it.
    constexpr double touching = 1e-6;
    Point::Side& own = point.sides[side];
    if (distance < -touching || distance > 0.5 + touching) return;
    if (own.solid >= 0 && own.extent <= distance) return;
    const double facing = normal[side / 2] * sign_of_side(side) > 0 ? -1 : 1;
    point.is_plain = false;
    own = {static_cast<float>(max(distance, 0.0)), solid, 0, to_float(normal * facing)};
  }

  void cut_convex(std::int32_t index, CutCell& points) const {
    const Solid& solid = pool_.solids[index];
    if (distance_to(solid) >= line_radius) return;
    const Mat3d axes = solid.frame.rotation * pool_.cell;
    const Vec3d center = solid.frame.to_local(center_);
    for (int number = 0; number < 8; ++number) {
      Point& point = points[number];
      if (point.closed_by >= 0) continue;
      const Vec3d from = center + transposed_times(axes, to_double(point_offset(number)));
      const Nearest nearest = nearest_plane(geometry_, solid.shape, from);
      const double ahead = nearest.distance - skin_;
      if (ahead <= 0) point.closed_by = index;
      for (int axis = 0; axis < 3 && ahead > 0; ++axis) {
        const double along = 0.5 * dot(nearest.normal, axes[axis]);
        if (ahead > abs(along)) continue;
        const int side = 2 * axis + (along < 0 ? 1 : 0);
        const Vec3d path = axes[axis] * (0.5 * sign_of_side(side));
        Crossing crossing{ahead / abs(along), nearest.normal};
        if (solid.shape.type == ShapeType::plane ||
            enters_convex(geometry_, solid.shape, from, path, skin_, crossing))
          add_hit(point, side, 0.5 * crossing.fraction, solid.frame.rotation * crossing.normal,
                  index);
      }
    }
  }

  static void cut_triangle(std::int32_t solid, const Vec3d (&corners)[3], const Vec3d& normal,
                           CutCell& points) {
    const double height = dot(normal, corners[0]);
    for (int axis = 0; axis < 3; ++axis) {
      if (abs(normal[axis]) < 1e-9) continue;
      const int b = (axis + 1) % 3;
      const int c = (axis + 2) % 3;
      for (int line = 0; line < 4; ++line) {
        const double u = (line & 1) != 0 ? 0.25 : -0.25;
        const double v = (line & 2) != 0 ? 0.25 : -0.25;
        const double rest = height - normal[b] * u - normal[c] * v;
        if (abs(rest) > 1.001 * line_reach * abs(normal[axis])) continue;
        // Two triangles compute the same area for the edge that they share.
        const auto beside = [&](const Vec3d& p, const Vec3d& q) {
          return (p[b] - u) * (q[c] - v) - (p[c] - v) * (q[b] - u);
        };
        const Vec3d areas{beside(corners[0], corners[1]), beside(corners[1], corners[2]),
                          beside(corners[2], corners[0])};
        if (min_component(areas) < 0 && max_component(areas) > 0) continue;
        for (int half = 0; half < 2; ++half) {
          Point& point = points[first_point(axis, line) | half << axis];
          const double ahead = rest / normal[axis] - (half != 0 ? 0.25 : -0.25);
          add_hit(point, 2 * axis + 1, ahead, normal, solid);
          add_hit(point, 2 * axis, -ahead, normal, solid);
        }
      }
    }
  }

  /// A gap that no particle fits into counts as solid.
  void shape_box(Point& point) const {
    const double narrowest = 0.98 * min(2 * pool_.rest_offset / pool_.cell, 0.5);
    for (int axis = 0; axis < 3 && point.closed_by < 0; ++axis) {
      const Point::Side& low = point.sides[2 * axis];
      const Point::Side& high = point.sides[2 * axis + 1];
      if (min(low.solid, high.solid) < 0 || low.extent + high.extent >= narrowest) continue;
      const bool low_moves = pool_.movers.all[pool_.solids[low.solid].mover].is_dynamic;
      point.closed_by = low_moves ? high.solid : low.solid;
    }
    for (int side = 0; side < 6; ++side) {
      Point::Side& own = point.sides[side];
      if (own.solid < 0) continue;
      const float along = own.normal[side / 2];
      own.clearance = own.extent * abs(along);
      own.extent = 0.25F + (own.extent - 0.25F) * along * along;
    }
    for (int axis = 0; axis < 3; ++axis) {
      const float low = point.sides[2 * axis].extent;
      const float high = point.sides[2 * axis + 1].extent;
      point.widths[axis] = low + high;
      point.shift[axis] = (high - low) / 2;
    }
  }

  const Pool& pool_;
  const GeometryView& geometry_;
  const CellBlock& block_;
  Vec3d center_;
  double skin_;  ///< What a large rest offset adds to convex shapes [m].
};

}  // namespace

void cut_cells(Pool& pool) {
  Grid& grid = pool.grid;
  pool.crew.each(count_of(grid.cells), Cost::light, [&](std::int32_t i) {
    Cell& cell = grid.cells[i];
    if (grid.blocks[cell.block].solids.count > 0 && CellCutter(pool, cell).survey(cell.buried_in))
      cell.cut = 0;
  });
  std::int32_t count = 0;
  for (Cell& cell : grid.cells) {
    if (cell.cut == 0) cell.cut = count++;
  }
  if (count > count_of(grid.cuts)) grid.cuts.resize(count);
  pool.crew.each(count_of(grid.cells), Cost::light, [&](std::int32_t i) {
    Cell& cell = grid.cells[i];
    if (cell.cut < 0) return;
    CutCell& points = grid.cuts[cell.cut];
    CellCutter(pool, cell).cut(points);
    if (std::ranges::all_of(points, [](const Point& p) { return p.closed_by >= 0; })) {
      cell.buried_in = points[0].closed_by;
      cell.cut = -1;
    } else if (std::ranges::all_of(points,
                                   [](const Point& p) { return p.is_plain && p.closed_by < 0; })) {
      cell.cut = -1;
    }
  });
}

}  // namespace kiln::liquid
