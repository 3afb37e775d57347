#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "io/file/file.h"
#include "simulate/engine/channel.h"

namespace kiln {

/// Writes cells as RFC 4180 has them, with line feeds, through a small buffer.
class CsvWriter {
 public:
  explicit CsvWriter(Output& output) : output_(output) {}

  /// Text that a spreadsheet would run as a formula gets an apostrophe in front.
  void text(std::string_view text);
  void integer(std::int64_t value);
  /// The fewest digits that read back as the same number.
  void real(double value);
  void element(ElementType type, std::span<const std::byte> rows, std::size_t index);
  void end_line();

  /// Returns the number of lines.
  std::int64_t finish();

 private:
  Output& output_;
  std::string waiting_;
  std::int64_t lines_ = 0;
};

}  // namespace kiln
