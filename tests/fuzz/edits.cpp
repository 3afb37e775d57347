#include "tests/fuzz/edits.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

namespace kiln {
namespace {

constexpr std::size_t edit_list_head = 2;
constexpr std::size_t most_edits = 8;

template <class Real>
void edit_real(const Edit& edit, std::byte* stored) {
  using Limits = std::numeric_limits<Real>;
  constexpr std::array<Real, 8> edges{0,
                                      Limits::denorm_min(),
                                      1e-20F,
                                      1e9F,
                                      1e20F,
                                      Limits::max(),
                                      Limits::infinity(),
                                      Limits::quiet_NaN()};
  Real value = edges.at(edit.bits % edges.size()) * (edit.small < 0 ? -1 : 1);
  if (edit.kind % 2 == 0) value = static_cast<Real>(edit.small) / 8;
  std::memcpy(stored, &value, sizeof value);
}

void edit_integer(const Edit& edit, std::size_t size, std::byte* stored) {
  std::uint64_t value = 0;
  std::memcpy(&value, stored, size);
  const auto small = static_cast<std::uint64_t>(std::int64_t{edit.small});
  const std::uint64_t sign = std::uint64_t{1} << (8 * size - 1);
  const std::array<std::uint64_t, 8> choices{
      small,     edit.bits % 4, value + 1, value - 1,
      edit.bits, sign,          sign - 1,  sign >> edit.bits % 64};
  std::memcpy(stored, &choices.at(edit.kind % choices.size()), size);
}

}  // namespace

EditList::EditList(std::string_view input) {
  if (input.size() < edit_list_head) return;
  base = static_cast<std::uint8_t>(input[1]);
  input.remove_prefix(edit_list_head);
  edits.resize(std::min(input.size() / sizeof(Edit), most_edits));
  if (!edits.empty()) std::memcpy(edits.data(), input.data(), edits.size() * sizeof(Edit));
}

std::string EditList::bytes() const {
  std::string text{edit_list_mark, static_cast<char>(base)};
  for (const Edit& edit : edits) text.append(reinterpret_cast<const char*>(&edit), sizeof edit);
  return text;
}

std::vector<std::string> empty_edit_lists(std::size_t bases) {
  std::vector<std::string> lists(bases);
  for (std::size_t base = 0; base < bases; ++base)
    lists[base] = {edit_list_mark, static_cast<char>(base)};
  return lists;
}

void edit_number(const Edit& edit, std::size_t size, bool is_real, std::span<std::byte> bytes) {
  if (bytes.size() < size) return;
  std::byte* stored = &bytes[edit.place % (bytes.size() / size) * size];
  if (!is_real) {
    edit_integer(edit, size, stored);
  } else if (size == sizeof(float)) {
    edit_real<float>(edit, stored);
  } else {
    edit_real<double>(edit, stored);
  }
}

}  // namespace kiln
