// Compares the rows of two runs' channels, which it pairs by path and their items by name.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "simulate/run/difference.h"

namespace kiln {

/// One channel as both runs have it.
struct ChannelPair {
  const Channel* channel = nullptr;  ///< Run A's.
  std::size_t in_a = 0;
  std::size_t in_b = 0;
  std::optional<double> tolerance;  ///< Without one, the bits have to agree.
  const NameList* names = nullptr;  ///< Run A's.
  /// The places in each run's row of the items that both have. A row with no names is one item.
  std::vector<std::pair<std::size_t, std::size_t>> items;
  bool same_items = true;
  std::size_t item_elements = 1;

  /// Whether the rows are alike without a closer look.
  bool same_bytes(const ChannelData& a, const ChannelData& b) const {
    return same_items && a[in_a] == b[in_b];
  }
};

/// Keeps the first and the largest of the differences between items of one channel in one frame.
class ItemDifferences {
 public:
  explicit ItemDifferences(const ChannelPair& pair) : pair_(pair) {}

  void compare(const ChannelData& a, std::size_t item_a, const ChannelData& b, std::size_t item_b);

  /// `place_of` gives the episode, step and name of an item of run A.
  template <class PlaceOf>
  void report(PlaceOf place_of, EpisodeDifferences& found) const {
    for (const std::optional<Finding>& finding : {first_, largest_}) {
      if (finding) found.add(described(place_of(finding->item), *finding), finding->exceeds);
    }
  }

 private:
  struct Finding {
    std::size_t item = 0;
    std::size_t element = 0;
    double a = 0;
    double b = 0;
    double size = 0;
    bool exceeds = false;
  };

  void compare_rotations(std::span<const std::byte> a, std::span<const std::byte> b, Finding at);
  void note(Finding finding);
  Difference described(Difference where, const Finding& finding) const;

  const ChannelPair& pair_;
  std::optional<Finding> first_;
  std::optional<Finding> largest_;
};

class RowComparer {
 public:
  /// The layouts must outlive it.
  RowComparer(const Layout& a, const Layout& b, const Tolerances& tolerances);

  /// Channels and names that one run lacks, and shapes that disagree. No episode or step is set.
  const std::vector<Difference>& mismatches() const { return mismatches_; }

  /// Compares the channels of one cadence. `where` gives the episode and step.
  void compare(Cadence cadence, const ChannelData& a, const ChannelData& b, const Difference& where,
               EpisodeDifferences& found) const;

 private:
  void pair_channel(std::size_t in_a, const Tolerances& tolerances);
  void pair_items(ChannelPair& pair, const NameList& names_b);

  const Layout& a_;
  const Layout& b_;
  std::vector<ChannelPair> pairs_;
  std::vector<std::vector<ChannelPair>> event_groups_;
  /// For each body of run B, its column in run A; past A's last if A lacks it.
  std::vector<std::int32_t> columns_in_a_;
  std::vector<std::string> body_names_;  ///< Run A's, then those of B alone.
  bool same_bodies_ = true;
  std::vector<Difference> mismatches_;
};

/// A difference between things that are not numbers.
Difference text_difference(Difference where, std::string channel, std::string a, std::string b);

}  // namespace kiln
