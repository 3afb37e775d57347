// The runtime calls that describe the card, and those that report errors.
#include <utility>

#include "tests/emulator/runtime/card.h"

namespace kiln::emulator {
namespace {

constexpr int max_grid_blocks = 0x7FFFFFFF;

cudaError_t check_index(int device) { return device == 0 ? cudaSuccess : cudaErrorInvalidDevice; }

int attribute_of(Card& card, cudaDeviceAttr attribute) {
  switch (attribute) {
    case cudaDevAttrMultiProcessorCount:
      return multiprocessors;
    case cudaDevAttrMaxBlocksPerMultiprocessor:
      return blocks_per_multiprocessor;
    case cudaDevAttrMaxThreadsPerBlock:
    case cudaDevAttrMaxBlockDimX:
      return max_block_threads;
    case cudaDevAttrMaxThreadsPerMultiProcessor:
      return max_block_threads * blocks_per_multiprocessor;
    case cudaDevAttrMaxGridDimX:
      return max_grid_blocks;
    case cudaDevAttrMaxSharedMemoryPerBlock:
    case cudaDevAttrMaxSharedMemoryPerBlockOptin:
      return max_shared_bytes;
    case cudaDevAttrWarpSize:
      return warp_size;
    case cudaDevAttrComputeCapabilityMajor:
      return card.kernels.target() / 10;
    case cudaDevAttrComputeCapabilityMinor:
      return card.kernels.target() % 10;
    case cudaDevAttrSingleToDoublePrecisionPerfRatio:
      return 2;
    default:
      fail("cudaDeviceGetAttribute of the unknown attribute {}", static_cast<int>(attribute));
  }
}

cudaDeviceProp properties_of(Card& card) {
  cudaDeviceProp properties{};
  std::snprintf(properties.name, sizeof properties.name, "Emulated GPU");
  std::snprintf(properties.uuid.bytes, sizeof properties.uuid.bytes, "kiln-emulator");
  properties.totalGlobalMem = card.machine.memory.capacity();
  properties.multiProcessorCount = multiprocessors;
  properties.maxBlocksPerMultiProcessor = blocks_per_multiprocessor;
  properties.maxThreadsPerBlock = max_block_threads;
  properties.maxThreadsPerMultiProcessor = max_block_threads * blocks_per_multiprocessor;
  properties.sharedMemPerBlock = max_shared_bytes;
  properties.warpSize = warp_size;
  properties.major = attribute_of(card, cudaDevAttrComputeCapabilityMajor);
  properties.minor = attribute_of(card, cudaDevAttrComputeCapabilityMinor);
  return properties;
}

}  // namespace

extern "C" {

cudaError_t cudaDriverGetVersion(int* driverVersion) {
  *driverVersion = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  *count = 1;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  *device = 0;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  return with_card([&](Card&) { return check_index(device); });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attr, int device) {
  return with_card([&](Card& card) {
    *value = attribute_of(card, attr);
    return check_index(device);
  });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* prop, int device) {
  return with_card([&](Card& card) {
    *prop = properties_of(card);
    return check_index(device);
  });
}

cudaError_t cudaDeviceGetPCIBusId(char* pciBusId, int len, int device) {
  return with_card([&](Card&) {
    std::snprintf(pciBusId, len, "0000:00:00.0");
    return check_index(device);
  });
}

cudaError_t cudaPeekAtLastError() { return host_thread().last_error; }

cudaError_t cudaGetLastError() { return std::exchange(host_thread().last_error, cudaSuccess); }

const char* cudaGetErrorString(cudaError_t error) {
  switch (error) {
    case cudaSuccess:
      return "no error";
    case cudaErrorInvalidValue:
      return "invalid argument";
    case cudaErrorMemoryAllocation:
      return "out of memory";
    case cudaErrorInvalidConfiguration:
      return "invalid size of grid or block";
    case cudaErrorInvalidDeviceFunction:
      return "invalid device function";
    case cudaErrorInvalidDevice:
      return "invalid device";
    case cudaErrorIllegalState:
      return "not permitted in the present state";
    case cudaErrorStreamCaptureUnsupported:
    case cudaErrorCapturedEvent:
      return "not permitted during a capture";
    case cudaErrorStreamCaptureInvalidated:
      return "the capture failed at an earlier call";
    case cudaErrorStreamCaptureUnjoined:
      return "a stream has not joined the one that began the capture";
    case cudaErrorStreamCaptureIsolation:
      return "a dependency crosses the boundary of a capture";
    default:
      return "unknown error";
  }
}

}  // extern "C"
}  // namespace kiln::emulator
