// The primitives that a step is written over, for the `cpu` and `check` backends.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/span.h"
#include "simulate/compute/crew.h"
#include "simulate/compute/device.h"
#include "simulate/compute/executor.h"
#include "simulate/compute/group.h"
#include "simulate/compute/items.h"

namespace kiln {

/// Runs a wide kernel on `Width` lanes. Each width is compiled in its own file: see run_lanes.h.
template <int Width, class Kernel, class Data>
void run_lanes(const void* kernel, const void* data, std::int32_t first, std::int32_t end);

/// `Data` holds the arrays that kernels work on. A kernel may take any base class of it.
template <class Data>
class HostExecutor : public ExecutorBase<Data> {
  using ExecutorBase<Data>::data_;
  using ExecutorBase<Data>::options_;

 public:
  HostExecutor(HostDevice& device, const Data& data, const ExecutorOptions& options)
      : ExecutorBase<Data>(data, options), device_(device) {}

  /// Calls `Kernel(data, item, arguments...)` for each item, in any order.
  template <auto Kernel, class... Arguments>
  void for_each(Items items, Cost cost, Arguments... arguments) {
    const auto bound = [=](const Data& data, std::int32_t item) {
      Kernel(data, item, arguments...);
    };
    const auto call = [](const void* kernel, const void* data, std::int32_t first,
                         std::int32_t end) {
      for (std::int32_t item = first; item < end; ++item) {
        (*static_cast<decltype(&bound)>(kernel))(*static_cast<const Data*>(data), item);
      }
    };
    launch({call, &bound, &data_}, items, cost);
    if (options_.after_stage) options_.after_stage(kernel_name<Kernel>());
  }

  /// Calls `Kernel(data, 0, arguments...)`.
  template <auto Kernel, class... Arguments>
  void once(Arguments... arguments) {
    for_each<Kernel>(Items::fixed(1), Cost::huge, arguments...);
  }

  /// Calls `Kernel(data, item, group)` for each item, with a Group of threads to itself.
  template <auto Kernel>
  void for_each_group(Items items) {
    for_each<Kernel>(items, Cost::huge, Group(options_.groups_run_backwards));
  }

  /// Calls `Kernel(data, item, crew)` for each item.
  template <auto Kernel>
  void for_each_with_crew(Items items) {
    const bool is_alone = items.end() - items.first() == 1;
    for_each<Kernel>(items, Cost::huge, Crew(is_alone ? &device_ : nullptr));
  }

  /// Calls `kernel.run<F>(data, item)`, which does as many items as F has lanes.
  /// The items start and end on multiples of `block_lanes`, and so must the cost.
  template <class Kernel>
  void for_each_wide(Items items, const Kernel& kernel, Cost cost = Cost::light) {
    launch_wide(items, kernel, cost);
    if (options_.after_stage) options_.after_stage(kernel_name<Kernel>());
  }

  /// for_each_wide() over the items that `parts` + 1 consecutive counters divide. Threads share
  /// each part as they do when it is a stage of its own, so its data stays in their caches.
  template <class Name, class Kernel>
  void for_each_wide_in_parts(Name first_counter, std::int32_t parts, const Kernel& kernel) {
    for (std::int32_t part = 0; part < parts; ++part) {
      launch_wide(this->between(first_counter + part, first_counter + (part + 1)), kernel,
                  Cost::light);
    }
    if (options_.after_stage) options_.after_stage(kernel_name<Kernel>());
  }

  /// The same, but each of at most 31 parts sees all that those before it wrote.
  template <class Name, class Kernel>
  void for_each_wide_in_turn(Name first_counter, std::int32_t parts, const Kernel& kernel) {
    for_each_wide_in_parts(first_counter, parts, kernel);
  }

  /// Runs a wide kernel on one lane, for the few items that need it.
  template <class Kernel>
  void for_each_narrow(Items items, const Kernel& kernel) {
    launch({run_lanes<1, Kernel, Data>, &kernel, &data_}, items, Cost::heavy);
    if (options_.after_stage) options_.after_stage(kernel_name<Kernel>());
  }

  /// Sorts unique keys, rising.
  template <class Keys, class Part>
  void sort(Keys Part::* keys) {
    std::sort((data_.*keys).begin(), (data_.*keys).end());
  }

  /// Runs `stages` if the counter is not 0.
  template <class Name, class Stages>
  void when(Name counter, Stages stages) {
    if (*this->address_of(counter) != 0) stages();
  }

  /// Runs `stages` until the counter is 0.
  template <class Name, class Stages>
  void repeat_while(Name counter, Stages stages) {
    while (*this->address_of(counter) != 0) stages();
  }

 private:
  template <class Kernel>
  void launch_wide(Items items, const Kernel& kernel, Cost cost) {
    auto call = options_.lanes == 1 ? run_lanes<1, Kernel, Data> : run_lanes<4, Kernel, Data>;
#ifdef __x86_64__
    if (options_.lanes == 8) call = run_lanes<8, Kernel, Data>;
#endif
    launch({call, &kernel, &data_}, items, cost);
  }

  void launch(const StageFunction& stage, Items items, Cost cost) {
    const std::int32_t first = items.first();
    const std::int32_t end = items.end();
    if (first < end) device_.run_stage(stage, first, end, static_cast<std::int32_t>(cost));
  }

  HostDevice& device_;
};

}  // namespace kiln
