#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "core/value.h"

namespace kiln {

struct YamlLimits {
  std::size_t bytes = std::size_t{32} << 20;
  std::size_t values = 4'000'000;  ///< With every alias expanded.
  std::size_t depth = 64;          ///< Likewise.
};

/// Reads one document of UTF-8 or UTF-16, resolving aliases and merge keys. An empty text gives
/// null. Throws InputError for bad syntax, a repeated key, a second document or a limit passed.
Value read_yaml(std::string_view text, const std::string& file, const YamlLimits& limits = {});

/// `text` as a scalar that reads back the same, quoted only where it must be.
std::string yaml_scalar(std::string_view text);

}  // namespace kiln
