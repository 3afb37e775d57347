// The DeformableScene of implicit deformables. It reads only what the host keeps of them.
#pragma once

#include "simulate/systems/elastic/step.h"

namespace kiln::elastic {

class SeenScene final : public DeformableScene {
 public:
  SeenScene(const SeenScene&) = delete;
  SeenScene& operator=(const SeenScene&) = delete;
  ~SeenScene() = default;
  /// `arrays` are the device's, which only push() touches.
  SeenScene(Host& host, const View& arrays) : host_(host), arrays_(arrays) {}

  void select_env(std::int32_t env) override;
  std::span<const DeformableTouch> touches(std::int32_t env) const override {
    return of(env).touches;
  }
  std::span<const DeformableOverlap> overlaps(std::int32_t env) const override {
    return of(env).overlaps;
  }
  std::int32_t cast_ray(std::int32_t env, const Vec3d& origin, const Vec3d& direction,
                        std::uint32_t mask, double& reach) const override;
  void for_pieces(std::int32_t env, const Boundsd& box, std::uint32_t group, std::uint32_t mask,
                  const std::function<void(const DeformablePiece&)>& visit) const override;
  void push(std::int32_t env, std::int32_t deformable, const DeformablePush& push) override;

 private:
  HostEnv& of(std::int32_t env) const { return host_.envs[first_env_ + env]; }

  Host& host_;
  const View& arrays_;
  std::int32_t first_env_ = 0;
};

/// Gives the host a deformable's state as it stands.
void note_standing(const StoredDeformable& stored, Standing& standing);
/// Refits the surfaces of those whose state is new.
void fit_standing(HostEnv& env);
/// Call it once bodies have their new state.
void sense_triggers(const View& w, std::int32_t env);

}  // namespace kiln::elastic
