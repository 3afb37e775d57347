#include "fracture/slices.h"

#include <fmt/core.h>

#include "core/error.h"

namespace kiln {
namespace {

/// The shift and the two tilts together move no point of a plane by half of what the noise leaves
/// free of a slice.
std::vector<HalfSpace> slice_planes(const Boundsd& box, int axis, const FractureOptions& options,
                                    RandomStream& random) {
  const Vec3d size = box.size();
  const int count = options.slices[axis];
  const double room = size[axis] - 2 * options.noise.value_or(0) * count;
  const double play = options.jitter.value_or(0) * 0.16 * room / count;
  std::vector<HalfSpace> planes;
  for (int step = 1; step < count; ++step) {
    Vec3d point = box.center();
    point[axis] = box.low[axis] + size[axis] * step / count + play * random.uniform(-1, 1);
    Vec3d normal{};
    for (int k = 0; k < 3; ++k) {
      normal[k] +=
          k == axis ? 1 : 2 * play / max(size[k], size[axis] / count) * random.uniform(-1, 1);
    }
    normal = normalized(normal);
    planes.push_back({normal, dot(normal, point)});
  }
  return planes;
}

/// The noise on the cuts across one axis, but for its seed.
Noise slice_noise(const Boundsd& box, int axis, const FractureOptions& options,
                  RandomStream& random) {
  constexpr double highest_share = 0.45;
  constexpr double most_facets = 1e6;
  const auto side = [&](int k) { return box.size()[k % 3] / options.slices[k % 3]; };
  const double amplitude = options.noise.value_or(0);
  if (amplitude > highest_share * side(axis)) {
    throw InputError({},
                     fmt::format("noise of {:g} m could make cuts meet that are {:g} m apart",
                                 amplitude, side(axis)),
                     fmt::format("use at most {:.3g}, or fewer slices", 0.44 * side(axis)));
  }
  const double bump =
      options.noise_size.value_or(max(5 * amplitude, max(side(axis + 1), side(axis + 2)) / 3));
  Noise noise{.axis = axis, .amplitude = amplitude, .step = bump / steps_per_bump};
  const double facets = 2 * (side(axis + 1) / noise.step + 2) * (side(axis + 2) / noise.step + 2) *
                        (options.slices[axis] - 1) * options.slices[(axis + 1) % 3] *
                        options.slices[(axis + 2) % 3];
  if (facets > most_facets) {
    throw InputError(
        {},
        fmt::format("the noise needs {:.0f} facets, and the limit is {:.0f}", facets, most_facets),
        "use a larger noise size, or fewer slices");
  }
  // Off the box's sides, and far enough out that nodes count from 0.
  for (int k = 0; k < 3; ++k) noise.origin[k] = box.low[k] - noise.step * random.uniform(1.2, 1.8);
  return noise;
}

/// A wall is named after its axis and the cell below it, which keeps the search for bonds small.
struct SliceGrid {
  std::array<int, 3> counts;

  [[nodiscard]] std::int64_t stride(int axis) const {
    return axis == 0 ? 1 : stride(axis - 1) * counts[axis - 1];
  }
  [[nodiscard]] std::int64_t step(std::int64_t cell, int axis) const {
    return cell / stride(axis) % counts[axis];
  }
};

void roughen(std::vector<Cell>& cells, const Boundsd& box, const FractureOptions& options,
             RandomStream& random) {
  for (Cell& cell : cells) {
    std::vector<CellWall> farthest = cell.walls;
    for (CellWall& wall : farthest) wall.inside.offset += options.noise.value_or(0);
    cell.box = cell_within(std::move(farthest), box).box;
  }
  const SliceGrid grid{options.slices};
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.counts[axis] == 1) continue;
    Noise noise = slice_noise(box, axis, options, random);
    const std::uint64_t first_seed = random.bits();
    for (std::int64_t index = 0; index < std::ssize(cells); ++index) {
      if (grid.step(index, axis) + 1 == grid.counts[axis]) continue;
      Cell& below = cells[index];
      Cell& above = cells[index + grid.stride(axis)];
      noise.seed = first_seed + grid.step(index, axis);
      const auto relief = std::make_shared<const Relief>(noise, merged(below.box, above.box));
      for (Cell* cell : {&below, &above}) {
        for (CellWall& wall : cell->walls) {
          if (wall.id == 3 * index + axis) wall.relief = relief;
        }
      }
    }
  }
}

}  // namespace

std::vector<Cell> slice_cells(const Boundsd& box, const FractureOptions& options,
                              RandomStream& random) {
  std::array<std::vector<HalfSpace>, 3> planes;
  for (int axis = 0; axis < 3; ++axis) planes[axis] = slice_planes(box, axis, options, random);
  const SliceGrid grid{options.slices};
  std::vector<Cell> cells(grid.stride(3));
  for (std::int64_t index = 0; index < std::ssize(cells); ++index) {
    std::vector<CellWall> walls;
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t step = grid.step(index, axis);
      if (step > 0) {
        walls.push_back(
            {planes[axis][step - 1].opposite(), 3 * (index - grid.stride(axis)) + axis});
      }
      if (step + 1 < grid.counts[axis]) walls.push_back({planes[axis][step], 3 * index + axis});
    }
    cells[index] = cell_within(std::move(walls), box);
  }
  if (options.noise.value_or(0) > 0) roughen(cells, box, options, random);
  return cells;
}

}  // namespace kiln
