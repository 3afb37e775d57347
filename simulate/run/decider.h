// Where the decisions that a scene does not hold come from: files, a controller or a recording.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <functional>
#include <span>
#include <unordered_map>
#include <vector>

#include "simulate/run/run.h"

namespace kiln {

/// An episode that waits for a decision.
struct DecisionRequest {
  std::int64_t episode = 0;
  std::int64_t step = 0;
  std::int64_t index = 0;           ///< Among the episode's decisions.
  const EpisodeEnd* end = nullptr;  ///< Set if it ends here anyway, so that no action follows.
  std::vector<double> observations;
  std::vector<float> decision;  ///< As Controls lays it out. It comes filled, to change nothing.

  /// Once it is answered: whether the episode asks no other. A number that is not finite makes it
  /// invalid.
  bool is_last() const {
    return end != nullptr || decision.back() != 0 ||
           !std::ranges::all_of(decision, [](float x) { return is_finite(x); });
  }
};

class Decider {
 public:
  virtual ~Decider() = default;

  /// One thread calls it at a time. Once `stop` is set, it should not wait for long.
  virtual void decide(std::span<DecisionRequest* const> requests,
                      const std::atomic<bool>& stop) = 0;
};

/// Episodes take turns to ask for one row each. This reads each one's rows a few at a time.
class ReadAhead {
 public:
  /// Gives up to `count` rows from `first` on; none only past the episode's last.
  using Read = std::function<void(std::int64_t episode, std::int64_t first, std::int64_t count,
                                  std::vector<float>& rows)>;

  ReadAhead(std::size_t width, Read read) : width_(width), read_(std::move(read)) {}

  /// Empty past the last row.
  std::span<const float> row(std::int64_t episode, std::int64_t index);
  void forget(std::int64_t episode) { windows_.erase(episode); }

 private:
  struct Window {
    std::int64_t first = 0;
    std::vector<float> rows;
  };

  std::size_t width_;
  Read read_;
  std::unordered_map<std::int64_t, Window> windows_;
};

}  // namespace kiln
