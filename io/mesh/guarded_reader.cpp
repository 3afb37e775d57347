// Carries a soup, or the reason why there is none, out of the process that read the file.
#include <algorithm>
#include <cstring>
#include <new>
#include <type_traits>

#include "core/error.h"
#include "io/file/child_process.h"
#include "io/file/memory_shortage.h"
#include "io/mesh/assimp_scene.h"
#include "io/mesh/readers.h"

namespace kiln {
namespace {

struct ImportReply {
  Soup soup;
  std::string cause;  ///< Empty on success.
  std::string remedy;
  int line = 0;
};

/// Writes or reads, so that one list of fields serves both ways.
class ReplyCodec {
 public:
  explicit ReplyCodec(std::string& out) : out_(&out) {}
  explicit ReplyCodec(std::string_view in) : in_(in) {}

  bool is_intact() const { return is_intact_ && in_.empty(); }

  void operator()(ImportReply& reply) {
    auto& [mesh, surface, unit, up, listed_vertices, side_files, warnings] = reply.soup;
    fields(reply.cause, reply.remedy, reply.line, mesh.vertices, mesh.triangles, unit, up,
           listed_vertices, side_files, warnings, surface.uvs, surface.normals, surface.material,
           surface.materials, surface.textures);
  }

 private:
  template <class... Fields>
  void fields(Fields&... each) {
    (field(each), ...);
  }

  void field(SurfaceMaterial& m) {
    fields(m.name, m.base_color, m.metallic, m.roughness, m.base_color_texture, m.normal_texture);
  }
  void field(Texture& texture) { fields(texture.name, texture.media_type, texture.bytes); }

  template <class T>
  void field(T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      copy(&value, sizeof value);
    } else {
      std::size_t count = value.size();
      field(count);
      if (out_ == nullptr) value.resize(std::min(count, in_.size()));
      if constexpr (std::is_trivially_copyable_v<typename T::value_type>) {
        copy(value.data(), value.size() * sizeof(typename T::value_type));
      } else {
        for (auto& item : value) field(item);
      }
    }
  }

  void copy(void* data, std::size_t size) {
    if (size == 0) return;
    if (out_ != nullptr) {
      out_->append(static_cast<const char*>(data), size);
    } else if (size <= in_.size()) {
      std::memcpy(data, in_.data(), size);
      in_.remove_prefix(size);
    } else {
      is_intact_ = false;
    }
  }

  std::string* out_ = nullptr;
  std::string_view in_;
  bool is_intact_ = true;
};

std::string import_and_encode(std::string_view bytes, const std::string& path,
                              const std::string& format) {
  allow_child_input(bytes.size());
  ImportReply reply;
  try {
    if (format == "gltf") {
      reply.soup = read_gltf(bytes, path);
    } else if (format == "3mf") {
      reply.soup = read_3mf(bytes, path);
    } else {
      reply.soup = import_assimp_scene(bytes, path, format);
    }
  } catch (const Error& error) {
    // A parser reports a lack of memory as a malformed file.
    if (failed_for_lack_of_memory()) leave_if_machine_lacks_memory();
    reply = {{}, error.cause, error.remedy, error.where.line};
  } catch (const std::bad_alloc&) {
    leave_if_machine_lacks_memory();
    reply = {
        {},
        "the file is damaged or too large: it needs more memory than a file of its size may take",
        "export the model again, or as binary STL or PLY"};
  }
  std::string encoded;
  ReplyCodec{encoded}(reply);
  return encoded;
}

/// A damaged file may have corrupted the child's memory without crashing it.
bool is_sound_soup(const Soup& soup) {
  const auto& [uvs, normals, material, materials, textures] = soup.surface;
  const auto fits = [&](std::size_t size) {
    return size == 0 || size == soup.mesh.triangles.size();
  };
  const auto is_vertex = [&](std::int32_t v) {
    return v >= 0 && v < std::ssize(soup.mesh.vertices);
  };
  const auto is_texture = [&](std::int32_t t) {
    return t >= -1 && t < std::ssize(soup.surface.textures);
  };
  return fits(uvs.size()) && fits(normals.size()) && fits(material.size()) &&
         std::ranges::all_of(soup.mesh.vertices, [](const Vec3d& v) { return is_finite(v); }) &&
         std::ranges::all_of(
             soup.mesh.triangles,
             [&](const Triangle& t) { return std::ranges::all_of(t, is_vertex); }) &&
         std::ranges::all_of(
             material,
             [&](std::int32_t m) { return m >= -1 && m < std::ssize(soup.surface.materials); }) &&
         std::ranges::all_of(materials, [&](const SurfaceMaterial& m) {
           return is_texture(m.base_color_texture) && is_texture(m.normal_texture);
         });
}

}  // namespace

Soup read_guarded(std::string_view bytes, const std::string& path, const std::string& format) {
  const ChildOutcome outcome =
      run_in_child_process([&] { return import_and_encode(bytes, path, format); });
  if (outcome.ending == ChildOutcome::Ending::too_slow) {
    throw InputError({path}, "the file is damaged or too complex: the importer ran out of time",
                     "export the model again, or as binary STL or PLY");
  }
  ImportReply reply;
  ReplyCodec decoder{std::string_view(outcome.result)};
  decoder(reply);
  if (!decoder.is_intact() || !is_sound_soup(reply.soup)) {
    throw InputError({path}, "the file is damaged: the importer crashed on it",
                     "copy or export it again");
  }
  if (!reply.cause.empty()) throw InputError({path, reply.line}, reply.cause, reply.remedy);
  return std::move(reply.soup);
}

}  // namespace kiln
