// The little that the benchmark needs from an engine.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "simulate/engine/model.h"
#include "simulate/world/world.h"

namespace kiln::bench {

struct BodyState {
  Posed pose;
  Vec3d velocity;
  Vec3d angular_velocity;
};

class Engine {
 public:
  virtual ~Engine() = default;

  /// Replaces the running episodes.
  virtual void start(std::span<const Params> episodes) = 0;
  /// Advances each of them once.
  virtual void step() = 0;
  virtual std::vector<BodyState> bodies(int episode) = 0;
};

std::unique_ptr<Engine> make_kiln_engine(const Model& model, const WorldOptions& options);

/// Takes spheres, boxes, capsules, hulls and planes, one to a body and on its principal axes, and
/// ball joints. Throws InputError for other bodies and joints.
std::unique_ptr<Engine> make_bullet_engine(const Model& model);

}  // namespace kiln::bench
