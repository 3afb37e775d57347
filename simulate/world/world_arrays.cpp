#include <algorithm>
#include <utility>

#include "simulate/engine/answer_query.h"
#include "simulate/engine/deformable_scene.h"
#include "simulate/engine/saved_contacts.h"
#include "simulate/world/checkpoint.h"
#include "simulate/world/world_arrays.h"

namespace kiln {

WorldArrays::WorldArrays(const Model& model, const WorldOptions& options)
    : model_(model),
      modules_(model),
      backend_(options),
      host_(make_cpu_device(1)),
      device_(backend_.memory(), model, modules_.settings(), modules_.all(), options.envs,
              options.trace != nullptr),
      episode_(*host_, model, modules_.settings(), modules_.all(), 0) {
  bind();
  Modules::clear(episode_);
  for (int env = 0; env < options.envs; ++env) upload_env(device_, env, episode_, is_episode_data);
}

void WorldArrays::bind() {
  backend_.forget_graphs();
  for (Module* module : modules_.all()) module->bind(*this, device_.arrays(), episode_.arrays());
}

void WorldArrays::start(int env, const Params& params) {
  spare_hulls_.erase(env);
  modules_.start(episode_, env, params);
  if (engine().sizes.features.queries_at_start) build_query_bvh(episode_.engine(), true);
  for (Module* module : modules_.all()) module->settle();
  upload_env(device_, env, episode_, is_episode_data);
  if (episode_.forget_large_arrays()) bind();
  bvh_env_ = -1;
}

void WorldArrays::stop(int env) {
  Modules::clear(episode_);
  upload_env(device_, env, episode_, is_episode_data);
  bvh_env_ = -1;
}

std::vector<std::byte> WorldArrays::save(int env) {
  if (slots_listed_at_ != backend_.runs()) contact_slots_ = contact_slots_by_env(device_);
  slots_listed_at_ = backend_.runs();
  return save_env(device_, env, episode_, contact_slots_[env]);
}

void WorldArrays::restore(int env, std::span<const std::byte> state) {
  const std::int32_t capacity = engine().sizes.contacts;
  slots_listed_at_.reset();
  restore_env(modules_, device_, env, episode_, state);
  if (engine().sizes.contacts != capacity) bind();
  publish_hulls();
  bvh_env_ = -1;
}

void WorldArrays::edit_env(int env, const std::function<void()>& change) {
  download_env(device_, env, episode_, is_episode_data);
  change();
  upload_env(device_, env, episode_, is_episode_data);
  bvh_env_ = -1;
}

GeometryStore& WorldArrays::spare_hulls(int env) {
  has_new_hulls_ = true;
  return spare_hulls_[env];
}

std::int32_t WorldArrays::first_spare_hull(int env) const {
  return model_.geometry.view().hulls.size + env * model_.spare_colliders;
}

void WorldArrays::publish_hulls() {
  if (!std::exchange(has_new_hulls_, false)) return;
  all_hulls_ = {};
  all_hulls_.append_hulls(model_.geometry, first_spare_hull(0));
  for (const auto& [env, hulls] : spare_hulls_) {
    all_hulls_.append_hulls({}, first_spare_hull(env) - all_hulls_.view().hulls.size);
    all_hulls_.append_hulls(hulls, hulls.view().hulls.size);
  }
  device_.replace_hulls(all_hulls_);
  episode_.replace_hulls(all_hulls_);
  bind();
}

void WorldArrays::reserve_contacts(std::int32_t contacts) {
  if (device_.reserve_contacts(contacts)) bind();
}

void WorldArrays::reserve_direct_contacts(std::int32_t contacts) {
  device_.reserve_direct_contacts(contacts);
  bind();
}

const void* WorldArrays::view(const void* device, std::size_t bytes) {
  BatchedCopies* batched = backend_.batched_memory();
  return batched != nullptr ? batched->view(device, bytes) : device;
}

void WorldArrays::resize_arrays() {
  device_.resize();
  bind();
}

void WorldArrays::request_in_step(Module& module, std::int32_t request) {
  constexpr int most_requests = 16;
  assert(request >= 0 && request < most_requests);
  const auto place =
      static_cast<int>(std::ranges::find(modules_.all(), &module) - modules_.all().begin());
  const PhaseCall call{.phase = Phase::request, .request = request};
  backend_.run(first_request + place * most_requests + request, modules_.systems(),
               [&](const Stages& stages) { module.run(stages, call); });
}

void WorldArrays::request(Module& module, std::int32_t request) {
  const auto stages = [&] { request_in_step(module, request); };
  backend_.hold_threads(std::cref(stages));
}

void WorldArrays::note_change(bool stepped) {
  if (stepped) has_impulses_ = engine().sizes.features.reads_impulses;
  is_bvh_fresh_ = false;
}

void WorldArrays::publish_contact_impulses() {
  if (std::exchange(has_impulses_, true)) return;
  request(modules_.solver(), static_cast<std::int32_t>(SolverRequest::publish_impulses));
}

const Colliders& WorldArrays::colliders_for_queries(int env) {
  queried_ = episode_.engine();
  if (queried_.deformable_scene != nullptr) queried_.deformable_scene->select_env(env);
  const auto fetch = [&](auto member) {
    auto& array = queried_.*member;
    const auto* own = (engine().*member).data + std::ptrdiff_t{env} * array.size;
    void* const on_host = const_cast<void*>(view(own, bytes_of(array).size()));
    array.data = static_cast<decltype(array.data)>(on_host);
  };
  fetch(&Envs::envs);
  fetch(&Bodies::owners);
  fetch(&Bodies::bodies);
  fetch(&Colliders::colliders);
  if (env != bvh_env_ || !is_bvh_fresh_) {
    constexpr std::int64_t refits_between_sorts = 16;
    build_query_bvh(queried_, env != bvh_env_ || ++refits_ % refits_between_sorts == 0);
  }
  bvh_env_ = env;
  is_bvh_fresh_ = true;
  return queried_;
}

}  // namespace kiln
