#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "io/hdf5/hdf5.h"

namespace kiln {

/// Reads rows of a dataset through a window of one chunk, so that small reads in order are cheap.
class Hdf5Cursor {
 public:
  /// With a `damage` list, a chunk that fails its checksum is noted there and read as it is.
  Hdf5Cursor(Hdf5Dataset dataset, Hdf5Type type, std::set<std::string>* damage);

  const Hdf5Dataset& dataset() const { return dataset_; }

  void read(std::int64_t first, std::int64_t count, std::vector<std::byte>& rows);
  template <class T>
  T value(std::int64_t row) {
    T result{};
    copy_rows(row, 1, std::as_writable_bytes(std::span(&result, 1)));
    return result;
  }
  std::string text(std::int64_t row);
  /// Of offsets: the first row and the count of `item`, checked to lie within `rows`.
  std::pair<std::int64_t, std::int64_t> range(std::int64_t item, std::int64_t rows);

 private:
  void copy_rows(std::int64_t first, std::int64_t count, std::span<std::byte> rows);
  void load_window(std::int64_t row);

  Hdf5Dataset dataset_;
  Hdf5Type type_;
  std::set<std::string>* damage_;
  std::size_t row_bytes_;
  std::int64_t window_first_ = 0;
  std::int64_t window_end_ = 0;
  std::vector<std::byte> window_;
};

}  // namespace kiln
