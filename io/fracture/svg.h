// The outlines of an SVG file's shapes. Fill and stroke mean nothing here.
#pragma once

#include <string>
#include <string_view>

#include "fracture/fracture.h"

namespace kiln {

/// The page becomes the unit square, with y up.
Drawing read_svg(std::string_view text, const std::string& file);

/// Reads the numbers and letters of an attribute. Errors are InputErrors with no location.
class SvgScanner {
 public:
  explicit SvgScanner(std::string_view text) : text_(text) {}

  /// The next character that is no separator; 0 at the end.
  char peek();
  char letter();
  [[nodiscard]] bool has_number();
  double number();
  /// What is left.
  [[nodiscard]] std::string_view rest() const { return text_; }

 private:
  std::string_view text_;
};

/// The strokes of a path's `d`, with curves as short straight lines.
Drawing svg_path_strokes(std::string_view data);

}  // namespace kiln
