// What the CPU's executor and the GPU's have in common.
#pragma once

#include <functional>
#include <string_view>

namespace kiln {

struct ExecutorOptions {
  int lanes = 1;
  /// If set, it is called after each kernel with its name. The GPU's kernels have none.
  std::function<void(std::string_view)> after_stage;
};

/// All that a list of stages may know. It has no spans, so reading the device's memory from the
/// host does not compile.
template <class Data>
struct Outline {
  const decltype(Data::sizes)& sizes;
  const decltype(Data::settings)& settings;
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
