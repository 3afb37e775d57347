#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "simulate/run/packing.h"
#include "simulate/scene/actions.h"
#include "simulate/world/world.h"

namespace kiln {

/// Appends actions/NAME for each action, and with a controller control/reward and control/return.
void add_action_channels(const Controls& controls, Layout& layout);

/// The actions that one episode holds, and the reward that it has had.
class HeldActions {
 public:
  explicit HeldActions(const Controls& controls) : controls_(controls) {}

  /// Until its first decision, an action holds what the scene gave its inputs.
  void begin(std::int64_t episode, const Params& params);

  /// Steps from this one to the next at which some action changes.
  std::int64_t steps_to_next(std::int64_t step) const;
  /// The decision that changes nothing.
  void propose(std::vector<float>& decision) const;
  /// Clips a decision to the actions' limits, and takes its reward.
  void accept(std::span<float> decision);
  void clear_reward() { reward_ = 0; }
  /// Writes the actions that are due to the world. `decision` is empty if there was none.
  void act(std::int64_t step, std::span<const float> decision, World& world, int env);

  /// Fills the channels of add_action_channels(), which are the last.
  void read_frame(ChannelData& data) const;
  /// For a frame that is recorded: control/reward becomes the sum since the frame before.
  void take_frame_reward(ChannelData& data);

  void save(Packer& packer) const;
  /// Unless the recording `goes_on`, it starts here, and holds no earlier reward.
  void restore(Unpacker& unpacker, bool goes_on = true);

 private:
  const Controls& controls_;
  std::int64_t episode_ = 0;
  std::vector<float> held_;
  float reward_ = 0;
  double reward_since_frame_ = 0;
  double return_ = 0;
};

}  // namespace kiln
