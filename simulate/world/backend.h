#pragma once

#include <memory>
#include <optional>

#include "simulate/compute/batched_copies.h"
#include "simulate/engine/phase.h"
#include "simulate/world/world.h"

namespace kiln {

/// Only for a GPU of which why_no_gpu() has nothing to say.
GpuDescription describe_gpu(int device);

/// A backend's device, and the way that stages run on it.
class BackendDevice {
 public:
  /// Throws MachineError for a backend or width that is not here.
  explicit BackendDevice(const WorldOptions& options);

  DeviceMemory& memory();
  /// memory() as its own type; null where the host's copies are plain ones.
  BatchedCopies* batched_memory() { return batched_ ? &*batched_ : nullptr; }

  /// The device's memory, with nothing held back or read ahead.
  DeviceMemory& plain_memory();

  /// Calls `stages`, with the CPU's threads standing by. Only within it may run() be called.
  void hold_threads(const std::function<void()>& stages) { device().run(stages); }
  /// A GPU records what `list` queues once, as the graph with this number.
  void run(int graph, std::span<Module* const> systems,
           const std::function<void(const Stages&)>& list);
  /// How often run() has been called.
  std::int64_t runs() const { return runs_; }
  /// A graph holds its kernels' arguments, so call this when an array moves.
  void forget_graphs();

  /// `watch` may read the device's memory, so a GPU runs without graphs from now on.
  void after_each_stage(const std::function<void(std::string_view)>& watch);

 private:
  Device& device();

  ExecutorOptions options_;
  // One of these two is set.
  std::unique_ptr<HostDevice> host_;
  std::unique_ptr<CudaDevice> gpu_;
  std::optional<BatchedCopies> batched_;
  std::int64_t runs_ = 0;
};

}  // namespace kiln
