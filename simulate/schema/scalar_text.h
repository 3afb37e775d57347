// Single values as people type them. `path` names the key in the InputError that each may throw.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/value.h"
#include "simulate/schema/key.h"

namespace kiln {

/// A finite decimal or fraction. Where `unit` holds radians, it may end in "deg".
double read_number(const Value& value, std::string_view unit, std::string_view path);
/// Decimal or hexadecimal, up to 2^64 - 1.
std::uint64_t read_unsigned(const Value& value, std::string_view path);
bool read_flag(const Value& value, std::string_view path);
void check_limits(double number, const KeyLimits& limits, const Value& value,
                  std::string_view path);

/// For messages: the text of a scalar, or "a list", "a map" or "empty".
std::string describe_value(const Value& value);

/// The one of `known` that `name` may be a misspelling of, or an empty text.
std::string_view nearest_name(std::string_view name, const std::vector<std::string_view>& known);
/// A remedy for a name that is not among `known`: "did you mean ...?", or else what there is.
std::string suggest_name(std::string_view name, const std::vector<std::string_view>& known);

bool is_in_any_case(std::string_view text, std::string_view lower);

inline constexpr const char* decimal_comma_remedy =
    "a decimal comma splits a number in two: write a point";

}  // namespace kiln
