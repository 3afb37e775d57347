// What a world is built from: the model that all episodes share, and one episode's draws.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "simulate/articulation/model.h"
#include "simulate/character/params.h"
#include "simulate/collide/geometry_store.h"
#include "simulate/collide/query_params.h"
#include "simulate/control/sensor.h"
#include "simulate/deformable/model.h"
#include "simulate/destruction/params.h"
#include "simulate/plugin/model.h"
#include "simulate/rigid/params.h"
#include "simulate/vehicle/params.h"

namespace kiln {

enum class SolverType : std::int32_t { tgs, pgs };

struct SolverSettings {
  SolverType type = SolverType::tgs;
  std::int32_t substeps = 4;    ///< Of tgs, each with one pass.
  std::int32_t iterations = 8;  ///< Of pgs, all in one step.
  bool sleep = true;
  float restitution_threshold = 0.2F;  ///< Slower impacts do not bounce [m/s].
};

struct DestructibleLayout {
  std::string name;
  Range bodies;
  Range bonds;
  Range chunks;
};

/// One number that an action may write, and that a system reads at each step.
struct InputName {
  std::string path;  ///< Such as "joints.motor.drive.target".
  std::string units;
};

struct SensorLayout {
  std::string name;
  SensorType type = SensorType::imu;
  std::int32_t width = 0;  ///< Of a sample.
};

/// Geometry and topology that all episodes share. Sizes are the largest of any episode.
struct Model {
  double dt = 1.0 / 60;
  SolverSettings solver;
  bool record_contacts = true;
  GeometryStore geometry;
  std::vector<InputName> inputs;
  std::vector<SensorLayout> sensors;
  SensorSizes sensor_sizes{};
  std::vector<std::string> body_names;
  std::vector<std::string> character_names, vehicle_names, wheel_names;
  std::vector<std::string> joint_names;
  RobotModel robots;
  DeformableModel deformables;
  PluginModel plugins;
  std::vector<std::string> query_names;
  std::vector<DestructibleLayout> destructibles;
  std::int32_t max_colliders = 0;
  std::int32_t keyframe_count = 0;
  std::int32_t waypoint_count = 0;
  std::int32_t event_count = 0;
  std::int32_t bond_count = 0;
  std::int32_t chunk_count = 0;
  std::int32_t damage_count = 0;
  bool has_debris = false;
  bool has_triggers = false;
};

/// What one episode drew. Only `colliders` may be shorter than the model says.
struct Params {
  Vec3f gravity{0, 0, -9.81F};
  std::vector<float> inputs;  ///< At step 0.
  std::vector<SensorParams> sensors;
  std::vector<BodyParams> bodies;
  std::vector<ColliderParams> colliders;  ///< Grouped by body, in the order of the bodies.
  std::vector<Keyframe> keyframes;
  std::vector<CharacterParams> characters;
  std::vector<Vec3d> waypoints;
  std::vector<VehicleParams> vehicles;
  std::vector<WheelParams> wheels;
  std::vector<JointParams> joints;
  std::vector<RobotAxisParams> robot_axes;
  std::vector<EventParams> events;
  std::vector<QueryParams> queries;
  std::vector<DestructibleParams> destructibles;
  std::vector<BondParams> bonds;
  std::vector<ChunkParams> chunks;
  std::vector<DamageParams> damages;
  DeformableDraws deformables;
  PluginDraws plugins;
};

}  // namespace kiln
