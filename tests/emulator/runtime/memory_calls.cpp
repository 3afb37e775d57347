// The runtime calls that allocate, copy and set memory.
#include <cstring>

#include "tests/emulator/runtime/card.h"

namespace kiln::emulator {
namespace {

Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }

bool is_on_device(const void* pointer) { return window_of(address_of(pointer)) != 0; }

/// Allocating and freeing wait for the device, which only a relaxed capture permits.
cudaError_t check_captures() {
  for (const CapturePoint& point : host_thread().strict_captures) {
    if (point.is_active()) return point.refuse(cudaErrorStreamCaptureUnsupported);
  }
  return cudaSuccess;
}

std::byte* device_bytes(const Memory& memory, const void* pointer, std::size_t count,
                        const char* use) {
  const Address address = address_of(pointer);
  if (const Place place = memory.find(address, count)) return place.bytes();
  if (const Place place = memory.find_pinned(address, count)) return place.bytes();
  fail("{} {}", use, memory.explain(memory.find(address, 1) ? address + count - 1 : address));
}

struct Copy {
  void* to;
  const void* from;
  std::size_t count;
  bool is_to_device, is_from_device;

  void* target(Card& card) const {
    return is_to_device ? device_bytes(card.machine.memory, to, count, "a copy writes") : to;
  }
  const void* source(Card& card) const {
    return is_from_device ? device_bytes(card.machine.memory, from, count, "a copy reads") : from;
  }
  void run(Card& card) const {
    std::memmove(target(card), source(card), count);
    if (!is_to_device && !is_from_device) return;
    CopyCounts& counts = !is_from_device ? card.counts.uploads
                         : is_to_device  ? card.counts.device_copies
                                         : card.counts.downloads;
    ++counts.copies;
    counts.bytes += count;
  }
};

Copy describe_copy(void* to, const void* from, std::size_t count, cudaMemcpyKind kind) {
  if (kind == cudaMemcpyDefault) return {to, from, count, is_on_device(to), is_on_device(from)};
  const bool is_within = kind == cudaMemcpyDeviceToDevice;
  const Copy copy{to, from, count, is_within || kind == cudaMemcpyHostToDevice,
                  is_within || kind == cudaMemcpyDeviceToHost};
  if ((is_on_device(to) && !copy.is_to_device) || (is_on_device(from) && !copy.is_from_device)) {
    fail("a copy takes a device pointer for one of the host");
  }
  return copy;
}

/// Memory that is not pinned has been read or written by the time that the call returns.
cudaError_t submit_copy(Card& card, Copy copy, cudaStream_t stream) {
  copy.target(card);  // These two fail at the call that is at fault.
  copy.source(card);
  const auto is_pageable = [&](const void* pointer) {
    return !is_on_device(pointer) &&
           !card.machine.memory.find_pinned(address_of(pointer), copy.count) &&
           !card.stream(stream).point.is_active();
  };
  std::shared_ptr<std::vector<std::byte>> staged;
  if (is_pageable(copy.from)) {
    const auto* bytes = static_cast<const std::byte*>(copy.from);
    staged = std::make_shared<std::vector<std::byte>>(bytes, bytes + copy.count);
    copy.from = staged->data();
  }
  const cudaError_t status = card.submit(stream, [&card, copy, staged] { copy.run(card); });
  return status == cudaSuccess && is_pageable(copy.to) ? card.wait_for(stream) : status;
}

}  // namespace

extern "C" {

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  return with_card([&](Card& card) {
    *total = card.machine.memory.capacity();
    *free = *total - card.machine.memory.used();
  });
}

cudaError_t cudaMalloc(void** devPtr, size_t size) {
  return with_card([&](Card& card) {
    *devPtr = nullptr;
    if (const cudaError_t status = check_captures(); status != cudaSuccess || size == 0) {
      return status;
    }
    *devPtr = std::bit_cast<void*>(card.machine.memory.allocate(size));
    if (*devPtr == nullptr) return cudaErrorMemoryAllocation;
    ++card.counts.allocations;
    return cudaSuccess;
  });
}

cudaError_t cudaFree(void* devPtr) {
  return with_card([&](Card& card) {
    const cudaError_t status = check_captures();
    if (status != cudaSuccess || devPtr == nullptr) return status;
    card.finish_all();
    card.machine.memory.release(address_of(devPtr));
    return cudaSuccess;
  });
}

cudaError_t cudaHostAlloc(void** pHost, size_t size, unsigned /*flags*/) {
  return with_card([&](Card& card) {
    const cudaError_t status = check_captures();
    *pHost = status == cudaSuccess ? card.machine.memory.allocate_pinned(size) : nullptr;
    return status;
  });
}

cudaError_t cudaMallocHost(void** ptr, size_t size) { return cudaHostAlloc(ptr, size, 0); }

cudaError_t cudaHostGetDevicePointer(void** pDevice, void* pHost, unsigned /*flags*/) {
  return with_card([&](Card& card) {
    *pDevice = pHost;
    return card.machine.memory.find_pinned(address_of(pHost), 1) ? cudaSuccess
                                                                 : cudaErrorInvalidValue;
  });
}

cudaError_t cudaFreeHost(void* ptr) {
  return with_card([&](Card& card) {
    const cudaError_t status = check_captures();
    if (status != cudaSuccess || ptr == nullptr) return status;
    card.finish_all();
    card.machine.memory.release_pinned(ptr);
    return cudaSuccess;
  });
}

cudaError_t cudaMemcpyAsync(void* dst, const void* src, size_t count, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  if (count == 0) return cudaSuccess;
  return with_card(
      [&](Card& card) { return submit_copy(card, describe_copy(dst, src, count, kind), stream); });
}

cudaError_t cudaMemcpy(void* dst, const void* src, size_t count, cudaMemcpyKind kind) {
  const cudaError_t status = cudaMemcpyAsync(dst, src, count, kind, nullptr);
  return status == cudaSuccess ? cudaStreamSynchronize(nullptr) : status;
}

cudaError_t cudaMemsetAsync(void* devPtr, int value, size_t count, cudaStream_t stream) {
  if (count == 0) return cudaSuccess;
  return with_card([&](Card& card) {
    return card.submit(stream, [&card, devPtr, value, count] {
      std::memset(device_bytes(card.machine.memory, devPtr, count, "a memset writes"), value,
                  count);
    });
  });
}

cudaError_t cudaMemset(void* devPtr, int value, size_t count) {
  return cudaMemsetAsync(devPtr, value, count, nullptr);
}

}  // extern "C"
}  // namespace kiln::emulator
