// What comparing two runs finds.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "simulate/engine/channel.h"

namespace kiln {

/// Absolute. With none given, runs are compared bit by bit.
struct Tolerances {
  struct ForChannels {
    std::string pattern;  ///< As names_channel() takes it. The last that matches holds.
    double tolerance = 0;
  };

  std::optional<double> overall;
  std::vector<ForChannels> by_channel;

  bool bitwise() const { return !overall && by_channel.empty(); }
  double of(const Channel& channel) const;
};

struct Difference {
  using Value = std::variant<double, std::string>;

  std::int64_t episode = 0;
  std::int64_t step = 0;
  std::string channel;
  std::string name;       ///< Of the body or joint; of both bodies for a contact.
  std::string component;  ///< Such as "z", or "17" for an index.
  Value a;
  Value b;
  /// In `units`; an angle for orientations, and infinite where the values are not both numbers.
  double size = 0;
  std::string units;
};

/// The largest difference in each channel, over the steps since the point before.
struct GrowthPoint {
  std::int64_t step = 0;
  std::map<std::string, double> sizes;
};

/// What one episode's comparison has found so far.
class EpisodeDifferences {
 public:
  /// `exceeds` says that it is beyond the tolerance. Of those at one step, the earliest added is
  /// the first.
  void add(const Difference& difference, bool exceeds);
  /// Ends a frame. Growth is sampled at doubling distances from the first difference.
  void close_step(std::int64_t step);

  std::optional<Difference> first;
  std::map<std::string, Difference> largest;  ///< By channel, within the tolerance or not.
  std::vector<GrowthPoint> growth;

 private:
  std::map<std::string, double> step_sizes_;
  std::int64_t window_end_ = -1;
};

struct Comparison {
  /// The result does not depend on the order in which episodes are added.
  void add(const EpisodeDifferences& episode);

  bool equal() const { return !first; }
  /// Among the differences between numbers, whatever their units.
  const Difference* largest_of_all() const;

  std::optional<Difference> first;
  std::map<std::string, Difference> largest;
  std::vector<GrowthPoint> growth;  ///< Of the episode with the first difference.
  std::int64_t episodes = 0;
  std::int64_t differing_episodes = 0;
  std::int64_t frames = 0;
};

}  // namespace kiln
