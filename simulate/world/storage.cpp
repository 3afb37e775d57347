#include "simulate/world/storage.h"

#include <algorithm>
#include <string>

#include "core/error.h"
#include "simulate/collide/tree.h"
#include "simulate/world/step_settings.h"

namespace kiln {
namespace {

constexpr std::int64_t most_slots = 1 << tree_index_bits;
constexpr std::int32_t most_contacts = 1 << 28;

Sizes model_sizes(const Model& model, std::int32_t envs) {
  Sizes n{.envs = envs,
          .bodies = static_cast<std::int32_t>(model.body_names.size()),
          .colliders = model.max_colliders,
          .keyframes = model.keyframe_count,
          .joints = static_cast<std::int32_t>(model.joint_names.size()),
          .events = model.event_count,
          .queries = static_cast<std::int32_t>(model.query_names.size()),
          .destructibles = static_cast<std::int32_t>(model.destructibles.size()),
          .bonds = model.bond_count};
  n.robots = model.robots.sizes;
  n.inputs = static_cast<std::int32_t>(model.inputs.size());
  n.sensors = model.sensor_sizes;
  if (std::int64_t{n.sensors.values + n.inputs} * envs > INT32_MAX / 2) {
    throw InputError({}, std::to_string(envs) + " envs have too many sensor values for one world",
                     "lower --envs, or use fewer rays or less latency");
  }
  const PluginModel& plugins = model.plugins;
  n.plugins = {static_cast<std::int32_t>(plugins.joints.size()),
               static_cast<std::int32_t>(plugins.rules.size()),
               static_cast<std::int32_t>(plugins.program_memories.size()), plugins.memory};
  n.chunks = model.chunk_count;
  n.damages = model.damage_count;
  n.characters = static_cast<std::int32_t>(model.character_names.size());
  n.waypoints = model.waypoint_count;
  n.vehicles = static_cast<std::int32_t>(model.vehicle_names.size());
  n.wheels = static_cast<std::int32_t>(model.wheel_names.size());
  n.deformables = model.deformables.sizes;
  if (const DeformableSizes& d = n.deformables;
      std::int64_t{envs} *
          std::max({d.pairs, d.pushes, d.spans * block_lanes, d.feelers() * max_walls,
                    d.particles.count / block_lanes * d.neighbours}) >
      INT32_MAX / 2) {
    throw InputError(
        {}, std::to_string(envs) + " envs have too many vertices or particles for one world",
        "lower --envs");
  }
  const std::int64_t largest =
      std::max({n.bodies, n.colliders, n.keyframes, n.joints, n.events, n.wheels, n.waypoints / 8,
                n.bonds / 8, n.plugins.memory / 64, 1});
  if (largest * envs >= most_slots) {
    throw InputError({},
                     std::to_string(envs) + " envs of " + std::to_string(largest) +
                         " bodies, shapes or joints each pass the limit of " +
                         std::to_string(most_slots) + " in one world",
                     "lower --envs, or use fewer bodies");
  }
  // Two nodes cost no more to test than a root over them.
  for (std::int32_t nodes = n.colliders; n.tree_levels == 0 || nodes > 2;) {
    nodes = Sizes::padded(nodes) / block_lanes;
    n.tree_level[n.tree_levels++] = {n.tree_nodes, nodes};
    n.tree_nodes += nodes;
  }
  return n;
}

}  // namespace

template <class T>
Span<T> Storage::allocate(std::int64_t count) {
  const std::size_t bytes = static_cast<std::size_t>(count) * sizeof(T);
  allocations_.push_back(nullptr);
  allocations_.back() = memory_.allocate(bytes);
  if (zeroed_) memory_.upload(allocations_.back(), std::vector<std::byte>(bytes).data(), bytes);
  return {static_cast<T*>(allocations_.back()), static_cast<std::int32_t>(count)};
}

template <class T>
void Storage::fill(Span<T> array, const T& value) {
  upload(array, 0, std::vector<T>(static_cast<std::size_t>(array.size), value));
}

void Storage::release(void* allocation) {
  std::erase(allocations_, allocation);
  memory_.release(allocation);
}

Storage::Storage(DeviceMemory& memory, const Model& model, std::int32_t envs, bool zeroed)
    : memory_(memory),
      zeroed_(zeroed),
      plugins_{model, std::vector<PluginDraws>(std::max(envs, 1))} {
  const bool steps = envs > 0;
  arrays_.sizes = model_sizes(model, std::max(envs, 1));
  arrays_.plugins = &plugins_;
  arrays_.settings = step_settings(model);
  const Sizes& n = arrays_.sizes;
  visit_arrays(n, [&]<class T>(Span<T> Arrays::* member, Role role, std::int32_t count) {
    const bool for_each_env = role == Role::drawn || role == Role::carried;
    if constexpr (std::is_same_v<T, Body>) {
      arrays_.*member = allocate<T>(steps ? n.body_slots() : n.bodies);
    } else if (steps || for_each_env || std::is_same_v<T, WheelRows> ||
               std::is_same_v<T, DriveRows>) {
      arrays_.*member = allocate<T>(for_each_env ? std::int64_t{count} * n.envs : count);
    }
  });
  if (!steps) {
    arrays_.geometry = model.geometry.view();
    const auto in_place = [](const auto& items) { return span_of(items); };
    arrays_.robots = model.robots.view_through(in_place);
    arrays_.deformables = model.deformables.view_through(in_place);
    return;
  }
  const auto copy_to_device = [&]<class T>(const std::vector<T>& items) {
    const Span<T> copy = allocate<T>(std::ssize(items));
    upload(copy, 0, items);
    return Span<const T>(copy);
  };
  arrays_.geometry = model.geometry.view_through(copy_to_device);
  arrays_.robots = model.robots.view_through(copy_to_device);
  arrays_.deformables = model.deformables.view_through(copy_to_device);
  fill(arrays_.counters, 0);
  fill(arrays_.nudged, 0);
  for (std::int32_t slot = n.world_slot(); slot < n.body_slots(); ++slot) {
    set(arrays_.bodies, slot, absent_body());
  }
}

Storage::~Storage() {
  for (void* allocation : allocations_) memory_.release(allocation);
}

void Storage::reserve_contacts(std::int32_t contacts) {
  if (contacts <= arrays_.sizes.contacts) return;
  const std::int32_t most = most_contacts / (arrays_.sizes.robots.dofs > 0 ? block_lanes : 1);
  if (contacts > most) {
    throw MachineError({}, "more than " + std::to_string(most) + " pairs of shapes overlap",
                       "lower --envs, or start the bodies apart");
  }
  const std::int32_t kept = get(arrays_.counters, Counter::contact_slots);
  arrays_.sizes.contacts = contacts + contacts / 2;
  visit_arrays(arrays_.sizes, [&]<class T>(Span<T> Arrays::* member, Role role,
                                           std::int32_t count) {
    const Span<T> old = arrays_.*member;
    if (role == Role::drawn || role == Role::carried || count == old.size) return;
    arrays_.*member = allocate<T>(count);
    if (role == Role::contacts) {
      memory_.copy((arrays_.*member).data, old.data, static_cast<std::size_t>(kept) * sizeof(T));
    }
    release(old.data);
  });
}

void Storage::forget_large_arrays() {
  visit_arrays(arrays_.sizes, [&]<class T>(Span<T> Arrays::* member, Role, std::int32_t) {
    const Span<T> old = arrays_.*member;
    if (old.size * sizeof(T) < std::size_t{1} << 20) return;
    arrays_.*member = allocate<T>(old.size);
    release(old.data);
  });
}

void Storage::reserve_exchanges(const Model& model) {
  if (arrays_.exchange.size > 0) return;
  arrays_.exchange = allocate<ColumnState>(arrays_.sizes.world_slot());
  arrays_.axis_exchange = allocate<AxisExchange>(model.robots.joint_axes() * arrays_.sizes.envs);
}

void Storage::reserve_reports(std::int32_t reports) {
  if (arrays_.reports.data != nullptr) release(arrays_.reports.data);
  arrays_.reports = {};
  arrays_.reports = allocate<ContactReport>(std::int64_t{reports} + reports / 2);
}

}  // namespace kiln
