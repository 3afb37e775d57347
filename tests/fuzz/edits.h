// Checksums would stop nearly every changed byte of a binary file before our own checks. So such an
// input is a list of edits to a sound file, which is then written again with sound checksums.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kiln {

struct Edit {
  std::uint16_t part;  ///< Which dataset, attribute or record.
  std::uint8_t kind;
  std::int8_t small;
  std::uint32_t place;
  std::uint64_t bits;
};

/// This byte, then one that picks the sound file, then the edits.
inline constexpr char edit_list_mark = '\xfd';

struct EditList {
  /// Any bytes make a list.
  explicit EditList(std::string_view input);
  std::string bytes() const;

  std::uint8_t base = 0;
  std::vector<Edit> edits;
};

/// For each of so many sound files, a list that leaves it alone.
std::vector<std::string> empty_edit_lists(std::size_t bases);

/// Changes one of the numbers of `size` bytes that lie end to end in `bytes`.
void edit_number(const Edit& edit, std::size_t size, bool is_real, std::span<std::byte> bytes);

}  // namespace kiln
