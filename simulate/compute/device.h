#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

namespace kiln {

/// The host's copy of some device memory, which may arrive while later stages run.
class Snapshot {
 public:
  virtual ~Snapshot() = default;

  /// Copies the memory as the stages that are queued so far leave it.
  virtual void take() = 0;
  /// Waits for that copy.
  virtual const std::byte* bytes() = 0;
};

/// A short write to a device's memory.
struct MemoryPatch {
  std::byte* device;
  std::uint32_t first, size;  ///< Among the bytes that come with it.
};

/// Memory that kernels use. Host code reaches it only by copying.
class DeviceMemory {
 public:
  virtual ~DeviceMemory() = default;

  /// Uninitialised, and aligned to a cache line.
  virtual void* allocate(std::size_t bytes) = 0;
  virtual void release(void* allocation) = 0;
  virtual void upload(void* device, const void* host, std::size_t bytes) = 0;
  virtual void download(void* host, const void* device, std::size_t bytes) = 0;
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  virtual void clear(void* device, std::size_t bytes);
  /// Makes all these writes, which must not overlap. A GPU takes them in one upload.
  virtual void scatter(std::span<const MemoryPatch> patches, std::span<const std::byte> bytes);
  /// It must not outlive the allocation.
  virtual std::unique_ptr<Snapshot> make_snapshot(const void* device, std::size_t bytes);
};

class Device : public DeviceMemory {
 public:
  /// Calls `stages`. Only within it may stages run.
  virtual void run(const std::function<void()>& stages) = 0;
};

/// One kernel, bound to its data, over a run of items.
struct StageFunction {
  void (*call)(const void* kernel, const void* data, std::int32_t first, std::int32_t end);
  const void* kernel;
  const void* data;

  void operator()(std::int32_t first, std::int32_t end) const { call(kernel, data, first, end); }
};

/// A device that is really the CPU.
class HostDevice : public Device {
 public:
  /// Returns once `stage` has visited [first, end). Runs start at multiples of `grain` from
  /// `first`.
  virtual void run_stage(const StageFunction& stage, std::int32_t first, std::int32_t end,
                         std::int32_t grain) = 0;
};

/// Shares each stage between `threads`.
std::unique_ptr<HostDevice> make_cpu_device(int threads);

/// Follows a GPU's rules on one CPU thread: items run alone and in shuffled order, fresh memory is
/// poisoned, and host code that touches device memory between steps faults.
std::unique_ptr<HostDevice> make_check_device();

/// 8 with AVX2, else 4.
int widest_lanes();

}  // namespace kiln
