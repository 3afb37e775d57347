#include "io/control/action_table.h"

#include <fmt/core.h>

namespace kiln {

void ActionDemand::check_row_count(const std::string& file, std::int64_t rows) const {
  const std::int64_t decisions = (steps + action.decimation - 1) / action.decimation;
  if (rows >= decisions) return;
  warnings.push_back(
      fmt::format("{} has rows for {} of up to {} decisions, so action '{}' then holds the last",
                  file, rows, decisions, action.name));
}

std::unique_ptr<ActionTable> open_action_table(const std::string& path,
                                               const ActionDemand& demand) {
  const Action& action = demand.action;
  try {
    const Input input = Input::with_path(path);
    // Other programs may put a block of their own before the signature, as MATLAB does.
    const bool is_hdf5 = input.bytes().substr(0, 4096).find("\x89HDF\r\n") != std::string::npos;
    if (is_hdf5 ? !action.columns.empty() : !action.dataset.empty()) {
      throw InputError({path}, is_hdf5 ? "it is HDF5, which has no 'columns'" : "it is not HDF5",
                       "give 'dataset' for an HDF5 file, and 'columns' for a CSV file");
    }
    return is_hdf5 ? open_hdf5_actions(input, demand) : read_csv_actions(input, demand);
  } catch (const InputError& error) {
    if (error.where.line > 0) throw;
    throw InputError(action.file.where,
                     fmt::format("action '{}': {}: {}", action.name, path, error.cause),
                     error.remedy);
  }
}

}  // namespace kiln
