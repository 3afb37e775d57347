#include "tests/fuzz/mutate.h"

#include <algorithm>
#include <array>
#include <bit>
#include <random>
#include <vector>

#include "tests/fuzz/edits.h"

namespace kiln {
namespace {

constexpr std::array edge_numbers{
    "0",     "-1",     "1",          "2",          "3",           "7",
    "0.5",   "-0.001", "1e-9",       "1e-30",      "1e-44",       "1e-320",
    "1e9",   "-1e19",  "1e30",       "3e38",       "1e308",       "nan",
    "65536", "255",    "2147483647", "4294967295", "-2147483648", "9223372036854775807"};

std::vector<std::string_view> runs_of(std::string_view text, std::string_view characters) {
  std::vector<std::string_view> runs;
  for (std::size_t at = text.find_first_of(characters); at < text.size();) {
    runs.push_back(text.substr(at, text.find_first_not_of(characters, at) - at));
    at = text.find_first_of(characters, at + runs.back().size());
  }
  return runs;
}

std::string mutated_edit_list(EditList list, std::mt19937_64& random) {
  std::vector<Edit>& edits = list.edits;
  auto fresh = std::bit_cast<Edit>(std::array<std::uint64_t, 2>{random(), random()});
  // Most edits are refused, and would hide any that came with them.
  if (random() % 2 == 0) edits.clear();
  if (!edits.empty() && random() % 2 == 0) {
    fresh.part = static_cast<std::uint16_t>(edits.back().part + random() % 3 - 1);
    if (random() % 2 == 0) edits.pop_back();
  }
  edits.push_back(fresh);
  return list.bytes();
}

}  // namespace

std::string mutated_text(std::string text, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  const auto any_of = [&](const auto& items) { return items[random() % items.size()]; };
  const auto replace = [&](std::string_view part, const std::string& with) {
    return text.replace(part.data() - text.data(), part.size(), with);
  };
  const std::uint64_t choice = random() % 10;
  if (const auto numbers = runs_of(text, "0123456789."); choice < 6 && !numbers.empty()) {
    const std::string_view number = any_of(numbers);
    return replace(number, any_of(edge_numbers));
  }
  if (const auto words = runs_of(text, "abcdefghijklmnopqrstuvwxyz_");
      choice < 8 && !words.empty()) {
    const std::string_view word = any_of(words);
    return replace(word, std::string(any_of(words)));
  }
  if (text.empty()) return text;
  const std::size_t start = text.rfind('\n', random() % text.size()) + 1;
  const std::size_t size = std::min(text.find('\n', start), text.size() - 1) + 1 - start;
  if (choice % 2 == 0) return text.erase(start, size);
  return text.insert(text.rfind('\n', random() % text.size()) + 1, text.substr(start, size));
}

std::string mutated_input(std::string_view input, std::uint64_t seed) {
  if (!input.starts_with(edit_list_mark)) return mutated_text(std::string(input), seed);
  std::mt19937_64 random(seed);
  return mutated_edit_list(EditList(input), random);
}

}  // namespace kiln
