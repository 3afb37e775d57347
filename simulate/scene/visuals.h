// What a recorded episode looks like, in terms that name no system. Each system reads a
// StoredEpisode and adds to Visuals, and renderers and exporters read only that.
//
// Nothing here plans a model, meshes, fractures or samples a distribution, so a recording keeps its
// look when those change.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "simulate/engine/channel.h"
#include "simulate/geometry/geometry_store.h"
#include "simulate/geometry/shape.h"
#include "simulate/scene/scene.h"
#include "simulate/schema/entry.h"

namespace kiln {

/// One copy of a named entry, with the values that the episode sampled for it.
struct StoredInstance {
  /// Valid while this instance is.
  SampledEntry values() const { return SampledEntry(*entry, samples); }

  const Entry* entry = nullptr;
  std::string name;  ///< Such as "crate/3".
  std::vector<double> samples;
  Vec3d shift{};  ///< Of its `repeat` cell from the first [m].
};

/// Read-only access to what a recording stores of one episode. The scene and the layout must
/// outlive it. What is missing or malformed throws InputError.
class StoredEpisode {
 public:
  using EventReader = std::function<std::vector<double>(std::string_view path)>;

  /// `samples` are by path, such as "bodies.ball.position.z". `file` is for messages.
  StoredEpisode(std::string file, const Scene& scene, const Layout& layout,
                std::unordered_map<std::string, double> samples, bool is_invalid,
                EventReader read_events);

  const Scene& scene() const { return scene_; }
  /// The entries under a top-level key, such as "bodies".
  std::span<const Entry> entries(std::string_view key) const;
  /// The entry's samples are those under "`group`.`name`".
  StoredInstance instance(const Entry& entry, std::string_view group, std::string name) const;
  /// Each copy that the entry's `repeat`, or else its `scatter`, asks for.
  std::vector<StoredInstance> copies(const Entry& entry, std::string_view group, SectionKey repeat,
                                     std::optional<SectionKey> scatter = {}) const;

  double sample(const std::string& path) const;
  /// The sample of a choice among `count` alternatives.
  std::size_t choice(const std::string& path, std::size_t count) const;

  /// Empty if the recording has no such list.
  std::span<const std::string> names(std::string_view list) const;
  /// The index of a name in a list, or -1.
  std::int32_t column(std::string_view list, std::string_view name) const;
  /// Null if it was not recorded.
  const Channel* channel(std::string_view path) const;
  /// The numbers of an event channel whose path starts with "new_", over the whole episode. None if
  /// it was not recorded.
  std::vector<double> events(std::string_view path) const { return read_events_(path); }
  /// The rows of an index table, or none if there is no such table.
  template <std::size_t Columns>
  std::vector<std::array<std::int32_t, Columns>> table(std::string_view path) const {
    const std::span<const std::int32_t> indices = table_indices(path, Columns);
    std::vector<std::array<std::int32_t, Columns>> rows(indices.size() / Columns);
    for (std::size_t i = 0; i < indices.size(); ++i) rows[i / Columns][i % Columns] = indices[i];
    return rows;
  }
  /// `index` is into Scene::assets.
  std::shared_ptr<const Asset> asset(std::int32_t index) const;

  /// What `make` returns. An invalid episode may have sampled values that describe no shape, so
  /// there an InputError gives no parts instead.
  template <class Make>
  auto parts_if_possible(Make make) const -> decltype(make()) {
    try {
      return make();
    } catch (const InputError&) {
      if (!is_invalid_) throw;
      return {};
    }
  }
  [[noreturn]] void refuse(const std::string& cause) const;

 private:
  std::span<const std::int32_t> table_indices(std::string_view path, std::int64_t columns) const;

  template <class T>
  using ByName = std::unordered_map<std::string_view, T>;

  std::string file_;
  const Scene& scene_;
  const Layout& layout_;
  std::unordered_map<std::string, double> samples_;
  bool is_invalid_;
  EventReader read_events_;
  ByName<ByName<std::int32_t>> columns_;
  ByName<const Channel*> channels_;
  ByName<const IndexTable*> tables_;
};

/// The paths of the channels that move rigid visuals, and of the list that names their columns.
/// A path is empty where there is no such channel.
struct PoseChannels {
  std::string_view group, names, position, orientation, alive, velocity;
};

inline constexpr PoseChannels body_pose_channels{.group = "bodies",
                                                 .names = "bodies/name",
                                                 .position = "bodies/position",
                                                 .orientation = "bodies/orientation",
                                                 .alive = "bodies/alive",
                                                 .velocity = "bodies/velocity"};

/// Linear RGB.
inline constexpr Vec3f static_visual_color{0.42F, 0.44F, 0.47F};

/// A shape, or the mesh of an asset.
struct VisualPart {
  /// Its geometry is in Visuals::geometry. With an asset, `size` is the scale, and `type` says
  /// what collides and so what the overlay of hulls shows: `hull` for its hulls, or `mesh`.
  Shape shape;
  Posed pose = Posed::identity();  ///< In the visual's frame.
  std::shared_ptr<const Asset> asset;
  std::int32_t chunk = -1;     ///< Of the asset, or -1 for all of it.
  std::optional<Vec3f> color;  ///< Linear RGB. Without one, the renderer chooses.
};

/// The channels that record the damage and stress of one fractured body.
struct BondChannels {
  std::string bond_health, bond_stress, chunk_health;
};

/// A line from a support chunk's centroid to the face of one of its bonds or pins.
struct BondVisual {
  std::int32_t column = 0;  ///< In bond_health and bond_stress.
  Vec3f face_centroid{};    ///< In the body's frame [m].
  Vec3f strength{};         ///< In compression, tension and shear [Pa].
};

/// Where the damage and stress of a leaf chunk are recorded.
struct ChunkVisual {
  std::size_t channels = 0;  ///< In Visuals::bond_channels.
  /// Columns of chunk_health: the leaf, and then its ancestors up to its support chunk.
  std::vector<std::int32_t> lineage;
  Vec3f support_centroid{};       ///< In the body's frame [m].
  std::vector<BondVisual> bonds;  ///< Those of the support chunk.
};

/// The sort key of things that an episode may make, whose ids come after all others.
inline constexpr int made_sort_key = 1000;

/// Parts that follow one column of some pose channels: a body, a leaf chunk, a link or a wheel.
struct RigidVisual {
  std::string name;
  int sort_key = 0;     ///< See Visuals.
  std::int32_t id = 0;  ///< In segmentation images.
  const PoseChannels* channels = &body_pose_channels;
  std::int32_t column = -1;  ///< In those channels, or -1 if it was not recorded.
  bool is_static = false;    ///< It stays at `start`, recorded or not.
  bool collides = true;      ///< Its parts are colliders, which the overlay of hulls shows.
  /// At step 0. Only the orientation is needed of one that moves and has no plane.
  Posed start = Posed::identity();
  std::vector<VisualPart> parts;  ///< With none it is not drawn, but still takes an id.
  std::string fractured_body;     ///< The name of the body that it is a chunk of, if any.
  std::optional<ChunkVisual> chunk;
};

/// Nodes whose positions are recorded: a mesh that deforms, a tube, or particles.
struct DeformingVisual {
  std::string path() const { return group + "/" + name; }
  bool is_particles() const { return particle_radius > 0; }

  std::string group;  ///< Such as "cloths".
  std::string name;
  int sort_key = 0;     ///< See Visuals.
  std::int32_t id = 0;  ///< In segmentation images.

  /// The paths of its channels, any of which may be unrecorded.
  struct Channels {
    std::string position, velocity, alive, pressure;  ///< For each node.
    std::string surface;  ///< For each vertex of a finer surface, which `triangles` then index.
    std::string stress;   ///< For each tetrahedron.
    std::string torn;     ///< For each triangle.
  } channels;

  /// As stored: no index has been checked against the channels.
  std::vector<Triangle> triangles;
  std::vector<std::array<std::int32_t, 4>> tetrahedra;
  bool is_smooth = false;                            ///< Its surface has no creases.
  float particle_radius = 0;                         ///< [m]
  std::optional<std::array<std::uint8_t, 3>> color;  ///< sRGB. Without one, the renderer chooses.
  float tube_radius = 0;  ///< If set, its nodes are the centre line of a tube [m].
};

/// Visuals are ordered by `sort_key`, and then as they were added. That order gives their ids and
/// colours, so each system has a key of its own, which never changes. A system adds the same
/// visuals for every episode, whatever was recorded, so that a name keeps its id.
struct Visuals {
  /// Throws InputError if there are more than any scene can have.
  RigidVisual& add(RigidVisual visual);
  DeformingVisual& add(DeformingVisual visual);
  /// Sorts them, gives ids from 1, and drops those with no parts. Call it once, after all systems.
  void assign_ids();

  std::vector<RigidVisual> rigid;
  std::vector<DeformingVisual> deforming;
  std::vector<BondChannels> bond_channels;
  GeometryStore geometry;
};

/// The visuals of the bodies and of all systems, sorted and with their ids.
Visuals collect_visuals(const StoredEpisode& episode);

}  // namespace kiln
