#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "simulate/compute/device.h"
#include "simulate/engine/answer_query.h"

namespace kiln {

/// What a program may do to a world between steps, besides what a run does.
///
/// Each array covers all envs, and lies in the device's memory if `on_device` is set.
class DirectAccess {
 public:
  /// `name` is that of a module's exchange, or "inputs". A world without that module has no items.
  virtual void read_states(std::string_view name, void* states, bool on_device) = 0;
  /// Throws InputError, and changes nothing, if some item cannot take its new state.
  virtual void write_states(std::string_view name, const void* states, bool on_device) = 0;

  virtual std::vector<QueryResult> query(int env, std::span<const QueryParams> queries) = 0;

  /// Copies through it are not held back.
  virtual DeviceMemory& plain_memory() = 0;

 protected:
  ~DirectAccess() = default;
};

}  // namespace kiln
