#include "io/text/yaml_limits.h"

#include <fmt/core.h>

namespace kiln {
namespace {

/// Comments and quotes may hold brackets that never close, but not this many.
constexpr std::size_t most_stray_brackets = 50'000;

}  // namespace

void YamlLimits::check_size(std::string_view bytes_read, const std::string& file) const {
  if (bytes_read.size() <= bytes) return;
  throw InputError({file}, fmt::format("the file is larger than {} MiB", bytes >> 20),
                   "check that it is a scene; use 'repeat' for many bodies, and assets for meshes");
}

void YamlLimits::check_ahead(std::string_view text, const std::string& file) const {
  std::size_t begun = 0;
  std::size_t quotes = 0;
  std::size_t open = 0;
  int line = 1;
  int deep_line = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const bool stands_alone = at + 1 == text.size() || text[at + 1] == ' ' || text[at + 1] == '\n';
    if (c == '\n') ++line;
    if (c == '"' || c == '\'') ++quotes;
    if (c == ',' || c == '!' || ((c == '-' || c == '?') && stands_alone)) ++begun;
    // A colon follows a key and begins a value. Within brackets, the key has been counted.
    if (c == ':') begun += open == 0 ? 2 : 1;
    if ((c == ']' || c == '}') && open > 0) --open;
    if (c != '[' && c != '{') continue;
    ++begun;
    if (open++ == depth) deep_line = line;
    if (open > depth + most_stray_brackets) refuse_depth({file, deep_line});
  }
  if (begun > values || quotes / 2 > values) refuse_values({file});
}

void YamlLimits::refuse_values(const Location& where) const {
  throw InputError(
      where,
      fmt::format("the file holds more than {} values once its aliases are expanded", values),
      "use 'repeat' for many alike bodies, and assets for large meshes");
}

void YamlLimits::refuse_depth(const Location& where) const {
  throw InputError(where, fmt::format("nested more than {} deep", depth),
                   "check for brackets that are never closed");
}

}  // namespace kiln
