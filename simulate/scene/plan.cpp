#include "simulate/scene/plan.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/hash.h"
#include "simulate/schema/repeat_keys.h"
#include "simulate/schema/scalar_text.h"

namespace kiln {
namespace {

constexpr std::int64_t most_of_a_kind = 2'000'000;

}  // namespace

Planner::Planner(const Scene& planned_scene) : scene(planned_scene) {
  plan.settings = scene.settings;
  plan.assets.resize(scene.assets.size());
  for (const AssetGroup& group : scene.settings->asset_groups) {
    plan.file_choices.push_back({Distribution::choice, std::vector<double>(group.files.count)});
  }
}

Instance Planner::add_instance(const Entry& entry, const std::string& path) {
  const Instance instance{&entry, static_cast<std::int32_t>(sample_keys.size())};
  check_count(std::ssize(sample_keys) + entry.sample_count(), entry, "random numbers");
  for (const auto& variable : entry.variables) {
    add_variable(*variable, path.empty() ? variable->path : path + "." + variable->path);
  }
  return instance;
}

std::int32_t Planner::add_variable(const Variable& variable, const std::string& path) {
  const auto sample = static_cast<std::int32_t>(sample_keys.size());
  plan.variables.push_back({&variable, hash_text(path), sample});
  if (variable.distribution == Distribution::choice) {
    sample_keys.push_back({.path = path, .is_index = true});
  } else if (variable.distribution == Distribution::rotation) {
    for (const char* part : {".x", ".y", ".z", ".w"}) sample_keys.push_back({path + part});
  } else {
    sample_keys.push_back({path, std::string(variable.key->unit)});
  }
  return sample;
}

std::int32_t Planner::add_input(std::string path, std::string_view units) {
  model.inputs.push_back({std::move(path), std::string(units)});
  return static_cast<std::int32_t>(model.inputs.size()) - 1;
}

std::int32_t Planner::add_vector_input(const std::string& path, std::string_view units) {
  const auto first = static_cast<std::int32_t>(model.inputs.size());
  for (const char* axis : {".x", ".y", ".z"}) add_input(path + axis, units);
  return first;
}

void Planner::check_count(std::int64_t count, const Entry& entry, std::string_view things) {
  if (count <= most_of_a_kind) return;
  throw InputError(
      entry.mark.location(),
      fmt::format("with '{}' the scene has more than {} {}", entry.name, most_of_a_kind, things),
      "lower its count, or spread the work over episodes");
}

Range Planner::find_bodies(const std::string& name, const Location& where) {
  const Range columns = bodies_by_name_.find(model.body_names, name, where, "body");
  if (columns.count == 1 || scene.is_stored) return columns;
  // Links that share a prefix need not be neighbours in their robot's tree.
  const std::string prefix = name + "/";
  for (std::int32_t column = columns.first; column < columns.end(); ++column) {
    if (model.body_names[column].starts_with(prefix)) continue;
    throw InputError(
        where, fmt::format("'{}' is no body, but the start of several links' names", name),
        fmt::format("name one, such as '{}', or the whole robot", model.body_names[columns.first]));
  }
  return columns;
}

Range Planner::find_deformables(const std::string& name) const {
  const auto has_it = [&](const std::string& other) {
    return other.starts_with(name) && (other.size() == name.size() || other[name.size()] == '/');
  };
  const std::vector<std::string>& names = model.deformable_names;
  if (names.empty() || std::ranges::any_of(model.body_names, has_it)) return {};
  return {static_cast<std::int32_t>(std::ranges::find_if(names, has_it) - names.begin()),
          static_cast<std::int32_t>(std::ranges::count_if(names, has_it))};
}

Range Planner::without_spares(Range columns) const {
  for (const AssemblyLayout& assembly : model.assemblies) {
    if (assembly.bodies.first == columns.first && assembly.bodies.count == columns.count)
      return {columns.first, columns.count - assembly.spares};
  }
  return columns;
}

std::int32_t Planner::find_body(const std::string& name, const Location& where) {
  // Whatever names one body may name the world instead.
  if (name != "world" && is_in_any_case(name, "world") &&
      std::ranges::count(model.body_names, name) == 0) {
    throw InputError(where, fmt::format("there is no body '{}'", name),
                     suggest_name(name, {"world"}));
  }
  const Range columns = without_spares(find_bodies(name, where));
  if (columns.count == 1) return columns.first;
  throw InputError(where, fmt::format("'{}' is {} bodies", name, columns.count),
                   fmt::format("name one, such as '{}'", model.body_names[columns.first]));
}

Copies::Copies(const Entry& entry, SectionKey repeat) : numbered(entry.find(repeat) != nullptr) {
  if (!numbered) return;
  const auto& keys = keys_of<RepeatKeys>();
  const SampledEntry given = SampledEntry(entry)[repeat];
  const std::vector<int> counts = given[keys.count];
  if (counts.empty() || counts.size() > grid.size()) {
    throw InputError(given.where(keys.count), "count must have one to three numbers",
                     "write the copies along x, y and z, such as [4, 4, 2]");
  }
  std::ranges::copy(counts, grid.begin());
  Planner::check_count(std::int64_t{grid[0]} * grid[1] * grid[2], entry, "copies");
  Planner::check_count(std::int64_t{count()} * entry.sample_count(), entry, "random numbers");
  step = given[keys.step];
}

std::string Copies::name(const Entry& entry, std::int32_t copy) const {
  return numbered ? fmt::format("{}/{}", entry.name, copy) : entry.name;
}

void Copies::place(std::int32_t copy, Instance& instance) const {
  instance.cell = {copy % grid[0], copy / grid[0] % grid[1], copy / (grid[0] * grid[1])};
  for (int axis = 0; axis < 3; ++axis) instance.shift[axis] = step[axis] * instance.cell[axis];
}

Range NameIndex::find(const std::vector<std::string>& names, const std::string& name,
                      const Location& where, std::string_view thing) {
  if (runs_.empty()) {
    for (std::int32_t i = 0; i < std::ssize(names); ++i) {
      for (std::string_view part = names[i]; part.find('/') != std::string_view::npos;) {
        part = part.substr(0, part.rfind('/'));
        ++runs_.try_emplace(part, Range{i, 0}).first->second.count;
      }
    }
    for (std::int32_t i = 0; i < std::ssize(names); ++i) runs_[names[i]] = {i, 1};
  }
  if (const auto found = runs_.find(name); found != runs_.end()) return found->second;
  throw InputError(where, fmt::format("there is no {} '{}'", thing, name),
                   suggest_name(name, {names.begin(), names.end()}));
}

}  // namespace kiln
