#pragma once

#include <map>
#include <vector>

#include "simulate/compute/device.h"

namespace kiln {

/// Turns the many small copies of a walk over envs into a few large ones, since each copy to or
/// from a GPU costs microseconds whatever its size. Each allocation has a mirror on the host, which
/// is read a page at a time, and whose changes are all sent together.
class BatchedCopies final : public DeviceMemory {
 public:
  static constexpr std::size_t page_bytes = std::size_t{1} << 20;

  explicit BatchedCopies(DeviceMemory& memory) : memory_(memory) {}
  BatchedCopies(const BatchedCopies&) = delete;
  BatchedCopies& operator=(const BatchedCopies&) = delete;
  ~BatchedCopies() override;

  void* allocate(std::size_t bytes) override;
  void release(void* allocation) override;
  void upload(void* device, const void* host, std::size_t bytes) override;
  void download(void* host, const void* device, std::size_t bytes) override;
  void copy(void* to, const void* from, std::size_t bytes) override;
  void clear(void* device, std::size_t bytes) override;

  /// What download() would copy, where it lies on the host. It holds until the next flush().
  const std::byte* view(const void* device, std::size_t bytes);

  /// Sends what was held back and forgets what was read. Call it before kernels run.
  void flush();

  /// From now on, take_snapshots() covers each allocation that `reads` downloads from.
  void watch(const std::function<void()>& reads);
  void take_snapshots();
  /// Calls `reads`, whose downloads come from the snapshots and so wait for no later kernel.
  void read_snapshots(const std::function<void()>& reads);

 private:
  struct Interval {
    std::size_t first, end;
  };
  struct Buffer {
    std::byte* start;
    std::size_t size;
    std::byte* mirror = nullptr;
    std::vector<std::uint64_t> read_in;  ///< For each page, the latest epoch that downloaded it.
    std::vector<Interval> unsent;
    std::unique_ptr<Snapshot> snapshot;
  };
  enum class Mode : std::uint8_t { plain, watching, snapshots };

  Buffer& buffer_of(const void* address, std::size_t bytes);
  std::byte* mirror_of(Buffer& buffer);
  void read_pages(Buffer& buffer, Interval bytes);
  void send();
  void add_patches(const Buffer& buffer, Interval bytes);
  void send_patches();
  void call_in(Mode mode, const std::function<void()>& reads);

  DeviceMemory& memory_;
  std::unique_ptr<HostDevice> host_ = make_cpu_device(1);
  std::map<const void*, Buffer> buffers_;
  std::vector<Buffer*> written_;  ///< Those with unsent intervals.
  std::vector<MemoryPatch> patches_;
  std::vector<std::byte> patch_bytes_;
  std::uint64_t epoch_ = 1;  ///< Counts the flushes.
  Mode mode_ = Mode::plain;
};

}  // namespace kiln
