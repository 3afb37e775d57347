// Actions in a dataset of any HDF5 file, or in the frames of a recording. Both are read as needed.
#include <fmt/format.h>

#include <algorithm>

#include "io/actions/array_actions.h"
#include "io/container/container.h"
#include "io/file/child_process.h"
#include "io/hdf5/hdf5_array.h"
#include "io/hdf5/hdf5_trial.h"

namespace kiln {
namespace {

std::shared_ptr<const Hdf5Array> open_action_dataset(const Input& input, const Action& action) {
  std::vector<std::string> paths{"actions/" + action.name, action.name, "actions"};
  if (!action.dataset.empty()) paths = {action.dataset};
  return std::make_shared<const Hdf5Array>(input, paths);
}

class DatasetActions final : public ArrayActions {
 public:
  DatasetActions(const std::shared_ptr<const Hdf5Array>& array, const std::string& file,
                 const ActionDemand& demand)
      : ArrayActions(array, file, demand), linked_files_(array->linked_files()) {}

  std::vector<std::string> linked_files() const override { return linked_files_; }

 private:
  std::vector<std::string> linked_files_;
};

/// A recording's frame k + 1 holds the action of step k.
class RecordedActions final : public ActionTable {
 public:
  RecordedActions(const Input& input, const ActionDemand& demand)
      : file_(open_container(input, FileKind::recording)),
        array_(open_action_dataset(input, demand.action)),
        width_(demand.action.width()),
        rows_(demand.action.slots.size(), [this](auto&&... asked) { read(asked...); }) {
    check_action_shape(array_->extents(), 2, input.name(), demand.action);
    episodes_ = file_.read<std::int64_t>("episodes/episode");
    offsets_ = file_.read_offsets("episodes/offset", std::ssize(episodes_), array_->extents()[0]);
    const auto steps = file_.read<std::int64_t>("episodes/steps", {std::ssize(episodes_)});
    for (std::int64_t episode = demand.first_episode; episode < demand.end_episode; ++episode) {
      const std::size_t row = row_of(episode);
      if (row == episodes_.size() || episodes_[row] != episode) {
        throw InputError({input.name()}, fmt::format("the recording has no episode {}", episode),
                         "run only the episodes that it has");
      }
      if (offsets_[row + 1] - offsets_[row] - 1 == steps[row]) continue;
      throw InputError({input.name()}, "the recording does not have a frame for every step",
                       "make one that has, with: kiln replay RUN -o FULL");
    }
  }

  std::span<const float> row(std::int64_t episode, std::int64_t step) override {
    return rows_.row(episode, step);
  }
  void forget(std::int64_t episode) override { rows_.forget(episode); }

 private:
  std::size_t row_of(std::int64_t episode) const {
    return std::ranges::lower_bound(episodes_, episode) - episodes_.begin();
  }

  void read(std::int64_t episode, std::int64_t first, std::int64_t count,
            std::vector<float>& rows) const {
    Extents size = array_->extents();
    Extents start(size.size());
    start[0] = offsets_[row_of(episode)] + 1 + first;
    size[0] = std::min(count, offsets_[row_of(episode) + 1] - start[0]);
    if (size[0] <= 0) return;
    rows.resize(static_cast<std::size_t>(size[0] * width_));
    array_->read(start, size, rows.data());
  }

  Hdf5File file_;
  std::shared_ptr<const Hdf5Array> array_;
  std::int64_t width_;
  std::vector<std::int64_t> episodes_;
  std::vector<std::int64_t> offsets_;
  ReadAhead rows_;
};

}  // namespace

std::unique_ptr<ActionTable> open_hdf5_actions(const Input& input, const ActionDemand& demand) {
  if (file_kind(input) == FileKind::recording)
    return std::make_unique<RecordedActions>(input, demand);
  const auto open = [&] {
    return std::make_unique<DatasetActions>(open_action_dataset(input, demand.action), input.name(),
                                            demand);
  };
  try_hdf5_reading(input, [&] {
    allow_child_input(input.bytes().size());
    open()->read_through(input.name(), demand);
  });
  return open();
}

}  // namespace kiln
