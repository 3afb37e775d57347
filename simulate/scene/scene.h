// What the user wrote, checked.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cook/asset.h"
#include "core/error.h"

namespace kiln {

/// A name as the user wrote it, for whoever resolves it to complain about.
struct LocatedName {
  std::string text;
  Location where;
};

struct RecordSettings {
  std::int64_t every = 1;  ///< Steps between frames; 0 keeps the first and last frames only.
  bool contacts = true;
  std::int64_t checkpoint_every = 0;  ///< Steps between stored checkpoints; 0 stores none.
  std::vector<LocatedName> bodies;    ///< Names, in which * is a wildcard. Empty means all.
  std::vector<LocatedName> channels;  ///< Such as "bodies/position". Empty means all.
  bool compression = false;           ///< Shuffle and deflate.
};

/// An entry of `terminate:` or `expect:`. It holds when the value is above `above` and below
/// `below`; at least one is given.
struct Condition {
  enum class When : std::uint8_t { always, end };

  std::string name;
  std::string value;  ///< Such as "bodies.cow.position.z".
  std::optional<double> above;
  std::optional<double> below;
  When when = When::end;  ///< Of `expect:`. A `terminate:` condition says `always`.
  Location where;         ///< Of `value`.
};

/// One cooked asset. An entry with `files:` gives several.
struct SceneAsset {
  std::string name;  ///< "cow", or "props/3" for the fourth file of `props`.
  /// Null in a stored scene whose recording never sampled it.
  std::shared_ptr<const Asset> asset;
  std::string source;  ///< The name of its file, with no folder of the machine. Empty if none.
};

/// A plug-in whose types a scene uses.
struct PluginNeed {
  std::string name, version;
  bool is_loaded = false;  ///< Without it, the scene can be rendered, but not run.
};

struct SceneSettings;

/// Immutable once loaded: to change it, load it again with overrides.
struct Scene {
  std::string file;  ///< For messages.
  /// It is from a recording, so it must load even with what a new scene is refused for.
  bool is_stored = false;
  /// It is from a recording of format 1, whose deformables all took explicit sub-steps.
  bool names_explicit_methods = false;
  std::uint64_t seed = 0;
  std::int64_t episodes = 1;
  double dt = 1.0 / 60;
  std::int64_t steps = 0;
  RecordSettings record;
  std::vector<Condition> terminate;
  std::vector<Condition> expect;
  std::vector<SceneAsset> assets;
  std::vector<PluginNeed> plugins;
  std::vector<std::string> warnings;
  /// Every key, checked. Model building and the scene's text come from it.
  std::shared_ptr<const SceneSettings> settings;
};

}  // namespace kiln
