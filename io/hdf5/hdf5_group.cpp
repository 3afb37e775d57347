#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "core/error.h"
#include "io/file/memory_shortage.h"
#include "io/hdf5/hdf5_appender.h"
#include "io/hdf5/hdf5_library.h"

namespace kiln {
namespace {

constexpr std::size_t image_growth_bytes = std::size_t{256} * 1024;

hid_t make_timeless_properties(hid_t property_class) {
  const hid_t properties = H5Pcreate(property_class);
  H5Pset_obj_track_times(properties, false);
  return properties;
}

hid_t make_file_access() {
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  // Files are complete before they get their name, and cluster file systems often have no locks.
  H5Pset_file_locking(access, false, true);
  // Readers keep the chunk that they are in, so the library's copy would only take memory.
  H5Pset_cache(access, 0, 0, 0, 0);
  return access;
}

/// The library tells files in memory apart by name, and wants one that no file on disk has.
std::string new_image_name() {
  static std::atomic<int> images = 0;
  return fmt::format("/dev/null/image{}", images++);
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
  if (failed_for_lack_of_memory()) throw std::bad_alloc();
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
                                      const Extents& extents, bool compress, bool grows) const {
  create_parent_groups(*this, path);
  std::vector<hsize_t> sizes(extents.begin(), extents.end());
  const auto rank = static_cast<int>(sizes.size());
  std::vector<hsize_t> limits = sizes;
  if (grows) limits[0] = H5S_UNLIMITED;
  const Hdf5Id space(H5Screate_simple(rank, sizes.data(), limits.data()));
  const Hdf5Id properties(make_timeless_properties(H5P_DATASET_CREATE));
  if (rank > 0 && std::ranges::count(sizes, hsize_t{0}) == 0) {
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
  Hdf5Appender appender(*this, path, type, {extents.begin() + 1, extents.end()});
  appender.append(bytes, extents[0]);
  return appender.finish();
}

Hdf5Dataset Hdf5Group::write_texts(const std::string& path,
                                   const std::vector<std::string>& texts) const {
  std::size_t width = 1;
  for (const std::string& text : texts) width = std::max(width, text.size());
  Hdf5Appender appender(*this, path, {Hdf5Type::text, width});
  for (const std::string& text : texts) appender.append_text(text);
  return appender.finish();
}

void Hdf5Group::write_text(const std::string& path, const std::string& text) const {
  const Hdf5Type type{Hdf5Type::text, std::max<std::size_t>(1, text.size())};
  const Hdf5Dataset made = create_dataset(path, type, {});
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
  H5Pset_fapl_core(access, image_growth_bytes, false);
  H5Pset_file_image(access, const_cast<std::byte*>(image.data()), image.size());
  const hid_t file = H5Fopen(new_image_name().c_str(), H5F_ACC_RDONLY, access);
  return {share_hdf5_id(require_opened(file, label)), label, ""};
}

std::vector<std::byte> Hdf5File::make_image(const std::function<void(const Hdf5Group&)>& fill) {
  prepare_hdf5();
  // This stays in the oldest format: in newer ones, the library's images fail their own checksums.
  const Hdf5Id access(make_file_access());
  H5Pset_fapl_core(access, image_growth_bytes, false);
  const hid_t id = H5Fcreate(new_image_name().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access);
  const Hdf5File file(share_hdf5_id(id), "<memory>", "");
  file.check_write(id);
  fill(file);
  file.check_write(H5Fflush(id, H5F_SCOPE_LOCAL));
  std::vector<std::byte> image(
      static_cast<std::size_t>(file.check_write(H5Fget_file_image(id, nullptr, 0))));
  file.check_write(H5Fget_file_image(id, image.data(), image.size()));
  return image;
}

Hdf5File Hdf5File::create(const std::string& path, const std::string& label) {
  prepare_hdf5();
  const Hdf5Id access(make_file_access());
  // This format checksums its headers and chunk indices.
  H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110);
  const Hdf5Id properties(make_timeless_properties(H5P_FILE_CREATE));
  const hid_t file = H5Fcreate(path.c_str(), H5F_ACC_TRUNC, properties, access);
  if (file < 0) {
    if (failed_for_lack_of_memory()) throw std::bad_alloc();
    throw MachineError({label}, fmt::format("cannot write: {}", std::strerror(errno)),
                       "free some space, or write to another disk");
  }
  // The first close of a truncated file makes ext4 write it out, so that comes while it is empty.
  std::ifstream(path).close();
  return {share_hdf5_id(file), label, ""};
}

}  // namespace kiln
