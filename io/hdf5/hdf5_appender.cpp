#include "io/hdf5/hdf5_appender.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace kiln {
namespace {

/// Fits the second-level cache, and a reader's default chunk cache.
constexpr std::size_t target_chunk_bytes = std::size_t{128} * 1024;

}  // namespace

Hdf5Appender::Hdf5Appender(Hdf5Group group, std::string path, Hdf5Type type, Extents row,
                           bool compress, std::shared_ptr<Hdf5ChunkQueue> queue)
    : target_(std::make_shared<Hdf5ChunkTarget>(
          Hdf5ChunkTarget{std::move(group), std::move(path), type, std::move(row), compress})),
      queue_(std::move(queue)),
      row_bytes_(type.size) {
  for (const std::int64_t extent : target_->row) row_bytes_ *= static_cast<std::size_t>(extent);
  if (row_bytes_ == 0) return;
  const std::size_t chunk_rows = std::max<std::size_t>(1, target_chunk_bytes / row_bytes_);
  target_->chunk_rows = static_cast<std::int64_t>(chunk_rows);
  chunk_bytes_ = chunk_rows * row_bytes_;
}

void Hdf5Appender::append(std::span<const std::byte> bytes, std::int64_t rows) {
  if (bytes.size() != static_cast<std::size_t>(rows) * row_bytes_) {
    throw std::logic_error("rows of the wrong size for " + target_->path);
  }
  rows_ += rows;
  while (!bytes.empty()) {
    const auto taken = bytes.first(std::min(bytes.size(), chunk_bytes_ - chunk_.size()));
    chunk_.insert(chunk_.end(), taken.begin(), taken.end());
    bytes = bytes.subspan(taken.size());
    if (chunk_.size() < chunk_bytes_) return;
    queue_->add(target_, rows_, chunk_);
    has_full_chunk_ = true;
  }
}

void Hdf5Appender::append_text(std::string_view text) {
  std::string padded(text);
  padded.resize(target_->type.size, '\0');
  append(std::as_bytes(std::span(padded)), 1);
}

Hdf5Dataset Hdf5Appender::finish() {
  if (!has_full_chunk_) {
    queue_->drain();
    target_->create(rows_, false);
  }
  if (!chunk_.empty()) {
    if (has_full_chunk_) chunk_.resize(chunk_bytes_);
    queue_->add(target_, rows_, chunk_);
  }
  queue_->drain();
  chunk_ = {};
  return target_->dataset.value();
}

}  // namespace kiln
