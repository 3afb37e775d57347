#include "simulate/schema/read_numbers.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "core/wording.h"
#include "simulate/schema/scalar_text.h"

namespace kiln {
namespace {

/// A key that only bounds something, and takes any size, reads infinity as the largest number.
std::optional<double> infinite_bound(const Key& key, std::string_view text) {
  const bool is_bound = key.name == "limits" || key.name == "above" || key.name == "below" ||
                        key.name.starts_with("max_") || key.name.starts_with("break_");
  if (!is_bound) return std::nullopt;
  const double bound = text.starts_with('-') ? -KeyLimits::widest : KeyLimits::widest;
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  const bool is_infinite = is_in_any_case(text, ".inf") || is_in_any_case(text, "inf") ||
                           is_in_any_case(text, "infinity");
  return is_infinite && key.limits.admit(bound) ? std::optional(bound) : std::nullopt;
}

double read_limited(const Key& key, const Value& value, const ReadPlace& place) {
  const double number = read_number(value, key.unit, place.path);
  check_limits(number, key.limits, value, place.path);
  return number;
}

/// Whether two items of a list are digits with only a comma between them.
bool may_be_one_number(const Value& whole, const Value& fraction) {
  const auto is_digits = [](std::string_view text) {
    return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
  };
  return is_digits(std::string_view(whole.text()).substr(whole.text().starts_with('-') ? 1 : 0)) &&
         is_digits(fraction.text()) && whole.mark().line == fraction.mark().line &&
         fraction.mark().column == whole.mark().column + std::ssize(whole.text()) + 1;
}

/// The first two items that may be one number, or the end if the rest of the list rules that out.
auto find_decimal_comma(std::span<const Value> items) {
  const auto split = std::ranges::adjacent_find(items, may_be_one_number);
  if (split == items.end() || items.size() == 2) return items.end();
  for (std::size_t i = 0; i < items.size(); ++i) {
    const bool is_packed = i >= 2 && may_be_one_number(items[i - 2], items[i - 1]) &&
                           may_be_one_number(items[i - 1], items[i]);
    if (is_packed || items[i].text().find_first_not_of("-0123456789") != std::string::npos)
      return items.end();
  }
  return split;
}

std::string list_length_remedy(std::span<const Value> items, std::size_t length) {
  const auto has_semicolon = [](const Value& item) {
    return item.text().find(';') != std::string::npos;
  };
  if (std::ranges::any_of(items, has_semicolon))
    return "write commas between numbers, not semicolons, and a decimal point in them";
  return items.size() > length ? decimal_comma_remedy : "";
}

Distribution distribution_named(const Value& value, const ReadPlace& place) {
  const std::vector<std::string_view> names(distribution_names.begin(), distribution_names.end());
  if (value.members().size() != 1) {
    place.refuse(value, "a value or one distribution", "such as {uniform: [1, 2]}");
  }
  const Member& member = value.members().front();
  const auto found = std::ranges::find(names, member.key);
  if (found == names.end()) {
    throw InputError(member.mark.location(),
                     fmt::format("unknown distribution '{}' in {}", member.key, place.path),
                     suggest_name(member.key, names));
  }
  return static_cast<Distribution>(found - names.begin());
}

/// The list after a distribution's name.
std::span<const Value> distribution_arguments(const Value& value, Distribution distribution,
                                              const ReadPlace& place) {
  const Member& member = value.members().front();
  const std::span<const Value> items = member.value.items();
  if (distribution == Distribution::choice) refuse_decimal_commas(items, place);
  if (distribution == Distribution::choice ? !items.empty() : items.size() == 2) return items;
  const char* form = "[low, high]";
  if (distribution == Distribution::normal) form = "[mean, deviation]";
  if (distribution == Distribution::choice) form = "a list of alternatives";
  throw InputError(member.value.where(),
                   fmt::format("{} in {} takes {}", member.key, place.path, form),
                   list_length_remedy(items, 2));
}

Quantity read_random(const Key& key, Distribution distribution, std::span<const Value> arguments,
                     const ReadPlace& place) {
  std::vector<double> parameters;
  if (distribution == Distribution::normal) {
    parameters = {read_limited(key, arguments[0], place),
                  read_number(arguments[1], key.unit, place.path)};
    check_limits(parameters[1], non_negative, arguments[1], "the deviation of " + place.path);
  } else {
    for (const Value& argument : arguments)
      parameters.push_back(read_limited(key, argument, place));
  }
  if (distribution == Distribution::log_uniform) {
    check_limits(parameters[0], positive, arguments[0], "the log_uniform bound of " + place.path);
  }
  const bool bounded =
      distribution == Distribution::uniform || distribution == Distribution::log_uniform;
  if (bounded && parameters[0] > parameters[1]) {
    throw InputError(arguments[0].where(),
                     fmt::format("the bounds of {} are in the wrong order", place.path),
                     "write the lower one first");
  }
  return {.variable = place.add_variable(key, arguments[0], distribution, std::move(parameters))};
}

std::span<const Value> list_of_length(const Value& value, std::size_t length,
                                      const ReadPlace& place) {
  if (!value.is_list()) {
    place.refuse(value, fmt::format("a list of {} numbers", length),
                 "put them in square brackets, with commas between");
  }
  if (value.items().size() == length) return value.items();
  throw InputError(
      value.where(),
      fmt::format("{} has {} numbers; it must have {}", place.path, value.items().size(), length),
      list_length_remedy(value.items(), length));
}

/// Such as {uniform: [[0, 0, 1], [2, 2, 3]]}, in which each component is sampled apart.
std::vector<Quantity> read_random_components(const Key& key, const Value& value,
                                             const ReadPlace& place) {
  const Distribution distribution = distribution_named(value, place);
  const auto arguments = distribution_arguments(value, distribution, place);
  if (key.one_for_all && !arguments[0].is_list()) return {read_quantity(key, value, place)};
  if (distribution == Distribution::choice) place.refuse(value, "a list of numbers");

  const auto names = key.component_names();
  const auto first = list_of_length(arguments[0], names.size(), place);
  const auto second = list_of_length(arguments[1], names.size(), place);
  std::vector<Quantity> numbers;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const Value pair[] = {first[i], second[i]};
    numbers.push_back(read_random(key, distribution, pair, place.child(names[i])));
  }
  return numbers;
}

}  // namespace

ReadPlace ReadPlace::child(std::string_view name) const {
  ReadPlace place = *this;
  if (!path.empty()) place.path += '.';
  place.path += name;
  return place;
}

const Variable* ReadPlace::add_variable(const Key& key, const Value& value,
                                        Distribution distribution,
                                        std::vector<double> parameters) const {
  if (owner == nullptr) {
    throw InputError(value.where(), path + " cannot be random, because all episodes share it",
                     "give it one value");
  }
  owner->variables.push_back(
      std::make_unique<const Variable>(Variable{distribution, std::move(parameters), &key,
                                                path.substr(owner_length), owner->sample_count()}));
  return owner->variables.back().get();
}

void ReadPlace::refuse(const Value& value, const std::string& expected,
                       const std::string& remedy) const {
  throw InputError(value.where(),
                   fmt::format("{} is {}; it must be {}", path.empty() ? "the scene" : path,
                               describe_value(value), expected),
                   remedy);
}

void refuse_decimal_commas(std::span<const Value> items, const ReadPlace& place) {
  const auto split = find_decimal_comma(items);
  if (split == items.end()) return;
  throw InputError(split->where(),
                   fmt::format("{},{} in {} may be one number with a decimal comma, or two",
                               split[0].text(), split[1].text(), place.path),
                   "write a point for one, or a space after the comma for two");
}

std::string decimal_comma_warning(const Value& tree) {
  const std::span<const Value> items = tree.items();
  // [0,0,-1] has no space to tell some commas from others.
  const auto is_spaced = [](const Value& item, const Value& next) {
    return next.mark().column != item.mark().column + std::ssize(item.text()) + 1;
  };
  const auto split = find_decimal_comma(items);
  if (split != items.end() && std::ranges::adjacent_find(items, is_spaced) != items.end()) {
    return fmt::format(
        "{}: {},{} is read as two numbers; if that is a decimal comma, write a "
        "point, and if not, a space after it",
        location_text(split->where()), split[0].text(), split[1].text());
  }
  for (const Value& item : items) {
    if (std::string warning = decimal_comma_warning(item); !warning.empty()) return warning;
  }
  for (const Member& member : tree.members()) {
    if (std::string warning = decimal_comma_warning(member.value); !warning.empty()) return warning;
  }
  return {};
}

Quantity read_quantity(const Key& key, const Value& value, const ReadPlace& place) {
  if (const std::optional<double> bound = infinite_bound(key, value.text())) return {*bound};
  if (!value.is_map()) return {read_limited(key, value, place)};
  const Distribution distribution = distribution_named(value, place);
  return read_random(key, distribution, distribution_arguments(value, distribution, place), place);
}

std::vector<Quantity> read_components(const Key& key, const Value& value, const ReadPlace& place) {
  if (value.is_map()) return read_random_components(key, value, place);
  if (key.one_for_all && !value.is_list()) return {read_quantity(key, value, place)};
  if (key.kind == KeyKind::rotation && is_in_any_case(value.text(), "random"))
    place.refuse(value, "4 numbers or 'random'", suggest_name(value.text(), {"random"}));
  const auto names = key.component_names();
  const auto items = list_of_length(value, names.size(), place);
  std::vector<Quantity> numbers(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    numbers[i] = read_quantity(key, items[i], place.child(names[i]));
  }
  return numbers;
}

void read_table(const Value& value, const ReadPlace& place, Setting& setting) {
  const Key& key = *setting.key;
  if (key.count == 1) {
    if (value.items().empty()) place.refuse(value, "a list of numbers", "such as [3, 2, 1]");
    refuse_decimal_commas(value.items(), place);
    setting.columns = 1;
    for (const Value& item : value.items()) {
      setting.numbers.push_back({read_limited(key, item, place)});
    }
    return;
  }
  if (value.items().empty() || value.items().front().items().empty()) {
    place.refuse(value, "a list of rows", "such as [[0, 0, 0], [1, 0, 0]]");
  }
  setting.columns = key.count > 0 ? key.count : value.items().front().items().size();
  for (const Value& row : value.items()) {
    for (const Value& item : list_of_length(row, setting.columns, place)) {
      setting.numbers.push_back({read_limited(key, item, place)});
    }
  }
}

}  // namespace kiln
