#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>

#include "core/error.h"
#include "io/hdf5_appender.h"
#include "io/hdf5_library.h"

namespace kiln {
namespace {

/// Fits the second-level cache, and a reader's default chunk cache.
constexpr std::size_t target_chunk_bytes = std::size_t{512} * 1024;

/// Divides rows evenly, because the last chunk takes its full size on disk.
hsize_t even_chunk_rows(const std::vector<hsize_t>& sizes, std::size_t element_size) {
  hsize_t row_bytes = element_size;
  for (std::size_t axis = 1; axis < sizes.size(); ++axis) row_bytes *= sizes[axis];
  const hsize_t most = std::max<hsize_t>(1, target_chunk_bytes / row_bytes);
  const hsize_t chunks = (sizes[0] + most - 1) / most;
  return (sizes[0] + chunks - 1) / chunks;
}

hid_t make_timeless_properties(hid_t property_class) {
  const hid_t properties = H5Pcreate(property_class);
  H5Pset_obj_track_times(properties, false);
  return properties;
}

hid_t make_file_access() {
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  // Files are complete before they get their name, and cluster file systems often have no locks.
  H5Pset_file_locking(access, false, true);
  return access;
}

std::string extents_text(const Extents& extents) {
  std::vector<std::string> parts;
  for (const std::int64_t extent : extents) {
    parts.push_back(extent == any_extent ? "*" : std::to_string(extent));
  }
  return fmt::format("[{}]", fmt::join(parts, ", "));
}

hid_t require_opened(hid_t file, const std::string& label) {
  if (file >= 0) return file;
  throw InputError({label}, "the HDF5 file is damaged, or still being written",
                   "make or copy it again");
}

/// Makes the groups that lead to `path`. The library's own intermediate groups would store a time.
void create_parent_groups(const Hdf5Group& group, const std::string& path) {
  const std::size_t slash = path.rfind('/');
  if (slash != std::string::npos) group.create_group(path.substr(0, slash));
}

}  // namespace

bool Hdf5Group::has(const std::string& path) const {
  prepare_hdf5();
  const std::size_t slash = path.rfind('/');
  if (slash != std::string::npos && !has(path.substr(0, slash))) return false;
  if (path.empty() || check_read(H5Lexists(id(), path.c_str(), H5P_DEFAULT), path) == 0) {
    return false;
  }
  H5L_info_t link{};
  check_read(H5Lget_info(id(), path.c_str(), &link, H5P_DEFAULT), path);
  if (link.type != H5L_TYPE_HARD) refuse(path, "is a link to somewhere else");
  return true;
}

bool Hdf5Group::has_group(const std::string& path) const {
  if (!has(path)) return false;
  const Hdf5Id object(check_read(H5Oopen(id(), path.c_str(), H5P_DEFAULT), path));
  return H5Iget_type(object) == H5I_GROUP;
}

Hdf5Group Hdf5Group::group(const std::string& path) const {
  if (!has(path)) refuse(path, "is missing");
  return {share_hdf5_id(check_read(H5Gopen2(id(), path.c_str(), H5P_DEFAULT), path)), label(),
          path_to(path)};
}

std::vector<std::string> Hdf5Group::children() const {
  std::vector<std::string> names;
  const auto collect = [](hid_t, const char* name, const H5L_info_t*, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  check_read(H5Literate(id(), H5_INDEX_NAME, H5_ITER_INC, nullptr, collect, &names));
  return names;
}

Hdf5Dataset Hdf5Group::dataset(const std::string& path, const Extents& expected) const {
  Hdf5Dataset found = dataset(path);
  const auto fits = [](std::int64_t has, std::int64_t wanted) {
    return wanted == any_extent || has == wanted;
  };
  if (!std::ranges::equal(found.extents(), expected, fits)) {
    refuse(path, fmt::format("has shape {}, not {}", extents_text(found.extents()),
                             extents_text(expected)));
  }
  return found;
}

std::vector<std::string> Hdf5Group::read_texts(const std::string& path, std::int64_t count) const {
  const Hdf5Dataset source = dataset(path, {count});
  return source.read_texts(0, source.rows());
}

std::string Hdf5Group::read_text(const std::string& path) const {
  return dataset(path, {}).read_texts(0, 1).front();
}

std::vector<std::int64_t> Hdf5Group::read_offsets(const std::string& path, std::int64_t items,
                                                  std::int64_t rows) const {
  auto offset = read<std::int64_t>(path, {items == any_extent ? any_extent : items + 1});
  if (offset.empty() || offset.front() != 0 || offset.back() != rows ||
      !std::ranges::is_sorted(offset)) {
    refuse(path, fmt::format("does not rise from 0 to {}", rows));
  }
  return offset;
}

Hdf5Group Hdf5Group::create_group(const std::string& path) const {
  if (has(path)) return group(path);
  create_parent_groups(*this, path);
  const Hdf5Id properties(make_timeless_properties(H5P_GROUP_CREATE));
  const hid_t made = H5Gcreate2(id(), path.c_str(), H5P_DEFAULT, properties, H5P_DEFAULT);
  return {share_hdf5_id(check_write(made)), label(), path_to(path)};
}

Hdf5Dataset Hdf5Group::create_dataset(const std::string& path, Hdf5Type type,
                                      const Extents& extents, bool compress) const {
  create_parent_groups(*this, path);
  std::vector<hsize_t> sizes(extents.begin(), extents.end());
  const auto rank = static_cast<int>(sizes.size());
  const Hdf5Id space(H5Screate_simple(rank, sizes.data(), nullptr));
  const Hdf5Id properties(make_timeless_properties(H5P_DATASET_CREATE));
  if (rank > 0 && std::ranges::count(sizes, hsize_t{0}) == 0) {
    sizes[0] = even_chunk_rows(sizes, type.size);
    H5Pset_chunk(properties, rank, sizes.data());
    if (compress) {
      H5Pset_shuffle(properties);
      H5Pset_deflate(properties, deflate_level);
    }
    H5Pset_fletcher32(properties);
  }
  const hid_t made = H5Dcreate2(id(), path.c_str(), Hdf5Id(make_hdf5_type(type)), space,
                                H5P_DEFAULT, properties, H5P_DEFAULT);
  return {share_hdf5_id(check_write(made)), label(), path_to(path)};
}

Hdf5Dataset Hdf5Group::write_bytes(const std::string& path, Hdf5Type type, const Extents& extents,
                                   std::span<const std::byte> bytes) const {
  Hdf5Dataset made = create_dataset(path, type, extents, false);
  Hdf5Appender appender(made);
  appender.append(bytes);
  appender.finish();
  return made;
}

Hdf5Dataset Hdf5Group::write_texts(const std::string& path,
                                   const std::vector<std::string>& texts) const {
  std::size_t width = 1;
  for (const std::string& text : texts) width = std::max(width, text.size());
  Hdf5Dataset made = create_dataset(path, {Hdf5Type::text, width},
                                    {static_cast<std::int64_t>(texts.size())}, false);
  Hdf5Appender appender(made);
  for (const std::string& text : texts) appender.append_text(text);
  appender.finish();
  return made;
}

void Hdf5Group::write_text(const std::string& path, const std::string& text) const {
  const Hdf5Type type{Hdf5Type::text, std::max<std::size_t>(1, text.size())};
  const Hdf5Dataset made = create_dataset(path, type, {}, false);
  check_write(H5Dwrite(made.id(), Hdf5Id(make_hdf5_type(type)), H5S_ALL, H5S_ALL, H5P_DEFAULT,
                       text.c_str()));
}

Hdf5File Hdf5File::open(const std::string& path, const std::string& label) {
  prepare_hdf5();
  const hid_t file = H5Fopen(path.c_str(), H5F_ACC_RDONLY, Hdf5Id(make_file_access()));
  return {share_hdf5_id(require_opened(file, label)), label, ""};
}

Hdf5File Hdf5File::open_image(std::span<const std::byte> image, const std::string& label) {
  prepare_hdf5();
  const Hdf5Id access(make_file_access());
  H5Pset_fapl_core(access, target_chunk_bytes, false);
  H5Pset_file_image(access, const_cast<std::byte*>(image.data()), image.size());
  // The library tells images apart by name, and wants one that no file has.
  static std::atomic<int> images = 0;
  const std::string name = fmt::format("/dev/null/image{}", images++);
  const hid_t file = H5Fopen(name.c_str(), H5F_ACC_RDONLY, access);
  return {share_hdf5_id(require_opened(file, label)), label, ""};
}

Hdf5File Hdf5File::create(const std::string& path, const std::string& label) {
  prepare_hdf5();
  const Hdf5Id access(make_file_access());
  // This format checksums its headers and chunk indices.
  H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110);
  const Hdf5Id properties(make_timeless_properties(H5P_FILE_CREATE));
  const hid_t file = H5Fcreate(path.c_str(), H5F_ACC_TRUNC, properties, access);
  if (file < 0) {
    throw MachineError({label}, fmt::format("cannot write: {}", std::strerror(errno)),
                       "free some space, or write to another disk");
  }
  return {share_hdf5_id(file), label, ""};
}

}  // namespace kiln
