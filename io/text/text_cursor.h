#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace kiln {

/// Text without a byte order mark, in UTF-8 if the mark said UTF-16, and with plain spaces for
/// no-break ones. The result may lie in `storage`.
std::string_view as_plain_text(std::string_view bytes, std::string& storage);

/// Whether `word` is `lower_case` in any mix of cases.
bool is_keyword(std::string_view word, std::string_view lower_case);

inline bool ends_in_keyword(std::string_view text, std::string_view lower_case) {
  return text.size() >= lower_case.size() &&
         is_keyword(text.substr(text.size() - lower_case.size()), lower_case);
}

/// A number as people and programs write it: with a plus sign, a decimal comma or a comma after it.
std::optional<double> parse_mesh_number(std::string_view word);

/// A word in quotes, shortened and made printable, for a message.
std::string quoted_word(std::string_view word);

/// Walks the words and lines of a text mesh. Lines end in LF, CRLF or CR, a backslash at the end
/// joins two lines, and a word that starts with # starts a comment.
class TextCursor {
 public:
  TextCursor(std::string_view text, std::string path)
      : start_(text.data()), at_(start_), end_(start_ + text.size()), path_(std::move(path)) {}

  bool at_end() const { return at_ == end_; }
  std::size_t offset() const { return at_ - start_; }

  /// Whether this line has another word.
  bool has_word();

  /// The next word of this line; empty at its end.
  std::string_view word();

  /// The next word, on whichever line; empty at the end of the text.
  std::string_view word_on_any_line();

  /// What is left of this line, without the space around it.
  std::string_view rest_of_line();

  void next_line();

  /// These throw InputError for a word that is missing or something else.
  double number(std::string_view word) const;
  double coordinate(std::string_view word) const;  ///< A finite number.
  std::int64_t integer(std::string_view word) const;

  /// Throws InputError for this line.
  [[noreturn]] void fail(
      const std::string& cause,
      const std::string& remedy = "correct that line, or export the model again") const;

 private:
  void skip_space();
  [[noreturn]] void fail_to_read(std::string_view word, std::string_view expected) const;

  const char* start_;
  const char* at_;
  const char* end_;
  std::string path_;
};

}  // namespace kiln
