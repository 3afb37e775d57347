#include "io/mesh/ply_header.h"

#include <array>

namespace kiln {
namespace {

PlyType read_ply_type(std::string_view word, const TextCursor& cursor) {
  using enum PlyType::Kind;
  struct Spellings {
    std::string_view old_name, new_name;
    PlyType type;
  };
  constexpr std::array<Spellings, 10> types{{
      {"char", "int8", {signed_integer, 1}},
      {"uchar", "uint8", {unsigned_integer, 1}},
      {"short", "int16", {signed_integer, 2}},
      {"ushort", "uint16", {unsigned_integer, 2}},
      {"int", "int32", {signed_integer, 4}},
      {"uint", "uint32", {unsigned_integer, 4}},
      {"int64", "int64", {signed_integer, 8}},
      {"uint64", "uint64", {unsigned_integer, 8}},
      {"float", "float32", {real, 4}},
      {"double", "float64", {real, 8}},
  }};
  for (const auto& [old_name, new_name, type] : types) {
    if (is_keyword(word, old_name) || is_keyword(word, new_name)) return type;
  }
  cursor.fail(quoted_word(word) + " is not a PLY type");
}

PlyProperty read_ply_property(TextCursor& cursor) {
  PlyProperty property{};
  std::string_view word = cursor.word();
  if (is_keyword(word, "list")) {
    property.count_type = read_ply_type(cursor.word(), cursor);
    word = cursor.word();
  }
  property.type = read_ply_type(word, cursor);
  property.name = cursor.word();
  return property;
}

PlyHeader::Encoding read_ply_encoding(TextCursor& cursor) {
  const std::string_view word = cursor.word();
  if (is_keyword(word, "ascii")) return PlyHeader::Encoding::ascii;
  if (is_keyword(word, "binary_little_endian")) return PlyHeader::Encoding::little_endian;
  if (is_keyword(word, "binary_big_endian")) return PlyHeader::Encoding::big_endian;
  cursor.fail(quoted_word(word) + " is not a PLY encoding");
}

/// Binary data may itself start with a line feed, so just one line end is passed over.
std::size_t end_of_ply_header(std::string_view bytes, std::size_t at) {
  while (at < bytes.size() && bytes[at] == ' ') ++at;
  const bool ends_in_cr_alone = bytes.starts_with("ply\r") && !bytes.starts_with("ply\r\n");
  if (!ends_in_cr_alone && bytes.substr(at).starts_with("\r\n")) ++at;
  return std::min(at + 1, bytes.size());
}

}  // namespace

PlyHeader read_ply_header(std::string_view bytes, TextCursor& cursor) {
  constexpr std::size_t max_header_size = 1 << 20;
  PlyHeader header;
  for (; !cursor.at_end() && cursor.offset() < max_header_size; cursor.next_line()) {
    const std::string_view key = cursor.word();
    if (is_keyword(key, "format")) {
      header.encoding = read_ply_encoding(cursor);
    } else if (is_keyword(key, "element")) {
      header.elements.push_back({cursor.word(), cursor.integer(cursor.word())});
      if (header.elements.back().count < 0) cursor.fail("a count is negative");
    } else if (is_keyword(key, "property")) {
      if (header.elements.empty()) cursor.fail("a property comes before any element");
      header.elements.back().properties.push_back(read_ply_property(cursor));
    } else if (is_keyword(key, "comment") && is_keyword(cursor.word(), "texturefile")) {
      header.textures.push_back(cursor.rest_of_line());
    } else if (is_keyword(key, "end_header")) {
      header.size = end_of_ply_header(bytes, cursor.offset());
      return header;
    }
  }
  cursor.fail("the file is cut short: it has no end_header", "copy or export it again");
}

}  // namespace kiln
