#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "core/error.h"

namespace kiln {

/// docs/limits.md states these.
struct YamlLimits {
  std::size_t bytes = std::size_t{32} << 20;
  std::size_t values = 4'000'000;  ///< With every alias expanded.
  std::size_t depth = 64;          ///< Of nesting, with every alias expanded.

  void check_size(std::string_view bytes_read, const std::string& file) const;

  /// Judges a clean text by its punctuation alone. The parser would take seconds to reach a limit,
  /// and may hold all of a bracketed value before it reports any.
  void check_ahead(std::string_view text, const std::string& file) const;

  [[noreturn]] void refuse_values(const Location& where) const;
  [[noreturn]] void refuse_depth(const Location& where) const;
};

}  // namespace kiln
