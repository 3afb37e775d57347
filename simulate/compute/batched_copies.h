#pragma once

#include <map>
#include <vector>

#include "simulate/compute/device.h"

namespace kiln {

/// Turns the many small copies of a walk over envs into a few large ones, since each copy to or
/// from a GPU costs microseconds whatever its size. It reads ahead, and holds writes back.
class BatchedCopies final : public DeviceMemory {
 public:
  static constexpr std::size_t batch_bytes = std::size_t{256} << 10;

  explicit BatchedCopies(DeviceMemory& memory) : memory_(memory) {}

  void* allocate(std::size_t bytes) override;
  void release(void* allocation) override;
  void upload(void* device, const void* host, std::size_t bytes) override;
  void download(void* host, const void* device, std::size_t bytes) override;
  void copy(void* to, const void* from, std::size_t bytes) override;

  /// Sends what was held back and forgets what was read. Call it before kernels run.
  void flush();

  /// From now on, take_snapshots() covers each allocation that `reads` downloads from.
  void watch(const std::function<void()>& reads);
  void take_snapshots();
  /// Calls `reads`, whose downloads come from the snapshots and so wait for no later kernel.
  void read_snapshots(const std::function<void()>& reads);

 private:
  /// Some of an allocation's bytes, on the host.
  struct Window {
    std::size_t first = 0;
    std::vector<std::byte> bytes;

    std::size_t end() const { return first + bytes.size(); }
  };
  struct Buffer {
    std::byte* start;
    std::size_t size;
    Window read;  ///< Read-ahead cache. It includes the writes that are held back.
    Window written;
    std::unique_ptr<Snapshot> snapshot;
  };
  enum class Mode : std::uint8_t { plain, watching, snapshots };

  Buffer& buffer_of(const void* address, std::size_t bytes);
  void send(Buffer& buffer);
  void call_in(Mode mode, const std::function<void()>& reads);

  DeviceMemory& memory_;
  std::map<const void*, Buffer> buffers_;
  Mode mode_ = Mode::plain;
};

}  // namespace kiln
