#pragma once

#include <optional>
#include <string>

#include "core/span.h"
#include "simulate/compute/device.h"
#include "simulate/compute/items.h"

namespace kiln {

/// One NVIDIA GPU. Its work is queued in order, and copies to or from the host wait for all of it.
/// A call that fails throws MachineError.
class CudaDevice : public Device {
 public:
  static constexpr int block_threads = 128;
  enum class Branch : std::uint8_t { once, loop };

  /// Queues a __global__ function on a grid that suits the items.
  virtual void launch(const void* kernel, void** arguments, Items items, Cost cost) = 0;
  virtual void sort(Span<std::uint64_t> keys) = 0;
  /// Runs `stages` if, or for as long as, a counter on the device is not 0. Within replay() the
  /// device decides; otherwise the host waits for the counter.
  virtual void branch(Branch kind, const std::int32_t* counter,
                      const std::function<void()>& stages) = 0;

  /// Queues the graph with this number. If there is none yet, it captures what `stages` queues.
  virtual void replay(int graph, const std::function<void()>& stages) = 0;
  /// A graph holds its kernels' arguments, so call this when any of them changes.
  virtual void forget_graphs() = 0;
};

/// Why the visible GPU with this index cannot be used, or nothing if it can.
std::optional<std::string> why_no_cuda_device(int index);

std::unique_ptr<CudaDevice> make_cuda_device(int index);

}  // namespace kiln
