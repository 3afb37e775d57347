#include "simulate/world/direct_access.h"

#include <fmt/core.h>

#include "core/error.h"

namespace kiln {

template <class T>
void DirectAccess::read(Span<T> array, void* to, bool on_device) {
  const std::size_t bytes = static_cast<std::size_t>(array.size) * sizeof(T);
  on_device ? memory().copy(to, array.data, bytes) : memory().download(to, array.data, bytes);
}

template <class T>
void DirectAccess::write(Span<T> array, const void* from, bool on_device) {
  const std::size_t bytes = static_cast<std::size_t>(array.size) * sizeof(T);
  on_device ? memory().copy(array.data, from, bytes) : memory().upload(array.data, from, bytes);
}

void DirectAccess::read_bodies(void* states, bool on_device) {
  storage_.reserve_exchanges(model_);
  run_(StageList::export_states);
  read(storage_.arrays().exchange, states, on_device);
}

void DirectAccess::write_bodies(const void* states, bool on_device) {
  storage_.reserve_exchanges(model_);
  const Arrays& w = storage_.arrays();
  write(w.exchange, states, on_device);
  run_(StageList::import_bodies);
  const std::int32_t refused = storage_.get(w.counters, Counter::refused);
  if (refused == no_fault) return;
  throw InputError(
      {},
      fmt::format("body '{}' in env {} cannot take that state",
                  model_.body_names[refused % w.sizes.bodies], refused / w.sizes.bodies),
      "give finite numbers, and give chunks and bodies with keyframes their present state");
}

void DirectAccess::read_axes(void* states, bool on_device) {
  storage_.reserve_exchanges(model_);
  run_(StageList::export_states);
  read(storage_.arrays().axis_exchange, states, on_device);
}

void DirectAccess::write_axes(const void* states, bool on_device) {
  storage_.reserve_exchanges(model_);
  const Arrays& w = storage_.arrays();
  write(w.axis_exchange, states, on_device);
  run_(StageList::import_axes);
  const std::int32_t refused = storage_.get(w.counters, Counter::refused);
  if (refused == no_fault) return;
  throw InputError({}, fmt::format("item {} of the robots' joints is not finite", refused), "");
}

void DirectAccess::read_inputs(float* inputs, bool on_device) {
  read(storage_.arrays().inputs, inputs, on_device);
}

void DirectAccess::write_inputs(const float* inputs, bool on_device) {
  write(storage_.arrays().inputs, inputs, on_device);
}

std::vector<QueryResult> DirectAccess::query(int env, std::span<const QueryParams> queries) {
  storage_.download_env(&Arrays::carriers, env, episode_);
  storage_.download_env(&Arrays::bodies, env, episode_);
  storage_.download_env(&Arrays::colliders, env, episode_);
  std::vector<QueryResult> results;
  results.reserve(queries.size());
  for (const QueryParams& query : queries) results.push_back(answer_query(episode_, query));
  return results;
}

}  // namespace kiln
