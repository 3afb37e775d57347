// What the CPU's executor and the GPU's have in common.
#pragma once

#include <functional>
#include <string_view>

#include "simulate/compute/items.h"

namespace kiln {

/// An array lies in the device's memory, which the host may not read between stages.
template <class T>
concept IsDeviceArray = requires { T::data; };

struct ExecutorOptions {
  int lanes = 1;
  bool groups_run_backwards = false;
  /// If set, it is called after each kernel with its name. The GPU's kernels have none.
  std::function<void(std::string_view)> after_stage;
};

/// What a list of stages may know of the arrays that its kernels get. It hands out no array, so
/// reading the device's memory from the host does not compile.
///
/// A counter is named by an enumerator, whose array `counters_for(data, name)` gives.
template <class Data>
class ExecutorBase {
 public:
  const auto& sizes() const { return data_.sizes; }
  const auto& settings() const { return data_.settings; }

  /// A member that lies in the host's memory, such as a system's own sizes.
  template <class T, class Part>
    requires(!IsDeviceArray<T>)
  const T& read(T Part::* member) const {
    return data_.*member;
  }

  template <class Array, class Part>
  std::int32_t size_of(Array Part::* array) const {
    return (data_.*array).size;
  }

  /// From 0 to a counter.
  template <class Name>
  Items counted(Name end) const {
    return {.end_counter = address_of(end)};
  }
  template <class Name>
  Items between(Name first, Name end) const {
    return {.first_counter = address_of(first), .end_counter = address_of(end)};
  }

 protected:
  ExecutorBase(const Data& data, const ExecutorOptions& options) : data_(data), options_(options) {}

  template <class Name>
  const std::int32_t* address_of(Name counter) const {
    return counters_for(data_, counter).data + static_cast<std::int32_t>(counter);
  }

  const Data& data_;
  const ExecutorOptions& options_;
};

/// Takes "place_collider" from a compiler's "f() [with Kernel = kiln::place_collider]".
std::string_view kernel_in_signature(std::string_view signature);

template <auto Kernel>
std::string_view kernel_name() {
  return kernel_in_signature(__PRETTY_FUNCTION__);
}
template <class Kernel>
std::string_view kernel_name() {
  return kernel_in_signature(__PRETTY_FUNCTION__);
}

}  // namespace kiln
