#include "cli/options.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "core/error.h"

namespace kiln {
namespace {

std::string limits_text(const Limits& limits) {
  const bool has_low = is_finite(limits.low);
  std::string text;
  if (has_low) text = fmt::format("{} {}", limits.excludes_low ? "above" : "at least", limits.low);
  if (is_finite(limits.high))
    text += fmt::format("{}at most {}", has_low ? " and " : "", limits.high);
  return text;
}

template <class T>
void read_argument_number(const Argument& given, T& value, const Limits& limits) {
  std::string_view digits = given.text;
  while (digits.starts_with(' ')) digits.remove_prefix(1);
  while (digits.ends_with(' ') || digits.ends_with('\r')) digits.remove_suffix(1);
  if (digits.starts_with('+') && !digits.starts_with("+-")) digits.remove_prefix(1);

  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  const auto number = static_cast<double>(value);
  if (std::is_unsigned_v<T> && digits.starts_with('-')) given.refuse("at least 0");
  if (std::is_integral_v<T> && error == std::errc::result_out_of_range) {
    given.refuse(is_finite(limits.high) ? limits_text(limits) : "a number with fewer digits");
  }
  if (error != std::errc{} || end != digits.data() + digits.size() || !is_finite(number)) {
    if (std::is_integral_v<T>) given.refuse("a whole number");
    const bool has_comma = digits.find(',') != std::string_view::npos;
    given.refuse("a finite number", has_comma ? "write decimals with a point, as in 0.5" : "");
  }
  if (number < limits.low || number > limits.high ||
      (limits.excludes_low && number == limits.low)) {
    given.refuse(limits_text(limits));
  }
}

/// An unset shell variable must not turn silently into standard input or output.
const std::string& path_argument(const Argument& given) {
  if (given.text.empty()) given.refuse("a path, or - for a pipe");
  return given.text;
}

}  // namespace

void Argument::refuse(std::string_view expected, const std::string& remedy) const {
  throw InputError({}, fmt::format("{} is \"{}\"; it must be {}", name, text, expected), remedy);
}

std::vector<Argument> Argument::split(char separator) const {
  if (text.find(separator) == std::string::npos) return {*this};
  std::vector<Argument> parts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    parts.push_back({"a part of " + name, text.substr(start, end - start)});
    start = end + 1;
  }
  return parts;
}

void Argument::read(std::string& value, const Limits& /*limits*/) const { value = text; }
void Argument::read(double& value, const Limits& limits) const {
  read_argument_number(*this, value, limits);
}
void Argument::read(int& value, const Limits& limits) const {
  read_argument_number(*this, value, limits);
}
void Argument::read(std::int64_t& value, const Limits& limits) const {
  read_argument_number(*this, value, limits);
}
void Argument::read(std::uint64_t& value, const Limits& limits) const {
  read_argument_number(*this, value, limits);
}

Option& Options::custom(const std::string& name, const std::string& value_name,
                        const std::string& help, std::function<void(const Argument&)> accept) {
  return declared_.emplace_back(
      Option{.name = name, .value_name = value_name, .help = help, .accept = std::move(accept)});
}

Option& Options::input(const std::string& name, std::string& path, const std::string& help) {
  Option& option = custom(name, "", help, [this, &path](const Argument& given) {
    path = input_paths_.emplace_back(path_argument(given));
  });
  option.kind = Option::Kind::positional;
  return option;
}

Option& Options::inputs(const std::string& name, std::vector<std::string>& paths,
                        const std::string& help) {
  Option& option = custom(name, "", help, [this, &paths](const Argument& given) {
    paths.push_back(input_paths_.emplace_back(path_argument(given)));
  });
  option.kind = Option::Kind::positional;
  option.repeats = true;
  return option;
}

Option& Options::output(std::string& path, const std::string& help) {
  output_path_ = &path;
  return custom("-o,--output", "FILE", help,
                [&path](const Argument& given) { path = path_argument(given); });
}

Option& Options::extra_output(const std::string& name, std::string& path, const std::string& help) {
  return custom(name, "FILE", help, [this, &path](const Argument& given) {
    path = path_argument(given);
    extra_outputs_.push_back(given);
  });
}

Option& Options::flag(const std::string& name, bool& target, const std::string& help) {
  Option& option = custom(name, "", help, [&target](const Argument&) { target = true; });
  option.kind = Option::Kind::flag;
  return option;
}

Option& Options::repeated(const std::string& name, const std::string& value_name,
                          std::vector<std::string>& target, const std::string& help) {
  Option& option = custom(name, value_name, help,
                          [&target](const Argument& given) { target.push_back(given.text); });
  option.repeats = true;
  return option;
}

Option& Options::word(const std::string& name, const std::vector<std::string>& words,
                      const std::string& help, const std::function<void(std::size_t)>& choose) {
  const auto accept = [words, choose](const Argument& given) {
    std::string lower = given.text;
    for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    const auto found = std::ranges::find(words, lower);
    if (found == words.end()) given.refuse(fmt::format("one of {}", fmt::join(words, ", ")));
    choose(static_cast<std::size_t>(found - words.begin()));
  };
  return custom(name, fmt::format("{}", fmt::join(words, "|")), help, accept);
}

}  // namespace kiln
