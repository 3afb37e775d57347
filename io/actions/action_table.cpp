#include "io/actions/action_table.h"

#include <fmt/core.h>

#include "io/actions/array_actions.h"
#include "io/actions/npy_array.h"
#include "io/hdf5/hdf5_array.h"

namespace kiln {
namespace {

std::unique_ptr<ActionTable> open_by_content(const Input& input, const ActionDemand& demand) {
  if (input.bytes().starts_with("PK\x03\x04")) {
    throw InputError({input.name()}, "it is a zip archive, as .npz and .xlsx files are",
                     "save the table as CSV, or the array with numpy.save");
  }
  const bool is_npy = input.bytes().starts_with(npy_signature);
  const bool is_hdf5 = !is_npy && has_hdf5_signature(input.bytes());
  const auto refuse_key = [&](const std::string& cause) {
    throw InputError({input.name()}, cause,
                     "give 'dataset' only for an HDF5 file, and 'columns' only for a CSV file");
  };
  if (!is_hdf5 && !demand.action.dataset.empty()) refuse_key("it is not HDF5");
  if (!is_hdf5 && !is_npy) return read_csv_actions(input, demand);
  if (!demand.action.columns.empty())
    refuse_key(fmt::format("it is {}, which has no 'columns'", is_npy ? ".npy" : "HDF5"));
  if (is_hdf5) return open_hdf5_actions(input, demand);
  return std::make_unique<ArrayActions>(open_npy_array(input), input.name(), demand);
}

}  // namespace

void ActionDemand::warn(const std::string& text) const {
  warnings.push_back(fmt::format("action '{}': {}", action.name, text));
}

void ActionDemand::check_row_count(std::int64_t rows) const {
  if (rows >= decisions()) return;
  warn(fmt::format("its file has rows for {} of up to {} decisions, so the last row then holds",
                   rows, decisions()));
}

std::unique_ptr<ActionTable> open_action_table(const std::string& path,
                                               const ActionDemand& demand) {
  const Action& action = demand.action;
  try {
    return open_by_content(Input::with_path(path), demand);
  } catch (const InputError& error) {
    if (error.where.line > 0) throw;
    throw InputError(action.file.where,
                     fmt::format("action '{}': {}: {}", action.name, path, error.cause),
                     error.remedy);
  }
}

}  // namespace kiln
