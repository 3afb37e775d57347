#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <new>
#include <optional>

#include "simulate/compute/device.h"
#include "simulate/compute/team.h"

namespace kiln {
namespace {

class CpuDevice final : public HostDevice {
 public:
  explicit CpuDevice(int threads) {
    if (threads > 1) team_.emplace(threads);
  }

  void* allocate(std::size_t bytes) override {
    constexpr std::size_t cache_line = 64;
    void* allocation = bytes >= own_pages_bytes
                           ? map_pages(bytes)
                           : std::aligned_alloc(cache_line, (bytes / cache_line + 1) * cache_line);
    if (allocation == nullptr) throw std::bad_alloc();
    return allocation;
  }
  void release(void* allocation) override {
    if (const auto mapped = mapped_bytes_.extract(allocation)) {
      munmap(allocation, mapped.mapped());
    } else {
      std::free(allocation);
    }
  }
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
  /// Large arrays get fresh pages, so that the part which is never used costs no memory.
  static constexpr std::size_t own_pages_bytes = std::size_t{256} << 10;
  static constexpr std::size_t huge_pages_bytes = std::size_t{2} << 20;

  void* map_pages(std::size_t bytes) {
    void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) return nullptr;
    // Huge pages spare the address translations that gathers from a large world would miss.
    if (bytes >= huge_pages_bytes) madvise(pages, bytes, MADV_HUGEPAGE);
    mapped_bytes_.emplace(pages, bytes);
    return pages;
  }

  std::map<void*, std::size_t> mapped_bytes_;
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
