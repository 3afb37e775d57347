#include "tests/fuzz/hdf5_sample.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>

#include "io/hdf5/hdf5_library.h"
#include "tests/fuzz/files.h"
#include "tests/fuzz/mutate.h"

namespace kiln {
namespace {

/// A checkpoint and the stored scene each hold far more fields than any other dataset.
constexpr std::size_t shares_of_a_rich_part = 25;

void fit_bytes_to_shape(Hdf5Part& part) {
  std::size_t size = part.type.size;
  for (const std::int64_t extent : part.extents) size *= static_cast<std::size_t>(extent);
  part.bytes.resize(size);
}

void edit_text_part(const Edit& edit, Hdf5Part& part) {
  if (part.bytes.empty()) return;
  const std::size_t size = part.type.size;
  const std::size_t rows = part.bytes.size() / size;
  auto* row = reinterpret_cast<char*>(&part.bytes[edit.place % rows * size]);
  if (rows > 1 && edit.kind % 2 == 0) {
    std::memmove(row, &part.bytes[edit.bits % rows * size], size);
    return;
  }
  std::string text = mutated_text({row, strnlen(row, size)}, edit.place ^ edit.bits);
  if (rows == 1) part.type.size = std::max<std::size_t>(1, text.size());
  text.resize(part.type.size);
  fit_bytes_to_shape(part);
  std::memcpy(&part.bytes[edit.place % rows * size], text.data(), text.size());
}

void edit_part_form(const Edit& edit, Hdf5Part& part) {
  constexpr std::array types{Hdf5Type::of<std::uint8_t>(), Hdf5Type::of<std::int32_t>(),
                             Hdf5Type::of<std::int64_t>(), Hdf5Type::of<float>(),
                             Hdf5Type::of<double>(),       Hdf5Type{Hdf5Type::text, 8}};
  Extents& extents = part.extents;
  const int choice = edit.kind % 8;
  if (choice == 0) {
    part.is_removed = true;
  } else if (choice == 1) {
    part.type = types.at(edit.bits % types.size());
  } else if (choice == 2 || extents.empty()) {
    extents.push_back(static_cast<std::int64_t>(edit.bits % 3));
  } else if (choice == 3) {
    extents.pop_back();
  } else {
    std::int64_t& extent = extents[edit.place % extents.size()];
    extent = choice == 4 ? 0 : std::max<std::int64_t>(0, extent + edit.small % 3);
  }
  fit_bytes_to_shape(part);
}

void edit_part(const Edit& edit, Hdf5Part& part) {
  if (edit.kind >= 192) {
    edit_part_form(edit, part);
  } else if (part.type.kind == Hdf5Type::text) {
    edit_text_part(edit, part);
  } else if (part.path.ends_with("/state")) {
    edit_number(edit, sizeof(std::int32_t), edit.kind >= 128, part.bytes);
  } else {
    edit_number(edit, part.type.size, part.type.kind == Hdf5Type::real, part.bytes);
  }
}

void replace_part(hid_t file, const Hdf5Part& part) {
  const std::vector<hsize_t> sizes(part.extents.begin(), part.extents.end());
  const Hdf5Id space(H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr));
  const Hdf5Id type(make_hdf5_type(part.type));
  const char* path = part.path.c_str();
  if (part.attribute.empty()) {
    H5Ldelete(file, path, H5P_DEFAULT);
    if (part.is_removed) return;
    const Hdf5Id made(H5Dcreate2(file, path, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    H5Dwrite(made, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, part.bytes.data());
    return;
  }
  const Hdf5Id group(H5Gopen2(file, path, H5P_DEFAULT));
  H5Adelete(group, part.attribute.c_str());
  if (part.is_removed) return;
  const Hdf5Id made(
      H5Acreate2(group, part.attribute.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT));
  H5Awrite(made, type, part.bytes.data());
}

}  // namespace

Hdf5Sample::Hdf5Sample(const std::string& path) : bytes_(file_bytes(path)) {
  if (const std::size_t seal = bytes_.rfind("kilnseal"); seal != std::string::npos)
    bytes_.resize(seal);
  list_parts(Hdf5File::open(path, path), "/");
}

void Hdf5Sample::list_parts(const Hdf5Group& group, const std::string& path) {
  for (const std::string name : {"format_version", "physics_revision", "seed", "dt", "complete",
                                 "episodes", "first_episode", "episode_count", "compression"}) {
    if (!group.has_attribute(name)) continue;
    Hdf5Part& part = parts_.emplace_back(
        Hdf5Part{path, name, {name == "dt" ? Hdf5Type::real : Hdf5Type::signed_integer, 8}});
    fit_bytes_to_shape(part);
    group.read_number(name, part.type, part.bytes.data());
  }
  for (const std::string& name : group.children()) {
    if (group.has_group(name)) {
      list_parts(group.group(name), path + name + "/");
      continue;
    }
    const Hdf5Dataset dataset = group.dataset(name);
    Hdf5Part part{path + name, "", dataset.type(), dataset.extents()};
    fit_bytes_to_shape(part);
    dataset.read_rows(0, dataset.rows(), part.type, part.bytes.data());
    const bool is_rich = name == "state" || name == "text";
    parts_.insert(parts_.end(), is_rich ? shares_of_a_rich_part : 1, part);
  }
}

std::string Hdf5Sample::write_edited(const std::vector<Edit>& edits) const {
  std::map<std::string, Hdf5Part> edited;
  for (const Edit& edit : edits) {
    const Hdf5Part& part = parts_[edit.part % parts_.size()];
    edit_part(edit, edited.try_emplace(part.path + "@" + part.attribute, part).first->second);
  }
  std::string path = write_scratch("edited.h5", bytes_);
  const Hdf5Id file(H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT));
  for (const auto& [name, part] : edited) replace_part(file, part);
  return path;
}

}  // namespace kiln
