// Keeps each closed cloth at least as large as the liquid in it.
//
// The unknown is a uniform pressure >= 0 in each. Its row is dense, so it stays out of the matrix:
// each Newton step gets the response to the pressures added, through their Schur complement.
#include <utility>

#include "simulate/systems/elastic/island/island.h"

namespace kiln::elastic {
namespace {

struct Bag {
  std::vector<Vec3d> areas;     ///< The volume's gradient at the sub-step's start, by block [m^2].
  std::vector<Vec3d> response;  ///< The step for a unit pressure [m/Pa].
  double lack;                  ///< Of volume at the iterate [m^3].
  double compliance;            ///< The liquid's own [m^3/Pa].
  double pressure = 0;          ///< [Pa]
};

Bag make_bag(const Member& member, const Blocks& blocks) {
  constexpr double bulk_modulus = 1e8;  // Pa. A bag that cannot give must still have an answer.
  const Surface& surface = *member.own.surface;
  const Vec3d* start = &blocks.start[member.first];
  const double first = enclosed_volume(surface, start);
  const double sign = first < 0 ? -1 : 1;
  const double least = member.least_volume;
  Bag bag{.areas = std::vector<Vec3d>(blocks.size()),
          .lack = least - sign * enclosed_volume(surface, &blocks.now[member.first]),
          .compliance = least / bulk_modulus + 1e-300};
  add_point_areas(surface, start, sign, &bag.areas[member.first]);
  return bag;
}

double volume_of(const Bag& bag, const std::vector<Vec3d>& step) {
  double sum = 0;
  for (std::size_t i = 0; i < step.size(); ++i) sum += dot(bag.areas[i], step[i]);
  return sum;
}

}  // namespace

void keep_bag_volumes(Island& island) {
  constexpr int sweeps = 8;
  std::vector<Vec3d>& step = island.s.system.forces;
  std::vector<Bag> bags;
  for (const Member& member : island.members) {
    if (member.least_volume > 0 && std::ranges::count(member.state.tensions, torn) == 0)
      bags.push_back(make_bag(member, island.s.blocks));
  }
  for (int sweep = 0; sweep < (bags.size() > 1 ? sweeps : 1); ++sweep) {
    for (Bag& bag : bags) {
      const double lack = bag.lack - volume_of(bag, step) - bag.compliance * bag.pressure;
      if (bag.response.empty()) {
        if (!(lack > 0)) continue;
        bag.response = std::exchange(step, bag.areas);
        solve_system(island);
        std::swap(step, bag.response);
      }
      const double change =
          max(lack / (volume_of(bag, bag.response) + bag.compliance), -bag.pressure);
      bag.pressure += change;
      for (std::size_t i = 0; i < step.size(); ++i) step[i] += bag.response[i] * change;
    }
  }
}

}  // namespace kiln::elastic
