// The device's address space. The host faults on its addresses, which are not canonical.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace kiln::emulator {

using Address = std::uint64_t;

/// The top four bits of an address name its window.
inline constexpr int window_shift = 60;
inline constexpr Address local_window = Address{0xA} << window_shift;
inline constexpr Address shared_window = Address{0xB} << window_shift;
inline constexpr Address parameter_window = Address{0xC} << window_shift;
inline constexpr Address global_window = Address{0xD} << window_shift;

inline Address window_of(Address address) { return address >> window_shift << window_shift; }

/// A NaN as a float or a double, and an index beyond any array.
inline constexpr std::uint32_t poison = 0x7FF7A5C3;

void fill_with_poison(std::byte* bytes, std::size_t count);

struct WordHistory;

struct Allocation {
  std::byte* bytes = nullptr;  ///< Null once freed.
  std::uint64_t size = 0;      ///< 0 once freed.
  WordHistory* history = nullptr;
};

/// A place in an allocation, or nowhere.
struct Place {
  const Allocation* allocation = nullptr;
  std::uint64_t offset = 0;

  explicit operator bool() const { return allocation != nullptr; }
  std::byte* bytes() const { return allocation->bytes + offset; }
};

/// Each allocation lies in the middle of 64 GiB of addresses that no other ever gets.
class Memory {
 public:
  Memory(std::uint64_t capacity, bool poisons, bool keeps_history)
      : capacity_(capacity), poisons_(poisons), keeps_history_(keeps_history) {}

  /// Returns 0 if it does not fit.
  Address allocate(std::uint64_t size);
  void release(Address address);
  std::byte* allocate_pinned(std::uint64_t size);
  void release_pinned(const void* bytes);

  Place find(Address address, std::uint64_t size) const {
    const std::uint64_t index = (address - global_window) >> index_shift;
    if (index >= allocations_.size()) return {};
    const Allocation& allocation = allocations_[index];
    const std::uint64_t offset = address - start_of(index);
    if (offset >= allocation.size || size > allocation.size - offset) return {};
    return {&allocation, offset};
  }
  Place find_pinned(Address address, std::uint64_t size) const;

  /// Why find() found nothing.
  std::string explain(Address address) const;
  /// The allocation and offset of an address that find() found.
  static std::string describe(Address address);

  void clear_histories();

  std::uint64_t capacity() const { return capacity_; }
  std::uint64_t used() const { return used_; }
  std::uint64_t peak() const { return peak_; }

 private:
  static constexpr int index_shift = 36;
  static constexpr std::uint64_t largest = std::uint64_t{1} << (index_shift - 1);

  static Address start_of(std::uint64_t index) {
    return global_window + (index << index_shift) + largest;
  }
  Allocation make(std::uint64_t size) const;

  std::uint64_t capacity_;
  bool poisons_, keeps_history_;
  std::uint64_t used_ = 0, peak_ = 0;
  std::vector<Allocation> allocations_;
  std::map<Address, Allocation> pinned_;
};

}  // namespace kiln::emulator
