#pragma once

#include <cstddef>
#include <cstdint>
#include <future>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/hdf5/hdf5.h"

namespace kiln {

/// Higher levels gain under 2% on trajectories.
inline constexpr int deflate_level = 1;

/// HDF5's variant of Fletcher's checksum, over big-endian 16-bit words.
std::uint32_t fletcher32(std::span<const std::byte> bytes);

/// A dataset that takes its chunks in order.
struct Hdf5ChunkTarget {
  Hdf5Group group;
  std::string path;
  Hdf5Type type;
  Extents row;
  bool compress = false;
  std::int64_t chunk_rows = 0;
  std::int64_t rows_written = 0;
  /// Made with the first write, so that a short dataset takes no more than its own size.
  std::optional<Hdf5Dataset> dataset;

  void create(std::int64_t rows, bool grows);
};

/// Applies HDF5's standard filters to chunks, on several threads and faster than the library. It
/// writes them in the order that they came, so the file's bytes do not depend on the threads.
class Hdf5ChunkQueue {
 public:
  /// Takes `bytes`, and leaves it empty. `rows` is the dataset's length from then on.
  void add(std::shared_ptr<Hdf5ChunkTarget> target, std::int64_t rows,
           std::vector<std::byte>& bytes);
  /// Writes all that waits. Call it before any other change to the file.
  void drain();
  /// While this is set, another thread may be using HDF5 from any add() until drain().
  void write_in_background(bool wanted);

 private:
  struct Chunk {
    std::shared_ptr<Hdf5ChunkTarget> target;
    std::int64_t rows;
    std::vector<std::byte> bytes;
  };

  void start_batch();
  void end_batch();
  void write_batch();

  std::vector<Chunk> waiting_, batch_;
  std::size_t waiting_bytes_ = 0;
  std::vector<std::vector<std::byte>> spare_;
  bool in_background_ = false;
  std::future<void> writing_;  ///< It is last, since its destructor waits for the batch.
};

}  // namespace kiln
