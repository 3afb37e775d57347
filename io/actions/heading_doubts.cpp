#include "io/actions/heading_doubts.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "simulate/schema/scalar_text.h"

namespace kiln {
namespace {

struct HeadingQuantity {
  std::string_view name;
  std::string_view words;  ///< That headings have for it.
  std::string_view units;  ///< Of the inputs that take it, without spaces.
};

constexpr auto heading_quantities = std::to_array<HeadingQuantity>({
    {"a position", "pos position positions qpos angle angles", "m rad"},
    {"a velocity", "vel velocity velocities qvel qd dq qdot speed omega vx vy vz", "m/s rad/s"},
    {"an acceleration", "acc accel acceleration qacc qdd ddq", "m/s2 rad/s2"},
    {"a force or torque", "force forces torque torques effort tau fx fy fz", "N Nm"},
});

/// Whether both end in a number after the same words, and the second's number is the lower.
bool counts_down(const Heading& first, const Heading& second) {
  const std::vector<std::string>&a = first.words, &b = second.words;
  if (a.empty() || a.size() != b.size() || !std::equal(a.begin(), a.end() - 1, b.begin()))
    return false;
  if ((a.back() + b.back()).find_first_not_of("0123456789") != std::string::npos) return false;
  return std::pair(b.back().size(), b.back()) < std::pair(a.back().size(), a.back());
}

/// A word of another input's path that the heading nearly has, if it nearly has none of its own.
std::string misspelt_name(const Heading& heading, std::span<const std::string> paths,
                          std::size_t own) {
  constexpr std::size_t shortest_word = 4;
  const auto nearest_in = [&](const std::string& word, const std::string& path) {
    const std::vector<std::string> words = name_words(path);
    return std::string(nearest_name(word, {words.begin(), words.end()}));
  };
  for (const std::string& word : heading.words) {
    if (word.size() < shortest_word || !nearest_in(word, paths[own]).empty()) continue;
    for (const std::string& path : paths) {
      if (std::string meant = nearest_in(word, path); !meant.empty()) return meant;
    }
  }
  return {};
}

}  // namespace

std::string_view foreign_quantity(const Heading& heading, std::string_view path,
                                  std::string_view unit) {
  std::string packed(unit);
  std::erase(packed, ' ');
  const auto is_taken = [&](const HeadingQuantity& q) { return is_listed(packed, q.units); };
  if (heading.unit.base == unit || std::ranges::none_of(heading_quantities, is_taken)) return {};
  const std::vector<std::string> path_words = name_words(path);
  std::string_view foreign;
  for (const HeadingQuantity& quantity : heading_quantities) {
    const auto says_it = [&](const std::string& word) {
      return is_listed(word, quantity.words) &&
             (is_taken(quantity) || std::ranges::count(path_words, word) == 0);
    };
    if (std::ranges::none_of(heading.words, says_it)) continue;
    if (is_taken(quantity)) return {};
    foreign = quantity.name;
  }
  return foreign;
}

std::string doubt_of_order(std::span<const Heading> headings, std::span<const std::string> paths,
                           std::string_view action) {
  // Looking for misspellings compares every heading with every path.
  constexpr std::size_t most_compared = 200;
  const std::vector<std::int32_t> named = match_headings(headings, paths, action, false);
  const bool some_are_named = std::ranges::any_of(named, [](std::int32_t at) { return at >= 0; });
  for (std::size_t input = 0; input < paths.size(); ++input) {
    if (named[input] >= 0) continue;
    const Heading& heading = headings[input];
    std::string why;
    if (some_are_named) {
      why = "unlike other headings it names no input";
    } else if (input + 1 < paths.size() && counts_down(heading, headings[input + 1])) {
      why = fmt::format("it stands before '{}'", headings[input + 1].text);
    } else if (paths.size() <= most_compared) {
      const std::string meant = misspelt_name(heading, paths, input);
      if (!meant.empty()) why = fmt::format("it may mean '{}'", meant);
    }
    if (why.empty()) continue;
    return fmt::format("the column '{}' goes to {} by its place, though {}", heading.text,
                       paths[input], why);
  }
  return {};
}

}  // namespace kiln
