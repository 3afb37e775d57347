#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "io/hdf5.h"

namespace kiln {

/// Higher levels gain under 2% on trajectories.
inline constexpr int deflate_level = 1;

/// HDF5's variant of Fletcher's checksum, over big-endian 16-bit words.
std::uint32_t fletcher32(std::span<const std::byte> bytes);

/// Fills a new dataset from its first row to its last. It applies HDF5's standard filters itself,
/// which is faster than the library and lets chunks be compressed on several threads.
class Hdf5Appender {
 public:
  explicit Hdf5Appender(Hdf5Dataset dataset);

  void append(std::span<const std::byte> bytes);
  template <class T>
  void append_value(const T& value) {
    append(std::as_bytes(std::span(&value, 1)));
  }
  void append_text(std::string_view text);
  /// Call it once every row is there.
  void finish();

 private:
  void write_pending();

  Hdf5Dataset dataset_;
  std::size_t chunk_bytes_ = 0;
  std::size_t bytes_left_ = 0;
  std::int64_t rows_written_ = 0;
  std::vector<std::vector<std::byte>> chunks_;
  std::size_t full_chunks_ = 0;
};

}  // namespace kiln
