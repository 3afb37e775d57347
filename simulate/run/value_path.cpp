#include "simulate/run/value_path.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>
#include <utility>

#include "simulate/run/rows.h"
#include "simulate/run/selection.h"
#include "simulate/schema/scalar_text.h"

namespace kiln {
namespace {

struct NamedFigure {
  std::string_view name;
  bool is_measured;
  double (*read)(const Observation&);
};

constexpr std::array<NamedFigure, 6> named_figures{{
    {"step", false, [](const Observation& now) { return static_cast<double>(now.step); }},
    {"time", false, [](const Observation& now) { return now.time; }},
    {"kinetic_energy", true, [](const Observation& now) { return now.measures.kinetic_energy; }},
    {"potential_energy", true,
     [](const Observation& now) { return now.measures.potential_energy; }},
    {"energy", true,
     [](const Observation& now) {
       return now.measures.kinetic_energy + now.measures.potential_energy;
     }},
    {"max_penetration", true, [](const Observation& now) { return now.measures.max_penetration; }},
}};

constexpr std::array<std::string_view, 5> reduction_names{"length", "min", "max", "sum", "mean"};

std::string dotted_group(const Channel& channel) {
  std::string group(group_of(channel));
  std::ranges::replace(group, '/', '.');
  return group + ".";
}

std::string_view channel_leaf(const Channel& channel) {
  return std::string_view(channel.path).substr(channel.path.rfind('/') + 1);
}

/// Removes the text up to the next dot, and the dot.
std::string_view take_path_part(std::string_view& path) {
  const std::string_view part = path.substr(0, path.find('.'));
  path.remove_prefix(std::min(path.size(), part.size() + 1));
  return part;
}

std::optional<std::size_t> index_along_axis(std::string_view part, std::size_t extent) {
  std::size_t index = extent;
  if (part.size() == 1 && extent <= 4) index = std::string_view("xyzw").find(part);
  if (index >= extent && !part.empty()) {
    const auto parsed = std::from_chars(part.data(), part.data() + part.size(), index);
    if (parsed.ptr != part.data() + part.size()) return std::nullopt;
  }
  return index < extent ? std::optional(index) : std::nullopt;
}

bool is_among_names(std::string_view pattern, const NameList& list) {
  return std::ranges::any_of(
      list.names, [&](const std::string& name) { return matches_wildcard(pattern, name); });
}

/// How a path names a channel.
struct ChannelMatch {
  std::size_t channel = 0;
  std::string_view name = "*";
  std::string_view axes;
  bool is_known = true;  ///< Some item has that name.
};

/// Appends each way to read `path` as this channel. There may be several, since the name of a link
/// or of a robot's joint may hold dots.
void match_channel(std::string_view path, const Layout& layout, std::size_t index,
                   bool may_name_all, std::vector<ChannelMatch>& matches) {
  const Channel& channel = layout.channels[index];
  const std::string group = dotted_group(channel);
  if (channel.cadence != Cadence::frame || !path.starts_with(group)) return;
  path.remove_prefix(group.size());
  const NameList* list = find_names(layout, channel.names);
  std::string_view rest = path;
  const bool begins_with_leaf = take_path_part(rest) == channel_leaf(channel);
  if (list == nullptr || (may_name_all && path == channel_leaf(channel))) {
    if (begins_with_leaf) matches.push_back({.channel = index, .axes = rest});
    return;
  }
  while (!rest.empty()) {
    const std::string_view name = path.substr(0, path.size() - rest.size() - 1);
    if (take_path_part(rest) != channel_leaf(channel)) continue;
    const auto has_dot = [](std::string_view text) {
      return text.find('.') != std::string_view::npos;
    };
    if (has_dot(name) && std::ranges::none_of(list->names, has_dot)) return;
    matches.push_back({index, name, rest, is_among_names(name, *list)});
  }
}

/// The end of a path that picks from these axes, as near to `parts` as one that exists can be.
std::string axes_like(std::string_view parts, std::span<const std::int64_t> axes, bool whole_rows) {
  std::string text;
  for (; !axes.empty(); axes = axes.subspan(1)) {
    const bool is_one_number = std::ranges::count(axes, 1) == std::ssize(axes);
    if (parts.empty() && (whole_rows || is_one_number)) break;
    std::string_view part = take_path_part(parts);
    if (std::ranges::count(reduction_names, part) > 0) return fmt::format("{}.{}", text, part);
    if (!index_along_axis(part, static_cast<std::size_t>(axes[0])))
      part = axes[0] == 3 || axes[0] == 4 ? "x" : "0";
    text += fmt::format(".{}", part);
  }
  return text;
}

/// Paths that resemble `value`: they share its name and axes where it has them.
std::vector<std::string> paths_like(std::string_view value, const Layout& layout, bool whole_rows) {
  std::vector<std::string> paths;
  paths.reserve(named_figures.size());
  for (const NamedFigure& figure : named_figures) paths.emplace_back(figure.name);
  for (const Channel& channel : layout.channels) {
    if (channel.cadence != Cadence::frame || row_elements(channel) == 0) continue;
    std::string path = dotted_group(channel);
    std::string_view rest = value;
    std::span<const std::int64_t> axes = channel.shape;
    for (auto dots = std::ranges::count(path, '.'); dots > 0; --dots) take_path_part(rest);
    if (const NameList* list = find_names(layout, channel.names)) {
      // An action's path has "joints." before a robot's joint.
      if (rest.starts_with("joints.") && path.starts_with("robots.")) take_path_part(rest);
      std::string_view name = rest.substr(0, rest.find('.'));
      for (const std::string& other : list->names) {
        if (other.size() > name.size() && rest.starts_with(other + ".")) name = other;
      }
      rest.remove_prefix(std::min(rest.size(), name.size() + 1));
      const bool known = is_among_names(name, *list);
      path += fmt::format("{}.", known ? name : std::string_view(list->names.front()));
      axes = axes.subspan(1);
    }
    take_path_part(rest);
    paths.push_back(
        fmt::format("{}{}{}", path, channel_leaf(channel), axes_like(rest, axes, whole_rows)));
  }
  return paths;
}

}  // namespace

ValuePath::ValuePath(LocatedName path, std::string owner, const Layout& layout, Extent extent)
    : path_(std::move(path)), owner_(std::move(owner)), extent_(extent) {
  const auto* figure = std::ranges::find(named_figures, path_.text, &NamedFigure::name);
  if (figure != named_figures.end()) {
    figure_ = figure->read;
    needs_measures_ = figure->is_measured;
    return;
  }
  std::vector<ChannelMatch> matches;
  for (std::size_t index = 0; index < layout.channels.size(); ++index) {
    match_channel(path_.text, layout, index, extent == Extent::whole_rows, matches);
  }
  if (matches.empty()) {
    const std::vector<std::string> known =
        paths_like(path_.text, layout, extent == Extent::whole_rows);
    refuse("is no value of this scene", suggest_name(path_.text, {known.begin(), known.end()}));
  }
  const ChannelMatch best = std::ranges::max(matches, {}, [](const ChannelMatch& match) {
    return std::pair(match.is_known, match.name.size());
  });
  bind_channel(layout, best.channel, best.name, best.axes);
}

void ValuePath::bind_channel(const Layout& layout, std::size_t index, std::string_view name,
                             std::string_view axes) {
  const Channel& channel = layout.channels[index];
  const NameList* list = find_names(layout, channel.names);
  channel_ = index;
  type_ = channel.type;
  count_ = row_elements(channel);
  if (list == nullptr) {
    firsts_ = {0};
    bind_axes(channel, 0, axes);
    return;
  }
  count_ /= std::max<std::size_t>(1, list->names.size());
  for (std::size_t item = 0; item < list->names.size(); ++item) {
    if (matches_wildcard(name, list->names[item])) firsts_.push_back(item * count_);
  }
  if (firsts_.empty()) {
    const auto part = std::ranges::find_if(list->names, [&](const std::string& other) {
      return other.starts_with(fmt::format("{}/", name));
    });
    refuse(fmt::format("names '{}', which is not among the {}", name, group_of(channel)),
           part != list->names.end()
               ? fmt::format("write '{}/*' for all of its parts, or '{}' for one", name, *part)
               : suggest_name(name, {list->names.begin(), list->names.end()}));
  }
  bind_axes(channel, 1, axes);
}

void ValuePath::bind_axes(const Channel& channel, std::size_t axis, std::string_view parts) {
  for (; axis < channel.shape.size(); ++axis) {
    const auto extent = static_cast<std::size_t>(channel.shape[axis]);
    if (parts.empty() && (extent_ == Extent::whole_rows || count_ == 1)) {
      take_every_number();
      return;
    }
    const std::string_view part = take_path_part(parts);
    if (const auto* found = std::ranges::find(reduction_names, part);
        found != reduction_names.end()) {
      reduction_ = static_cast<Reduction>(found - reduction_names.begin() + 1);
      break;
    }
    const std::optional<std::size_t> index = index_along_axis(part, extent);
    if (!index) {
      refuse(
          fmt::format("does not pick one of the {} numbers of {}", extent, channel_leaf(channel)),
          fmt::format("end it with {}an index from 0, or one of .length, .min, .max, .sum, .mean",
                      extent == 3 || extent == 4 ? ".x, .y, .z, " : ""));
    }
    count_ /= extent;
    for (std::size_t& first : firsts_) first += *index * count_;
  }
  if (!parts.empty()) refuse("goes on past a single number", fmt::format("remove '.{}'", parts));
}

void ValuePath::take_every_number() {
  for (const std::size_t first : std::exchange(firsts_, {})) {
    for (std::size_t index = 0; index < count_; ++index) firsts_.push_back(first + index);
  }
  count_ = 1;
}

void ValuePath::refuse(const std::string& cause, const std::string& remedy) const {
  throw InputError(path_.where, fmt::format("{}: '{}' {}", owner_, path_.text, cause), remedy);
}

double ValuePath::read(const Observation& observation, std::size_t index) const {
  if (figure_ != nullptr) return figure_(observation);
  if (count_ == 0) return 0;
  const auto at = [&](std::size_t element) {
    return element_at(type_, (*observation.frame)[channel_], firsts_[index] + element);
  };
  const bool adds = reduction_ != Reduction::min && reduction_ != Reduction::max;
  double result = adds ? 0 : at(0);
  for (std::size_t element = 0; element < count_; ++element) {
    const double value = at(element);
    if (adds) {
      result += reduction_ == Reduction::length ? value * value : value;
    } else {
      result = reduction_ == Reduction::min ? min(result, value) : max(result, value);
    }
  }
  if (reduction_ == Reduction::length) return std::sqrt(result);
  return reduction_ == Reduction::mean ? result / static_cast<double>(count_) : result;
}

}  // namespace kiln
