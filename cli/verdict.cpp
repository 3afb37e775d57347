#include "cli/verdict.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace kiln {
namespace {

Json difference_json(const Difference* difference) {
  if (difference == nullptr) return {};
  const auto value_json = [](const Difference::Value& value) {
    return std::visit([](const auto& held) { return Json(held); }, value);
  };
  return Json::object()
      .set("episode", difference->episode)
      .set("step", difference->step)
      .set("channel", difference->channel)
      .set("name", difference->name)
      .set("component", difference->component)
      .set("a", value_json(difference->a))
      .set("b", value_json(difference->b))
      .set("difference", difference->size)
      .set("units", difference->units);
}

Json growth_json(const std::vector<GrowthPoint>& growth) {
  Json points = Json::array();
  for (const GrowthPoint& point : growth) {
    Json channels = Json::object();
    for (const auto& [channel, size] : point.sizes) channels.set_member(channel, size);
    points.push(Json::object().set("step", point.step).set("channels", channels));
  }
  return points;
}

std::vector<std::pair<std::string, const std::string*>> origin_entries(
    const OriginDifferences& origins) {
  return {{"scene", &origins.scene},
          {"assets", &origins.assets},
          {"seed", &origins.seed},
          {"physics_revision", &origins.physics_revision},
          {"kiln_version", &origins.kiln_version}};
}

/// It follows the channel that the first difference is in, and that of distances.
void add_growth_lines(const Comparison& comparison, std::vector<std::string>& lines) {
  bool distances_shown = false;
  for (const auto& [channel, largest] : comparison.largest) {
    const bool is_distance = largest.units == "m" && !distances_shown;
    if (!is_distance && channel != comparison.first->channel) continue;
    std::vector<std::string> points;
    for (const GrowthPoint& point : comparison.growth) {
      const auto size = point.sizes.find(channel);
      if (size != point.sizes.end())
        points.push_back(fmt::format("{:.2g} by step {}", size->second, point.step));
    }
    if (points.size() < 2) continue;
    distances_shown = distances_shown || is_distance;
    lines.push_back(fmt::format("growth of {}: {}", channel, fmt::join(points, ", ")));
  }
}

}  // namespace

void Verdict::add_damage_of(const Recording& recording) {
  for (const std::string& fault : recording.damage()) {
    if (comparison.equal())
      throw InputError({recording.name()}, fault, "make or copy the file again");
    damage.push_back(fmt::format("{} is damaged: {}", recording.name(), fault));
  }
}

template <class Target>
void describe_verdict(const Verdict& verdict, Target& target) {
  const Comparison& comparison = verdict.comparison;
  target.set("equal", comparison.equal());
  target.set("episodes", comparison.episodes);
  target.set("differing_episodes", comparison.differing_episodes);
  target.set("frames", comparison.frames);
  target.set("first_difference", difference_json(comparison.first ? &*comparison.first : nullptr));
  target.set("largest_difference", difference_json(comparison.largest_of_all()));
  Json channels = Json::object();
  for (const auto& [channel, largest] : comparison.largest)
    channels.set_member(channel, difference_json(&largest));
  target.set("largest_by_channel", channels);
  target.set("growth", growth_json(comparison.growth));
  for (const auto& [key, text] : origin_entries(verdict.origins))
    target.set("differs." + key, !text->empty());
  target.set("damage", verdict.damage);
}

template void describe_verdict(const Verdict& verdict, Report& target);
template void describe_verdict(const Verdict& verdict, Json& target);

std::string difference_text(const Difference& difference) {
  const auto value_text = [](const Difference::Value& value) {
    const double* number = std::get_if<double>(&value);
    if (number == nullptr) return std::get<std::string>(value);
    // The shortest digits that tell a float from its neighbours.
    const bool is_float = std::abs(*number) < 1e38 && static_cast<float>(*number) == *number;
    return is_float ? fmt::format("{:.9g}", *number) : fmt::format("{}", *number);
  };
  std::string text = fmt::format("episode {}, step {}, {}", difference.episode, difference.step,
                                 difference.channel);
  if (!difference.component.empty()) text += fmt::format("[{}]", difference.component);
  if (!difference.name.empty()) text += " of " + difference.name;
  text += fmt::format(": {} against {}", value_text(difference.a), value_text(difference.b));
  if (!std::isfinite(difference.size)) return text;
  const bool has_units = !difference.units.empty() && difference.units != "1";
  return text +
         fmt::format(" (by {:.3g}{})", difference.size, has_units ? " " + difference.units : "");
}

std::string verdict_text(const Verdict& verdict, bool bitwise) {
  const Comparison& comparison = verdict.comparison;
  std::vector<std::string> lines;
  if (comparison.equal()) {
    lines.push_back(fmt::format(
        "{}: equal {} in {} and {}", verdict.name, bitwise ? "bit for bit" : "within the tolerance",
        counted(comparison.episodes, "episode"), counted(comparison.frames, "frame")));
  } else {
    lines.push_back(fmt::format("{}: different in {} of {}", verdict.name,
                                comparison.differing_episodes,
                                counted(comparison.episodes, "episode")));
    lines.push_back("first: " + difference_text(*comparison.first));
  }
  for (const auto& entry : comparison.largest) {
    if (std::isfinite(entry.second.size))
      lines.push_back("largest: " + difference_text(entry.second));
  }
  if (!comparison.equal()) add_growth_lines(comparison, lines);
  const std::size_t before_origins = lines.size();
  for (const auto& entry : origin_entries(verdict.origins)) {
    if (!entry.second->empty()) lines.push_back(*entry.second);
  }
  if (!comparison.equal() && !verdict.origins.physics_revision.empty()) {
    lines.emplace_back(
        "a new physics revision changes results on purpose: compare with --tolerance, then record "
        "again");
  } else if (!comparison.equal() && lines.size() == before_origins) {
    lines.emplace_back("the scene, assets, seed and kiln version are the same");
  }
  lines.insert(lines.end(), verdict.damage.begin(), verdict.damage.end());
  return fmt::format("{}", fmt::join(lines, "\n  "));
}

}  // namespace kiln
