#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "io/text/text_cursor.h"

namespace kiln {

struct PlyType {
  enum class Kind : std::uint8_t { signed_integer, unsigned_integer, real };
  Kind kind;
  std::size_t size;
};

struct PlyProperty {
  std::string_view name;
  PlyType type;
  std::optional<PlyType> count_type;  ///< For a list.
};

struct PlyElement {
  std::string_view name;
  std::int64_t count = 0;
  std::vector<PlyProperty> properties;
};

struct PlyHeader {
  enum class Encoding : std::uint8_t { ascii, little_endian, big_endian };
  Encoding encoding = Encoding::ascii;
  std::vector<PlyElement> elements;
  std::vector<std::string_view> textures;
  std::size_t size = 0;  ///< Where the data starts.
};

/// `cursor` is at the start of `bytes`, and is left at the end of the header's last line.
PlyHeader read_ply_header(std::string_view bytes, TextCursor& cursor);

}  // namespace kiln
