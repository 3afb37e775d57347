// Typical values of real materials. docs/destruction.md gives their sources.
#include "simulate/scene/material_presets.h"

#include <algorithm>
#include <array>
#include <string>

namespace kiln {
namespace {

constexpr std::array<std::string_view, 9> preset_paths{
    "density",        "young",           "poisson",    "strength.compression", "strength.tension",
    "strength.shear", "fracture_energy", "elongation", "yield_stress"};

/// In the order of `material_preset_names`.
constexpr std::array<std::string_view, 8> preset_numbers{
    "2400 31e9 0.2 30e6 3e6 4e6 135 0 0",              // concrete
    "1800 16.7e9 0.15 30e6 2e6 2.8e6 80 0 0",          // brick
    "1800 3e9 0.15 10.5e6 0.25e6 0.35e6 18 0 0",       // mortar
    "2500 70e9 0.2 1000e6 45e6 45e6 8 0 0",            // glass
    "2400 70e9 0.2 590e6 43e6 43e6 57 0 0",            // ceramic
    "2700 50e9 0.25 150e6 20e6 30e6 100 0 0",          // stone
    "500 10e9 0.3 40e6 80e6 40e6 10000 0 0",           // wood
    "7850 210e9 0.3 355e6 355e6 205e6 1e5 0.2 355e6",  // steel
};

/// A map with `number` at the path, unless it has something there.
Value with_default(const Value& map, std::string_view path, std::string_view number,
                   const Mark& mark) {
  const std::size_t dot = path.find('.');
  const std::string name(path.substr(0, dot));
  const Value* given = map.find(name);
  if (dot == std::string_view::npos)
    return given != nullptr ? map
                            : map.with({name, mark, Value::scalar(std::string(number), mark)});
  if (given != nullptr && (!given->is_map() || given->find("choice") != nullptr)) return map;
  const Value inner = given != nullptr ? *given : Value::map({}, mark);
  return map.with({name, mark, with_default(inner, path.substr(dot + 1), number, mark)});
}

}  // namespace

Value with_material_preset(const Section& section, const Value& material) {
  const Value* preset = material.find("preset");
  const std::vector<std::string_view> names = split_words(material_preset_names);
  const auto name = std::ranges::find(names, preset != nullptr ? preset->text() : "");
  if (name == names.end()) return material;
  const std::vector<std::string_view> numbers =
      split_words(preset_numbers.at(static_cast<std::size_t>(name - names.begin())));
  Value filled = material;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const std::string_view path = preset_paths.at(i);
    if (section.find(path.substr(0, path.find('.'))) != nullptr)
      filled = with_default(filled, path, numbers[i], preset->mark());
  }
  return filled;
}

}  // namespace kiln
