#include <fmt/core.h>
#include <algorithm>
#include <cassert>

#include "core/error.h"
#include "simulate/engine/bvh.h"
#include "simulate/engine/module.h"
#include "simulate/engine/storage.h"

namespace kiln {

namespace {

static_assert(most_slots == 1 << bvh_index_bits);
constexpr std::int32_t most_contacts = 1 << 28;

Sizes model_sizes(const Model& model, std::int32_t envs) {
  Sizes n{.envs = envs,
          .bodies = static_cast<std::int32_t>(model.body_names.size()),
          .colliders = model.max_colliders,
          .keyframes = model.keyframe_count,
          .inputs = static_cast<std::int32_t>(model.inputs.size()),
          .assemblies = static_cast<std::int32_t>(model.assemblies.size()),
          .deformables = model.deformable_count,
          .pair_filters = model.pair_filter_count,
          .spare_colliders = model.spare_colliders,
          .joint_constraints = model.features.adaptive ? model.joint_constraints : 0,
          .axis_constraints = model.features.adaptive ? model.axis_constraints : 0,
          .links = model.links,
          .movers = model.movers,
          .features = model.features};
  check_world_size(envs, std::max({n.bodies, n.colliders, n.keyframes, n.pair_filters, 1}),
                   "bodies, shapes or joints", most_slots, "lower --envs, or use fewer bodies");
  // Two nodes cost no more to test than a root over them.
  for (std::int32_t nodes = n.colliders; n.bvh_levels == 0 || nodes > 2;) {
    nodes = Sizes::padded(nodes) / block_lanes;
    n.bvh_level[n.bvh_levels++] = {n.bvh_nodes, nodes};
    n.bvh_nodes += nodes;
  }
  return n;
}

}  // namespace

void check_world_size(std::int32_t envs, std::int64_t each, std::string_view things,
                      std::int64_t most, const std::string& remedy) {
  if (envs * each < most) return;
  throw InputError({},
                   fmt::format("{} envs of {} {} each pass the limit of {} in one world", envs,
                               each, things, most),
                   remedy);
}

Storage::Storage(DeviceMemory& memory, const Model& model, const StepSettings& settings,
                 std::span<Module* const> modules, std::int32_t envs, bool zeroed)
    : memory_(memory),
      modules_(modules),
      steps_(envs > 0),
      zeroed_(zeroed),
      engine_(arrays_.get<Contacts>()) {
  engine_.sizes = model_sizes(model, std::max(envs, 1));
  engine_.settings = settings;
  for (Module* module : modules_) module->set_up(arrays_, *this);
  resize();
  for (std::int32_t slot = engine_.sizes.world_slot(); slot < engine_.bodies.size; ++slot) {
    upload_item(memory_, engine_.bodies, slot, absent_body());
  }
}

Storage::~Storage() {
  for (void* allocation : allocations_) memory_.release(allocation);
}

void Storage::list_arrays() {
  list_.arrays.clear();
  for (Module* module : modules_) module->list_arrays(arrays_, list_);
}

void* Storage::allocate(std::size_t bytes, bool zeroed) {
  allocations_.push_back(nullptr);
  allocations_.back() = memory_.allocate(bytes);
  if (zeroed) memory_.clear(allocations_.back(), bytes);
  return allocations_.back();
}

void Storage::reallocate(ListedArray& array, std::int32_t size, std::int32_t kept) {
  assert(kept >= 0 && kept <= size);
  std::byte* const old = array.data;
  array.data = static_cast<std::byte*>(allocate(static_cast<std::size_t>(size) * array.item_bytes,
                                                zeroed_ || array.role == Role::zeroed));
  array.size = size;
  array.assign(array.span, array.data, size);
  if (old == nullptr) return;
  memory_.copy(array.data, old, static_cast<std::size_t>(kept) * array.item_bytes);
  std::erase(allocations_, old);
  memory_.release(old);
}

void Storage::resize() {
  const bool has_contacts = engine_.contacts.size > 0;
  const std::int32_t kept =
      has_contacts ? download_item(memory_, engine_.counters, Counter::contact_slots) : 0;
  list_arrays();
  for (ListedArray& array : list_.arrays) {
    const bool for_each_env = is_for_each_env(array.role);
    if (!steps_ && !for_each_env) continue;
    const std::int64_t size =
        array.count * (for_each_env ? engine_.sizes.envs : 1) + (steps_ ? array.padding : 0);
    assert(size >= 0 && size <= INT32_MAX);
    if (array.data != nullptr && size == array.size) continue;
    assert(array.data == nullptr || !is_episode_data(array.role));
    reallocate(array, static_cast<std::int32_t>(size), array.role == Role::contact ? kept : 0);
  }
}

bool Storage::reserve_contacts(std::int32_t contacts) {
  if (contacts <= engine_.sizes.contacts) return false;
  const std::int32_t most = most_contacts / (engine_.sizes.features.articulated ? block_lanes : 1);
  if (contacts > most) {
    throw MachineError({}, "more than " + std::to_string(most) + " pairs of shapes overlap",
                       "lower --envs, or start the bodies apart");
  }
  engine_.sizes.contacts = contacts + contacts / 2;
  if (!engine_.sizes.features.mixes_methods) engine_.sizes.direct_contacts = engine_.sizes.contacts;
  resize();
  return true;
}

void Storage::reserve_direct_contacts(std::int32_t contacts) {
  engine_.sizes.direct_contacts = contacts + contacts / 2;
  resize();
}

void Storage::replace_hulls(const GeometryStore& hulls) {
  const auto replace = [&]<class T>(Span<const T>& array, Span<const T> items) {
    if (steps_) {
      void* const old = const_cast<T*>(array.data);
      std::erase(allocations_, old);
      memory_.release(old);
    }
    array = constant(items);
  };
  const GeometryView given = hulls.view();
  GeometryView& own = engine_.geometry;
  replace(own.hulls, given.hulls);
  replace(own.hull_blocks, given.hull_blocks);
  replace(own.hull_vertices, given.hull_vertices);
  replace(own.hull_faces, given.hull_faces);
  replace(own.hull_links, given.hull_links);
}

bool Storage::forget_large_arrays() {
  bool forgot = false;
  for (ListedArray& array : list_.arrays) {
    if (array.bytes().size() < std::size_t{1} << 20) continue;
    reallocate(array, array.size, 0);
    forgot = true;
  }
  return forgot;
}

}  // namespace kiln
