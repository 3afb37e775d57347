#pragma once

#include <string_view>

#include "core/value.h"
#include "simulate/schema/key.h"

namespace kiln {

/// `tree` with the value at a dotted path replaced, or removed if `value` is null. The path may
/// pass through lists by index, and end in a vector's x, y or z. Missing sections are made, but a
/// missing body or other named entry is an error unless the path ends at it.
Value with_key_set(const Section& section, const Value& tree, std::string_view path,
                   const Value& value);

}  // namespace kiln
