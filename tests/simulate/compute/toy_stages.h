// A few arrays of integers on any host device, for stages that tests make up.
#pragma once

#include <vector>

#include "core/atomics.h"
#include "simulate/compute/host_executor.h"
#include "simulate/compute/scan.h"

namespace kiln {

struct ToyArrays {
  struct {
    std::int32_t items;
  } sizes;
  struct {
  } settings;
  Span<std::int32_t> counters;  ///< Two, which start at 0.
  Span<std::int32_t> values;    ///< They start at 0.
  Span<std::int32_t> scratch;   ///< Nothing has written it.
  Span<std::int32_t> totals;    ///< For a scan of `values`.
};

inline Span<std::int32_t> counters_for(const ToyArrays& w, std::int32_t /*counter*/) {
  return w.counters;
}

using ToyExecutor = HostExecutor<ToyArrays>;

class Toy {
 public:
  Toy(std::unique_ptr<HostDevice> device, std::int32_t items)
      : device_(std::move(device)), arrays_{{items},         {},
                                            allocate(2),     allocate(items),
                                            allocate(items), allocate(scan_runs(items))} {
    for (const Span<std::int32_t> array : {arrays_.counters, arrays_.values}) {
      const std::vector<std::int32_t> zeros(array.size);
      device_->upload(array.data, zeros.data(), zeros.size() * sizeof zeros[0]);
    }
  }
  Toy(const Toy&) = delete;
  Toy& operator=(const Toy&) = delete;
  ~Toy() {
    for (const auto array : {arrays_.counters, arrays_.values, arrays_.scratch, arrays_.totals}) {
      device_->release(array.data);
    }
  }

  const ToyArrays& arrays() const { return arrays_; }
  HostDevice& device() { return *device_; }

  /// Returns the values that the stages leave.
  std::vector<std::int32_t> run(const std::function<void(ToyExecutor&)>& stages,
                                const ExecutorOptions& options = {}) {
    ToyExecutor executor(*device_, arrays_, options);
    device_->run([&] { stages(executor); });
    std::vector<std::int32_t> values(arrays_.values.size);
    device_->download(values.data(), arrays_.values.data, values.size() * sizeof values[0]);
    return values;
  }

 private:
  Span<std::int32_t> allocate(std::int32_t count) {
    return {static_cast<std::int32_t*>(device_->allocate(count * sizeof(std::int32_t))), count};
  }

  std::unique_ptr<HostDevice> device_;
  ToyArrays arrays_;
};

inline Items toy_items(const ToyExecutor& run) { return Items::fixed(run.sizes().items); }

}  // namespace kiln
