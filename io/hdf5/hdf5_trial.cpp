#include "io/hdf5/hdf5_trial.h"

#include <algorithm>
#include <exception>

#include "core/error.h"
#include "io/file/child_process.h"
#include "io/hdf5/hdf5_cursor.h"
#include "io/hdf5/hdf5_library.h"

namespace kiln {
namespace {

/// Goes on past a refusal, since the real reading may never come to that part.
void read_past_refusal(const std::function<void()>& read) {
  try {
    read();
  } catch (const InputError&) {
    return;
  }
}

/// A child that is forked while another thread is in the library would wait for its lock for ever.
/// The library offers no way to take that lock, but holds it during a callback.
void while_holding_hdf5_lock(const std::function<void()>& work) {
  struct Call {
    const std::function<void()>& work;
    std::exception_ptr failure;
  } call{work, nullptr};
  const auto run_once = [](hid_t, const char*, void* context) -> herr_t {
    Call& asked = *static_cast<Call*>(context);
    try {
      asked.work();
    } catch (...) {
      asked.failure = std::current_exception();
    }
    return 1;
  };
  prepare_hdf5();
  H5Piterate(Hdf5Id(H5Pcreate(H5P_FILE_ACCESS)), nullptr, run_once, &call);
  if (call.failure) std::rethrow_exception(call.failure);
}

void read_attribute_texts(const Hdf5Object& object) {
  constexpr std::size_t bytes_for_an_object = 4096;
  allow_child_input(bytes_for_an_object);
  for (const std::string& name : object.attributes()) {
    read_past_refusal([&] {
      if (object.has_text(name)) object.text(name);
    });
  }
}

void read_every_row(const Hdf5Dataset& dataset) {
  constexpr std::size_t elements_at_once = 1 << 16;
  if (dataset.row_elements() == 0) return;
  const bool is_text = dataset.type().kind == Hdf5Type::text;
  Hdf5Cursor cursor(dataset, is_text ? dataset.type() : Hdf5Type::of<float>(), nullptr);
  const auto stride = static_cast<std::int64_t>(1 + elements_at_once / dataset.row_elements());
  std::vector<std::byte> rows;
  for (std::int64_t row = 0; row < dataset.rows(); row += stride) {
    cursor.read(row, std::min(stride, dataset.rows() - row), rows);
    allow_child_input(rows.size() / 16);  // Unpacked data takes time too.
  }
}

}  // namespace

bool has_checksummed_headers(std::string_view bytes) {
  constexpr std::size_t superblock_version_at = 8;
  return bytes.size() > superblock_version_at && bytes.starts_with("\x89HDF") &&
         bytes[superblock_version_at] >= 2;
}

void try_hdf5_reading(const Input& input, const std::function<void()>& read) {
  ChildOutcome outcome;
  while_holding_hdf5_lock([&] {
    outcome = run_in_child_process([&] {
      read_past_refusal(read);
      return std::string();
    });
  });
  if (outcome.ending == ChildOutcome::Ending::returned) return;
  throw InputError({input.name()}, "the file is damaged: the HDF5 library crashed or stalled on it",
                   "make or copy it again");
}

void read_through(const Hdf5Group& group, bool data) {
  read_attribute_texts(group);
  for (const std::string& name : group.children()) {
    read_past_refusal([&] {
      if (group.has_group(name)) {
        read_through(group.group(name), data);
        return;
      }
      const Hdf5Dataset dataset = group.dataset(name);
      read_attribute_texts(dataset);
      if (data) read_every_row(dataset);
    });
  }
}

}  // namespace kiln
