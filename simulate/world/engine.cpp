#include "simulate/world/engine.h"

#include <algorithm>
#include <string>

#include "core/error.h"

namespace kiln {
namespace {

/// A build without nvcc has no definition of what stands behind `if constexpr` on this.
#ifdef KILN_HAS_CUDA
constexpr bool is_built_with_cuda = true;
#else
constexpr bool is_built_with_cuda = false;
#endif

int lanes_of(const WorldOptions& options) {
  if (options.backend != Backend::cpu) return 1;
  if (options.lanes > widest_lanes()) {
    throw MachineError(
        {}, "this processor has no AVX2, which " + std::to_string(options.lanes) + " lanes need",
        "leave out --lanes; the result is the same");
  }
  return options.lanes == 0 ? widest_lanes() : options.lanes;
}

}  // namespace

std::optional<std::string> why_no_gpu([[maybe_unused]] int device) {
  if constexpr (is_built_with_cuda) {
    return why_no_cuda_device(device);
  } else {
    return "this kiln was built without CUDA";
  }
}

Engine::Engine(const WorldOptions& options) : options_{.lanes = lanes_of(options)} {
  if (options.backend == Backend::cpu) {
    host_ = make_cpu_device(options.threads);
    return;
  }
  if (options.backend == Backend::check) {
    host_ = make_check_device();
  } else if (const std::optional<std::string> reason = why_no_gpu(options.device)) {
    throw MachineError({}, "the cuda backend cannot start: " + *reason,
                       "run with --backend cpu; the result is the same");
  } else if constexpr (is_built_with_cuda) {
    gpu_ = make_cuda_device(options.device);
  }
  batched_.emplace(device());
}

Device& Engine::device() {
  if (gpu_) return *gpu_;
  return *host_;
}

DeviceMemory& Engine::memory() {
  if (batched_) return *batched_;
  return device();
}

DeviceMemory& Engine::plain_memory() {
  if (batched_) batched_->flush();
  return device();
}

void Engine::run(StageList list, const Arrays& arrays, std::span<const Range> joint_colours) {
  if (batched_) batched_->flush();
  const StageCall call{list, arrays, joint_colours, options_};
  if (gpu_) {
    run_on_gpu(call);
  } else {
    run_stage_list(*host_, call);
  }
}

void Engine::run_on_gpu(const StageCall& call) {
  const auto stages = [&] {
    if constexpr (is_built_with_cuda) run_stage_list(*gpu_, call);
  };
  if (options_.after_stage) {
    stages();
    return;
  }
  const auto arrays = std::as_bytes(std::span(&call.arrays, 1));
  if (!std::ranges::equal(arrays, captured_arrays_) ||
      call.joint_colours.size() != captured_colours_) {
    gpu_->forget_graphs();
    std::ranges::copy(arrays, captured_arrays_.begin());
    captured_colours_ = call.joint_colours.size();
  }
  gpu_->replay(static_cast<int>(call.list), stages);
}

void Engine::after_each_stage(const std::function<void(std::string_view)>& watch) {
  options_.after_stage = [this, watch](std::string_view stage) {
    watch(stage);
    if (batched_) batched_->flush();
  };
}

}  // namespace kiln
