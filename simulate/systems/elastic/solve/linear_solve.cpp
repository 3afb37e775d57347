// Keeps an island's factor in step with its matrix. The order of elimination changes the rounding,
// so it follows from the present step alone, however much of it is kept from the last.
#include <numeric>
#include <utility>

#include "simulate/systems/elastic/island/island.h"

namespace kiln::elastic {
namespace {

/// The members lie side by side, so that a cut may part them. Bodies are where they are.
std::vector<Vec3d> rest_layout(const Island& island) {
  std::vector<Vec3d> places;
  double end = 0;
  for (const Member& member : island.members) {
    const auto [least, most] = std::ranges::minmax(member.own.rest, {}, &Vec3d::x);
    for (const Vec3d& place : member.own.rest) places.push_back(place + Vec3d{end - least.x, 0, 0});
    end += 1.1 * (most.x - least.x);
  }
  return places;
}

/// Orders all blocks anew, since contacts join nodes that the elements keep apart.
void order_with_contacts(Island& island) {
  std::vector<Vec3d> rest = rest_layout(island);
  std::vector<Vec3d> present(island.s.blocks.start.begin(),
                             island.s.blocks.start.begin() + island.unknowns);
  for (const Member& member : island.members) {
    for (std::int32_t i = member.own.nodes; i < member.own.blocks(); ++i)
      present[member.first + i] = present[member.first + i - member.own.nodes];
  }
  for (std::int32_t block = island.own_blocks; block < island.unknowns; block += 2)
    present[block + 1] = present[block];
  rest.insert(rest.end(), present.begin() + island.own_blocks, present.end());
  const std::span<const Vec3d> layouts[2] = {rest, present};
  const Range all{0, island.unknowns};
  island.factor.ordering = {};
  dissect(island.s.system.matrix, {&all, 1}, layouts, island.factor.ordering);
}

void analyse_if_changed(Island& island) {
  constexpr std::int32_t most_last_blocks = 48;
  Factor& factor = island.factor;
  const BlockMatrix& matrix = island.s.system.matrix;
  const auto added = std::span(matrix.entries).subspan(matrix.kept_count());
  const bool has_many_bodies = island.unknowns - island.own_blocks > most_last_blocks;
  const auto joining =
      static_cast<std::size_t>(std::ranges::count_if(added, [&](const BlockMatrix::Entry& entry) {
        return entry.row < island.own_blocks || has_many_bodies;
      }));
  const std::size_t tolerated = factor.ordered_entries + factor.ordered_entries / 4 + 8;
  if (joining > tolerated || (has_many_bodies && factor.ordered_entries == 0)) {
    order_with_contacts(island);
    factor.ordered_entries = joining + 1;
  } else if (factor.analysed_size == matrix.size() && std::ranges::equal(added, factor.analysed)) {
    return;
  } else if (factor.ordered_entries == 0) {
    factor.ordering = factor.own_ordering;
    std::vector<std::int32_t> bodies(island.unknowns - island.own_blocks);
    std::iota(bodies.begin(), bodies.end(), island.own_blocks);
    factor.ordering.append(bodies);
  }
  factor.cholesky.analyse(matrix, factor.ordering);
  factor.analysed.assign(added.begin(), added.end());
  factor.analysed_size = matrix.size();
}

void declare_elements(const Member& member, LinearSystem& system) {
  const auto declare = [&](std::span<const std::int32_t> blocks) {
    for (const std::int32_t row : blocks) {
      for (const std::int32_t column : blocks)
        system.add(member.first + row, member.first + column, {});
    }
  };
  const Deformable& own = member.own;
  for (const Edge& edge : own.cloth.edges) declare(edge.nodes);
  for (std::size_t i = 0; own.cloth.has_hinge_matrix && i < own.cloth.hinges.size(); ++i)
    declare(own.cloth.hinges[i].nodes);
  for (const Cell& cell : own.solid.cells) declare(std::span(cell.nodes).first(cell.count));
  for (std::int32_t i = 0; i < std::ssize(own.rod.lengths); ++i)
    declare(std::array{i, i + 1, own.nodes + i});
  for (const Bend& bend : own.rod.bends)
    declare(std::array{own.nodes + bend.segment, own.nodes + bend.segment + 1});
}

}  // namespace

void prepare_factor(Island& island) {
  Factor& factor = island.factor;
  LinearSystem& system = island.s.system;
  if (factor.own_ordering.blocks.empty()) {
    system.matrix.reset(island.own_blocks);
    system.fixed = island.s.blocks.fixed.data();
    std::vector<Range> ranges;
    for (const Member& member : island.members) {
      declare_elements(member, system);
      ranges.push_back({member.first, member.own.blocks()});
    }
    system.matrix.keep_pattern();
    const std::vector<Vec3d> rest = rest_layout(island);
    const std::span<const Vec3d> layout = rest;
    dissect(system.matrix, ranges, {&layout, 1}, factor.own_ordering);
  }
  system.matrix.reset(island.unknowns);
  if (std::exchange(factor.ordered_entries, 0) > 0) factor.analysed_size = -1;
}

bool factor_matrix(Island& island) {
  BlockMatrix& matrix = island.s.system.matrix;
  for (std::int32_t block = 0; block < island.own_blocks; ++block) {
    if (island.s.blocks.fixed[block] != 0) matrix.diagonal[block] = Mat3d::identity();
  }
  analyse_if_changed(island);
  return island.factor.cholesky.factor(matrix, *island.kernels, island.crew);
}

void solve_system(Island& island) {
  std::vector<Vec3d>& forces = island.s.system.forces;
  for (std::size_t block = 0; block < forces.size(); ++block) {
    if (island.s.blocks.fixed[block] != 0) forces[block] = {};
  }
  island.factor.cholesky.solve(forces, *island.kernels);
}

}  // namespace kiln::elastic
