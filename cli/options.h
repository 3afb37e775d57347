// How a subcommand declares its arguments, and how their text becomes values.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/vector.h"

namespace kiln {

/// What a number may be. Numbers are always finite.
struct Limits {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
  bool excludes_low = false;

  static Limits positive() { return {.low = 0, .excludes_low = true}; }
  static Limits at_least(double least) { return {.low = least}; }
};

/// One argument as the user gave it. Each reader throws an InputError that names the option.
struct Argument {
  std::string name;
  std::string text;

  /// Throws `NAME is "TEXT"; it must be EXPECTED`.
  [[noreturn]] void refuse(std::string_view expected, const std::string& remedy = "") const;

  /// The parts of the text between separators.
  std::vector<Argument> split(char separator) const;

  void read(std::string& value, const Limits& limits = {}) const;
  void read(double& value, const Limits& limits = {}) const;
  void read(int& value, const Limits& limits = {}) const;
  void read(std::int64_t& value, const Limits& limits = {}) const;
  void read(std::uint64_t& value, const Limits& limits = {}) const;

  template <class T>
  void read(std::optional<T>& value, const Limits& limits = {}) const {
    read(value.emplace(), limits);
  }
  /// A list with commas between.
  template <class T>
  void read(std::vector<T>& values, const Limits& limits = {}) const {
    values.clear();
    for (const Argument& part : split(',')) part.read(values.emplace_back(), limits);
  }
  template <class T>
  void read(Vec3<T>& value, const Limits& limits = {}) const {
    const std::vector<Argument> parts = split(',');
    if (parts.size() != 3) refuse("three numbers with commas between, such as 1,2,3");
    for (int axis = 0; axis < 3; ++axis) parts[axis].read(value[axis], limits);
  }
};

struct Option {
  enum class Kind { flag, value, positional };

  Kind kind = Kind::value;
  std::string name;        ///< "--seed", "-o,--output" or "FILE".
  std::string value_name;  ///< What --help shows for the value.
  std::string help;
  bool repeats = false;
  bool required = false;
  std::function<void(const Argument&)> accept;
};

/// The arguments of one subcommand. A target keeps its value when the option is not given, so say
/// the default in the help text.
class Options {
 public:
  std::string summary;
  std::string example;  ///< One or more command lines, with which --help ends.

  /// Positional paths. Set `required` on the result unless standard input may stand in.
  Option& input(const std::string& name, std::string& path, const std::string& help);
  Option& inputs(const std::string& name, std::vector<std::string>& paths, const std::string& help);

  /// -o. Declaring it says that data goes to standard output when it is not given.
  Option& output(std::string& path, const std::string& help);

  /// A file that is written only when this option names it.
  Option& extra_output(const std::string& name, std::string& path, const std::string& help);

  Option& flag(const std::string& name, bool& target, const std::string& help);

  /// A flag with which the command writes no data, so that the report may take standard output.
  Option& dry_flag(const std::string& name, bool& target, const std::string& help) {
    dry_ = &target;
    return flag(name, target, help);
  }

  /// An option that sets anything Argument::read takes.
  template <class T>
  Option& value(const std::string& name, const std::string& value_name, T& target,
                const std::string& help, const Limits& limits = {}) {
    return custom(name, value_name, help,
                  [&target, limits](const Argument& given) { given.read(target, limits); });
  }

  /// An option that may be given many times.
  Option& repeated(const std::string& name, const std::string& value_name,
                   std::vector<std::string>& target, const std::string& help);

  /// One of some words, each standing for a value.
  template <class T>
  Option& choice(const std::string& name, T& target,
                 const std::vector<std::pair<std::string, std::type_identity_t<T>>>& choices,
                 const std::string& help) {
    std::vector<std::string> words;
    words.reserve(choices.size());
    for (const auto& entry : choices) words.push_back(entry.first);
    return word(name, words, help,
                [&target, choices](std::size_t index) { target = choices[index].second; });
  }

  Option& custom(const std::string& name, const std::string& value_name, const std::string& help,
                 std::function<void(const Argument&)> accept);

  const std::vector<Option>& declared() const { return declared_; }

  /// After parsing: the positional paths, and the value of -o if it was declared.
  const std::vector<std::string>& input_paths() const { return input_paths_; }
  const std::string* output_path() const { return output_path_; }
  bool is_dry() const { return dry_ != nullptr && *dry_; }
  /// After parsing: the extra outputs that were given.
  const std::vector<Argument>& extra_outputs() const { return extra_outputs_; }

 private:
  Option& word(const std::string& name, const std::vector<std::string>& words,
               const std::string& help, const std::function<void(std::size_t)>& choose);

  std::vector<Option> declared_;
  std::vector<std::string> input_paths_;
  std::vector<Argument> extra_outputs_;
  const std::string* output_path_ = nullptr;
  const bool* dry_ = nullptr;
};

}  // namespace kiln
