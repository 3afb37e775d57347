#include "fracture/crumbs.h"

#include <algorithm>
#include <map>

#include "fracture/join.h"

namespace kiln {
namespace {

double least_volume_of(const Piece& piece, double mean_volume) {
  constexpr double crumb_share = 0.02;
  return crumb_share * min(mean_volume, piece.cell_box_volume);
}

/// Smallest first, so crumbs that add up to a fair piece stop there. A piece that is inside out
/// cannot stand alone: with no neighbour, it goes to the largest.
DisjointSets choose_hosts(const std::vector<Piece>& pieces, const Interfaces& interfaces,
                          double mean_volume) {
  std::vector<std::vector<std::pair<std::int32_t, double>>> touching(pieces.size());
  for (const Interface& common : interfaces.shared) {
    const auto [a, b] = pieces_at(common, interfaces);
    if (pieces[a].body != pieces[b].body) continue;
    // Only a whole interface can be welded away, so any other is a last resort.
    const double weight = abs(common.moments.area) * (common.whole ? 1 : 1e-6);
    touching[a].emplace_back(b, weight);
    touching[b].emplace_back(a, weight);
  }
  std::vector<double> volumes;
  std::vector<std::pair<double, std::int32_t>> by_volume;
  for (std::int32_t i = 0; i < std::ssize(pieces); ++i) {
    volumes.push_back(pieces[i].mass.volume);
    by_volume.emplace_back(pieces[i].mass.volume, i);
  }
  std::ranges::sort(by_volume);
  DisjointSets sets(pieces.size());
  for (const auto& entry : by_volume) {
    const double least_volume = least_volume_of(pieces[entry.second], mean_volume);
    for (auto crumb = sets.find(entry.second); volumes[crumb] < least_volume;) {
      std::map<std::int32_t, double> shared;
      for (const auto& [other, area] : touching[crumb]) shared[sets.find(other)] += area;
      if (volumes[crumb] <= 0) shared.try_emplace(sets.find(by_volume.back().second), 0);
      shared.erase(crumb);
      if (shared.empty()) break;
      const std::int32_t host =
          std::ranges::max_element(shared, {}, [](const auto& s) { return s.second; })->first;
      const std::int32_t gone = max(crumb, host);
      sets.join(crumb, host);
      crumb = min(crumb, host);
      volumes[crumb] += volumes[gone];
      touching[crumb].insert(touching[crumb].end(), touching[gone].begin(), touching[gone].end());
    }
  }
  return sets;
}

}  // namespace

std::vector<Piece> merge_crumbs(std::vector<Piece> pieces, double mean_volume, const CutTable& cuts,
                                double tolerance) {
  if (std::ranges::none_of(pieces, [&](const Piece& p) {
        return p.mass.volume < least_volume_of(p, mean_volume);
      })) {
    return pieces;
  }
  const Interfaces interfaces = find_interfaces(pieces, cuts, tolerance);
  DisjointSets sets = choose_hosts(pieces, interfaces, mean_volume);
  return join_pieces(std::move(pieces), interfaces, std::move(sets), tolerance);
}

}  // namespace kiln
