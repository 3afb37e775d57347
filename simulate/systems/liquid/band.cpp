// The cells in use: those with particles, and a layer around them.
#include "simulate/systems/liquid/pool.h"

namespace kiln::liquid {
namespace {

/// A particle beyond this many cells from the origin counts as being at that distance.
constexpr double farthest_cell = 1e9;

Index3 block_at(const Index3& cell) { return {cell.x >> 2, cell.y >> 2, cell.z >> 2}; }

int bit_of_cell(const Index3& cell) { return (cell.x & 3) | (cell.y & 3) << 2 | (cell.z & 3) << 4; }

Index3 cell_holding(const Pool& pool, const Vec3d& position, Vec3f& offset) {
  const Vec3d scaled = (position - pool.origin) * (1 / pool.cell);
  const auto lower = [](double x, float& rest) {
    x = clamp(x, -farthest_cell, farthest_cell);
    const auto whole = static_cast<std::int32_t>(x);
    const std::int32_t floor = whole - (x < whole ? 1 : 0);
    rest = static_cast<float>(x - floor - 0.5);
    return floor;
  };
  return {lower(scaled.x, offset.x), lower(scaled.y, offset.y), lower(scaled.z, offset.z)};
}

/// Marks the cells of all but the particles that are too few to wet any node. Those just fly. Until
/// number_cells(), CellBlock::numbers counts particles.
void mark_crowded_cells(Pool& pool) {
  constexpr std::int32_t most_lone = 3;
  Grid& grid = pool.grid;
  for (Marker& marker : pool.markers) {
    CellBlock& own = grid.blocks[marker.block];
    const std::uint64_t bit = std::uint64_t{1} << bit_of_cell(marker.at);
    std::int32_t count = (own.cells & bit) != 0 ? most_lone + 1 : 0;
    const CellBlock* block = &own;
    Index3 held = own.at;
    for (int k = 0; k < 27 && count <= most_lone; ++k) {
      const Index3 at =
          marker.at + Index3{(k + 1) % 3 - 1, (k / 3 + 1) % 3 - 1, (k / 9 + 1) % 3 - 1};
      if (!(block_at(at) == held)) {
        held = block_at(at);
        const std::int32_t found =
            held == own.at ? marker.block : grid.table.find(grid.blocks, held);
        block = found < 0 ? nullptr : &grid.blocks[found];
      }
      if (block != nullptr) count += block->numbers[bit_of_cell(at)];
    }
    marker.is_lone = count <= most_lone;
    if (!marker.is_lone) own.cells |= bit;
  }
}

void dilate(Grid& grid) {
  constexpr std::uint64_t low_layers[3] = {0x1111111111111111, 0x000f000f000f000f, 0xffff};
  std::vector<std::pair<std::uint64_t, std::uint64_t>> before;
  for (int axis = 0; axis < 3; ++axis) {
    const int step = 1 << (2 * axis);
    const std::uint64_t low = low_layers[axis];
    const std::uint64_t high = low << (3 * step);
    before.clear();
    for (const CellBlock& block : grid.blocks) before.emplace_back(block.cells, block.filters);
    for (std::size_t i = 0; i < before.size(); ++i) {
      const std::uint64_t cells = before[i].first;
      const auto spill = [&](int sign, std::uint64_t spilled) {
        if (spilled == 0) return;
        Index3 at = grid.blocks[i].at;
        at[axis] += sign;
        const std::int32_t other = grid.table.find_or_add(grid.blocks, at);
        grid.blocks[other].cells |= spilled;
        grid.blocks[other].filters |= before[i].second;
      };
      grid.blocks[i].cells |= (cells & ~high) << step | (cells & ~low) >> step;
      spill(1, (cells & high) >> (3 * step));
      spill(-1, (cells & low) << (3 * step));
    }
  }
}

/// Adds the cells around each dynamic body that is small or lies on another, since walls.cpp needs
/// its whole surface. Returns whether that took more blocks.
bool cover_bodies(Pool& pool) {
  constexpr double most_cells_when_free = 1000;
  constexpr double most_cells = 60000;
  Grid& grid = pool.grid;
  std::vector<Boundsd> boxes(pool.movers.all.size(), Boundsd::empty());
  for (const Solid& solid : pool.solids) {
    if (pool.movers.all[solid.mover].is_dynamic && solid.triangle < 0)
      boxes[solid.mover] = merged(boxes[solid.mover], solid.box);
  }
  const std::size_t blocks = grid.blocks.size();
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    Mover& mover = pool.movers.all[i];
    mover.is_covered = false;
    if (boxes[i].low.x > boxes[i].high.x) continue;
    Vec3f unused;
    const Boundsd box = inflated(boxes[i], 1.05 * pool.cell);
    const Index3 low = cell_holding(pool, box.low, unused);
    const Index3 high = cell_holding(pool, box.high, unused);
    const Vec3d size = to_double(high) - to_double(low) + Vec3d{1, 1, 1};
    if (size.x * size.y * size.z > (mover.gap < pool.cell ? most_cells : most_cells_when_free))
      continue;
    mover.is_covered = true;
    for (Index3 at = low; at.z <= high.z; ++at.z) {
      for (at.y = low.y; at.y <= high.y; ++at.y) {
        for (at.x = low.x; at.x <= high.x; ++at.x) {
          const std::int32_t block = grid.table.find_or_add(grid.blocks, block_at(at));
          grid.blocks[block].cells |= std::uint64_t{1} << bit_of_cell(at);
        }
      }
    }
  }
  return grid.blocks.size() > blocks;
}

void number_cells(Pool& pool) {
  Grid& grid = pool.grid;
  grid.cells.clear();
  for (std::int32_t index = 0; index < count_of(grid.blocks); ++index) {
    CellBlock& block = grid.blocks[index];
    block.numbers.fill(-1);
    for (int bit = 0; bit < 64 && block.cells >> bit != 0; ++bit) {
      block.numbers[bit] = (block.cells >> bit & 1) != 0 ? count_of(grid.cells) : -1;
      if (block.numbers[bit] >= 0)
        grid.cells.push_back({block.at * 4 + Index3{bit & 3, bit >> 2 & 3, bit >> 4}, index});
    }
  }
  pool.crew.each(count_of(grid.blocks), Cost::heavy, [&](std::int32_t index) {
    const CellBlock& block = grid.blocks[index];
    for (int side = 0; side < 6 && block.cells != 0; ++side) {
      Index3 step{};
      step[side / 2] = side % 2 == 0 ? -1 : 1;
      const std::int32_t beside = grid.table.find(grid.blocks, block.at + step);
      for (const std::int32_t number : block.numbers) {
        if (number < 0) continue;
        const Index3 at = grid.cells[number].at + step;
        const std::int32_t holder = block_at(at) == block.at ? index : beside;
        grid.cells[number].next[side] =
            holder < 0 ? -1 : grid.blocks[holder].numbers[bit_of_cell(at)];
      }
    }
  });
}

}  // namespace

void BlockTable::clear(std::vector<CellBlock>& blocks) {
  blocks.clear();
  slots_.assign(max(slots_.size(), std::size_t{64}), -1);
}

std::size_t BlockTable::slot_for(const std::vector<CellBlock>& blocks, const Index3& at) const {
  const auto mixed = [](std::int32_t x, std::uint64_t odd) {
    return static_cast<std::uint32_t>(x) * odd;
  };
  std::size_t slot = (mixed(at.x, 0x9e3779b97f4a7c15) + mixed(at.y, 0xc2b2ae3d27d4eb4f) +
                      mixed(at.z, 0x165667b19e3779f9)) >>
                     40;
  for (;; ++slot) {
    slot &= slots_.size() - 1;
    if (slots_[slot] < 0 || blocks[slots_[slot]].at == at) return slot;
  }
}

std::int32_t BlockTable::find(const std::vector<CellBlock>& blocks, const Index3& at) const {
  return slots_[slot_for(blocks, at)];
}

std::int32_t BlockTable::find_or_add(std::vector<CellBlock>& blocks, const Index3& at) {
  if (const std::int32_t found = find(blocks, at); found >= 0) return found;
  if (4 * blocks.size() >= slots_.size()) {
    slots_.assign(4 * slots_.size(), -1);
    for (std::int32_t i = 0; i < count_of(blocks); ++i) slots_[slot_for(blocks, blocks[i].at)] = i;
  }
  slots_[slot_for(blocks, at)] = count_of(blocks);
  blocks.push_back({.at = at});
  return count_of(blocks) - 1;
}

std::int32_t Grid::find_cell(const Index3& at) const {
  const std::int32_t block = table.find(blocks, block_at(at));
  return block < 0 ? -1 : blocks[block].numbers[bit_of_cell(at)];
}

std::int32_t node_at(const Pool& pool, const Vec3d& position, Vec3f& offset) {
  const std::int32_t cell = pool.grid.find_cell(cell_holding(pool, position, offset));
  return cell < 0 ? -1 : find_node(pool.grid, cell, offset);
}

void mark_particles(Pool& pool) {
  Grid& grid = pool.grid;
  grid.table.clear(grid.blocks);
  std::int32_t block = -1;
  for (Marker& marker : pool.markers) {
    marker.at = cell_holding(pool, marker.start, marker.offset);
    if (block < 0 || !(grid.blocks[block].at == block_at(marker.at)))
      block = grid.table.find_or_add(grid.blocks, block_at(marker.at));
    marker.block = block;
    ++grid.blocks[block].numbers[bit_of_cell(marker.at)];
    grid.blocks[block].filters |= std::uint64_t{1} << pool.sets[marker.set].filter;
  }
}

void lay_band(Pool& pool) {
  mark_particles(pool);
  mark_crowded_cells(pool);
  dilate(pool.grid);
  if (pool.tension > 0) dilate(pool.grid);  // Curvature needs a wider stencil.
  gather_solids(pool);
  find_rows(pool);
  if (cover_bodies(pool)) gather_solids(pool);
  find_rows(pool);
  number_cells(pool);
}

void find_homes(Pool& pool) {
  pool.crew.each(count_of(pool.markers), Cost::light, [&](std::int32_t i) {
    Marker& marker = pool.markers[i];
    const std::int32_t cell = pool.grid.blocks[marker.block].numbers[bit_of_cell(marker.at)];
    marker.node = marker.is_lone ? -1 : find_node(pool.grid, cell, marker.offset);
  });
}

}  // namespace kiln::liquid
