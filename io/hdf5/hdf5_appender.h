#pragma once

#include <string_view>

#include "io/hdf5/hdf5_chunk_queue.h"

namespace kiln {

/// Writes a dataset whose length is not known in advance.
class Hdf5Appender {
 public:
  /// Appenders that write side by side share a queue.
  Hdf5Appender(Hdf5Group group, std::string path, Hdf5Type type, Extents row = {},
               bool compress = false,
               std::shared_ptr<Hdf5ChunkQueue> queue = std::make_shared<Hdf5ChunkQueue>());

  std::int64_t rows() const { return rows_; }

  void append(std::span<const std::byte> bytes, std::int64_t rows);
  template <class T>
  void append_value(const T& value) {
    append(std::as_bytes(std::span(&value, 1)), 1);
  }
  void append_text(std::string_view text);
  Hdf5Dataset finish();

 private:
  std::shared_ptr<Hdf5ChunkTarget> target_;
  std::shared_ptr<Hdf5ChunkQueue> queue_;
  std::size_t row_bytes_;
  std::size_t chunk_bytes_ = 0;
  std::int64_t rows_ = 0;
  std::vector<std::byte> chunk_;
  bool has_full_chunk_ = false;
};

}  // namespace kiln
