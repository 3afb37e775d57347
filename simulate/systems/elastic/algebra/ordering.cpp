#include "simulate/systems/elastic/algebra/ordering.h"

#include <numeric>

#include "core/bounds.h"

namespace kiln::elastic {
namespace {

class Dissection {
 public:
  Dissection(const BlockMatrix& matrix, std::span<const std::span<const Vec3d>> layouts,
             Ordering& ordering)
      : layouts_(layouts),
        ordering_(ordering),
        starts_(matrix.size() + 2),
        neighbours_(2 * matrix.entries.size()),
        sides_(matrix.size()) {
    for (const BlockMatrix::Entry& entry : matrix.entries) {
      ++starts_[entry.row + 2];
      ++starts_[entry.column + 2];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (const BlockMatrix::Entry& entry : matrix.entries) {
      neighbours_[starts_[entry.row + 1]++] = entry.column;
      neighbours_[starts_[entry.column + 1]++] = entry.row;
    }
  }

  /// A block with very many neighbours, as a body under a cloth, would spoil every cut.
  void order(Range range) {
    constexpr int most_neighbours = 100;
    std::vector<std::int32_t> blocks(range.count);
    std::iota(blocks.begin(), blocks.end(), range.first);
    const auto dense = std::ranges::stable_partition(blocks, [&](std::int32_t block) {
      return starts_[block + 1] - starts_[block] <= most_neighbours;
    });
    split({blocks.begin(), dense.begin()});
    ordering_.append({dense.begin(), dense.end()});
  }

 private:
  enum Side : std::uint8_t { outside, low, high };

  struct Cut {
    const Vec3d* places = nullptr;  ///< Null for a cut by number.
    int axis = 0;
    double median = 0;
    Side separating = high;  ///< The side whose border is the separator.
    double cost = 1e300;
  };

  std::size_t mark_sides(std::span<const std::int32_t> blocks, const Cut& cut) {
    std::size_t lows = 0;
    for (const std::int32_t block : blocks) {
      const bool is_low =
          (cut.places != nullptr ? cut.places[block][cut.axis] : block) < cut.median;
      sides_[block] = is_low ? low : high;
      lows += is_low ? 1 : 0;
    }
    return lows;
  }

  bool is_on_border(std::int32_t block) const {
    const int other = low + high - sides_[block];
    for (std::int32_t i = starts_[block]; i < starts_[block + 1]; ++i) {
      if (sides_[neighbours_[i]] == other) return true;
    }
    return false;
  }

  void try_cut(std::span<const std::int32_t> blocks, Cut cut, Cut& best) {
    keys_.clear();
    for (const std::int32_t block : blocks) keys_.push_back(cut.places[block][cut.axis]);
    const auto middle = keys_.begin() + std::ssize(keys_) / 2;
    std::ranges::nth_element(keys_, middle);
    cut.median = *middle;
    const auto lows = static_cast<double>(mark_sides(blocks, cut));
    const auto count = static_cast<double>(blocks.size());
    if (lows < 0.2 * count) return;
    double borders[3] = {};
    for (const std::int32_t block : blocks) borders[sides_[block]] += is_on_border(block) ? 1 : 0;
    cut.separating = borders[low] < borders[high] ? low : high;
    cut.cost = (borders[cut.separating] + 0.1) / (lows * (count - lows));
    if (cut.cost < best.cost) best = cut;
  }

  Cut best_cut(std::span<const std::int32_t> blocks) {
    constexpr std::size_t least_for_all_axes = 100;
    Cut best{.median = static_cast<double>(blocks[blocks.size() / 2])};
    for (const std::span<const Vec3d> places : layouts_) {
      Boundsd box = Boundsd::empty();
      for (const std::int32_t block : blocks) box = merged(box, places[block]);
      const double least =
          max_component(box.size()) * (blocks.size() < least_for_all_axes ? 0.99 : 0.4);
      for (int axis = 0; axis < 3; ++axis) {
        if (box.size()[axis] > least) try_cut(blocks, {places.data(), axis}, best);
      }
      if (blocks.size() < least_for_all_axes && best.places != nullptr) break;
    }
    return best;
  }

  /// The blocks are in rising order, and each part stays so.
  void split(std::span<std::int32_t> blocks) {
    constexpr std::size_t leaf_blocks = 9;
    if (blocks.size() <= leaf_blocks) return ordering_.append(blocks);
    const Cut cut = best_cut(blocks);
    mark_sides(blocks, cut);
    for (std::vector<std::int32_t>& part : parts_) part.clear();
    for (const std::int32_t block : blocks) {
      const bool separates = sides_[block] == cut.separating && is_on_border(block);
      parts_[separates ? 2 : sides_[block] - low].push_back(block);
    }
    for (const std::int32_t block : blocks) sides_[block] = outside;
    auto next = blocks.begin();
    for (const std::vector<std::int32_t>& part : parts_) next = std::ranges::copy(part, next).out;
    const std::size_t lows = parts_[0].size();
    const std::size_t highs = parts_[1].size();
    split(blocks.first(lows));
    split(blocks.subspan(lows, highs));
    ordering_.append(blocks.subspan(lows + highs));
  }

  std::span<const std::span<const Vec3d>> layouts_;
  Ordering& ordering_;
  std::vector<std::int32_t> starts_, neighbours_;
  std::vector<Side> sides_;
  std::vector<double> keys_;
  std::vector<std::int32_t> parts_[3];
};

}  // namespace

void Ordering::append(std::span<const std::int32_t> supernode) {
  if (supernode.empty()) return;
  blocks.insert(blocks.end(), supernode.begin(), supernode.end());
  ends.push_back(static_cast<std::int32_t>(blocks.size()));
}

void dissect(const BlockMatrix& matrix, std::span<const Range> ranges,
             std::span<const std::span<const Vec3d>> layouts, Ordering& ordering) {
  Dissection dissection(matrix, layouts, ordering);
  for (const Range range : ranges) dissection.order(range);
}

}  // namespace kiln::elastic
