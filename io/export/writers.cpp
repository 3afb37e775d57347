#include "io/export/writers.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "cook/mesh_edit.h"
#include "io/file/file.h"
#include "io/mesh/side_files.h"
#include "io/text/text_cursor.h"

namespace kiln {
namespace {

constexpr std::string_view exported_mtl_start = "newmtl default\nKd 1 1 1\n";
constexpr std::string_view exported_ply_start =
    "ply\nformat binary_little_endian 1.0\ncomment Metres, Z up\n";

/// One word, which no reader can take for a second statement, an option or a folder.
std::string as_export_word(std::string text) {
  const auto is_unsafe = [](char c) {
    return static_cast<unsigned char>(c) <= ' ' || c == '#' || c == '\\' || c == '/';
  };
  std::ranges::replace_if(text, is_unsafe, '_');
  if (text.empty() || text[0] == '-') text.insert(0, 1, '_');
  return text;
}

ExportSideFile texture_side_file(const Surface& surface, std::size_t index,
                                 const std::string& stem) {
  const Texture& texture = surface.textures[index];
  return {
      fmt::format("{}_{}{}", as_export_word(stem), index, texture_extension(texture.media_type)),
      {texture.bytes.begin(), texture.bytes.end()}};
}

/// Distinct names: first that of triangles with no material, then one for each material.
std::vector<std::string> obj_material_names(const Surface& surface) {
  std::vector<std::string> names = {"default"};
  std::set<std::string> taken = {names[0]};
  for (const SurfaceMaterial& material : surface.materials) {
    std::string name = as_export_word(material.name);
    while (!taken.insert(name).second) name += fmt::format("_{}", names.size());
    names.push_back(name);
  }
  return names;
}

std::vector<ExportSideFile> obj_side_files(const Surface& surface, const std::string& stem) {
  std::vector<ExportSideFile> files;
  files.reserve(surface.textures.size() + 1);
  for (std::size_t i = 0; i < surface.textures.size(); ++i)
    files.push_back(texture_side_file(surface, i, stem));
  const std::vector<std::string> names = obj_material_names(surface);
  std::string text(exported_mtl_start);
  for (std::size_t i = 0; i < surface.materials.size(); ++i) {
    const SurfaceMaterial& m = surface.materials[i];
    const auto [red, green, blue, alpha] = m.base_color;
    text += fmt::format("\nnewmtl {}\nKd {} {} {}\nd {}\nPm {}\nPr {}\n", names[i + 1], red, green,
                        blue, alpha, m.metallic, m.roughness);
    if (m.base_color_texture >= 0)
      text += fmt::format("map_Kd {}\n", files[m.base_color_texture].name);
    if (m.normal_texture >= 0) text += fmt::format("norm {}\n", files[m.normal_texture].name);
  }
  files.push_back({as_export_word(stem) + ".mtl", text});
  return files;
}

/// Writes each distinct value once, and knows its number.
template <std::size_t N>
class ObjValues {
 public:
  explicit ObjValues(std::string_view keyword) : keyword_(keyword) {}

  std::string number(const std::array<float, N>& value, std::string& text) {
    const auto [entry, is_new] = numbers_.try_emplace(value, numbers_.size() + 1);
    if (is_new) text += fmt::format("{} {}\n", keyword_, fmt::join(value, " "));
    return std::to_string(entry->second);
  }

 private:
  std::string_view keyword_;
  std::map<std::array<float, N>, std::size_t> numbers_;
};

struct ObjFaceWriter {
  ObjValues<2> uvs{"vt"};
  ObjValues<3> normals{"vn"};

  void write(const ExportModel& model, std::size_t t, std::string& text) {
    const Surface& surface = model.surface;
    std::string face = "f";
    for (int k = 0; k < 3; ++k) {
      face += fmt::format(" {}", model.mesh.triangles[t][k] + 1);
      if (!surface.uvs.empty()) face += "/" + uvs.number(surface.uvs[t][k], text);
      if (surface.normals.empty()) continue;
      const auto [x, y, z] = surface.normals[t][k];
      face += (surface.uvs.empty() ? "//" : "/") + normals.number({x, y, z}, text);
    }
    text += face + "\n";
  }
};

void warn_of_textures_in_a_stream(const ExportModel& model, const std::string& stem,
                                  EncodedModel& encoded) {
  if (!stem.empty() || model.surface.textures.empty()) return;
  encoded.warnings.emplace_back(
      "textures are left out, since nothing can lie beside a stream; name a file with -o, or use "
      "GLB");
}

}  // namespace

EncodedModel encode_obj(const ExportModel& model, const std::string& stem) {
  const Surface& surface = model.surface;
  EncodedModel encoded{"# Metres, Z up\n"};
  std::string& text = encoded.bytes;
  warn_of_textures_in_a_stream(model, stem, encoded);
  if (!stem.empty() && !surface.material.empty()) {
    encoded.side_files = obj_side_files(surface, stem);
    text += fmt::format("mtllib {}\n", encoded.side_files.back().name);
  }
  const std::vector<std::string> materials = obj_material_names(surface);
  ObjFaceWriter faces;
  for (const ExportObject& object : model.objects) {
    text += fmt::format("o {}\n", object.name);
    for (std::size_t v = object.first_vertex; v < object.end_vertex; ++v) {
      const auto [x, y, z] = model.mesh.vertices[v];
      text += fmt::format("v {} {} {}\n", x, y, z);
    }
    for (std::size_t t = object.first_triangle; t < object.end_triangle; ++t) {
      if (!surface.material.empty() &&
          (t == object.first_triangle || surface.material[t] != surface.material[t - 1])) {
        text += fmt::format("usemtl {}\n", materials[surface.material[t] + 1]);
      }
      faces.write(model, t, text);
    }
  }
  return encoded;
}

// UVs belong to faces, as MeshLab writes them, so that seams do not open the mesh.
EncodedModel encode_ply(const ExportModel& model, const std::string& stem) {
  const auto& [mesh, surface, objects] = model;
  EncodedModel encoded{std::string(exported_ply_start)};
  std::string& bytes = encoded.bytes;
  warn_of_textures_in_a_stream(model, stem, encoded);
  const bool has_textures = !stem.empty() && !surface.textures.empty() && !surface.material.empty();
  for (std::size_t i = 0; has_textures && i < surface.textures.size(); ++i) {
    bytes += fmt::format("comment TextureFile {}\n",
                         encoded.side_files.emplace_back(texture_side_file(surface, i, stem)).name);
  }
  bytes += fmt::format(
      "element vertex {}\nproperty float x\nproperty float y\nproperty float z\n"
      "element face {}\nproperty list uchar int vertex_indices\n{}{}end_header\n",
      mesh.vertices.size(), mesh.triangles.size(),
      surface.uvs.empty() ? "" : "property list uchar float texcoord\n",
      has_textures ? "property int texnumber\n" : "");
  for (const Vec3f& vertex : mesh.vertices) append_binary(bytes, vertex);
  for (std::size_t t = 0; t < mesh.triangles.size(); ++t) {
    append_binary(bytes += '\3', mesh.triangles[t]);
    if (!surface.uvs.empty()) append_binary(bytes += '\6', surface.uvs[t]);
    if (!has_textures) continue;
    const std::int32_t material = surface.material[t];
    append_binary(bytes, material >= 0 ? surface.materials[material].base_color_texture : -1);
  }
  return encoded;
}

bool is_earlier_side_file(const std::string& main_path, const std::string& name) {
  constexpr std::size_t longest_list = std::size_t{1} << 20;
  std::filesystem::path path = main_path;
  std::string list = file_start(main_path, longest_list);
  if (!list.starts_with(exported_ply_start)) {
    path.replace_filename(as_export_word(path.stem()) + ".mtl");
    list = file_start(path, longest_list);
    if (!list.starts_with(exported_mtl_start)) return false;
    if (path.filename() == name) return true;
    if (ends_in_keyword(main_path, ".ply")) return false;  // The textures are an OBJ's.
  }
  return list.find(fmt::format(" {}\n", name)) != std::string::npos;
}

EncodedModel encode_stl(const ExportModel& model) {
  constexpr std::size_t title_size = 80;
  const Mesh& mesh = model.mesh;
  std::string bytes = "Metres, Z up";
  bytes.resize(title_size, ' ');
  append_binary(bytes, static_cast<std::uint32_t>(mesh.triangles.size()));
  for (const Triangle& triangle : mesh.triangles) {
    const Vec3d area = area_vector(mesh, triangle);
    append_binary(bytes, length_squared(area) > 0 ? to_float(normalized(area)) : Vec3f{});
    for (const std::int32_t corner : triangle) append_binary(bytes, mesh.vertices[corner]);
    append_binary(bytes, std::uint16_t{0});
  }
  return {std::move(bytes)};
}

}  // namespace kiln
