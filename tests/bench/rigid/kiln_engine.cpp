#include "core/error.h"
#include "simulate/run/rows.h"
#include "tests/bench/rigid/engine.h"

namespace kiln::bench {
namespace {

class KilnEngine final : public Engine {
 public:
  KilnEngine(const Model& model, const WorldOptions& options)
      : envs_(options.envs),
        body_count_(model.body_names.size()),
        layout_(world_layout(model)),
        data_(layout_.channels.size()),
        world_(make_world(model, options)) {}

  void start(std::span<const Params> episodes) override {
    for (int env = 0; env < envs_; ++env) {
      if (env < std::ssize(episodes)) {
        world_->start(env, episodes[env]);
      } else {
        world_->stop(env);
      }
    }
  }

  void step() override { world_->step(); }

  std::vector<BodyState> bodies(int episode) override {
    // An invalid episode stops stepping, which would flatter the time.
    if (const auto fault = world_->fault(episode)) throw InputError({}, *fault, "");
    world_->read_frame(episode, data_);
    const std::size_t position = channel("bodies/position");
    const std::size_t orientation = channel("bodies/orientation");
    const std::size_t velocity = channel("bodies/velocity");
    const std::size_t spin = channel("bodies/angular_velocity");
    std::vector<BodyState> states(body_count_);
    for (std::size_t i = 0; i < body_count_; ++i) {
      const Vec3d axis = vector(orientation, 4 * i);
      states[i] = {
          {vector(position, 3 * i), {axis.x, axis.y, axis.z, number(orientation, 4 * i + 3)}},
          vector(velocity, 3 * i),
          vector(spin, 3 * i)};
    }
    return states;
  }

 private:
  std::size_t channel(std::string_view path) const { return find_channel(layout_, path).value(); }
  double number(std::size_t index, std::size_t at) const {
    return element_at(layout_.channels[index].type, data_[index], at);
  }
  Vec3d vector(std::size_t index, std::size_t at) const {
    return {number(index, at), number(index, at + 1), number(index, at + 2)};
  }

  int envs_;
  std::size_t body_count_;
  Layout layout_;
  ChannelData data_;
  std::unique_ptr<World> world_;
};

}  // namespace

std::unique_ptr<Engine> make_kiln_engine(const Model& model, const WorldOptions& options) {
  return std::make_unique<KilnEngine>(model, options);
}

}  // namespace kiln::bench
