#pragma once

#include <kiln/asset.h>
#include <kiln/plugin.h>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::api {

/// Loads a plug-in's shared library, which runs its code. It stays loaded.
KILN_EXPORT Plugin load_plugin(const std::string& path);

struct SceneOptions {
  std::vector<std::string> sets;        ///< Each "KEY.PATH=VALUE", as for `--set`.
  std::map<std::string, Asset> assets;  ///< Each replaces the scene's entry of that name.
  std::optional<std::uint64_t> seed;
  std::vector<Plugin> plugins;  ///< Loaded ones, or those that the program fills in itself.
};

/// Something that a world can be asked for: a dataset of a recording.
struct Channel {
  std::string path;                 ///< Such as "joints/force".
  std::vector<std::int64_t> shape;  ///< Of one env's values, or of one event.
  std::string units;
  bool is_event = false;  ///< It has a row for each thing that happened, such as a contact.
};

/// A checked scene with its assets. Immutable, cheap to copy, and safe to share among threads.
class KILN_EXPORT Scene {
 public:
  static Scene load(const std::string& path, const SceneOptions& options = {});
  /// From YAML. Paths in it are relative to the working folder.
  static Scene parse(std::string_view text, const SceneOptions& options = {});

  double dt() const;
  std::int64_t steps() const;
  std::int64_t episodes() const;
  /// In the order of World::read_bodies().
  const std::vector<std::string>& body_names() const;
  /// Throws Error if there is none.
  std::size_t body_index(std::string_view name) const;
  /// Such as "arm/elbow", in the order of World::read_robot_joints().
  std::vector<std::string> robot_joint_names() const;
  /// What actions can set, such as "joints.motor.drive.target", as in World::write_inputs().
  std::vector<std::string> input_names() const;
  std::vector<Channel> channels() const;
  std::vector<std::string> warnings() const;

  /// For kiln's own use.
  struct Data;
  const std::shared_ptr<const Data>& data() const { return data_; }

 private:
  explicit Scene(std::shared_ptr<const Data> data);

  std::shared_ptr<const Data> data_;
};

}  // namespace kiln::api
