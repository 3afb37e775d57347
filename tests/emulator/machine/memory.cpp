#include "tests/emulator/machine/memory.h"

#include <algorithm>
#include <cstring>

#include "tests/emulator/machine/failure.h"
#include "tests/emulator/machine/races.h"

namespace kiln::emulator {
namespace {

constexpr std::size_t allocation_alignment = 256;

/// calloc leaves a large block untouched until it is used.
WordHistory* make_history(std::uint64_t size) {
  void* history = std::calloc(size / 4 + 1, sizeof(WordHistory));
  if (history == nullptr) fail("the host has no memory to check {} bytes for races", size);
  return static_cast<WordHistory*>(history);
}

void destroy(Allocation& allocation) {
  std::free(allocation.bytes);
  std::free(allocation.history);
  allocation = {};
}

}  // namespace

void fill_with_poison(std::byte* bytes, std::size_t count) {
  std::size_t filled = std::min(count, sizeof poison);
  if (filled > 0) std::memcpy(bytes, &poison, filled);
  for (; filled < count; filled *= 2) {
    std::memcpy(bytes + filled, bytes, std::min(filled, count - filled));
  }
}

Allocation Memory::make(std::uint64_t size) const {
  const std::size_t padded = (size / allocation_alignment + 1) * allocation_alignment;
  auto* bytes = static_cast<std::byte*>(std::aligned_alloc(allocation_alignment, padded));
  if (bytes == nullptr) fail("the host has no memory for an allocation of {} bytes", size);
  if (poisons_) {
    fill_with_poison(bytes, size);
  } else {
    std::memset(bytes, 0, size);
  }
  return {bytes, size, keeps_history_ ? make_history(size) : nullptr};
}

Address Memory::allocate(std::uint64_t size) {
  if (size > capacity_ - used_ || size > largest) return 0;
  if (window_of(start_of(allocations_.size())) != global_window) fail("too many allocations");
  used_ += size;
  peak_ = std::max(peak_, used_);
  allocations_.push_back(make(size));
  return start_of(allocations_.size() - 1);
}

void Memory::release(Address address) {
  const Place place = find(address, 1);
  if (!place) fail("cudaFree of {}", explain(address));
  if (place.offset != 0) fail("cudaFree of {}", describe(address));
  used_ -= place.allocation->size;
  destroy(allocations_[place.allocation - allocations_.data()]);
}

std::byte* Memory::allocate_pinned(std::uint64_t size) {
  const Allocation allocation = make(size);
  pinned_[reinterpret_cast<Address>(allocation.bytes)] = allocation;
  return allocation.bytes;
}

void Memory::release_pinned(const void* bytes) {
  const auto found = pinned_.find(reinterpret_cast<Address>(bytes));
  if (found == pinned_.end()) fail("cudaFreeHost of memory that is not pinned");
  destroy(found->second);
  pinned_.erase(found);
}

Place Memory::find_pinned(Address address, std::uint64_t size) const {
  const auto after = pinned_.upper_bound(address);
  if (after == pinned_.begin()) return {};
  const auto& [start, allocation] = *std::prev(after);
  const std::uint64_t offset = address - start;
  if (offset >= allocation.size || size > allocation.size - offset) return {};
  return {&allocation, offset};
}

std::string Memory::explain(Address address) const {
  if (address < 65536) return "a null pointer";
  if (window_of(address) == 0) return fmt::format("a host pointer, {:#x}", address);
  const std::uint64_t index = (address - global_window) >> index_shift;
  if (index >= allocations_.size()) return fmt::format("an invalid address, {:#x}", address);
  if (allocations_[index].bytes == nullptr) return "freed memory, " + describe(address);
  return fmt::format("an address out of bounds, {}, which has {} bytes", describe(address),
                     allocations_[index].size);
}

std::string Memory::describe(Address address) {
  if (window_of(address) == shared_window) {
    return fmt::format("byte {} of shared memory", address - shared_window);
  }
  if (window_of(address) != global_window) return fmt::format("address {:#x}", address);
  const std::uint64_t index = (address - global_window) >> index_shift;
  return fmt::format("byte {} of allocation {}",
                     static_cast<std::int64_t>(address - start_of(index)), index);
}

void Memory::clear_histories() {
  const auto clear = [](Allocation& allocation) {
    if (allocation.history == nullptr) return;
    std::free(allocation.history);
    allocation.history = make_history(allocation.size);
  };
  for (Allocation& allocation : allocations_) clear(allocation);
  for (auto& [start, allocation] : pinned_) clear(allocation);
}

}  // namespace kiln::emulator
