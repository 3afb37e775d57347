// Where each thing of a scene lies in the model, and what each system's builder works with.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "simulate/collide/shape_mass.h"
#include "simulate/scene/episode.h"
#include "simulate/scene/settings.h"

namespace kiln {

using GridCell = std::array<std::int32_t, 3>;

/// One copy of a named entry.
struct Instance {
  const Entry* entry = nullptr;
  std::int32_t first_sample = 0;
  GridCell cell{};  ///< In its `repeat` grid.
  Vec3d shift{};    ///< Of that cell from the first.
};

struct BodyPlan : Instance {
  Range columns;
  GridCell grid{};                    ///< How many copies its entry has.
  std::int32_t destructible = -1;     ///< In Model::destructibles.
  std::int32_t position_sample = -1;  ///< The first of three, if it is scattered.
  /// For each alternative of `asset`, the sample that picks one of its files, or -1.
  std::vector<std::int32_t> file_samples;
};

/// A link's or a coordinate's entries: those whose names match it, with the last to have its way.
using Matches = std::vector<Instance>;

struct RobotPlan : Instance {
  const RobotDescription* description = nullptr;
  std::int32_t layout = 0;     ///< In RobotModel::layouts.
  std::vector<Matches> links;  ///< One for each of the layout's.
  std::vector<Matches> axes;
};

struct CharacterPlan : BodyPlan {
  std::int32_t velocity_input = 0, jump_input = 0;
};

struct VehiclePlan : Instance {
  std::int32_t column = 0;  ///< Of the chassis.
  std::int32_t throttle_input = 0, brake_input = 0, steer_input = 0;
  std::vector<Instance> wheels;
};

struct JointPlan : Instance {
  std::array<std::int32_t, 2> bodies{};  ///< Columns, or world_body.
};

struct EventPlan : Instance {
  Range targets;                     ///< Body columns or joints.
  std::vector<std::int32_t> drives;  ///< In place of them, the inputs of robots' joints.
};

struct QueryPlan : Instance {
  std::int32_t body = world_body;
};

struct SensorPlan : Instance {
  SensorParams shared;  ///< What no episode draws. Its latency is the longest.
};

/// An input of a body or a joint that some action writes.
struct RigidInputPlan {
  enum class Kind : std::uint8_t {
    force,
    torque,
    local_force,
    local_torque,
    velocity,
    angular_velocity,
    target,
    target_velocity,
    effort,
  };

  Kind kind = Kind::force;
  std::int32_t target = 0;  ///< A column or a joint.
  std::int32_t axis = 0;    ///< Of a joint, a JointCoordinate.
  std::int32_t slot = 0;
  Location where;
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
  std::vector<ChunkParams> chunks;
};

struct PlannedDraw {
  const Variable* variable = nullptr;
  std::uint64_t stream = 0;
  std::int32_t sample = 0;
};

/// The geometry of each shape that has points, triangles or heights.
using ShapeGeometry = std::unordered_map<const Entry*, std::int32_t>;

struct DeformablePlans;

struct ScenePlan {
  std::shared_ptr<const SceneSettings> settings;  ///< Keeps the entries alive.
  std::vector<PlannedDraw> draws;
  std::deque<Variable> file_choices;  ///< One for each AssetGroup.
  Instance root;
  std::vector<SensorPlan> sensors;
  std::vector<QueryPlan> queries;
  std::vector<RigidInputPlan> rigid_inputs;
  std::vector<Instance> materials;
  std::vector<BodyPlan> bodies;
  std::vector<RobotPlan> robots;
  std::vector<CharacterPlan> characters;
  std::vector<VehiclePlan> vehicles;
  std::vector<JointPlan> joints;
  std::shared_ptr<const DeformablePlans> deformables;  ///< Null if there are none.
  std::vector<EventPlan> events;
  std::vector<Instance> rules;
  ShapeGeometry shapes;
  std::vector<AssetGeometry> assets;  ///< One for each of Scene::assets.
};

/// A model and its plan while they are built.
class Planner {
 public:
  explicit Planner(const Scene& planned_scene);

  /// Gives a copy of an entry its samples. `path` is such as "bodies.crate/3".
  Instance add_instance(const Entry& entry, const std::string& path);
  /// Returns the variable's first sample.
  std::int32_t add_draw(const Variable& variable, const std::string& path);
  /// Declares a number that actions may write, and returns its place in Model::inputs.
  std::int32_t add_input(std::string path, std::string_view units);
  /// Three in a row, ending in .x, .y and .z. Returns the first.
  std::int32_t add_vector_input(const std::string& path, std::string_view units);
  /// Throws once the scene has grown past what one world can hold.
  static void check_count(std::int64_t count, const Entry& entry, std::string_view things);

  /// The columns of a body, a chunk, or all copies or chunks of one. Call it after planning them.
  Range find_bodies(const std::string& name, const Location& where);
  /// Throws if the name stands for several.
  std::int32_t find_body(const std::string& name, const Location& where);
  Range find_joints(const std::string& name, const Location& where);

  const Scene& scene;
  Model model;
  std::vector<SampleKey> sample_keys;
  ScenePlan plan;
  std::vector<SceneWarning> warnings;
  std::map<std::vector<double>, std::int32_t> hulls_by_points;

 private:
  std::unordered_map<std::string_view, Range> bodies_by_name_;
  std::unordered_map<std::string_view, Range> joints_by_name_;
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

/// An episode while it is drawn.
struct EpisodeDraft {
  Drawn drawn(const Instance& instance) const {
    return Drawn(*instance.entry, std::span(episode.samples).subspan(instance.first_sample));
  }

  const Scene& scene;
  const Model& model;
  const ScenePlan& plan;
  const std::vector<SampleKey>& sample_keys;
  std::int64_t number = 0;
  Episode episode;
};

void draw_samples(EpisodeDraft& draft, std::uint64_t seed);

}  // namespace kiln
