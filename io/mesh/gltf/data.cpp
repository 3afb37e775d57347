#include "io/mesh/gltf/data.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <iterator>

#include "io/file/child_process.h"
#include "io/mesh/gltf/compression.h"
#include "io/mesh/limits.h"
#include "io/mesh/side_files.h"
#include "io/text/text_cursor.h"

namespace kiln {
namespace {

template <class T>
double stored_value(const char* bytes) {
  T value{};
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

struct GltfComponent {
  int type;
  std::size_t size;
  double largest;  ///< Stands for 1 in a normalised accessor.
  double (*read)(const char*);
};

constexpr std::array<GltfComponent, 6> gltf_components{{
    {TINYGLTF_COMPONENT_TYPE_BYTE, 1, INT8_MAX, stored_value<std::int8_t>},
    {TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE, 1, UINT8_MAX, stored_value<std::uint8_t>},
    {TINYGLTF_COMPONENT_TYPE_SHORT, 2, INT16_MAX, stored_value<std::int16_t>},
    {TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT, 2, UINT16_MAX, stored_value<std::uint16_t>},
    {TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT, 4, UINT32_MAX, stored_value<std::uint32_t>},
    {TINYGLTF_COMPONENT_TYPE_FLOAT, 4, 1, stored_value<float>},
}};

const GltfComponent& gltf_component(int type, const GltfModel& model) {
  const auto* found = std::ranges::find(gltf_components, type, &GltfComponent::type);
  if (found == gltf_components.end()) model.fail(fmt::format("{} is not a componentType", type));
  return *found;
}

bool holds_range(std::string_view bytes, std::size_t offset, std::size_t size) {
  return offset <= bytes.size() && size <= bytes.size() - offset;
}

}  // namespace

std::string_view GltfData::decode_data_uri(std::string_view uri) {
  // tinygltf knows only a few media types, and stops at a line break.
  std::string plain = "data:application/octet-stream;base64,";
  std::ranges::copy_if(uri.substr(uri.find(',') + 1), std::back_inserter(plain),
                       [](char c) { return c > ' '; });
  std::vector<unsigned char>& bytes = decoded_uris_.emplace_back();
  std::string media_type;
  tinygltf::DecodeDataURI(&bytes, media_type, plain, 0, false);
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::string_view GltfData::load_buffer(int index) {
  const std::string& uri = model_.at(model_.buffers, index, "buffer").uri;
  if (uri.empty()) return index == 0 ? model_.binary_chunk : std::string_view();
  if (uri.starts_with("data:")) return decode_data_uri(uri);
  std::optional<Input> file = open_buffer_file(model_.path, uri, soup_);
  if (!file) throw_missing_data(model_.path, uri);
  return files_.emplace_back(std::move(*file)).bytes();
}

std::string_view GltfData::buffer_range(int index, std::size_t offset, std::size_t size) {
  if (!buffers_.contains(index)) buffers_[index] = load_buffer(index);
  const std::string_view bytes = buffers_[index];
  if (holds_range(bytes, offset, size)) return bytes.substr(offset, size);
  const std::string& uri = model_.buffers[index].uri;
  const bool is_file = !uri.empty() && !uri.starts_with("data:");
  model_.fail(fmt::format("{} is cut short: a view runs past the end, to byte {} of {}",
                          is_file ? quoted_word(uri) : fmt::format("buffer {}", index),
                          offset + size, bytes.size()));
}

std::string_view GltfData::view(int index) {
  const tinygltf::BufferView& view = model_.at(model_.bufferViews, index, "buffer view");
  const tinygltf::Value& meshopt = gltf_extension(view.extensions, "EXT_meshopt_compression");
  if (!meshopt.IsObject()) return buffer_range(view.buffer, view.byteOffset, view.byteLength);
  if (!decompressed_views_.contains(index)) {
    const std::string_view packed =
        buffer_range(gltf_integer(meshopt, "buffer", -1), gltf_integer(meshopt, "byteOffset", 0),
                     gltf_integer(meshopt, "byteLength", 0));
    decompressed_views_[index] = decode_meshopt(packed, meshopt, model_);
    allow_child_input(decompressed_views_[index].size());
  }
  return decompressed_views_[index];
}

std::vector<double> GltfData::read(const Elements& elements) {
  const auto [view_index, offset, type, count, width] = elements;
  const GltfComponent& component = gltf_component(type, model_);
  if (width == 1) {
    check_mesh_limit(model_.path, static_cast<std::int64_t>(count / 3), max_mesh_triangles,
                     "triangles");
  } else {
    check_mesh_limit(model_.path, static_cast<std::int64_t>(count), max_mesh_vertices, "vertices");
  }
  if (view_index < 0 || count == 0) return std::vector<double>(count * width);
  const std::string_view bytes = view(view_index);
  const std::size_t size = width * component.size;
  const std::size_t stride = std::max(model_.bufferViews[view_index].byteStride, size);
  if (!holds_range(bytes, offset, (count - 1) * stride + size))
    model_.fail("the file is damaged or cut short: an accessor runs past the end of its data");
  std::vector<double> values(count * width);
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t k = 0; k < width; ++k)
      values[i * width + k] = component.read(&bytes[offset + i * stride + k * component.size]);
  }
  return values;
}

std::vector<double> GltfData::accessor(int index, std::size_t width) {
  const tinygltf::Accessor& accessor = model_.at(model_.accessors, index, "accessor");
  if (tinygltf::GetNumComponentsInType(accessor.type) != static_cast<int>(width))
    model_.fail(fmt::format("accessor {} must have {} values to an element", index, width));
  const int type = accessor.componentType;
  std::vector<double> values =
      read({accessor.bufferView, accessor.byteOffset, type, accessor.count, width});
  if (const auto& sparse = accessor.sparse; sparse.isSparse) {
    const auto size = [](int number) { return static_cast<std::size_t>(number); };
    const std::vector<double> places =
        read({sparse.indices.bufferView, size(sparse.indices.byteOffset),
              sparse.indices.componentType, size(sparse.count), 1});
    const std::vector<double> changed = read(
        {sparse.values.bufferView, size(sparse.values.byteOffset), type, places.size(), width});
    for (std::size_t i = 0; i < places.size(); ++i) {
      if (!(places[i] >= 0 && places[i] < static_cast<double>(accessor.count)))
        model_.fail(fmt::format("accessor {} replaces an element that is not there", index));
      std::copy_n(&changed[i * width], width, &values[static_cast<std::size_t>(places[i]) * width]);
    }
  }
  if (accessor.normalized && type != TINYGLTF_COMPONENT_TYPE_FLOAT) {
    const double largest = gltf_component(type, model_).largest;
    for (double& value : values) value = static_cast<float>(std::max(value / largest, -1.0));
  }
  return values;
}

}  // namespace kiln
