// Where each thing of a scene lies in the model, and what each system's builder works with.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "simulate/geometry/shape_mass.h"
#include "simulate/scene/episode.h"
#include "simulate/scene/settings.h"

namespace kiln {

using GridCell = std::array<std::int32_t, 3>;

/// One copy of a named entry.
struct Instance {
  const Entry* entry = nullptr;
  std::int32_t first_sample = 0;
  GridCell cell{};  ///< In its `repeat` grid.
  Vec3d shift{};    ///< That cell's offset from the first [m].
};

struct BodyPlan : Instance {
  Range columns;
  GridCell grid{};                    ///< How many copies its entry has.
  std::int32_t assembly = -1;         ///< In Model::assemblies, if it is fractured.
  std::int32_t position_sample = -1;  ///< The first of three, if it is scattered.
  /// For each alternative of `asset`, the sample that picks one of its files, or -1.
  std::vector<std::int32_t> file_samples;
};

/// What an asset became in the model's GeometryStore. Only what some body uses is built.
struct AssetGeometry {
  /// A whole asset, or one of its leaf chunks.
  struct Piece {
    std::int32_t chunk = -1;
    std::vector<std::int32_t> hulls;
    ShapeMass mass;  ///< Zero for an open mesh.
  };

  std::int32_t mesh = -1;
  std::vector<Piece> pieces;
  std::vector<std::int32_t> piece_of_chunk;  ///< -1 for a chunk that is no leaf.
};

struct PlannedVariable {
  const Variable* variable = nullptr;
  std::uint64_t stream = 0;
  std::int32_t sample = 0;
};

/// The geometry of each shape that has points, triangles or heights.
using ShapeGeometry = std::unordered_map<const Entry*, std::int32_t>;

struct ScenePlan {
  std::shared_ptr<const SceneSettings> settings;  ///< Keeps the entries alive.
  std::vector<PlannedVariable> variables;
  std::deque<Variable> file_choices;  ///< One for each AssetGroup.
  Instance root;
  std::vector<Instance> materials;
  std::vector<BodyPlan> bodies;
  ShapeGeometry shapes;
  std::vector<AssetGeometry> assets;  ///< One for each of Scene::assets.
  Parts systems;                      ///< Each system's own plans.
};

/// Finds runs of things by name: "wall/2/7" by that name, and within "wall/2" and "wall". A robot's
/// link may be called "arm" beside "arm/hand", and then the name is the link's alone.
class NameIndex {
 public:
  /// `names` must be complete by the first call. Throws InputError if none matches.
  Range find(const std::vector<std::string>& names, const std::string& name, const Location& where,
             std::string_view thing);

 private:
  std::unordered_map<std::string_view, Range> runs_;
};

/// A model and its plan while they are built.
class Planner {
 public:
  explicit Planner(const Scene& planned_scene);

  /// The scene's top level, for keys that cannot be random.
  SampledEntry root() const { return SampledEntry(scene.settings->root); }

  /// Gives a copy of an entry its samples. `path` is such as "bodies.crate/3".
  Instance add_instance(const Entry& entry, const std::string& path);
  /// Returns the variable's first sample.
  std::int32_t add_variable(const Variable& variable, const std::string& path);
  /// Declares a number that actions may write, and returns its place in Model::inputs.
  std::int32_t add_input(std::string path, std::string_view units);
  /// Three in a row, ending in .x, .y and .z. Returns the first.
  std::int32_t add_vector_input(const std::string& path, std::string_view units);
  /// Throws once the scene has grown past what one world can hold.
  static void check_count(std::int64_t count, const Entry& entry, std::string_view things);

  /// The columns of a body, a chunk, or all copies or chunks of one. Call it after planning them.
  Range find_bodies(const std::string& name, const Location& where);
  /// Those of Model::deformable_names that have the name, or are its copies. There are none if a
  /// body has it.
  Range find_deformables(const std::string& name) const;
  /// The columns, less the spare ones if they are those of one fractured body.
  Range without_spares(Range columns) const;
  /// Throws if the name stands for several.
  std::int32_t find_body(const std::string& name, const Location& where);
  const Scene& scene;
  Model model;
  std::vector<SampleKey> sample_keys;
  ScenePlan plan;
  std::vector<SceneWarning> warnings;
  std::map<std::vector<double>, std::int32_t> hulls_by_points;

 private:
  NameIndex bodies_by_name_;
};

/// The copies that an entry's `repeat` asks for.
struct Copies {
  Copies(const Entry& entry, SectionKey repeat);

  std::int32_t count() const { return grid[0] * grid[1] * grid[2]; }
  std::string name(const Entry& entry, std::int32_t copy) const;
  void place(std::int32_t copy, Instance& instance) const;

  bool numbered = false;
  GridCell grid{1, 1, 1};
  Vec3d step{};
};

/// An episode while it is sampled and built.
struct EpisodeDraft {
  SampledEntry sampled(const Instance& instance) const {
    return SampledEntry(*instance.entry, std::span(episode.samples).subspan(instance.first_sample));
  }

  const Scene& scene;
  const Model& model;
  const ScenePlan& plan;
  const std::vector<SampleKey>& sample_keys;
  std::int64_t number = 0;
  Episode episode;
};

void sample_variables(EpisodeDraft& draft, std::uint64_t seed);

}  // namespace kiln
