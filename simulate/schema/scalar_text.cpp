#include "simulate/schema/scalar_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <numeric>
#include <optional>

#include "core/scalar.h"

namespace kiln {
namespace {

std::string_view without_spaces(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::optional<double> decimal_number(std::string_view text) {
  text = without_spaces(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return number;
}

std::optional<double> decimal_or_fraction(std::string_view text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) return decimal_number(text);
  const auto numerator = decimal_number(text.substr(0, slash));
  const auto denominator = decimal_number(text.substr(slash + 1));
  if (!numerator || !denominator || !is_finite(*denominator)) return std::nullopt;
  return *numerator / *denominator;
}

std::optional<double> angle_with_unit(std::string_view text) {
  if (text.ends_with("/s")) text.remove_suffix(2);
  for (const std::string_view suffix : {"deg", "degrees", "°", "rad"}) {
    if (!text.ends_with(suffix)) continue;
    const auto number = decimal_or_fraction(text.substr(0, text.size() - suffix.size()));
    if (number) return suffix == "rad" ? *number : *number / 180 * pi;
  }
  return std::nullopt;
}

std::optional<double> revolutions_per_minute(std::string_view text) {
  if (!text.ends_with("rpm")) return std::nullopt;
  const auto number = decimal_or_fraction(text.substr(0, text.size() - 3));
  return number ? std::optional(*number * pi / 30) : std::nullopt;
}

std::optional<double> number_in_unit(std::string_view text, std::string_view unit) {
  auto number = decimal_or_fraction(text);
  if (!number && unit.find("rad") != std::string_view::npos) number = angle_with_unit(text);
  if (!number && unit.starts_with("rad/s")) number = revolutions_per_minute(text);
  return number;
}

std::string whole_number_remedy(const Value& value) {
  if (value.is_map()) return "counts and seeds cannot be random";
  return value.text().find_first_of(",_' ") == std::string::npos
             ? ""
             : "write digits alone, with no comma or other separator";
}

std::string number_remedy(const Value& value, std::string_view unit) {
  std::string with_point = value.text();
  std::ranges::replace(with_point, ',', '.');
  if (with_point != value.text() && number_in_unit(with_point, unit)) {
    return "write a decimal point, not a comma, and no thousands separator: " + with_point;
  }
  const std::string lower = lower_case(value.text());
  if (lower != value.text() && number_in_unit(lower, unit) && !decimal_number(lower))
    return fmt::format("did you mean '{}'? Letter case matters", lower);
  const std::string in_unit = unit.empty() ? "" : fmt::format(", in {} but with no unit", unit);
  return "write a number such as 0.25, 1e-3 or 1/60" + in_unit;
}

/// Insertions, deletions, changes and swaps of neighbours each count one.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> old(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

double read_number(const Value& value, std::string_view unit, std::string_view path) {
  const auto number = number_in_unit(value.text(), unit);
  if (number && is_finite(*number)) return *number;
  throw InputError(value.where(),
                   fmt::format("{} is {}; it must be a finite number", path, describe_value(value)),
                   number_remedy(value, unit));
}

std::uint64_t read_unsigned(const Value& value, std::string_view path) {
  std::string_view text = value.text();
  const bool hexadecimal = text.starts_with("0x");
  if (hexadecimal) text.remove_prefix(2);
  std::uint64_t number = 0;
  const auto [end, error] =
      std::from_chars(text.begin(), text.end(), number, hexadecimal ? 16 : 10);
  if (error == std::errc() && end == text.end()) return number;

  const auto real = decimal_number(value.text());  // Such as 1e5.
  if (real && *real >= 0 && *real <= 0x1p53 && *real == std::floor(*real)) {
    return static_cast<std::uint64_t>(*real);
  }
  throw InputError(value.where(),
                   fmt::format("{} is {}; it must be a whole number, not negative and below 2^64",
                               path, describe_value(value)),
                   whole_number_remedy(value));
}

bool read_flag(const Value& value, std::string_view path) {
  const std::string text = lower_case(value.text());
  if (text == "true" || text == "yes" || text == "on" || text == "1") return true;
  if (text == "false" || text == "no" || text == "off" || text == "0") return false;
  throw InputError(value.where(),
                   fmt::format("{} is {}; it must be true or false", path, describe_value(value)),
                   "");
}

void check_limits(double number, const KeyLimits& limits, const Value& value,
                  std::string_view path) {
  if (limits.admit(number)) return;
  const bool too_wide = abs(number) > KeyLimits::widest && limits.high == KeyLimits::widest;
  throw InputError(value.where(),
                   fmt::format("{} is {}; it must be {}", path, value.text(),
                               too_wide ? "at most 3e38 in size" : limits.text()),
                   "");
}

std::string describe_value(const Value& value) {
  constexpr std::size_t longest = 60;
  if (value.is_list()) return "a list";
  if (value.is_map()) return "a map";
  if (value.text().empty()) return "empty";
  return "'" + value.text().substr(0, longest) + (value.text().size() > longest ? "...'" : "'");
}

bool is_in_any_case(std::string_view text, std::string_view lower) {
  return lower_case(text) == lower;
}

std::string_view nearest_name(std::string_view name, const std::vector<std::string_view>& known) {
  constexpr std::size_t longest_compared = 64;
  const std::string lower = lower_case(name.substr(0, longest_compared));
  std::string_view best;
  std::size_t best_distance = std::max<std::size_t>(1, (lower.size() + 1) / 3) + 1;
  for (const std::string_view candidate : known) {
    const std::size_t distance =
        edit_distance(lower, lower_case(candidate.substr(0, longest_compared)));
    if (distance < best_distance) {
      best = candidate;
      best_distance = distance;
    }
  }
  return best;
}

std::string suggest_name(std::string_view name, const std::vector<std::string_view>& known) {
  constexpr std::size_t most_listed = 30;
  if (const std::string_view best = nearest_name(name, known); !best.empty()) {
    return fmt::format("did you mean '{}'?{}", best,
                       lower_case(best) == lower_case(name) ? " Letter case matters" : "");
  }
  if (known.empty()) return "the scene has none";
  const auto listed = static_cast<std::ptrdiff_t>(std::min(known.size(), most_listed));
  return fmt::format("use one of: {}{}", fmt::join(known.begin(), known.begin() + listed, ", "),
                     known.size() > most_listed ? ", ..." : "");
}

}  // namespace kiln
