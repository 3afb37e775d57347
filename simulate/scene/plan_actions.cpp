#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

#include "simulate/scene/action_keys.h"
#include "simulate/scene/plan_actions.h"
#include "simulate/scene/scene_keys.h"
#include "simulate/scene/wildcard.h"
#include "simulate/schema/scalar_text.h"

namespace kiln {
namespace {

/// For each input's path, the action that writes it.
using InputWriters = std::map<std::string, std::string>;

std::string_view without_axis(std::string_view path) {
  const bool has_axis = path.ends_with(".x") || path.ends_with(".y") || path.ends_with(".z");
  return path.substr(0, path.size() - (has_axis ? 2 : 0));
}

/// Empty parts are kept.
std::vector<std::string_view> split_at_dots(std::string_view path) {
  std::vector<std::string_view> parts;
  for (std::size_t dot = 0; dot != std::string_view::npos; path.remove_prefix(dot + 1)) {
    dot = path.find('.');
    parts.push_back(path.substr(0, dot));
  }
  return parts;
}

[[noreturn]] void refuse_input_path(const Planner& planner, const LocatedName& pattern) {
  std::vector<std::string> paths;
  for (const System* system : all_systems()) system->suggest_inputs(planner, pattern.text, paths);
  for (const InputName& input : planner.model.inputs) paths.push_back(input.path);
  std::vector<std::string_view> known;
  known.reserve(paths.size());
  const bool names_axis = without_axis(pattern.text) != pattern.text;
  for (const std::string& path : paths) known.push_back(names_axis ? path : without_axis(path));
  known.erase(std::unique(known.begin(), known.end()), known.end());
  const bool lacks_drive = pattern.text.find(".drive.") != std::string::npos;
  throw InputError(pattern.where, fmt::format("this scene has no input '{}'", pattern.text),
                   (lacks_drive ? "a joint has targets only if it has a 'drive'; " : "") +
                       suggest_name(pattern.text, known));
}

void find_inputs(Planner& planner, const LocatedName& pattern, InputWriters& writers,
                 Action& action) {
  for (const System* system : all_systems()) system->plan_inputs(planner, pattern);
  const std::int32_t before = action.width();
  for (std::int32_t slot = 0; slot < std::ssize(planner.model.inputs); ++slot) {
    const InputName& input = planner.model.inputs[slot];
    if (!names_input(pattern.text, input.path)) continue;
    if (const auto [writer, is_new] = writers.emplace(input.path, action.name); !is_new) {
      throw InputError(pattern.where,
                       fmt::format("action '{}' already writes {}", writer->second, input.path),
                       "name each input once");
    }
    action.slots.push_back(slot);
    action.paths.push_back(input.path);
  }
  if (action.width() == before) refuse_input_path(planner, pattern);
}

/// One for each number, unless all are the same.
std::string units_of_inputs(const Model& model, const Action& action) {
  std::vector<std::string_view> units;
  units.reserve(action.slots.size());
  for (const std::int32_t slot : action.slots) units.emplace_back(model.inputs[slot].units);
  if (std::ranges::count(units, units.front()) == action.width()) units.resize(1);
  return fmt::format("{}", fmt::join(units, ", "));
}

std::array<double, 2> read_action_pair(const SampledEntry& given, PairKey key) {
  const std::array pair{given.component(key, 0), given.component(key, 1)};
  if (key.key == keys_of<ActionKeys>().normal.key) {
    if (pair[1] >= 0) return pair;
    throw InputError(given.where(key), "the deviation is negative", "write [mean, deviation]");
  }
  if (pair[0] <= pair[1]) return pair;
  throw InputError(given.where(key), fmt::format("{} is in the wrong order", key.key->name),
                   "write the lower one first");
}

void read_action_keyframes(const SampledEntry& given, Action& action) {
  const auto& keys = keys_of<ActionKeys>();
  const Setting& table = given.setting(keys.keyframes);
  if (table.columns != 2 && table.columns != action.slots.size() + 1) {
    throw InputError(given.where(keys.keyframes),
                     fmt::format("a keyframe of '{}' has {} numbers, and the action has {} inputs",
                                 action.name, table.columns, action.width()),
                     "write the time, and then a number for each input or one for all");
  }
  for (const Quantity& number : table.numbers) action.keyframes.push_back(number.constant);
  for (std::size_t at = table.columns; at < action.keyframes.size(); at += table.columns) {
    if (action.keyframes[at] > action.keyframes[at - table.columns]) continue;
    throw InputError(given.where(keys.keyframes),
                     fmt::format("the keyframe at time {:g} is not later than the one before",
                                 action.keyframes[at]),
                     "write them by rising time; for a jump, use 'interpolation: hold'");
  }
  action.keyframe_columns = table.columns;
  action.interpolates = given.option<int>(keys.interpolation) == 0;
}

void read_action_source(const SampledEntry& given, Action& action) {
  const auto& keys = keys_of<ActionKeys>();
  if (given.has(keys.decimation)) action.decimation = given[keys.decimation];
  action.is_limited = given.has(keys.limits);
  if (action.is_limited) action.limits = read_action_pair(given, keys.limits);
  if (given.has(keys.uniform)) action.distribution = read_action_pair(given, keys.uniform);
  if (given.has(keys.normal)) action.distribution = read_action_pair(given, keys.normal);
  if (given.has(keys.keyframes)) read_action_keyframes(given, action);
  if (given.has(keys.file)) action.file = {given[keys.file], given.where(keys.file)};
  if (given.has(keys.dataset)) action.dataset = given[keys.dataset];
  action.columns.assign(given[keys.columns].begin(), given[keys.columns].end());
}

Action plan_action(Planner& planner, const Entry& entry, std::int64_t decimation,
                   InputWriters& writers) {
  const auto& keys = keys_of<ActionKeys>();
  const SampledEntry given(entry);
  Action action{.name = entry.name,
                .where = given.where(),
                .type = given.option<ActionType>(keys.type),
                .decimation = decimation};
  for (const std::string& pattern : given[keys.input]) {
    find_inputs(planner, {pattern, given.where(keys.input)}, writers, action);
  }
  if (action.slots.empty()) {
    throw InputError(given.where(keys.input), fmt::format("action '{}' has no input", entry.name),
                     "name one, in a form such as bodies.NAME.force");
  }
  Planner::check_count(std::ssize(planner.model.inputs), entry, "inputs");
  action.units = units_of_inputs(planner.model, action);
  read_action_source(given, action);
  return action;
}

}  // namespace

bool names_input(std::string_view pattern, std::string_view path) {
  if (!matches_wildcard(pattern, path) && !matches_wildcard(pattern, without_axis(path)))
    return false;
  const std::vector<std::string_view> wanted = split_at_dots(pattern);
  const std::vector<std::string_view> given = split_at_dots(path);
  // Only the names of links and of robots' joints may hold dots, and known parts surround them.
  const bool of_robot = given[0] == "robots";
  const std::size_t before = of_robot ? 3 : 1;
  std::size_t after = given.size() - 2;
  if (of_robot || given[0] == "bodies") after = given.back() == "effort" ? 1 : 2;

  const auto matches = [&](std::span<const std::string_view> parts, std::size_t last) {
    const auto name_in = [&](std::span<const std::string_view> all) {
      return std::string_view(all[before].begin(), all[all.size() - last - 1].end());
    };
    const std::span all(wanted);
    return all.size() > before + last &&
           std::ranges::equal(all.first(before), parts.first(before), matches_wildcard) &&
           std::ranges::equal(all.last(last), parts.last(last), matches_wildcard) &&
           matches_wildcard(name_in(all), name_in(parts));
  };
  return matches(given, after) || (without_axis(path) != path &&
                                   matches(std::span(given).first(given.size() - 1), after - 1));
}

Controls plan_actions(Planner& planner, const SampledEntry& scene) {
  const auto& keys = keys_of<ControlKeys>();
  const SampledEntry control = scene[keys_of<SceneKeys>().control];
  Controls controls{
      .seed = planner.scene.seed, .dt = planner.scene.dt, .decimation = control[keys.decimation]};
  for (const std::string& path : control[keys.observe]) {
    controls.observe.push_back({path, control.where(keys.observe)});
  }
  controls.has_controller = !controls.observe.empty();

  InputWriters writers;
  std::vector<std::string>& decided = controls.decision_names;
  for (const Entry& entry : scene[keys_of<SceneKeys>().actions]) {
    Action& action =
        controls.actions.emplace_back(plan_action(planner, entry, controls.decimation, writers));
    action.first_held = controls.held_count;
    controls.held_count += action.width();
    if (!action.is_decided_outside()) continue;
    if (action.type == ActionType::controller) controls.has_controller = true;
    action.first_decided = static_cast<std::int32_t>(decided.size());
    decided.insert(decided.end(), action.paths.begin(), action.paths.end());
  }
  if (controls.has_controller || !decided.empty())
    decided.insert(decided.end(), {"reward", "done"});
  return controls;
}

}  // namespace kiln
