// The runtime calls that describe and launch kernels, and those that nvcc's own host code makes.
#include <chrono>
#include <cstring>

#include "tests/emulator/runtime/card.h"

namespace kiln::emulator {
namespace {

struct LaunchShape {
  dim3 blocks, threads;
  std::size_t shared_bytes = 0;
  cudaStream_t stream = nullptr;
};

/// From `<<<...>>>`, until the kernel's host function takes it.
thread_local std::vector<LaunchShape> pending_shapes;

bool is_valid(const LaunchShape& shape, const Signature& signature) {
  const auto& [x, y, z] = shape.blocks;
  const std::uint64_t threads = std::uint64_t{shape.threads.x} * shape.threads.y * shape.threads.z;
  return x > 0 && y > 0 && z > 0 && x <= 0x7FFFFFFF && y <= 0xFFFF && z <= 0xFFFF && threads > 0 &&
         threads <= signature.max_threads && shape.shared_bytes <= max_shared_bytes;
}

void run_kernel(Card& card, Kernel& kernel, const LaunchShape& shape,
                std::span<const std::byte> parameters) {
  ++kernel.launches;
  if (!card.settings.runs_kernels) return;
  const auto started = std::chrono::steady_clock::now();
  const Launch launch{&kernel.decoded(),
                      {shape.blocks.x, shape.blocks.y, shape.blocks.z},
                      {shape.threads.x, shape.threads.y, shape.threads.z},
                      static_cast<std::uint32_t>(shape.shared_bytes),
                      parameters};
  Grid(card.machine, launch, kernel.counts).run();
  kernel.seconds +=
      std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
}

std::vector<std::byte> pack_parameters(const Signature& signature, void** arguments) {
  std::vector<std::byte> bytes((signature.bytes + 15) / 16 * 16);
  for (const Extent& parameter : signature.parameters) {
    std::memcpy(&bytes[parameter.offset], *arguments++, parameter.size);
  }
  return bytes;
}

}  // namespace

extern "C" {

cudaError_t cudaLaunchKernel(const void* func, dim3 gridDim, dim3 blockDim, void** args,
                             size_t sharedMem, cudaStream_t stream) {
  return with_card([&](Card& card) {
    Kernel* kernel = card.kernels.find(func);
    if (kernel == nullptr) return cudaErrorInvalidDeviceFunction;
    const LaunchShape shape{gridDim, blockDim, sharedMem, stream};
    if (!is_valid(shape, kernel->signature)) return cudaErrorInvalidConfiguration;
    return card.submit(
        stream, [&card, kernel, shape, parameters = pack_parameters(kernel->signature, args)] {
          run_kernel(card, *kernel, shape, parameters);
        });
  });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attr, const void* func) {
  return with_card([&](Card& card) {
    Kernel* kernel = card.kernels.find(func);
    if (kernel == nullptr) return cudaErrorInvalidDeviceFunction;
    *attr = {};
    attr->ptxVersion = attr->binaryVersion = kernel->module->target();
    attr->maxThreadsPerBlock = static_cast<int>(kernel->signature.max_threads);
    attr->sharedSizeBytes = kernel->decoded().shared_bytes;
    attr->localSizeBytes = kernel->decoded().stack_bytes;
    attr->numRegs = 32;  // Only the assembler knows.
    return cudaSuccess;
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* numBlocks, const void* func,
                                                          int blockSize, size_t dynamicSMemSize) {
  return with_card([&](Card& card) {
    const Kernel* kernel = card.kernels.find(func);
    if (kernel == nullptr) return cudaErrorInvalidDeviceFunction;
    const bool fits = is_valid({dim3(1), dim3(blockSize), dynamicSMemSize}, kernel->signature);
    *numBlocks = fits ? blocks_per_multiprocessor : 0;
    return cudaSuccess;
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* numBlocks, const void* func,
                                                                   int blockSize,
                                                                   size_t dynamicSMemSize,
                                                                   unsigned /*flags*/) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(numBlocks, func, blockSize, dynamicSMemSize);
}

// The PTX comes from files, so the binaries in the program are not used.
void** __cudaRegisterFatBinary(void* binary) { return static_cast<void**>(binary); }
void __cudaRegisterFatBinaryEnd(void** /*binary*/) {}
void __cudaUnregisterFatBinary(void** /*binary*/) {}
char __cudaInitModule(void** /*binary*/) { return 1; }
void __cudaRegisterVar(void** /*binary*/, char* /*on_host*/, char* /*on_device*/,
                       const char* /*name*/, int /*is_extern*/, size_t /*size*/,
                       int /*is_constant*/, int /*is_global*/) {}

void __cudaRegisterFunction(void** /*binary*/, const char* host_function, char* /*on_device*/,
                            const char* name, int /*thread_limit*/, uint3* /*thread*/,
                            uint3* /*block*/, dim3* /*threads*/, dim3* /*blocks*/, int* /*warp*/) {
  with_card([&](Card& card) { card.kernels.add(host_function, name); });
}

unsigned __cudaPushCallConfiguration(dim3 blocks, dim3 threads, size_t shared_bytes,
                                     cudaStream_t stream) {
  pending_shapes.push_back({blocks, threads, shared_bytes, stream});
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* blocks, dim3* threads, size_t* shared_bytes,
                                       void* stream) {
  const LaunchShape shape = pending_shapes.back();
  pending_shapes.pop_back();
  *blocks = shape.blocks;
  *threads = shape.threads;
  *shared_bytes = shape.shared_bytes;
  *static_cast<cudaStream_t*>(stream) = shape.stream;
  return cudaSuccess;
}

cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* host_function) {
  *kernel = static_cast<cudaKernel_t>(const_cast<void*>(host_function));
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 blocks, dim3 threads, void** arguments,
                               size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, blocks, threads, arguments, shared_bytes, stream);
}

}  // extern "C"
}  // namespace kiln::emulator
