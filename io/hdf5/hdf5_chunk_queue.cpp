#include "io/hdf5/hdf5_chunk_queue.h"

#include <libdeflate.h>

#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

#include "core/threads.h"
#include "io/hdf5/hdf5_library.h"

namespace kiln {
namespace {

constexpr std::size_t chunk_batch_bytes = std::size_t{2} << 20;

/// `words` sums the little-endian words so far, and `runs` every value that `words` has had.
struct FletcherSums {
  static constexpr std::uint64_t modulus = 65535;
  static constexpr std::size_t step_bytes = 16;
  static constexpr std::size_t steps_before_overflow = 256;

  std::uint64_t words = 0;
  std::uint64_t runs = 0;

  /// Keeps the residue, and keeps a sum above zero from becoming zero, as HDF5 does.
  static std::uint64_t fold(std::uint64_t sum) { return sum == 0 ? 0 : ((sum - 1) % modulus) + 1; }

  void add_word(std::uint64_t word) {
    words += word;
    runs += words;
  }

  /// Sums every eighth word in a lane of its own, then weights each lane by its place.
  void add_steps(const std::byte* bytes, std::size_t steps) {
    using Lanes = std::uint32_t __attribute__((vector_size(step_bytes)));
    Lanes even{};
    Lanes odd{};
    Lanes even_runs{};
    Lanes odd_runs{};
    for (std::size_t step = 0; step < steps; ++step) {
      Lanes pairs;
      std::memcpy(&pairs, bytes + (step * step_bytes), step_bytes);
      even += pairs & 0xffffU;
      odd += pairs >> 16U;
      even_runs += even;
      odd_runs += odd;
    }
    runs += words * 8 * steps;
    for (std::uint64_t lane = 0; lane < 4; ++lane) {
      runs += 8 * (std::uint64_t{even_runs[lane]} + odd_runs[lane]);
      runs -= (2 * lane * even[lane]) + (((2 * lane) + 1) * odd[lane]);
      words += std::uint64_t{even[lane]} + odd[lane];
    }
    words = fold(words);
    runs = fold(runs);
  }
};

/// Groups the first bytes of all elements, then the second, and so on.
std::vector<std::byte> shuffled_bytes(const std::vector<std::byte>& bytes, std::size_t width) {
  std::vector<std::byte> planes(bytes.size());
  const std::size_t count = bytes.size() / width;
  for (std::size_t plane = 0; plane < width; ++plane) {
    const std::byte* from = bytes.data() + plane;
    std::byte* to = planes.data() + (plane * count);
    for (std::size_t element = 0; element < count; ++element) to[element] = from[element * width];
  }
  return planes;
}

void deflate_chunk(std::vector<std::byte>& chunk, std::size_t element_size) {
  const std::vector<std::byte> planes = shuffled_bytes(chunk, element_size);
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor(
      libdeflate_alloc_compressor(deflate_level), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  chunk.resize(libdeflate_zlib_compress_bound(compressor.get(), planes.size()));
  chunk.resize(libdeflate_zlib_compress(compressor.get(), planes.data(), planes.size(),
                                        chunk.data(), chunk.size()));
}

}  // namespace

std::uint32_t fletcher32(std::span<const std::byte> bytes) {
  FletcherSums sums;
  while (bytes.size() >= FletcherSums::step_bytes) {
    const std::size_t steps =
        std::min(bytes.size() / FletcherSums::step_bytes, FletcherSums::steps_before_overflow);
    sums.add_steps(bytes.data(), steps);
    bytes = bytes.subspan(steps * FletcherSums::step_bytes);
  }
  for (std::size_t at = 0; at < bytes.size(); at += 2) {
    const auto high = at + 1 < bytes.size() ? static_cast<std::uint64_t>(bytes[at + 1]) : 0;
    sums.add_word(static_cast<std::uint64_t>(bytes[at]) | (high << 8U));
  }
  // Modulo 65535, swapping a word's bytes multiplies it by 256.
  return static_cast<std::uint32_t>((FletcherSums::fold(sums.runs * 256) << 16U) |
                                    FletcherSums::fold(sums.words * 256));
}

void Hdf5ChunkTarget::create(std::int64_t rows, bool grows) {
  Extents extents = row;
  extents.insert(extents.begin(), rows);
  dataset = group.create_dataset(path, type, extents, compress, grows);
}

void Hdf5ChunkQueue::add(std::shared_ptr<Hdf5ChunkTarget> target, std::int64_t rows,
                         std::vector<std::byte>& bytes) {
  waiting_bytes_ += bytes.size();
  waiting_.push_back({std::move(target), rows, std::exchange(bytes, {})});
  // A lone thread writes a chunk while its cache still holds it.
  if (waiting_bytes_ >= chunk_batch_bytes || thread_count() == 1) start_batch();
  if (spare_.empty()) return;
  bytes = std::move(spare_.back());
  spare_.pop_back();
  bytes.clear();
}

void Hdf5ChunkQueue::drain() {
  start_batch();
  end_batch();
}

void Hdf5ChunkQueue::write_in_background(bool wanted) {
  end_batch();
  in_background_ = wanted && thread_count() > 1;
}

void Hdf5ChunkQueue::start_batch() {
  end_batch();
  batch_.swap(waiting_);
  waiting_bytes_ = 0;
  if (in_background_ && !batch_.empty()) {
    writing_ = std::async(std::launch::async, [this] { write_batch(); });
  } else {
    write_batch();
    end_batch();
  }
}

void Hdf5ChunkQueue::end_batch() {
  if (writing_.valid()) writing_.get();
  for (Chunk& chunk : batch_) spare_.push_back(std::move(chunk.bytes));
  batch_.clear();
}

void Hdf5ChunkQueue::write_batch() {
  prepare_hdf5();
  parallel_for(batch_.size(), [&](std::size_t index) {
    auto& [target, rows, bytes] = batch_[index];
    if (target->compress) deflate_chunk(bytes, target->type.size);
    const std::uint32_t checksum = fletcher32(bytes);
    const auto tail = std::as_bytes(std::span(&checksum, 1));
    bytes.insert(bytes.end(), tail.begin(), tail.end());
  });
  for (const auto& [target, rows, bytes] : batch_) {
    if (!target->dataset) target->create(target->chunk_rows, true);
    Hdf5Dataset& dataset = target->dataset.value();
    if (dataset.rows() != rows) dataset.resize(rows);
    dataset.write_chunk(target->rows_written, bytes);
    target->rows_written += target->chunk_rows;
  }
}

}  // namespace kiln
