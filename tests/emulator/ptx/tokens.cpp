#include "tests/emulator/ptx/tokens.h"

#include <algorithm>
#include <charconv>

#include "tests/emulator/machine/failure.h"

namespace kiln::emulator {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_in_word(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '.' ||
         c == '%' || c == '$';
}

std::string_view skip_blanks_and_comments(std::string_view text) {
  while (!text.empty()) {
    if (text[0] <= ' ') {
      text.remove_prefix(1);
    } else if (text.starts_with("//")) {
      text.remove_prefix(std::min(text.find('\n'), text.size()));
    } else {
      break;
    }
  }
  return text;
}

std::size_t token_length(std::string_view text) {
  if (text.empty()) return 0;
  if (text[0] == '"') return text.find('"', 1) + 1;
  std::size_t length = 0;
  while (length < text.size()) {
    if (is_in_word(text[length])) {
      ++length;
    } else if (text.substr(length).starts_with("::")) {
      length += 2;
    } else {
      break;
    }
  }
  return std::max<std::size_t>(length, 1);
}

}  // namespace

std::string_view Tokens::take() {
  const std::string_view token = next_;
  rest_ = skip_blanks_and_comments(rest_);
  next_ = rest_.substr(0, token_length(rest_));
  rest_.remove_prefix(next_.size());
  return token;
}

bool Tokens::take(std::string_view token) {
  if (next_ != token) return false;
  take();
  return true;
}

void Tokens::expect(std::string_view token) {
  if (!take(token)) refuse(token);
}

bool Tokens::is_at_number() const { return next_ == "-" || (!next_.empty() && is_digit(next_[0])); }

std::uint64_t Tokens::take_number() {
  const bool is_negative = take("-");
  if (!is_at_number()) refuse("a number");
  std::string_view digits = next_;
  if (digits.ends_with('U')) digits.remove_suffix(1);
  int base = 10;
  if (digits.size() > 2 && digits[0] == '0') {
    if (std::string_view("xXfFdD").find(digits[1]) == std::string_view::npos) refuse("a number");
    digits.remove_prefix(2);
    base = 16;
  }
  std::uint64_t value = 0;
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(&digits.front(), end, value, base);
  if (error != std::errc() || stop != end) refuse("a number");
  take();
  return is_negative ? -value : value;
}

void Tokens::refuse(std::string_view expected) const {
  fail("unknown PTX syntax: expected {} before '{}{}'", expected, next_,
       rest_.substr(0, rest_.find('\n')));
}

}  // namespace kiln::emulator
