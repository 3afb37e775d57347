// Reading the packed rows of a channel.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "simulate/engine/channel.h"

namespace kiln {

/// The names that a channel of Meaning::body_column points into. Such a channel holds int32.
inline constexpr std::string_view body_name_list = "bodies/name";

inline bool is_real(ElementType type) {
  return type == ElementType::float32 || type == ElementType::float64;
}
std::size_t element_size(ElementType type);
std::size_t row_elements(const Channel& channel);
std::size_t row_size(const Channel& channel);  ///< In bytes.

/// The number at a flat index.
double element_at(ElementType type, std::span<const std::byte> rows, std::size_t index);

/// Its place in the layout, and so in ChannelData.
std::optional<std::size_t> find_channel(const Layout& layout, std::string_view path);

/// Null if the layout has no such list.
const NameList* find_names(const Layout& layout, std::string_view path);

/// "contacts" for "contacts/normal".
std::string_view group_of(const Channel& channel);

std::vector<std::string_view> channel_paths(const Layout& layout);

/// The channel that says which bodies each event of a group involves.
std::optional<std::size_t> find_event_bodies(const Layout& layout, std::string_view group);

template <class Renumber>
void renumber_columns(std::span<std::byte> rows, Renumber renumber) {
  for (std::size_t at = 0; at < rows.size(); at += sizeof(std::int32_t)) {
    std::int32_t column = 0;
    std::memcpy(&column, &rows[at], sizeof column);
    column = renumber(column);
    std::memcpy(&rows[at], &column, sizeof column);
  }
}

}  // namespace kiln
