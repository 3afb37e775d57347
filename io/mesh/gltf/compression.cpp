#include "io/mesh/gltf/compression.h"

#include <draco/compression/decode.h>
#include <fmt/core.h>
#include <meshoptimizer.h>

#include <algorithm>
#include <array>

#include "io/file/child_process.h"
#include "io/mesh/limits.h"
#include "io/text/text_cursor.h"

namespace kiln {
namespace {

// meshoptimizer checks the compressed bytes, but only asserts that counts and strides suit.
struct MeshoptMode {
  std::string_view name;
  int (*decode)(void*, std::size_t, std::size_t, const unsigned char*, std::size_t);
  std::size_t count_multiple;
  std::size_t stride_multiple;
  std::size_t largest_stride;
};

constexpr std::array<MeshoptMode, 3> meshopt_modes{{
    {"ATTRIBUTES", meshopt_decodeVertexBuffer, 1, 4, 256},
    {"TRIANGLES", meshopt_decodeIndexBuffer, 3, 2, 4},
    {"INDICES", meshopt_decodeIndexSequence, 1, 2, 4},
}};

}  // namespace

std::string decode_meshopt(std::string_view packed, const tinygltf::Value& extension,
                           const GltfModel& model) {
  const std::size_t count = gltf_integer(extension, "count", 0);
  const std::size_t stride = gltf_integer(extension, "byteStride", 0);
  const auto& name = gltf_member(extension, "mode").Get<std::string>();
  const auto& filter = gltf_member(extension, "filter").Get<std::string>();
  const auto fail = [&](const char* key, const std::string& value) {
    model.fail(fmt::format("{} is no meshopt {} for {} elements of {} bytes", quoted_word(value),
                           key, count, stride));
  };
  const auto* mode = std::ranges::find(meshopt_modes, name, &MeshoptMode::name);
  if (mode == meshopt_modes.end() || count % mode->count_multiple != 0 || stride == 0 ||
      stride % mode->stride_multiple != 0 || stride > mode->largest_stride) {
    fail("mode", name);
  }
  check_mesh_limit(model.path, static_cast<std::int64_t>(count * stride), max_mesh_file_bytes,
                   "bytes");
  std::string bytes(count * stride, '\0');
  if (mode->decode(bytes.data(), count, stride,
                   reinterpret_cast<const unsigned char*>(packed.data()), packed.size()) != 0) {
    model.fail("its meshopt data is damaged, or is not that of EXT_meshopt_compression");
  }
  if (filter == "OCTAHEDRAL" && (stride == 4 || stride == 8)) {
    meshopt_decodeFilterOct(bytes.data(), count, stride);
  } else if (filter == "QUATERNION" && stride == 8) {
    meshopt_decodeFilterQuat(bytes.data(), count, stride);
  } else if (filter == "EXPONENTIAL" && stride % 4 == 0) {
    meshopt_decodeFilterExp(bytes.data(), count, stride);
  } else if (!filter.empty() && filter != "NONE") {
    fail("filter", filter);
  }
  return bytes;
}

DracoMesh::DracoMesh(std::string_view packed, const GltfModel& model) : model_(model) {
  draco::DecoderBuffer buffer;
  buffer.Init(packed.data(), packed.size());
  auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
  if (!decoded.ok()) model.fail("its Draco data is damaged");
  mesh_ = std::move(decoded).value();
  check_mesh_limit(model.path, mesh_->num_points(), max_mesh_vertices, "vertices");
  check_mesh_limit(model.path, mesh_->num_faces(), max_mesh_triangles, "triangles");
  allow_child_input(mesh_->num_faces() * sizeof(draco::Mesh::Face));
}

std::vector<double> DracoMesh::indices() const {
  std::vector<double> values;
  values.reserve(std::size_t{3} * mesh_->num_faces());
  for (draco::FaceIndex face(0); face < mesh_->num_faces(); ++face) {
    for (const draco::PointIndex& corner : mesh_->face(face)) values.push_back(corner.value());
  }
  return values;
}

std::vector<double> DracoMesh::attribute(int id, std::size_t width, bool is_normalized) const {
  const int index = mesh_->GetAttributeIdByUniqueId(id);
  if (index < 0) model_.fail(fmt::format("Draco attribute {} is used, and is not there", id));
  draco::PointAttribute& attribute = *mesh_->attribute(index);
  attribute.set_normalized(is_normalized);
  std::vector<double> values(width * mesh_->num_points());
  for (draco::PointIndex point(0); point < mesh_->num_points(); ++point) {
    if (!attribute.ConvertValue(attribute.mapped_index(point), static_cast<std::int8_t>(width),
                                &values[width * point.value()])) {
      model_.fail("its Draco data is damaged");
    }
  }
  return values;
}

}  // namespace kiln
