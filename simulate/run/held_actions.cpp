#include "simulate/run/held_actions.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/hash.h"
#include "simulate/scene/settings.h"
#include "simulate/schema/variable.h"

namespace kiln {
namespace {

float clipped_action(const Action& action, double value) {
  return static_cast<float>(clamp(value, action.limits[0], action.limits[1])) + 0.0F;
}

/// The first keyframe holds before its time, and the last after.
void follow_action_keyframes(const Action& action, std::int64_t step, double dt,
                             std::span<float> values) {
  const std::size_t columns = action.keyframe_columns;
  const auto row = [&](std::size_t index) { return &action.keyframes[index * columns]; };
  const auto rows = std::views::iota(std::size_t{0}, action.keyframes.size() / columns);
  const auto has_come = [&](std::size_t index) {
    return step_at(max(*row(index), 0.0), dt) <= step;
  };
  const auto passed =
      static_cast<std::size_t>(std::ranges::partition_point(rows, has_come) - rows.begin());
  const double* from = row(passed > 0 ? passed - 1 : 0);
  const double* to = action.interpolates && passed < rows.size() ? row(passed) : from;
  const double time = static_cast<double>(step) * dt;
  const double share = to == from ? 0 : clamp((time - *from) / (*to - *from), 0.0, 1.0);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::size_t column = columns == 2 ? 1 : i + 1;
    values[i] = clipped_action(action, from[column] + (to[column] - from[column]) * share);
  }
}

void sample_action(const Action& action, RandomStream random, std::span<float> values) {
  const auto [a, b] = action.distribution;
  for (float& value : values) {
    value = clipped_action(action, action.type == ActionType::uniform
                                       ? random.uniform(a, b)
                                       : a + b * standard_normal(random));
  }
}

void write_action(const Action& action, std::span<const float> values, World& world, int env) {
  const std::vector<std::int32_t>& slots = action.slots;
  for (std::size_t first = 0, end = 1; first < slots.size(); first = end++) {
    while (end < slots.size() && slots[end] == slots[end - 1] + 1) ++end;
    world.write_inputs(env, slots[first], values.subspan(first, end - first));
  }
}

template <class T>
void fill_row(std::vector<std::byte>& row, const T* values, std::int32_t count = 1) {
  const auto bytes = std::as_bytes(std::span(values, static_cast<std::size_t>(count)));
  row.assign(bytes.begin(), bytes.end());
}

}  // namespace

void add_action_channels(const Controls& controls, Layout& layout) {
  for (const Action& action : controls.actions) {
    layout.channels.push_back(
        {.path = "actions/" + action.name, .shape = {action.width()}, .units = action.units});
    layout.name_lists.push_back({"control/inputs/" + action.name, action.paths});
  }
  if (!controls.has_controller) return;
  layout.channels.push_back({.path = "control/reward", .units = "1"});
  layout.channels.push_back({.path = "control/return", .type = ElementType::float64, .units = "1"});
}

void HeldActions::begin(std::int64_t episode, const Params& params) {
  episode_ = episode;
  reward_ = 0;
  reward_since_frame_ = 0;
  return_ = 0;
  held_.clear();
  for (const Action& action : controls_.actions) {
    for (const std::int32_t slot : action.slots) held_.push_back(params.inputs[slot] + 0.0F);
  }
}

std::int64_t HeldActions::steps_to_next(std::int64_t step) const {
  const auto steps_to = [&](std::int64_t stride) { return stride - step % stride; };
  std::int64_t steps = controls_.has_decisions() ? steps_to(controls_.decimation) : INT64_MAX;
  for (const Action& action : controls_.actions) {
    steps = std::min(steps, steps_to(action.decimation));
  }
  return steps;
}

void HeldActions::propose(std::vector<float>& decision) const {
  decision.assign(controls_.decision_names.size(), 0);
  for (const Action& action : controls_.actions) {
    if (!action.is_decided_outside()) continue;
    std::copy_n(&held_[action.first_held], action.width(), &decision[action.first_decided]);
  }
}

void HeldActions::accept(std::span<float> decision) {
  for (const Action& action : controls_.actions) {
    if (!action.is_decided_outside()) continue;
    for (float& value : decision.subspan(action.first_decided, action.width())) {
      value = clipped_action(action, value);
    }
  }
  reward_ = decision[controls_.reward_column()] + 0.0F;
  reward_since_frame_ += reward_;
  return_ += reward_;
}

void HeldActions::act(std::int64_t step, std::span<const float> decision, World& world, int env) {
  for (const Action& action : controls_.actions) {
    if (step % action.decimation != 0) continue;
    const std::span<float> values = std::span(held_).subspan(action.first_held, action.width());
    if (action.is_decided_outside()) {
      if (decision.empty()) continue;
      std::copy_n(&decision[action.first_decided], values.size(), values.begin());
    } else if (action.type == ActionType::keyframes) {
      follow_action_keyframes(action, step, controls_.dt, values);
    } else {
      const std::uint64_t stream = hash_bytes(&step, sizeof step, hash_text(action.name));
      sample_action(action, RandomStream(controls_.seed, episode_, stream), values);
    }
    write_action(action, values, world, env);
  }
}

void HeldActions::read_frame(ChannelData& data) const {
  auto row = data.end() - std::ssize(controls_.actions) - (controls_.has_controller ? 2 : 0);
  for (const Action& action : controls_.actions) {
    fill_row(*row++, &held_[action.first_held], action.width());
  }
  if (!controls_.has_controller) return;
  fill_row(*row++, &reward_);
  fill_row(*row, &return_);
}

void HeldActions::take_frame_reward(ChannelData& data) {
  if (!controls_.has_controller) return;
  const auto sum = static_cast<float>(std::exchange(reward_since_frame_, 0));
  fill_row(data[data.size() - 2], &sum);
}

void HeldActions::save(Packer& packer) const {
  if (controls_.is_empty()) return;
  packer.put_list(held_);
  packer.put(return_);
  if (controls_.has_controller) packer.put(reward_since_frame_);
}

void HeldActions::restore(Unpacker& unpacker, bool goes_on) {
  if (controls_.is_empty()) return;
  unpacker.take_list(held_);
  return_ = unpacker.take<double>();
  if (controls_.has_controller) reward_since_frame_ = unpacker.take<double>();
  if (!goes_on) reward_since_frame_ = 0;
  Unpacker::require(std::ssize(held_) == controls_.held_count);
}

}  // namespace kiln
