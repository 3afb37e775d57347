#include "io/scene/scene_file.h"

#include <fmt/core.h>

#include <algorithm>

#include "io/container/container.h"
#include "io/file/file.h"
#include "io/scene/scene_assets.h"
#include "io/text/yaml_reader.h"
#include "simulate/scene/coinciding_copies.h"
#include "simulate/scene/scene_keys.h"
#include "simulate/scene/settings.h"
#include "simulate/schema/read_numbers.h"
#include "simulate/schema/scalar_text.h"
#include "simulate/schema/set_key.h"

namespace kiln {
namespace {

struct Assignment {
  std::string name;
  std::string value;
  Mark mark;  ///< Names the argument in place of a file.
};

Assignment split_assignment(std::string_view option, const std::string& argument,
                            std::string_view form) {
  const Mark mark{std::make_shared<const std::string>(std::string(option) + argument)};
  const std::size_t equals = argument.find('=');
  if (equals == std::string::npos || equals == 0 || equals + 1 == argument.size()) {
    throw InputError(mark.location(), fmt::format("it must have the form {}", form), "");
  }
  return {argument.substr(0, equals), argument.substr(equals + 1), mark};
}

/// Lines and columns within an argument would only confuse.
Value remarked(const Value& value, const Mark& mark) {
  if (value.is_scalar()) return Value::scalar(value.text(), mark);
  if (value.is_null()) return Value::null(mark);
  std::vector<Value> items;
  for (const Value& item : value.items()) items.push_back(remarked(item, mark));
  std::vector<Member> members;
  for (const Member& member : value.members()) {
    members.push_back({member.key, mark, remarked(member.value, mark)});
  }
  return value.is_list() ? Value::list(std::move(items), mark)
                         : Value::map(std::move(members), mark);
}

Value with_set_option(const Value& tree, const std::string& argument) {
  const Assignment set = split_assignment("--set ", argument, "KEY.PATH=VALUE");
  const Value value = remarked(read_yaml(set.value, *set.mark.file), set.mark);
  return with_key_set(keys_of<SceneKeys>(), tree, set.name, value);
}

bool mentions_word(const Value& value, const std::string& word) {
  const auto in_item = [&](const Value& item) { return mentions_word(item, word); };
  return value.text() == word || std::ranges::any_of(value.items(), in_item) ||
         std::ranges::any_of(value.members(), in_item, &Member::value);
}

/// An asset that the scene neither lists nor uses is a typing mistake.
void check_asset_is_wanted(const Value& tree, const Assignment& asset) {
  std::vector<std::string_view> listed;
  if (const Value* assets = tree.find("assets")) {
    for (const Member& member : assets->members()) listed.emplace_back(member.key);
  }
  const Value* bodies = tree.find("bodies");
  if (std::ranges::find(listed, asset.name) != listed.end()) return;
  if (bodies != nullptr && mentions_word(*bodies, asset.name)) return;
  throw InputError(asset.mark.location(), fmt::format("the scene has no asset '{}'", asset.name),
                   suggest_name(asset.name, listed));
}

Value with_asset_option(const Value& tree, const std::string& argument) {
  const Assignment asset = split_assignment(asset_option, argument, "NAME=FILE");
  check_asset_is_wanted(tree, asset);
  const char* key = asset.value.find('*') == std::string::npos ? "file" : "files";
  const Value entry = Value().with({key, asset.mark, Value::scalar(asset.value, asset.mark)});
  return with_key_set(keys_of<SceneKeys>(), tree, "assets." + asset.name, entry);
}

/// Top-level keys that begin with "x-" only hold anchors.
Value read_scene_tree(std::string_view text, const std::string& file, const YamlLimits& limits) {
  const Value tree = read_yaml(text, file, limits);
  if (!tree.is_map()) {
    throw InputError({file, 1}, tree.is_null() ? "the scene is empty" : "this is not a scene",
                     "a scene is YAML with keys such as 'steps: 600' and 'bodies:'");
  }
  std::vector<Member> members;
  for (const Member& member : tree.members()) {
    if (!member.key.starts_with("x-")) members.push_back(member);
  }
  return Value::map(std::move(members), tree.mark());
}

}  // namespace

Scene load_scene(const std::string& path, const SceneOverrides& overrides) {
  // An asset or a recording that is named by mistake is told apart below, whatever its size.
  const Input input(path, path.ends_with(".h5") ? SIZE_MAX : YamlLimits().bytes);
  if (const FileKind kind = file_kind(input); kind != FileKind::other) {
    const bool asset = kind == FileKind::asset;
    throw InputError({input.name()},
                     asset ? "this is an asset, not a scene" : "this is a recording, not a scene",
                     asset ? "name a scene, and pass this as --asset NAME=FILE"
                           : "use 'kiln replay' to run it again");
  }
  return parse_scene(input.bytes(), input.name(), overrides);
}

Scene parse_scene(std::string_view text, const std::string& file, const SceneOverrides& overrides) {
  Value tree = read_scene_tree(text, file, {});
  for (const std::string& asset : overrides.assets) tree = with_asset_option(tree, asset);
  for (const SceneAsset& asset : overrides.cooked)
    tree = with_asset_option(tree, asset.name + "=...");
  for (const std::string& set : overrides.sets) tree = with_set_option(tree, set);
  if (overrides.seed) tree = with_set_option(tree, fmt::format("seed={}", *overrides.seed));
  FileAssets source(file, overrides.cooked);
  Scene scene = read_scene(tree, file, source, overrides.plugins);
  // These are about typing, so a stored scene is spared them.
  refuse_coinciding_copies(scene.settings->root);
  std::string doubt = decimal_comma_warning(tree);
  for (std::size_t i = 0; doubt.empty() && i < overrides.sets.size(); ++i) {
    const Assignment set = split_assignment("--set ", overrides.sets[i], "KEY.PATH=VALUE");
    doubt = decimal_comma_warning(read_yaml(set.value, "--set " + set.name));
  }
  if (!doubt.empty()) scene.warnings.push_back(doubt);
  source.name_sources(scene);
  return scene;
}

Scene parse_stored_scene(std::string_view text, const std::string& file,
                         const std::vector<SceneAsset>& assets,
                         const std::vector<std::string>& sets,
                         const std::vector<api::Plugin>& plugins) {
  // Filling in defaults and expanding aliases makes a scene longer than its file.
  constexpr YamlLimits written;
  Value tree =
      read_scene_tree(text, file, {.bytes = 32 * written.bytes, .values = 16 * written.values});
  for (const std::string& set : sets) tree = with_set_option(tree, set);
  StoredAssets source(assets);
  return read_scene(tree, file, source, plugins);
}

}  // namespace kiln
