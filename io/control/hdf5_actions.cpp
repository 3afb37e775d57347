// Actions in a dataset of any HDF5 file, or in the frames of a recording. Both are read as needed.
#include <fmt/format.h>

#include <algorithm>

#include "io/container.h"
#include "io/control/action_table.h"
#include "io/hdf5.h"
#include "io/hdf5_trial.h"
#include "simulate/control/decider.h"

namespace kiln {
namespace {

Hdf5Dataset find_action_dataset(const Hdf5File& file, const Action& action) {
  std::vector<std::string> paths{"actions/" + action.name, action.name, "actions"};
  if (!action.dataset.empty()) paths = {action.dataset.substr(action.dataset.starts_with('/'))};
  for (const std::string& path : paths) {
    const bool is_under_dataset = path.starts_with("actions/") && !file.has_group("actions");
    if (!is_under_dataset && file.has(path) && !file.has_group(path)) return file.dataset(path);
  }
  throw InputError(
      {file.label()}, fmt::format("it has no dataset '{}'", paths.front()),
      fmt::format("name one with 'dataset'; at its top are: {}", fmt::join(file.children(), ", ")));
}

class Hdf5Actions final : public ActionTable {
 public:
  Hdf5Actions(const Input& input, const ActionDemand& demand)
      : input_(input),
        file_(Hdf5File::open(input.path(), input.name())),
        dataset_(find_action_dataset(file_, demand.action)),
        width_(demand.action.width()),
        decimation_(demand.action.decimation),
        is_recording_(file_kind(input) == FileKind::recording),
        rows_(demand.action.slots.size(), [this](auto&&... asked) { read(asked...); }) {
    check_shape(demand.action);
    if (is_recording_) {
      index_episodes(demand);
    } else if (by_episode() && dataset_.rows() < demand.end_episode) {
      throw InputError({input.name()},
                       fmt::format("its dataset has {} episodes, and the run goes up to episode {}",
                                   dataset_.rows(), demand.end_episode - 1),
                       "add more, or drop that axis to give all episodes the same rows");
    } else {
      demand.check_row_count(input.name(), dataset_.extents()[by_episode() ? 1 : 0]);
    }
  }

  std::span<const float> row(std::int64_t episode, std::int64_t step) override {
    return rows_.row(episode, is_recording_ ? step : step / decimation_);
  }
  void forget(std::int64_t episode) override { rows_.forget(episode); }

 private:
  bool by_episode() const { return dataset_.extents().size() == 3; }

  void check_shape(const Action& action) const {
    const Extents& shape = dataset_.extents();
    const std::size_t most_axes = is_recording_ ? 2 : 3;
    const bool fits = shape.size() == 1
                          ? width_ == 1
                          : !shape.empty() && shape.size() <= most_axes && shape.back() == width_;
    if (fits && std::ranges::count(shape, 0) == 0 && dataset_.type().kind != Hdf5Type::text) return;
    throw InputError(
        {input_.name()},
        fmt::format("its dataset of shape [{}] does not fit the action", fmt::join(shape, ", ")),
        fmt::format("'{0}' takes numbers of shape [decisions, {1}] or [episodes, decisions, {1}]",
                    action.name, width_));
  }

  /// A recording's frame k + 1 holds the action of step k.
  void index_episodes(const ActionDemand& demand) {
    episodes_ = file_.read<std::int64_t>("episodes/episode");
    offsets_ = file_.read_offsets("episodes/offset", std::ssize(episodes_), dataset_.rows());
    const auto steps = file_.read<std::int64_t>("episodes/steps", {std::ssize(episodes_)});
    for (std::int64_t episode = demand.first_episode; episode < demand.end_episode; ++episode) {
      const std::size_t row = row_of(episode);
      if (row == episodes_.size() || episodes_[row] != episode) {
        throw InputError({input_.name()}, fmt::format("the recording has no episode {}", episode),
                         "run only the episodes that it has");
      }
      if (offsets_[row + 1] - offsets_[row] - 1 == steps[row]) continue;
      throw InputError({input_.name()}, "the recording does not have a frame for every step",
                       "make one that has, with: kiln replay RUN -o FULL");
    }
  }

  std::size_t row_of(std::int64_t episode) const {
    return std::ranges::lower_bound(episodes_, episode) - episodes_.begin();
  }

  void read(std::int64_t episode, std::int64_t first, std::int64_t count,
            std::vector<float>& rows) const {
    const std::size_t axis = by_episode() ? 1 : 0;
    if (is_recording_) first += offsets_[row_of(episode)] + 1;
    const std::int64_t end =
        is_recording_ ? offsets_[row_of(episode) + 1] : dataset_.extents()[axis];
    if (first >= end) return;
    Extents start(dataset_.extents().size());
    Extents size = dataset_.extents();
    start[0] = episode;
    size[0] = 1;
    start[axis] = first;
    size[axis] = std::min(count, end - first);
    rows.resize(static_cast<std::size_t>(size[axis] * width_));
    dataset_.read_block(start, size, Hdf5Type::of<float>(), rows.data());
    const auto bad = std::ranges::find_if_not(rows, [](float x) { return is_finite(x); });
    if (bad == rows.end()) return;
    throw InputError({input_.name()},
                     fmt::format("row {} of the actions of episode {} holds {}",
                                 first + (bad - rows.begin()) / width_, episode, *bad),
                     "every action must be a finite number");
  }

  Input input_;
  Hdf5File file_;
  Hdf5Dataset dataset_;
  std::int64_t width_;
  std::int64_t decimation_;
  bool is_recording_;
  std::vector<std::int64_t> episodes_;
  std::vector<std::int64_t> offsets_;
  ReadAhead rows_;
};

}  // namespace

std::unique_ptr<ActionTable> open_hdf5_actions(const Input& input, const ActionDemand& demand) {
  try_hdf5_reading(input, [&] {
    const Hdf5Actions trial(input, demand);
    read_through(find_action_dataset(Hdf5File::open(input.path(), input.name()), demand.action));
  });
  return std::make_unique<Hdf5Actions>(input, demand);
}

}  // namespace kiln
