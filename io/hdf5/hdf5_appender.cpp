#include "io/hdf5/hdf5_appender.h"

#include <libdeflate.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <new>
#include <stdexcept>
#include <utility>

#include "core/threads.h"

namespace kiln {
namespace {

/// Fits the second-level cache, and a reader's default chunk cache.
constexpr std::size_t target_chunk_bytes = std::size_t{128} * 1024;
constexpr std::size_t most_pending_chunks = 8;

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

Hdf5Appender::Hdf5Appender(Hdf5Group group, std::string path, Hdf5Type type, Extents row,
                           bool compress)
    : group_(std::move(group)),
      path_(std::move(path)),
      type_(type),
      row_(std::move(row)),
      compress_(compress),
      row_bytes_(type.size),
      chunks_(compress ? most_pending_chunks : 1) {
  for (const std::int64_t extent : row_) row_bytes_ *= static_cast<std::size_t>(extent);
  if (row_bytes_ == 0) return;
  chunk_rows_ =
      std::max<std::int64_t>(1, static_cast<std::int64_t>(target_chunk_bytes / row_bytes_));
  chunk_bytes_ = static_cast<std::size_t>(chunk_rows_) * row_bytes_;
}

void Hdf5Appender::append(std::span<const std::byte> bytes, std::int64_t rows) {
  if (bytes.size() != static_cast<std::size_t>(rows) * row_bytes_) {
    throw std::logic_error("rows of the wrong size for " + path_);
  }
  rows_ += rows;
  while (!bytes.empty()) {
    std::vector<std::byte>& chunk = chunks_[full_chunks_];
    const auto taken = bytes.first(std::min(bytes.size(), chunk_bytes_ - chunk.size()));
    chunk.insert(chunk.end(), taken.begin(), taken.end());
    bytes = bytes.subspan(taken.size());
    if (chunk.size() == chunk_bytes_ && ++full_chunks_ == chunks_.size()) write_full_chunks();
  }
}

void Hdf5Appender::append_text(std::string_view text) {
  std::string padded(text);
  padded.resize(type_.size, '\0');
  append(std::as_bytes(std::span(padded)), 1);
}

Hdf5Dataset Hdf5Appender::finish() {
  std::vector<std::byte>& last = chunks_[full_chunks_];
  if (dataset_ || full_chunks_ > 0) {
    if (!last.empty()) last.resize(chunk_bytes_);
  } else {
    create(rows_, false);
  }
  if (!last.empty()) ++full_chunks_;
  if (full_chunks_ > 0) write_full_chunks();
  return *dataset_;
}

void Hdf5Appender::create(std::int64_t rows, bool grows) {
  Extents extents = row_;
  extents.insert(extents.begin(), rows);
  dataset_ = group_.create_dataset(path_, type_, extents, compress_, grows);
}

void Hdf5Appender::write_full_chunks() {
  if (!dataset_) create(chunk_rows_, true);
  if (dataset_->rows() != rows_) dataset_->resize(rows_);
  if (compress_) {
    parallel_for(full_chunks_,
                 [&](std::size_t index) { deflate_chunk(chunks_[index], type_.size); });
  }
  for (std::vector<std::byte>& chunk : std::span(chunks_).first(full_chunks_)) {
    const std::uint32_t checksum = fletcher32(chunk);
    const auto tail = std::as_bytes(std::span(&checksum, 1));
    chunk.insert(chunk.end(), tail.begin(), tail.end());
    dataset_->write_chunk(rows_written_, chunk);
    rows_written_ += chunk_rows_;
    chunk.clear();
  }
  full_chunks_ = 0;
}

}  // namespace kiln
