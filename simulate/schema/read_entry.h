// Checks a value tree against the declared keys.
#pragma once

#include "core/value.h"
#include "simulate/schema/entry.h"

namespace kiln {

/// Throws InputError at the first key that is unknown, missing, of the wrong kind or out of range.
Entry read_entry(const Section& section, const Value& value, AddedTypes added_types = {},
                 std::string_view path = {});

/// One key's value, with nothing random in it.
Setting read_constant(const Key& key, const Value& value);

}  // namespace kiln
