#include "io/export/csv_writer.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "simulate/run/rows.h"

namespace kiln {
namespace {

constexpr std::size_t most_waiting_csv_bytes = std::size_t{256} << 10;

template <class T>
void append_number_cell(std::string& line, T value) {
  std::array<char, 32> digits{};
  line.append(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr);
  line += ',';
}

}  // namespace

void CsvWriter::text(std::string_view text) {
  const bool is_quoted = text.find_first_of(",\"\r\n") != std::string_view::npos;
  if (is_quoted) waiting_ += '"';
  if (text.find_first_of("=+-@\t\r") == 0) waiting_ += '\'';
  for (const char letter : text) waiting_.append(letter == '"' ? 2 : 1, letter);
  waiting_ += is_quoted ? "\"," : ",";
}

void CsvWriter::integer(std::int64_t value) { append_number_cell(waiting_, value); }

void CsvWriter::real(double value) { append_number_cell(waiting_, value); }

void CsvWriter::element(ElementType type, std::span<const std::byte> rows, std::size_t index) {
  const double value = element_at(type, rows, index);
  if (type == ElementType::float32) {
    append_number_cell(waiting_, static_cast<float>(value));
  } else if (type == ElementType::float64) {
    real(value);
  } else {
    integer(static_cast<std::int64_t>(std::clamp(value, -9e18, 9e18)));
  }
}

void CsvWriter::end_line() {
  waiting_.back() = '\n';
  ++lines_;
  if (waiting_.size() >= most_waiting_csv_bytes) finish();
}

std::int64_t CsvWriter::finish() {
  output_.write(waiting_);
  waiting_.clear();
  return lines_;
}

}  // namespace kiln
