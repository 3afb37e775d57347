#include "io/hdf5/hdf5_array.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "core/error.h"
#include "io/file/child_process.h"
#include "io/hdf5/hdf5_library.h"
#include "io/hdf5/hdf5_lzf.h"

namespace kiln {
namespace {

constexpr const char* hdf5_damage_remedy = "the file is damaged; make or copy it again";

/// Calls a function of the library that gives a name's length, and then the name.
template <class Get>
std::string hdf5_name(Get get) {
  std::string name(static_cast<std::size_t>(std::max<ssize_t>(0, get(nullptr, 0))), '\0');
  get(name.data(), name.size() + 1);
  return name;
}

std::string hdf5_file_of(hid_t object) {
  return hdf5_name([&](char* name, std::size_t size) { return H5Fget_name(object, name, size); });
}

hid_t open_hdf5_to_read(const std::string& path) {
  const Hdf5Id access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_file_locking(access, false, true);
  return H5Fopen(path.c_str(), H5F_ACC_RDONLY, access);
}

double hdf5_chunk_bytes(hid_t dataset) {
  std::array<hsize_t, H5S_MAX_RANK> sizes{};
  const int rank = H5Pget_chunk(Hdf5Id(H5Dget_create_plist(dataset)), H5S_MAX_RANK, sizes.data());
  auto bytes = static_cast<double>(H5Tget_size(Hdf5Id(H5Dget_type(dataset))));
  for (int axis = 0; axis < rank; ++axis) bytes *= static_cast<double>(sizes.at(axis));
  return bytes;
}

/// Rows are read a few at a time, so without a cache each read would unpack its chunks again.
hid_t open_cached_dataset(hid_t file, const std::string& path) {
  constexpr double least_cache_bytes = 64 << 20;
  constexpr std::size_t cache_slots = 10007;
  const double chunk = hdf5_chunk_bytes(Hdf5Id(H5Dopen2(file, path.c_str(), H5P_DEFAULT)));
  const Hdf5Id access(H5Pcreate(H5P_DATASET_ACCESS));
  H5Pset_chunk_cache(access, cache_slots,
                     static_cast<std::size_t>(std::clamp(chunk, least_cache_bytes, 0x1p30)),
                     H5D_CHUNK_CACHE_W0_DEFAULT);
  H5Pset_efile_prefix(access, "${ORIGIN}");
  return H5Dopen2(file, path.c_str(), access);
}

std::string hdf5_dataset_remedy(hid_t file) {
  constexpr std::size_t most_listed = 30;
  const auto collect = [](hid_t root, const char* path, const H5L_info_t*, void* list) -> herr_t {
    auto& paths = *static_cast<std::vector<std::string>*>(list);
    if (Hdf5Id(H5Dopen2(root, path, H5P_DEFAULT)) >= 0) paths.emplace_back(path);
    return paths.size() > most_listed ? 1 : 0;
  };
  std::vector<std::string> paths;
  H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, collect, &paths);
  if (paths.empty()) return "save the actions in it, or restore what its links lead to";
  if (paths.size() > most_listed) paths.back() = "...";
  return fmt::format("name one with 'dataset'; it has: {}", fmt::join(paths, ", "));
}

}  // namespace

bool has_hdf5_signature(std::string_view bytes) {
  for (std::size_t at = 0; at < bytes.size(); at = std::max<std::size_t>(512, 2 * at)) {
    if (bytes.substr(at).starts_with("\x89HDF\r\n")) return true;
  }
  return false;
}

Hdf5Array::Hdf5Array(const Input& input, const std::vector<std::string>& paths) : input_(input) {
  prepare_hdf5();
  H5PLset_loading_state(H5PL_FILTER_PLUGIN);
  register_hdf5_lzf();
  const Hdf5Id file(open_hdf5_to_read(input.path()));
  if (file < 0) {
    throw InputError({input.name()}, "the HDF5 file is damaged, or still being written",
                     "make or copy it again");
  }
  for (const std::string& path : paths) {
    path_ = path;
    dataset_ = share_hdf5_id(open_cached_dataset(file, path));
    if (*dataset_ >= 0) break;
    if (H5Lexists(file, path.c_str(), H5P_DEFAULT) > 0 &&
        Hdf5Id(H5Oopen(file, path.c_str(), H5P_DEFAULT)) < 0) {
      refuse("cannot be opened", "restore what its link leads to, or copy the file again");
    }
  }
  if (*dataset_ < 0) {
    throw InputError({input.name()}, fmt::format("it has no dataset '{}'", paths.front()),
                     hdf5_dataset_remedy(file));
  }
  // h5py saves booleans as an enumeration.
  const H5T_class_t type = H5Tget_class(Hdf5Id(H5Dget_type(*dataset_)));
  if (type != H5T_FLOAT && type != H5T_INTEGER && type != H5T_ENUM) {
    refuse(type == H5T_COMPOUND ? "holds records with named fields, not plain numbers"
                                : "does not hold plain numbers",
           "save an array of float32 or float64");
  }
  check_storage(*dataset_, 0);

  std::array<hsize_t, H5S_MAX_RANK> sizes{};
  const int rank =
      H5Sget_simple_extent_dims(Hdf5Id(H5Dget_space(*dataset_)), sizes.data(), nullptr);
  extents_.assign(sizes.begin(), sizes.begin() + std::max(rank, 0));
  if (rank < 0 || std::ranges::any_of(extents_, [](std::int64_t extent) { return extent < 0; }))
    refuse("has an impossible shape", hdf5_damage_remedy);
}

void Hdf5Array::check_storage(std::int64_t dataset, int depth) {
  namespace fs = std::filesystem;
  const std::string file = hdf5_file_of(dataset);
  if (!is_same_file(file, input_.path())) linked_files_.push_back(file);
  const Hdf5Id properties(H5Dget_create_plist(dataset));

  const double chunk = hdf5_chunk_bytes(dataset);
  if (chunk > 0x1p30)
    refuse("has chunks of more than 1 GiB, which is the limit", "use smaller ones");
  allow_child_input(static_cast<std::size_t>(chunk) / 16);

  for (int index = 0; index < H5Pget_nfilters(properties); ++index) {
    std::array<char, 40> name{};
    const H5Z_filter_t filter = H5Pget_filter2(properties, static_cast<unsigned>(index), nullptr,
                                               nullptr, nullptr, name.size(), name.data(), nullptr);
    if (H5Zfilter_avail(filter) > 0) continue;
    refuse(
        fmt::format("needs the HDF5 filter {} ('{}'), which is not installed", filter, name.data()),
        "save the dataset with gzip or LZF, or name the folder of the filter's plug-in in "
        "HDF5_PLUGIN_PATH");
  }

  // Raw storage can name any file of the machine, whose bytes would then be in the recording.
  for (int index = 0; index < H5Pget_external_count(properties); ++index) {
    std::array<char, 4096> name{};
    H5Pget_external(properties, static_cast<unsigned>(index), name.size() - 1, name.data(), nullptr,
                    nullptr);
    const fs::path raw(name.data());
    if (raw.is_absolute() || std::ranges::count(raw, "..") > 0) {
      refuse(fmt::format("keeps its data in '{}', outside its file's folder", name.data()),
             "save the numbers in the HDF5 file itself");
    }
    linked_files_.push_back(fs::path(file).parent_path() / raw);
    if (std::error_code error; fs::is_regular_file(linked_files_.back(), error)) continue;
    refuse(fmt::format("keeps its data in '{}', which is missing", name.data()), "restore it");
  }

  std::size_t sources = 0;
  if (H5Pget_layout(properties) == H5D_VIRTUAL) H5Pget_virtual_count(properties, &sources);
  for (std::size_t index = 0; index < sources; ++index)
    add_virtual_source(properties, index, file, depth + 1);
}

/// The library would read a source that is missing as zeros.
void Hdf5Array::add_virtual_source(std::int64_t properties, std::size_t index,
                                   const std::string& file, int depth) {
  namespace fs = std::filesystem;
  constexpr int deepest = 8;
  if (depth > deepest) refuse("is virtual, and its own source", hdf5_damage_remedy);
  const std::string name = hdf5_name([&](char* text, std::size_t size) {
    return H5Pget_virtual_filename(properties, index, text, size);
  });
  const std::string path = hdf5_name([&](char* text, std::size_t size) {
    return H5Pget_virtual_dsetname(properties, index, text, size);
  });
  // These are the places that the library tries, in its order.
  const fs::path folder = fs::path(file).parent_path();
  const fs::path given = name == "." ? fs::path(file).filename() : fs::path(name);
  const fs::path near = given.is_absolute() ? given.filename() : given;
  for (const fs::path& place : {folder / given, folder / near, near}) {
    const Hdf5Id source(open_hdf5_to_read(place));
    if (source < 0) continue;
    const Hdf5Id dataset(H5Dopen2(source, path.c_str(), H5P_DEFAULT));
    if (dataset < 0) break;
    allow_child_input(std::size_t{16} << 10);
    check_storage(dataset, depth);
    return;
  }
  refuse(fmt::format("takes rows from '{}' of '{}', which is missing", path, name), "restore it");
}

void Hdf5Array::refuse(const std::string& problem, const std::string& remedy) const {
  throw InputError({input_.name()}, fmt::format("its dataset '{}' {}", path_, problem), remedy);
}

void Hdf5Array::read(const Extents& start, const Extents& size, float* block) const {
  prepare_hdf5();
  const std::vector<hsize_t> corner(start.begin(), start.end());
  const std::vector<hsize_t> sizes(size.begin(), size.end());
  const Hdf5Id stored(H5Dget_space(*dataset_));
  const Hdf5Id memory(H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr));
  if (H5Sselect_hyperslab(stored, H5S_SELECT_SET, corner.data(), nullptr, sizes.data(), nullptr) <
          0 ||
      H5Dread(*dataset_, H5T_NATIVE_FLOAT, memory, stored, H5P_DEFAULT, block) < 0) {
    refuse("is unreadable or fails its checksum", hdf5_damage_remedy);
  }
}

}  // namespace kiln
