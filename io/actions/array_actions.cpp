#include "io/actions/array_actions.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/scalar.h"
#include "io/file/child_process.h"

namespace kiln {

void check_action_shape(const Extents& shape, std::size_t most_axes, const std::string& file,
                        const Action& action) {
  const bool fits = shape.size() == 1 ? action.width() == 1
                                      : !shape.empty() && shape.size() <= most_axes &&
                                            shape.back() == action.width();
  if (fits && std::ranges::count(shape, 0) == 0) return;
  throw InputError(
      {file},
      fmt::format("its array of shape [{}] does not fit the action", fmt::join(shape, ", ")),
      fmt::format("'{0}' takes numbers of shape [decisions, {1}] or [episodes, decisions, {1}]",
                  action.name, action.width()));
}

ArrayActions::ArrayActions(std::shared_ptr<const NumberArray> array, const std::string& file,
                           const ActionDemand& demand)
    : array_(std::move(array)),
      width_(demand.action.width()),
      decimation_(demand.action.decimation),
      rows_(demand.action.slots.size(), [this](auto&&... asked) { read(asked...); }) {
  const Extents& shape = array_->extents();
  check_action_shape(shape, 3, file, demand.action);
  if (by_episode() && shape[0] < demand.end_episode) {
    throw InputError({file},
                     fmt::format("its array has {} episodes, and the run goes up to episode {}",
                                 shape[0], demand.end_episode - 1),
                     "add more, or drop that axis to give all episodes the same rows");
  }
  row_count_ = std::min(shape[by_episode() ? 1 : 0], demand.decisions());
  demand.check_row_count(row_count_);
  if (!by_episode()) read_through(file, demand);
}

void ArrayActions::read_through(const std::string& file, const ActionDemand& demand) const {
  constexpr std::int64_t numbers_at_once = 1 << 16;
  constexpr std::size_t bytes_for_a_read = 4096;
  const std::int64_t stride = 1 + numbers_at_once / width_;
  const std::int64_t end = by_episode() ? demand.end_episode : demand.first_episode + 1;
  std::vector<float> rows;
  for (std::int64_t episode = demand.first_episode; episode < end; ++episode) {
    for (std::int64_t first = 0; first < row_count_; first += stride) {
      read(episode, first, stride, rows);
      allow_child_input(bytes_for_a_read + rows.size());
      const auto bad = std::ranges::find_if_not(rows, [](float x) { return is_finite(x); });
      if (by_episode() || bad == rows.end()) continue;
      const std::int64_t at = bad - rows.begin();
      throw InputError({file},
                       fmt::format("row {}, column {} of its array, counted from 0, is {}",
                                   first + at / width_, at % width_, *bad),
                       "all episodes share these rows, so make each number finite");
    }
  }
}

void ArrayActions::read(std::int64_t episode, std::int64_t first, std::int64_t count,
                        std::vector<float>& rows) const {
  if (first >= row_count_) return;
  const std::size_t axis = by_episode() ? 1 : 0;
  Extents size = array_->extents();
  Extents start(size.size());
  start[0] = episode;
  size[0] = 1;
  start[axis] = first;
  size[axis] = std::min(count, row_count_ - first);
  rows.resize(static_cast<std::size_t>(size[axis] * width_));
  array_->read(start, size, rows.data());
}

}  // namespace kiln
