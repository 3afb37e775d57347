#include "simulate/compute/device.h"

#include <vector>

namespace kiln {
namespace {

class DownloadedSnapshot final : public Snapshot {
 public:
  DownloadedSnapshot(DeviceMemory& memory, const void* device, std::size_t bytes)
      : memory_(memory), device_(device), bytes_(bytes) {}

  void take() override { memory_.download(bytes_.data(), device_, bytes_.size()); }
  const std::byte* bytes() override { return bytes_.data(); }

 private:
  DeviceMemory& memory_;
  const void* device_;
  std::vector<std::byte> bytes_;
};

}  // namespace

void DeviceMemory::clear(void* device, std::size_t bytes) {
  upload(device, std::vector<std::byte>(bytes).data(), bytes);
}

void DeviceMemory::scatter(std::span<const MemoryPatch> patches, std::span<const std::byte> bytes) {
  for (const MemoryPatch& patch : patches) upload(patch.device, &bytes[patch.first], patch.size);
}

std::unique_ptr<Snapshot> DeviceMemory::make_snapshot(const void* device, std::size_t bytes) {
  return std::make_unique<DownloadedSnapshot>(*this, device, bytes);
}

}  // namespace kiln
