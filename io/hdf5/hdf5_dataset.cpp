#include <algorithm>
#include <cstring>
#include <optional>
#include <utility>

#include "io/hdf5/hdf5_library.h"

namespace kiln {
namespace {

/// Deflate cannot shrink data further than this, so a larger claim is a false size.
constexpr double best_deflate_ratio = 1040;
/// What one dataset, row or chunk may take in memory.
constexpr double most_held_bytes = 1 << 30;

std::optional<Hdf5Type> describe_hdf5_type(hid_t type) {
  const std::size_t size = H5Tget_size(type);
  switch (H5Tget_class(type)) {
    case H5T_INTEGER:
      return Hdf5Type{
          H5Tget_sign(type) == H5T_SGN_NONE ? Hdf5Type::unsigned_integer : Hdf5Type::signed_integer,
          size};
    case H5T_FLOAT:
      return Hdf5Type{Hdf5Type::real, size};
    case H5T_STRING:
      if (H5Tis_variable_str(type) > 0) return std::nullopt;
      return Hdf5Type{Hdf5Type::text, size};
    default:
      return std::nullopt;
  }
}

bool uses_deflate(hid_t properties) {
  for (int filter = 0; filter < H5Pget_nfilters(properties); ++filter) {
    const H5Z_filter_t kind = H5Pget_filter2(properties, static_cast<unsigned>(filter), nullptr,
                                             nullptr, nullptr, 0, nullptr, nullptr);
    if (kind == H5Z_FILTER_DEFLATE) return true;
  }
  return false;
}

[[noreturn]] void refuse_size(const Hdf5Dataset& dataset) {
  dataset.refuse("", "needs more than 1 GiB of memory at once, which is the limit");
}

}  // namespace

Hdf5Dataset::Hdf5Dataset(Handle handle, std::string label, std::string path)
    : Hdf5Object(std::move(handle), std::move(label), std::move(path)) {
  const std::optional<Hdf5Type> type = describe_hdf5_type(Hdf5Id(check_read(H5Dget_type(id()))));
  if (!type) refuse("", "holds neither numbers nor text of a fixed length");
  type_ = *type;

  std::vector<hsize_t> sizes(H5S_MAX_RANK);
  const Hdf5Id space(check_read(H5Dget_space(id())));
  const std::int64_t rank = check_read(H5Sget_simple_extent_dims(space, sizes.data(), nullptr));
  extents_.assign(sizes.begin(), sizes.begin() + rank);

  const Hdf5Id properties(check_read(H5Dget_create_plist(id())));
  compressed_ = uses_deflate(properties);
  if (H5Pget_layout(properties) == H5D_VIRTUAL || H5Pget_external_count(properties) > 0) {
    refuse("", "keeps its data in another file");
  }
  if (H5Pget_layout(properties) == H5D_CHUNKED) {
    sizes.resize(check_read(H5Pget_chunk(properties, H5S_MAX_RANK, sizes.data())));
    if (sizes.empty()) refuse("", "has an impossible shape");
    auto chunk_bytes = static_cast<double>(type_.size);
    for (const hsize_t size : sizes) chunk_bytes *= static_cast<double>(size);
    if (chunk_bytes > most_held_bytes) refuse_size(*this);
    chunk_rows_ = static_cast<std::int64_t>(sizes[0]);
  }
}

std::size_t Hdf5Dataset::row_elements() const {
  std::size_t count = 1;
  for (std::size_t axis = 1; axis < extents_.size(); ++axis) {
    count *= static_cast<std::size_t>(extents_[axis]);
  }
  return count;
}

void Hdf5Dataset::require_room(std::int64_t count, std::size_t size) const {
  if (static_cast<double>(count) * static_cast<double>(size) > most_held_bytes) refuse_size(*this);
}

void Hdf5Dataset::read_rows(std::int64_t first, std::int64_t count, Hdf5Type type, void* rows,
                            bool checked) const {
  if (first < 0 || count < 0 || count > this->rows() - first) refuse("", "has too few rows");
  if (count == 0) return;
  Extents start(extents_.size());
  Extents size = extents_;
  if (!size.empty()) {
    start[0] = first;
    size[0] = count;
  }
  read_block(start, size, type, rows, checked);
}

void Hdf5Dataset::read_block(const Extents& start, const Extents& size, Hdf5Type type, void* block,
                             bool checked) const {
  prepare_hdf5();
  if ((type.kind == Hdf5Type::text) != (type_.kind == Hdf5Type::text)) {
    refuse("", "has the wrong type");
  }
  if (row_elements() == 0) return;

  const Hdf5Id stored(check_read(H5Dget_space(id())));
  const std::vector<hsize_t> sizes(size.begin(), size.end());
  if (!sizes.empty()) {
    const std::vector<hsize_t> corner(start.begin(), start.end());
    check_read(
        H5Sselect_hyperslab(stored, H5S_SELECT_SET, corner.data(), nullptr, sizes.data(), nullptr));
  }
  const Hdf5Id memory(H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr));
  const Hdf5Id transfer(H5Pcreate(H5P_DATASET_XFER));
  if (!checked) H5Pset_edc_check(transfer, H5Z_DISABLE_EDC);
  // Text is copied as it is stored, because the library converts no character sets.
  const Hdf5Id wanted(type.kind == Hdf5Type::text ? H5Dget_type(id()) : make_hdf5_type(type));
  check_read(H5Dread(id(), wanted, memory, stored, transfer, block));
}

std::vector<std::string> Hdf5Dataset::read_texts(std::int64_t first, std::int64_t count) const {
  if (row_elements() != 1) refuse("", "has the wrong shape");
  require_room(count, 2 * type_.size + sizeof(std::string));
  std::string padded(static_cast<std::size_t>(count) * type_.size, '\0');
  read_rows(first, count, {Hdf5Type::text, type_.size}, padded.data());
  std::vector<std::string> texts;
  for (std::size_t at = 0; at < padded.size(); at += type_.size) {
    texts.emplace_back(&padded[at], strnlen(&padded[at], type_.size));
  }
  return texts;
}

void Hdf5Dataset::resize(std::int64_t rows) {
  extents_[0] = rows;
  const std::vector<hsize_t> sizes(extents_.begin(), extents_.end());
  check_write(H5Dset_extent(id(), sizes.data()));
}

void Hdf5Dataset::write_chunk(std::int64_t first_row, std::span<const std::byte> encoded) const {
  std::vector<hsize_t> start(extents_.size(), 0);
  start[0] = static_cast<hsize_t>(first_row);
  check_write(H5Dwrite_chunk(id(), H5P_DEFAULT, 0, start.data(), encoded.size(), encoded.data()));
}

Hdf5Dataset Hdf5Group::dataset(const std::string& path) const {
  if (!has(path)) refuse(path, "is missing");
  const hid_t opened = check_read(H5Dopen2(id(), path.c_str(), H5P_DEFAULT), path);
  Hdf5Dataset found(share_hdf5_id(opened), label(), path_to(path));

  // An axis of length 0 must not hide the size of a row.
  auto claimed = static_cast<double>(found.type().size);
  for (const std::int64_t extent : found.extents()) {
    claimed *= static_cast<double>(std::max<std::int64_t>(extent, 1));
    if (extent < 0 || claimed > 0x1p56) refuse(path, "has an impossible shape");
  }
  if (std::ranges::count(found.extents(), 0) > 0) return found;
  hsize_t file_size = 0;
  check_read(H5Fget_filesize(Hdf5Id(H5Iget_file_id(opened)), &file_size), path);
  const auto stored = static_cast<double>(std::min(H5Dget_storage_size(opened), file_size));
  if (claimed > stored * (found.compressed() ? best_deflate_ratio : 1)) {
    refuse(path, "holds less data than its shape says");
  }
  return found;
}

}  // namespace kiln
