#include "simulate/world/backend.h"

#include <string>

#include "core/error.h"
#include "simulate/engine/module.h"

namespace kiln {
namespace {

int lanes_of(const WorldOptions& options) {
  if (options.backend != Backend::cpu) return 1;
  if (options.lanes > widest_lanes()) {
    throw MachineError(
        {}, "this processor has no AVX2, which " + std::to_string(options.lanes) + " lanes need",
        "leave out --lanes; the result is the same");
  }
  return options.lanes == 0 ? widest_lanes() : options.lanes;
}

std::optional<std::string> why_unusable([[maybe_unused]] const CudaOptions& gpu) {
  if constexpr (is_built_with_cuda) {
    return why_no_cuda_device(gpu);
  } else {
    return "this kiln was built without CUDA";
  }
}

}  // namespace

std::optional<std::string> why_no_gpu(int device) { return why_unusable({.index = device}); }

GpuDescription describe_gpu([[maybe_unused]] int device) {
  if constexpr (is_built_with_cuda) {
    return describe_cuda_device(device);
  } else {
    return {};
  }
}

BackendDevice::BackendDevice(const WorldOptions& options)
    : options_{.lanes = lanes_of(options),
               .groups_run_backwards = options.backend == Backend::check} {
  if (options.backend == Backend::cpu) {
    host_ = make_cpu_device(options.threads);
    return;
  }
  const CudaOptions gpu{options.device, options.worlds_on_gpu, options.stream};
  if (options.backend == Backend::check) {
    host_ = make_check_device();
  } else if (const std::optional<std::string> reason = why_unusable(gpu)) {
    throw MachineError({}, "the cuda backend cannot start: " + *reason,
                       "run with --backend cpu; the result is the same");
  } else if constexpr (is_built_with_cuda) {
    gpu_ = make_cuda_device(gpu);
  }
  batched_.emplace(device());
}

Device& BackendDevice::device() {
  if (gpu_) return *gpu_;
  return *host_;
}

DeviceMemory& BackendDevice::memory() {
  if (batched_) return *batched_;
  return device();
}

DeviceMemory& BackendDevice::plain_memory() {
  if (batched_) batched_->flush();
  return device();
}

void BackendDevice::run(int graph, std::span<Module* const> systems,
                        const std::function<void(const Stages&)>& list) {
  if (batched_) batched_->flush();
  ++runs_;
  const Stages stages{host_.get(), gpu_.get(), options_, systems};
  if (gpu_ && !options_.after_stage) {
    gpu_->replay(graph, [&] { list(stages); });
  } else {
    list(stages);
  }
}

void BackendDevice::forget_graphs() {
  if (gpu_) gpu_->forget_graphs();
}

void BackendDevice::after_each_stage(const std::function<void(std::string_view)>& watch) {
  options_.after_stage = [this, watch](std::string_view stage) {
    watch(stage);
    if (batched_) batched_->flush();
  };
}

}  // namespace kiln
