#include "io/hdf5_trial.h"

#include <algorithm>

#include "core/error.h"
#include "io/hdf5_cursor.h"
#include "io/mesh/child_process.h"

namespace kiln {
namespace {

bool has_checksummed_headers(std::string_view bytes) {
  constexpr std::size_t superblock_version_at = 8;
  return bytes.size() > superblock_version_at && bytes.starts_with("\x89HDF") &&
         bytes[superblock_version_at] >= 2;
}

/// Goes on past a refusal, since the real reading may never come to that part.
void read_past_refusal(const std::function<void()>& read) {
  try {
    read();
  } catch (const InputError&) {
    return;
  }
}

}  // namespace

void try_hdf5_reading(const Input& input, const std::function<void()>& read) {
  if (has_checksummed_headers(input.bytes())) return;
  const ChildOutcome outcome = run_in_child_process([&] {
    allow_child_input(input.bytes().size());
    read_past_refusal(read);
    return std::string();
  });
  if (outcome.ending == ChildOutcome::Ending::returned) return;
  throw InputError({input.name()}, "the file is damaged: the HDF5 library crashed or stalled on it",
                   "make or copy it again");
}

void read_through(const Hdf5Dataset& dataset) {
  constexpr std::size_t elements_at_once = 1 << 16;
  if (dataset.row_elements() == 0) return;
  dataset.text("units");
  const bool is_text = dataset.type().kind == Hdf5Type::text;
  Hdf5Cursor cursor(dataset, is_text ? dataset.type() : Hdf5Type::of<float>(), nullptr);
  const auto stride = static_cast<std::int64_t>(1 + elements_at_once / dataset.row_elements());
  std::vector<std::byte> rows;
  for (std::int64_t row = 0; row < dataset.rows(); row += stride) {
    cursor.read(row, std::min(stride, dataset.rows() - row), rows);
    allow_child_input(rows.size() / 16);  // Unpacked data takes time too.
  }
}

void read_through(const Hdf5Group& group) {
  for (const std::string& name : group.children()) {
    read_past_refusal([&] {
      group.has_group(name) ? read_through(group.group(name)) : read_through(group.dataset(name));
    });
  }
}

}  // namespace kiln
