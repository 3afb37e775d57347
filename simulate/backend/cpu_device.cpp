#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <new>
#include <optional>

#include "simulate/backend/device.h"
#include "simulate/backend/team.h"

namespace kiln {
namespace {

class CpuDevice final : public HostDevice {
 public:
  explicit CpuDevice(int threads) {
    if (threads > 1) team_.emplace(threads);
  }

  void* allocate(std::size_t bytes) override {
    // Huge pages spare the address translations that gathers from a large world would miss.
    constexpr std::size_t huge_page = std::size_t{2} << 20;
    const std::size_t alignment = bytes >= 2 * huge_page ? huge_page : 64;
    const std::size_t size = (bytes / alignment + 1) * alignment;
    void* allocation = std::aligned_alloc(alignment, size);
    if (allocation == nullptr) throw std::bad_alloc();
    if (alignment == huge_page) madvise(allocation, size - huge_page, MADV_HUGEPAGE);
    return allocation;
  }
  void release(void* allocation) override { std::free(allocation); }
  void upload(void* device, const void* host, std::size_t bytes) override {
    copy(device, host, bytes);
  }
  void download(void* host, const void* device, std::size_t bytes) override {
    copy(host, device, bytes);
  }
  void copy(void* to, const void* from, std::size_t bytes) override {
    if (bytes > 0) std::memcpy(to, from, bytes);
  }

  void run(const std::function<void()>& stages) override {
    if (team_) {
      team_->lead(stages);
    } else {
      stages();
    }
  }
  void run_stage(const StageFunction& stage, std::int32_t first, std::int32_t end,
                 std::int32_t grain) override {
    if (team_ && end - first > grain) {
      team_->share(stage, first, end, grain);
    } else {
      stage(first, end);
    }
  }

 private:
  std::optional<Team> team_;
};

}  // namespace

std::unique_ptr<HostDevice> make_cpu_device(int threads) {
  return std::make_unique<CpuDevice>(threads);
}

int widest_lanes() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return 8;
#endif
  return 4;
}

}  // namespace kiln
