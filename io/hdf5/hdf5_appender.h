#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/hdf5/hdf5.h"

namespace kiln {

/// Higher levels gain under 2% on trajectories.
inline constexpr int deflate_level = 1;

/// HDF5's variant of Fletcher's checksum, over big-endian 16-bit words.
std::uint32_t fletcher32(std::span<const std::byte> bytes);

/// Writes a dataset whose length is not known in advance. It applies HDF5's standard filters
/// itself, which is faster than the library and lets chunks be compressed on several threads.
class Hdf5Appender {
 public:
  Hdf5Appender(Hdf5Group group, std::string path, Hdf5Type type, Extents row = {},
               bool compress = false);

  std::int64_t rows() const { return rows_; }

  void append(std::span<const std::byte> bytes, std::int64_t rows);
  template <class T>
  void append_value(const T& value) {
    append(std::as_bytes(std::span(&value, 1)), 1);
  }
  void append_text(std::string_view text);
  Hdf5Dataset finish();

 private:
  void create(std::int64_t rows, bool grows);
  void write_full_chunks();

  Hdf5Group group_;
  std::string path_;
  Hdf5Type type_;
  Extents row_;
  bool compress_;
  std::size_t row_bytes_;
  std::int64_t chunk_rows_ = 0;
  std::size_t chunk_bytes_ = 0;
  /// Made with the first write, so that a short dataset takes no more than its own size.
  std::optional<Hdf5Dataset> dataset_;
  std::int64_t rows_ = 0;
  std::int64_t rows_written_ = 0;
  std::vector<std::vector<std::byte>> chunks_;
  std::size_t full_chunks_ = 0;
};

}  // namespace kiln
