#pragma once

#include <string>
#include <string_view>

#include "core/value.h"
#include "io/text/yaml_limits.h"

namespace kiln {

/// Reads one document of UTF-8 or UTF-16, resolving aliases and merge keys. An empty text gives
/// null. Throws InputError for bad syntax, a repeated key, a second document or a limit passed.
Value read_yaml(std::string_view text, const std::string& file, const YamlLimits& limits = {});

/// `text` as a scalar that reads back the same, quoted only where it must be.
std::string yaml_scalar(std::string_view text);

}  // namespace kiln
