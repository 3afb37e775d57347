#pragma once

#include <optional>
#include <string>

#include "core/span.h"
#include "simulate/compute/device.h"
#include "simulate/compute/items.h"

namespace kiln {

struct Grid {
  int blocks, threads;
  std::int32_t least_lanes = 0;  ///< The fewest items that a warp takes at a time: a power of two.
};

/// The progress of take_parts_in_turn. Both are 0 between launches.
struct TileCounts {
  alignas(128) std::int32_t drawn;
  alignas(128) std::int32_t done;
};

/// A stream on an NVIDIA GPU. Its work is queued in order, and a download waits for all of it.
/// A call that fails throws GpuError.
class CudaDevice : public Device {
 public:
  static constexpr int block_threads = 128;
  enum class Branch : std::uint8_t { once, loop };

  /// A grid on which a __global__ function can stride over these items.
  virtual Grid grid_for(const void* function, Items items, Cost cost) = 0;
  /// A grid for take_parts_in_turn, whose parts have at most about `part_items` each.
  virtual Grid grid_for_tiles(const void* function, std::int32_t part_items) = 0;
  virtual TileCounts* tile_counts() = 0;
  virtual void launch(const void* function, const Grid& grid, void** arguments) = 0;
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

/// The members are those of WorldOptions.
struct CudaOptions {
  int index = 0;
  int worlds = 1;
  std::optional<void*> stream;
};

/// Why the visible GPU with that index cannot be used, or nothing if it can.
std::optional<std::string> why_no_cuda_device(const CudaOptions& options);

std::unique_ptr<CudaDevice> make_cuda_device(const CudaOptions& options);

struct GpuDescription {
  std::string name;
  std::string identity;  ///< Differs for another card or driver.
};

/// Only for a GPU of which why_no_cuda_device() has nothing to say.
GpuDescription describe_cuda_device(int index);

}  // namespace kiln
