// What a world is built from: the model that all episodes share, and one episode's parameters.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/parts.h"
#include "simulate/engine/colliders.h"
#include "simulate/geometry/geometry_store.h"

namespace kiln {

enum class SolverType : std::int32_t { adaptive, tgs, pgs };

struct SolverSettings {
  SolverType type = SolverType::tgs;
  std::int32_t substeps = 4;        ///< Those of `tgs` and of fixed islands, each with one pass.
  std::int32_t least_substeps = 1;  ///< Of the other islands of `auto`.
  std::int32_t iterations = 8;      ///< Passes of `pgs`, all in one step.
  bool sleep = true;
  float tolerance = 0.005F;            ///< As in StepSettings.
  float restitution_threshold = 0.2F;  ///< Slower impacts do not bounce [m/s].
};

/// One number that an action may write, and that a system reads at each step.
struct InputName {
  std::string path;  ///< Such as "joints.motor.drive.target".
  std::string units;
};

struct AssemblyLayout {
  std::string name;
  Range bodies;
  std::int32_t spares = 0;  ///< How many of them, at the end, await chunks that are made later.
};

/// Geometry and topology that all episodes share. Sizes are the largest of any episode.
struct Model {
  double dt = 1.0 / 60;
  SolverSettings solver;
  Features features{};
  GeometryStore geometry;
  std::vector<InputName> inputs;
  std::vector<std::string> body_names;
  std::vector<std::string> deformable_names;  ///< Those of the DeformableScene.
  std::vector<AssemblyLayout> assemblies;
  std::int32_t max_colliders = 0;
  std::int32_t spare_colliders = 0;  ///< As in Sizes. `max_colliders` includes them.
  std::int32_t keyframe_count = 0;
  std::int32_t deformable_count = 0;
  std::int32_t pair_filter_count = 0;
  /// Each system takes a run of these, and of the axes.
  std::int32_t joint_constraints = 0;
  std::int32_t axis_constraints = 0;
  /// Things besides bodies that a step moves, such as particles. They count in sizing worlds.
  std::int32_t other_items = 0;
  Range links, movers;  ///< As in Sizes.
  std::vector<LinkFilter> link_filters;
  std::vector<std::uint8_t> ignored_links;
  Parts systems;  ///< Each system's own Model.
};

/// One episode's sampled parameters. Only `colliders` may be shorter than the model says.
struct Params {
  Vec3f gravity{0, 0, -9.81F};
  std::vector<float> inputs;  ///< At step 0.
  std::vector<BodyParams> bodies;
  std::vector<ColliderParams> colliders;  ///< Grouped by body, in the order of the bodies.
  std::vector<Keyframe> keyframes;
  std::vector<AssemblyParams> assemblies;
  std::vector<std::uint64_t> filtered_pairs;  ///< As PairFilter::columns.
  Parts systems;                              ///< Each system's own Params.
};

}  // namespace kiln
