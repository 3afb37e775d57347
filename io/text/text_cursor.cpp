#include "io/text/text_cursor.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "core/error.h"
#include "core/scalar.h"
#include "io/text/unicode.h"

namespace kiln {
namespace {

bool ends_text_line(char c) { return c == '\n' || c == '\r'; }

/// Control characters count as space: some programs pad a file with zeros or end it with ^Z.
bool separates_words(char c) { return static_cast<unsigned char>(c) <= ' '; }

std::optional<double> parse_plain_number(std::string_view word) {
  double value = 0;
  const char* end = word.data() + word.size();
  const auto [stop, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (stop != end || word.empty()) return std::nullopt;
  if (error != std::errc::result_out_of_range) return value;
  return word.find('-', 1) != std::string_view::npos ? 0 : HUGE_VAL;
}

}  // namespace

std::string_view as_plain_text(std::string_view bytes, std::string& storage) {
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
    storage = utf8_from_utf16(bytes);
    bytes = storage;
  }
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.remove_prefix(3);
  constexpr std::string_view no_break_space = "\xc2\xa0";
  if (bytes.find(no_break_space) == std::string_view::npos) return bytes;
  std::string spaced;
  for (std::size_t at = 0; (at = bytes.find(no_break_space)) != std::string_view::npos;) {
    spaced.append(bytes.substr(0, at)) += ' ';
    bytes.remove_prefix(at + no_break_space.size());
  }
  storage = std::move(spaced.append(bytes));
  return storage;
}

bool is_keyword(std::string_view word, std::string_view lower_case) {
  return std::ranges::equal(word, lower_case, [](char c, char lower) {
    return (c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c) == lower;
  });
}

std::optional<double> parse_mesh_number(std::string_view word) {
  if (const auto value = parse_plain_number(word)) return value;
  if (word.starts_with('+')) word.remove_prefix(1);
  if (word.ends_with(',')) word.remove_suffix(1);
  std::string spelled(word);
  std::ranges::replace(spelled, ',', '.');
  return parse_plain_number(spelled);
}

std::string quoted_word(std::string_view word) {
  constexpr std::size_t longest = 60;
  std::string text(word.substr(0, longest));
  std::ranges::replace_if(text, [](char c) { return separates_words(c) && c != ' '; }, '?');
  return fmt::format("\"{}{}\"", text, word.size() > longest ? "..." : "");
}

void TextCursor::skip_space() {
  while (at_ != end_ && !ends_text_line(*at_)) {
    if (separates_words(*at_)) {
      ++at_;
      continue;
    }
    if (*at_ != '\\') return;
    const char* after = std::find_if(at_ + 1, end_, [](char c) { return c != ' ' && c != '\t'; });
    if (after != end_ && !ends_text_line(*after)) return;
    next_line();
  }
}

bool TextCursor::has_word() {
  skip_space();
  return at_ != end_ && *at_ != '#' && !ends_text_line(*at_);
}

std::string_view TextCursor::word() {
  skip_space();
  const char* first = at_;
  if (at_ == end_ || *at_ == '#') return {};
  while (at_ != end_ && !separates_words(*at_)) ++at_;
  if (at_ - first > 1 && at_[-1] == '\\') --at_;
  return {first, at_};
}

std::string_view TextCursor::word_on_any_line() {
  std::string_view found = word();
  while (found.empty() && !at_end()) {
    next_line();
    found = word();
  }
  return found;
}

std::string_view TextCursor::rest_of_line() {
  skip_space();
  const char* first = at_;
  at_ = std::find_if(at_, end_, ends_text_line);
  std::string_view rest(first, at_);
  while (!rest.empty() && separates_words(rest.back())) rest.remove_suffix(1);
  return rest;
}

void TextCursor::next_line() {
  while (at_ != end_ && !ends_text_line(*at_)) ++at_;
  if (at_ == end_) return;
  at_ += std::string_view(at_, end_).starts_with("\r\n") ? 2 : 1;
}

double TextCursor::number(std::string_view word) const {
  const std::optional<double> value = parse_mesh_number(word);
  if (!value) fail_to_read(word, "a number");
  return *value;
}

double TextCursor::coordinate(std::string_view word) const {
  const double value = number(word);
  if (!is_finite(value)) fail(fmt::format("the coordinate {} is not finite", quoted_word(word)));
  return value;
}

std::int64_t TextCursor::integer(std::string_view word) const {
  std::int64_t value = 0;
  const char* end = word.data() + word.size();
  const auto [stop, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (stop == end && error == std::errc{}) return value;
  // numpy.savetxt writes indices as 3.000000e+00.
  const double real = parse_mesh_number(word).value_or(0.5);
  if (!(abs(real) < 1e15) || real != std::floor(real)) fail_to_read(word, "a whole number");
  return static_cast<std::int64_t>(real);
}

void TextCursor::fail_to_read(std::string_view word, std::string_view expected) const {
  if (!word.empty()) fail(fmt::format("{} is not {}", quoted_word(word), expected));
  if (!at_end()) fail(fmt::format("the line ends where {} should be", expected));
  fail(fmt::format("the file is cut short: it ends where {} should be", expected),
       "copy or export it again");
}

void TextCursor::fail(const std::string& cause, const std::string& remedy) const {
  int line = 1;
  for (const char* c = start_; c != at_ && c + 1 != end_; ++c) {
    if (*c == '\n' || (*c == '\r' && c[1] != '\n')) ++line;
  }
  throw InputError({path_, line}, cause, remedy);
}

}  // namespace kiln
