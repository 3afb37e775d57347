// Reading the packed rows of a channel.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "simulate/channel.h"

namespace kiln {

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

}  // namespace kiln
