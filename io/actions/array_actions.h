// Actions in an array [decisions, inputs] that all episodes share, or [episodes, decisions,
// inputs].
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "io/actions/action_table.h"
#include "io/hdf5/number_array.h"
#include "simulate/run/decider.h"

namespace kiln {

class ArrayActions : public ActionTable {
 public:
  /// Throws InputError for a shape that does not fit, and for a shared number that is not finite.
  /// One in an episode's own rows is passed on, and ends that episode alone.
  ArrayActions(std::shared_ptr<const NumberArray> array, const std::string& file,
               const ActionDemand& demand);

  std::span<const float> row(std::int64_t episode, std::int64_t step) override {
    return rows_.row(episode, step / decimation_);
  }
  void forget(std::int64_t episode) override { rows_.forget(episode); }

  /// Reads the rows that the run may ask for, and keeps none.
  void read_through(const std::string& file, const ActionDemand& demand) const;

 private:
  bool by_episode() const { return array_->extents().size() == 3; }
  void read(std::int64_t episode, std::int64_t first, std::int64_t count,
            std::vector<float>& rows) const;

  std::shared_ptr<const NumberArray> array_;
  std::int64_t width_;
  std::int64_t decimation_;
  std::int64_t row_count_ = 0;  ///< Of each episode, as far as the run goes.
  ReadAhead rows_;
};

/// Throws InputError unless the array has at most so many axes, and a row fits the action.
void check_action_shape(const Extents& shape, std::size_t most_axes, const std::string& file,
                        const Action& action);

}  // namespace kiln
