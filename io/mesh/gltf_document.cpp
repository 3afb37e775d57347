#include "io/mesh/gltf_document.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "core/error.h"
#include "io/mesh/child_process.h"
#include "io/mesh/limits.h"
#include "io/mesh/side_files.h"
#include "io/mesh/text_cursor.h"

namespace kiln {
namespace {

template <class T>
double stored_value(const char* bytes) {
  T value{};
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

struct GltfComponent {
  std::size_t type;
  std::size_t size;
  double largest;  ///< Stands for 1 in a normalised accessor.
  double (*read)(const char*);
};

constexpr std::array<GltfComponent, 6> gltf_components{{
    {5120, 1, 127, stored_value<std::int8_t>},
    {5121, 1, 255, stored_value<std::uint8_t>},
    {5122, 2, 32767, stored_value<std::int16_t>},
    {5123, 2, 65535, stored_value<std::uint16_t>},
    {5125, 4, 4294967295, stored_value<std::uint32_t>},
    {gltf_float_type, 4, 1, stored_value<float>},
}};

const GltfComponent& gltf_component(std::size_t type, const GltfDocument& document) {
  const auto* found = std::ranges::find(gltf_components, type, &GltfComponent::type);
  if (found == gltf_components.end()) document.fail(fmt::format("{} is not a componentType", type));
  return *found;
}

std::string gltf_element_name(std::size_t width) {
  return width == 16 ? "MAT4" : fmt::format("VEC{}", width);
}

std::string from_base64(std::string_view text) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::array<int, 256> value_of{};
  value_of.fill(-1);
  for (int value = 0; const unsigned char digit : digits) value_of[digit] = value++;
  std::string bytes;
  unsigned bits = 0;
  int held = 0;
  for (const unsigned char digit : text) {
    if (value_of[digit] < 0) continue;  // Padding, or a line break.
    bits = bits << 6 | value_of[digit];
    held += 6;
    if (held < 8) continue;
    held -= 8;
    bytes += static_cast<char>(bits >> held);
  }
  return bytes;
}

std::string utf8_from_latin1(std::string_view text) {
  std::string wide;
  for (const unsigned char c : text) {
    if (c >= 0x80) wide += static_cast<char>(0xc0 | c >> 6);
    wide += static_cast<char>(c >= 0x80 ? c & 0xbf : c);
  }
  return wide;
}

/// The format allows 3.0 for an index, and Assimp does not.
void make_whole_numbers_integers(nlohmann::json& value, int depth, const GltfDocument& document) {
  if (value.is_structured()) {
    if (depth > max_gltf_nesting)
      document.fail(fmt::format("the JSON is nested more than {} deep", max_gltf_nesting));
    for (nlohmann::json& item : value) make_whole_numbers_integers(item, depth + 1, document);
  } else if (value.is_number_float()) {
    const auto number = value.get<double>();
    if (number >= 0 && number < 1e15 && number == std::floor(number))
      value = static_cast<std::uint64_t>(number);
  }
}

}  // namespace

void from_json(const nlohmann::json& json, GltfInteger& integer) {
  if (!json.is_number_integer()) {
    throw InputError({}, quoted_word(json.dump()) + " stands where an index or a count should be",
                     "correct it, or export the model again");
  }
  integer.value = json.get<std::size_t>();
}

GltfDocument::GltfDocument(std::string_view bytes, std::string path, Soup& soup)
    : path_(std::move(path)), soup_(soup) {
  const bool is_glb = bytes.starts_with("glTF");
  parse(is_glb ? split_glb(bytes) : bytes, !is_glb);
  make_whole_numbers_integers(json, 1, *this);
}

void GltfDocument::fail(const std::string& cause, const std::string& remedy) const {
  throw InputError({path_}, cause, remedy);
}

/// Returns the JSON. Version 1 has its length in the same place.
std::string_view GltfDocument::split_glb(std::string_view bytes) {
  constexpr std::size_t file_header = 12;
  constexpr std::size_t chunk_header = 8;
  const auto chunk_at = [&](std::size_t start) {
    const std::size_t data = start + chunk_header;
    const auto size = static_cast<std::size_t>(
        data <= bytes.size() ? stored_value<std::uint32_t>(&bytes[start]) : 0);
    if (data + size > bytes.size()) {
      fail(fmt::format("the file is cut short: it needs {} bytes, and has {}", data + size,
                       bytes.size()));
    }
    return bytes.substr(data, size);
  };
  const std::string_view text = chunk_at(file_header);
  const std::size_t next = (file_header + chunk_header + text.size() + 3) / 4 * 4;
  if (next + chunk_header <= bytes.size() && bytes.substr(next + 4).starts_with("BIN"))
    glb_body_ = chunk_at(next);
  return text;
}

void GltfDocument::parse(std::string_view text, bool has_lines) {
  text = text.substr(0, text.find('\x1a'));
  json = nlohmann::json::parse(text, nullptr, false);
  if (!json.is_discarded()) return;
  const std::string wide = utf8_from_latin1(text);  // Some programs write names so.
  try {
    json = nlohmann::json::parse(wide);
  } catch (const nlohmann::json::parse_error& error) {
    const std::string_view before = std::string_view(wide).substr(0, error.byte - 1);
    const auto line = static_cast<int>(has_lines ? 1 + std::ranges::count(before, '\n') : 0);
    if (error.byte > wide.size()) fail("the file is cut short: its JSON does not end");
    throw InputError({path_, line},
                     "the JSON is not valid at " + quoted_word(wide.substr(before.size())),
                     "correct it, or export the model again");
  }
}

void GltfDocument::load_buffers() {
  for (const nlohmann::json& buffer : json["buffers"])
    buffers.push_back(load_buffer(buffer, buffers.empty()));
  buffers.emplace_back();  // For add_accessor().
}

std::string GltfDocument::load_buffer(const nlohmann::json& buffer, bool is_first) {
  if (!buffer.contains("uri")) return std::string(is_first ? glb_body_ : "");
  const std::string_view uri = buffer["uri"].get_ref<const std::string&>();
  if (uri.starts_with("data:")) return from_base64(uri.substr(uri.find(',') + 1));
  const std::optional<Input> file = open_side_file(path_, uri, soup_);
  if (!file) throw_missing_data(path_, uri);
  if (const auto declared = buffer.value("byteLength", GltfInteger{}).value;
      declared > file->bytes().size()) {
    fail(fmt::format("{} is cut short: {} bytes declared, {} present", quoted_word(uri), declared,
                     file->bytes().size()));
  }
  allow_child_input(file->bytes().size());
  return std::string(file->bytes());
}

std::vector<double> GltfDocument::read_view(const nlohmann::json& source, std::size_t type,
                                            std::size_t count, std::size_t width) const {
  const GltfComponent& component = gltf_component(type, *this);
  if (!source.contains("bufferView")) return std::vector<double>(count * width);
  const nlohmann::json& view =
      json.at("bufferViews").at(source["bufferView"].get<GltfInteger>().value);
  const auto part = [&](std::string_view bytes, const nlohmann::json& owner, std::size_t size) {
    const auto offset = owner.value("byteOffset", GltfInteger{}).value;
    if (offset > bytes.size() || size > bytes.size() - offset)
      fail("the file is damaged or cut short: an accessor runs past the end of its data");
    return bytes.substr(offset, size);
  };
  const auto buffer = view.at("buffer").get<GltfInteger>().value;
  if (buffer + 1 >= buffers.size() || buffer == SIZE_MAX) fail("a buffer is not there");
  const std::size_t element = width * component.size;
  const std::size_t stride = std::max(view.value("byteStride", GltfInteger{}).value, element);
  if (stride > UINT16_MAX) fail(fmt::format("{} is not a byteStride", stride));
  const std::string_view bytes =
      part(part(buffers[buffer], view, view.at("byteLength").get<GltfInteger>().value), source,
           count == 0 ? 0 : (count - 1) * stride + element);
  std::vector<double> values(count * width);
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t k = 0; k < width; ++k)
      values[i * width + k] = component.read(&bytes[i * stride + k * component.size]);
  }
  return values;
}

std::vector<float> GltfDocument::read_accessor(std::size_t index, std::size_t width) const {
  const auto count_of = [&](const nlohmann::json& owner) -> std::size_t {
    const auto count = owner.at("count").get<GltfInteger>().value;
    if (count > max_mesh_vertices) throw_past_limit(path_, max_mesh_vertices, "vertices");
    return count;
  };
  const nlohmann::json& accessor = json.at("accessors").at(index);
  if (accessor.at("type") != gltf_element_name(width))
    fail(fmt::format("accessor {} must be a {}", index, gltf_element_name(width)));
  const auto type = accessor.at("componentType").get<GltfInteger>().value;
  const std::size_t count = count_of(accessor);
  std::vector<double> values = read_view(accessor, type, count, width);
  if (accessor.contains("sparse")) {
    const nlohmann::json& sparse = accessor["sparse"];
    const nlohmann::json& indices = sparse.at("indices");
    const std::vector<double> places = read_view(
        indices, indices.at("componentType").get<GltfInteger>().value, count_of(sparse), 1);
    const std::vector<double> changed = read_view(sparse.at("values"), type, places.size(), width);
    for (std::size_t i = 0; i < places.size(); ++i) {
      if (!(places[i] >= 0 && places[i] < static_cast<double>(count)))
        fail(fmt::format("accessor {} replaces an element that is not there", index));
      std::copy_n(&changed[i * width], width, &values[static_cast<std::size_t>(places[i]) * width]);
    }
  }
  const bool is_normalized = type != gltf_float_type && accessor.value("normalized", false);
  const double largest = gltf_component(type, *this).largest;
  std::vector<float> floats(values.size());
  std::ranges::transform(values, floats.begin(), [&](double value) {
    return static_cast<float>(is_normalized ? std::max(value / largest, -1.0) : value);
  });
  return floats;
}

std::size_t GltfDocument::add_accessor(const std::vector<float>& values, std::size_t width) {
  const std::size_t size = values.size() * sizeof(float);
  json["accessors"].push_back({{"bufferView", json["bufferViews"].size()},
                               {"componentType", gltf_float_type},
                               {"count", values.size() / width},
                               {"type", gltf_element_name(width)}});
  json["bufferViews"].push_back({{"buffer", buffers.size() - 1},
                                 {"byteOffset", buffers.back().size()},
                                 {"byteLength", size}});
  buffers.back().append(reinterpret_cast<const char*>(values.data()), size);
  return json["accessors"].size() - 1;
}

}  // namespace kiln
