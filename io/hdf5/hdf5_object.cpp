#include <fmt/format.h>

#include <bit>
#include <cerrno>
#include <cstring>
#include <utility>

#include "core/error.h"
#include "io/file/memory_shortage.h"
#include "io/hdf5/hdf5_library.h"

namespace kiln {
namespace {

static_assert(std::endian::native == std::endian::little,
              "chunks are stored as they lie in memory");

hid_t hdf5_number_type(Hdf5Type type) {
  if (type.kind == Hdf5Type::real) return type.size == 4 ? H5T_IEEE_F32LE : H5T_IEEE_F64LE;
  return type.kind == Hdf5Type::signed_integer ? H5T_STD_I8LE : H5T_STD_U8LE;
}

hid_t make_variable_text_type() { return make_hdf5_type({Hdf5Type::text, H5T_VARIABLE}); }

bool holds_one_value(hid_t attribute) {
  return H5Sget_simple_extent_npoints(Hdf5Id(H5Aget_space(attribute))) == 1;
}

}  // namespace

void prepare_hdf5() {
  // After a failed write, the library's own clean-up at exit crashes.
  [[maybe_unused]] static const herr_t once = H5dont_atexit();
  // A file may name a filter, which the library would load. Only an Hdf5Array may need one.
  [[maybe_unused]] static const herr_t no_plugins = H5PLset_loading_state(0);
  thread_local const herr_t silenced = H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  static_cast<void>(silenced);
}

std::shared_ptr<const std::int64_t> share_hdf5_id(hid_t id) {
  return {new std::int64_t(id), [](const std::int64_t* owned) {
            if (H5Iis_valid(*owned) > 0) H5Idec_ref(*owned);
            delete owned;
          }};
}

hid_t make_hdf5_type(Hdf5Type type) {
  const hid_t made = H5Tcopy(type.kind == Hdf5Type::text ? H5T_C_S1 : hdf5_number_type(type));
  if (type.kind == Hdf5Type::text) {
    H5Tset_size(made, type.size);
    H5Tset_cset(made, H5T_CSET_UTF8);
    if (type.size != H5T_VARIABLE) H5Tset_strpad(made, H5T_STR_NULLPAD);
  } else if (type.kind != Hdf5Type::real) {
    H5Tset_precision(made, 8 * type.size);
  }
  return made;
}

Hdf5Object::Hdf5Object(Handle handle, std::string label, std::string path)
    : handle_(std::move(handle)), label_(std::move(label)), path_(std::move(path)) {}

std::string Hdf5Object::path_to(const std::string& child) const {
  return child.empty() ? path_ : path_ + "/" + child;
}

void Hdf5Object::refuse(const std::string& child, const std::string& problem) const {
  if (failed_for_lack_of_memory()) throw std::bad_alloc();
  const std::string path = path_to(child);
  throw InputError({label_}, fmt::format("{} {}", path.empty() ? "the file" : path, problem),
                   "the file is damaged or was changed by another program; make or copy it again");
}

std::int64_t Hdf5Object::check_read(std::int64_t result, const std::string& child) const {
  if (result < 0) refuse(child, "is unreadable or fails its checksum");
  return result;
}

std::int64_t Hdf5Object::check_write(std::int64_t result) const {
  if (result >= 0) return result;
  if (failed_for_lack_of_memory()) throw std::bad_alloc();
  throw MachineError({label_}, fmt::format("cannot write: {}", std::strerror(errno)),
                     "free some space, or write to another disk");
}

void Hdf5Object::close_written() {
  check_write(H5Fflush(id(), H5F_SCOPE_LOCAL));
  check_write(H5Fclose(id()));
}

void Hdf5Object::set_text(const std::string& attribute, const std::string& value) const {
  // h5py gives a str for variable-length text, and bytes otherwise.
  const Hdf5Id type(make_variable_text_type());
  const Hdf5Id made(check_write(H5Acreate2(
      id(), attribute.c_str(), type, Hdf5Id(H5Screate(H5S_SCALAR)), H5P_DEFAULT, H5P_DEFAULT)));
  const char* characters = value.c_str();
  check_write(H5Awrite(made, type, static_cast<const void*>(&characters)));
}

void Hdf5Object::set_number(const std::string& attribute, Hdf5Type type, const void* value) const {
  const Hdf5Id stored(make_hdf5_type(type));
  const Hdf5Id made(check_write(H5Acreate2(
      id(), attribute.c_str(), stored, Hdf5Id(H5Screate(H5S_SCALAR)), H5P_DEFAULT, H5P_DEFAULT)));
  check_write(H5Awrite(made, stored, value));
}

bool Hdf5Object::has_attribute(const std::string& attribute) const {
  return check_read(H5Aexists(id(), attribute.c_str())) > 0;
}

bool Hdf5Object::has_text(const std::string& attribute) const {
  if (!has_attribute(attribute)) return false;
  const Hdf5Id source(check_read(H5Aopen(id(), attribute.c_str(), H5P_DEFAULT)));
  return H5Tget_class(Hdf5Id(check_read(H5Aget_type(source)))) == H5T_STRING &&
         holds_one_value(source);
}

std::vector<std::string> Hdf5Object::attributes() const {
  std::vector<std::string> names;
  const auto collect = [](hid_t, const char* name, const H5A_info_t*, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  check_read(H5Aiterate2(id(), H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, collect, &names));
  return names;
}

std::string Hdf5Object::text(const std::string& attribute) const {
  if (!has_attribute(attribute)) return {};
  const Hdf5Id source(check_read(H5Aopen(id(), attribute.c_str(), H5P_DEFAULT)));
  const Hdf5Id type(check_read(H5Aget_type(source)));
  if (H5Tget_class(type) != H5T_STRING || !holds_one_value(source)) {
    refuse("", fmt::format("has an attribute '{}' that is not text", attribute));
  }
  if (H5Tis_variable_str(type) <= 0) {
    std::string padded(H5Tget_size(type), '\0');
    check_read(H5Aread(source, type, padded.data()));
    return padded.substr(0, padded.find('\0'));
  }
  char* characters = nullptr;
  check_read(H5Aread(source, type, static_cast<void*>(&characters)));
  std::string value = characters != nullptr ? characters : "";
  H5free_memory(characters);
  return value;
}

void Hdf5Object::read_number(const std::string& attribute, Hdf5Type type, void* value) const {
  if (!has_attribute(attribute)) refuse("", fmt::format("has no attribute '{}'", attribute));
  const Hdf5Id source(check_read(H5Aopen(id(), attribute.c_str(), H5P_DEFAULT)));
  if (!holds_one_value(source) || H5Aread(source, Hdf5Id(make_hdf5_type(type)), value) < 0) {
    refuse("", fmt::format("has an attribute '{}' that is not a number", attribute));
  }
}

}  // namespace kiln
