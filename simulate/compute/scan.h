// An exclusive prefix sum in three stages: within runs, over their totals, and back into the runs.
#pragma once

#include "core/scalar.h"
#include "simulate/compute/group.h"
#include "simulate/compute/items.h"

namespace kiln {

inline constexpr std::int32_t items_per_scan_run = 256;

/// How many totals a scan of `count` values needs.
KILN_INLINE std::int32_t scan_runs(std::int32_t count) {
  return (count + items_per_scan_run - 1) / items_per_scan_run;
}

/// A serial exclusive scan. Returns the sum of all the values.
template <class T>
KILN_INLINE T scan_in_place(Span<T> values) {
  T sum{};
  for (T& value : values) {
    const T next = sum + value;
    value = sum;
    sum = next;
  }
  return sum;
}

template <class T>
KILN_INLINE Span<T> scan_run(Span<T> values, std::int32_t run) {
  const std::int32_t first = run * items_per_scan_run;
  return {values.data + first, min(items_per_scan_run, values.size - first)};
}

template <auto Values, auto Totals, class Data>
KILN_HOST_DEVICE void scan_within_run(const Data& w, std::int32_t run, Group group) {
  const auto total = group.scan(scan_run(w.*Values, run));
  group.once([&] { (w.*Totals)[run] = total; });
}

template <auto Totals, class Data>
KILN_HOST_DEVICE void scan_totals(const Data& w, std::int32_t /*item*/, Group group) {
  group.scan(w.*Totals);
}

template <auto Values, auto Totals, class Data>
KILN_HOST_DEVICE void add_earlier_runs(const Data& w, std::int32_t item) {
  (w.*Values)[item] = (w.*Totals)[item / items_per_scan_run] + (w.*Values)[item];
}

/// Replaces each item of the array `Values`, which consists of integers, with the sum of those
/// before it. `Totals` is scratch of the same type, with scan_runs() items.
template <auto Values, auto Totals, template <class> class Executor, class Data>
void exclusive_scan(Executor<Data>& run) {
  const std::int32_t runs = run.size_of(Totals);
  run.template for_each_group<scan_within_run<Values, Totals, Data>>(Items::fixed(runs));
  if (runs <= 1) return;
  run.template for_each_group<scan_totals<Totals, Data>>(Items::fixed(1));
  run.template for_each<add_earlier_runs<Values, Totals, Data>>(Items::fixed(run.size_of(Values)),
                                                                Cost::tiny);
}

}  // namespace kiln
