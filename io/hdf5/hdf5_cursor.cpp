#include "io/hdf5/hdf5_cursor.h"

#include <algorithm>
#include <cstring>

#include "core/error.h"

namespace kiln {
namespace {

constexpr std::size_t unchunked_window_bytes = std::size_t{128} * 1024;

}  // namespace

Hdf5Cursor::Hdf5Cursor(Hdf5Dataset dataset, Hdf5Type type, std::set<std::string>* damage)
    : dataset_(std::move(dataset)),
      type_(type),
      damage_(damage),
      row_bytes_(dataset_.row_elements() * type.size) {
  dataset_.require_room(std::max<std::int64_t>(1, dataset_.chunk_rows()), row_bytes_);
}

void Hdf5Cursor::read(std::int64_t first, std::int64_t count, std::vector<std::byte>& rows) {
  dataset_.require_room(count, row_bytes_);
  rows.resize(static_cast<std::size_t>(count) * row_bytes_);
  copy_rows(first, count, rows);
}

std::string Hdf5Cursor::text(std::int64_t row) {
  std::string padded(row_bytes_, '\0');
  copy_rows(row, 1, std::as_writable_bytes(std::span(padded)));
  return padded.substr(0, padded.find('\0'));
}

std::pair<std::int64_t, std::int64_t> Hdf5Cursor::range(std::int64_t item, std::int64_t rows) {
  const auto first = value<std::int64_t>(item);
  const auto end = value<std::int64_t>(item + 1);
  if (first < 0 || end < first || end > rows) {
    dataset_.refuse("", "does not rise from 0 to " + std::to_string(rows));
  }
  return {first, end - first};
}

void Hdf5Cursor::copy_rows(std::int64_t first, std::int64_t count, std::span<std::byte> rows) {
  if (first < 0 || count > dataset_.rows() - first) dataset_.refuse("", "has too few rows");
  if (rows.size() != static_cast<std::size_t>(count) * row_bytes_)
    dataset_.refuse("", "has the wrong shape or type");
  while (!rows.empty()) {
    if (first < window_first_ || first >= window_end_) load_window(first);
    const std::size_t skipped = static_cast<std::size_t>(first - window_first_) * row_bytes_;
    const std::size_t size = std::min(rows.size(), window_.size() - skipped);
    std::memcpy(rows.data(), &window_[skipped], size);
    rows = rows.subspan(size);
    first = window_end_;
  }
}

void Hdf5Cursor::load_window(std::int64_t row) {
  const std::int64_t length =
      dataset_.chunk_rows() > 0
          ? dataset_.chunk_rows()
          : std::max<std::int64_t>(1,
                                   static_cast<std::int64_t>(unchunked_window_bytes / row_bytes_));
  window_first_ = window_end_ = row - (row % length);
  const std::int64_t count = std::min(length, dataset_.rows() - window_first_);
  window_.resize(static_cast<std::size_t>(count) * row_bytes_);
  try {
    dataset_.read_rows(window_first_, count, type_, window_.data());
  } catch (const InputError& error) {
    if (damage_ == nullptr) throw;
    dataset_.read_rows(window_first_, count, type_, window_.data(), false);
    damage_->insert(error.cause);
  }
  window_end_ += count;
}

}  // namespace kiln
