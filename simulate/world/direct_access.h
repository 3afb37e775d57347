#pragma once

#include <functional>
#include <span>
#include <vector>

#include "simulate/collide/scene_query.h"
#include "simulate/world/engine.h"
#include "simulate/world/storage.h"

namespace kiln {

/// What a program may do to a world between steps, besides what a run does.
///
/// Each array covers all envs, and lies in the device's memory if `on_device` is set.
class DirectAccess {
 public:
  DirectAccess(const Model& model, Engine& engine, Storage& storage, const Arrays& episode,
               std::function<void(StageList)> run)
      : model_(model),
        engine_(engine),
        storage_(storage),
        episode_(episode),
        run_(std::move(run)) {}

  /// ColumnStates.
  void read_bodies(void* states, bool on_device);
  /// Throws InputError, and changes nothing, if some body cannot take its new state.
  void write_bodies(const void* states, bool on_device);
  /// AxisExchanges, likewise.
  void read_axes(void* states, bool on_device);
  void write_axes(const void* states, bool on_device);
  void read_inputs(float* inputs, bool on_device);
  void write_inputs(const float* inputs, bool on_device);

  std::vector<QueryResult> query(int env, std::span<const QueryParams> queries);

  /// Copies through it are not held back.
  DeviceMemory& memory() { return engine_.plain_memory(); }

 private:
  template <class T>
  void read(Span<T> array, void* to, bool on_device);
  template <class T>
  void write(Span<T> array, const void* from, bool on_device);

  const Model& model_;
  Engine& engine_;
  Storage& storage_;
  const Arrays& episode_;
  std::function<void(StageList)> run_;
};

}  // namespace kiln
