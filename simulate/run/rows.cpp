#include "simulate/run/rows.h"

#include <algorithm>
#include <cstring>

namespace kiln {
namespace {

template <class T>
double packed_number(std::span<const std::byte> rows, std::size_t index) {
  T value;
  std::memcpy(&value, &rows[index * sizeof(T)], sizeof(T));
  return static_cast<double>(value);
}

}  // namespace

std::size_t element_size(ElementType type) {
  if (type == ElementType::uint8) return 1;
  return type == ElementType::int32 || type == ElementType::float32 ? 4 : 8;
}

std::size_t row_elements(const Channel& channel) {
  std::size_t count = 1;
  for (const std::int64_t extent : channel.shape) count *= static_cast<std::size_t>(extent);
  return count;
}

std::size_t row_size(const Channel& channel) {
  return row_elements(channel) * element_size(channel.type);
}

double element_at(ElementType type, std::span<const std::byte> rows, std::size_t index) {
  switch (type) {
    case ElementType::uint8:
      return packed_number<std::uint8_t>(rows, index);
    case ElementType::int32:
      return packed_number<std::int32_t>(rows, index);
    case ElementType::int64:
      return packed_number<std::int64_t>(rows, index);
    case ElementType::float32:
      return packed_number<float>(rows, index);
    case ElementType::float64:
      break;
  }
  return packed_number<double>(rows, index);
}

std::optional<std::size_t> find_channel(const Layout& layout, std::string_view path) {
  const auto found = std::ranges::find(layout.channels, path, &Channel::path);
  if (found == layout.channels.end()) return std::nullopt;
  return static_cast<std::size_t>(found - layout.channels.begin());
}

const NameList* find_names(const Layout& layout, std::string_view path) {
  const auto found = std::ranges::find(layout.name_lists, path, &NameList::path);
  return found == layout.name_lists.end() ? nullptr : &*found;
}

std::string_view group_of(const Channel& channel) {
  return std::string_view(channel.path).substr(0, channel.path.rfind('/'));
}

std::vector<std::string_view> channel_paths(const Layout& layout) {
  std::vector<std::string_view> paths;
  paths.reserve(layout.channels.size());
  for (const Channel& channel : layout.channels) paths.emplace_back(channel.path);
  return paths;
}

std::optional<std::size_t> find_event_bodies(const Layout& layout, std::string_view group) {
  for (std::size_t index = 0; index < layout.channels.size(); ++index) {
    const Channel& channel = layout.channels[index];
    const bool holds_bodies =
        channel.cadence == Cadence::event && channel.meaning == Meaning::body_column;
    if (holds_bodies && group_of(channel) == group) return index;
  }
  return std::nullopt;
}

}  // namespace kiln
