// Bodies, robots, characters and deformables have keys of their own for the same things, so this
// goes by the keys' names.
#include "simulate/scene/coinciding_copies.h"

#include <fmt/core.h>

#include <algorithm>

#include "simulate/schema/repeat_keys.h"

namespace kiln {
namespace {

const Setting* setting_named(const Entry& entry, std::string_view name) {
  const auto found = std::ranges::find(entry.settings, name,
                                       [](const Setting& setting) { return setting.key->name; });
  return found == entry.settings.end() ? nullptr : &*found;
}

/// Whether the entry, or one within it, gives one of the keys.
bool gives_any_key(const Entry& entry, std::string_view names) {
  const std::vector<std::string_view> keys = split_words(names);
  for (const Setting& setting : entry.settings) {
    if (std::ranges::count(keys, setting.key->name) > 0) return true;
    for (const Setting& outcome : setting.outcomes()) {
      const auto gives = [&](const Entry& inner) { return gives_any_key(inner, names); };
      if (std::ranges::any_of(outcome.entries, gives)) return true;
    }
  }
  return false;
}

bool samples_key(const Entry& entry, std::string_view name) {
  return std::ranges::any_of(entry.variables,
                             [&](const auto& variable) { return variable->key->name == name; });
}

bool samples_its_position(const Entry& entry) {
  if (samples_key(entry, "position")) return true;
  // A turn, or a choice of shape, moves only what may lie off its own origin.
  const bool may_be_off_center = setting_named(entry, "shape") == nullptr ||
                                 gives_any_key(entry, "parts points vertices asset");
  return may_be_off_center && (samples_key(entry, "orientation") || samples_key(entry, "euler") ||
                               samples_key(entry, "shape") || samples_key(entry, "asset"));
}

/// Copies that do not collide may start in one place and then part, as an ensemble does.
bool copies_pass_through_each_other(const Entry& entry) {
  const auto number = [&](std::string_view name, std::uint32_t otherwise) {
    const Setting* given = setting_named(entry, name);
    if (given == nullptr) return otherwise;
    return given->numbers.empty() ? 0 : static_cast<std::uint32_t>(given->numbers[0].constant);
  };
  if ((number("group", 1) & number("mask", ~0U)) == 0 || number("trigger", 0) != 0) return true;
  if (setting_named(entry, "links") != nullptr && gives_any_key(entry, "mask")) return true;
  const Setting* type = setting_named(entry, "type");
  if (type == nullptr) return false;
  return type->words.empty() || type->words[0] == "kinematic" ||
         (type->words[0] == "static" && !entry.variables.empty());
}

void check_entry_copies(const Entry& entry) {
  const Setting* repeat = setting_named(entry, "repeat");
  if (repeat == nullptr || samples_its_position(entry) || copies_pass_through_each_other(entry))
    return;
  const auto& keys = keys_of<RepeatKeys>();
  const SampledEntry given(repeat->entries.front());
  const std::vector<int> counts = given[keys.count];
  if (counts.size() > 3) return;  // Copies names this mistake.
  const Vec3d step = given[keys.step];
  for (int axis = 0; axis < std::ssize(counts); ++axis) {
    if (counts[axis] == 1 || step[axis] != 0) continue;
    throw InputError(
        given.where(keys.step),
        fmt::format("the {} copies of '{}' along {} lie in one place, since that step is 0",
                    counts[axis], entry.name, "xyz"[axis]),
        fmt::format("give 'step' a spacing along {}, or draw each copy's position at random",
                    "xyz"[axis]));
  }
}

}  // namespace

void refuse_coinciding_copies(const Entry& scene) {
  for (const Setting& things : scene.settings) {
    // A joint's copies walk the grid of its bodies.
    if (things.key->name == "joints") continue;
    for (const Entry& entry : things.entries) check_entry_copies(entry);
  }
}

}  // namespace kiln
