// The one emulated GPU, which all host threads share under a lock.
#pragma once

#include <map>
#include <mutex>

#include "tests/emulator/machine/failure.h"
#include "tests/emulator/machine/grid.h"
#include "tests/emulator/runtime/kernels.h"
#include "tests/emulator/runtime/report.h"
#include "tests/emulator/runtime/settings.h"
#include "tests/emulator/runtime/stream.h"

namespace kiln::emulator {

inline constexpr int max_block_threads = 1024;
inline constexpr int max_shared_bytes = 48 * 1024;

/// The live objects of one kind. To use any other is a failure.
template <class T>
class Handles {
 public:
  explicit Handles(const char* kind) : kind_(kind) {}

  T* make() {
    auto made = std::make_unique<T>();
    T* handle = made.get();
    live_[handle] = std::move(made);
    return handle;
  }
  T& operator[](T* handle) const {
    if (!live_.contains(handle)) fail("a call names {} that does not exist", kind_);
    return *handle;
  }
  void destroy(T* handle) { live_.erase(&(*this)[handle]); }

  const std::map<T*, std::unique_ptr<T>>& all() const { return live_; }

 private:
  const char* kind_;
  std::map<T*, std::unique_ptr<T>> live_;
};

/// What the runtime keeps for each host thread.
struct HostThread {
  cudaError_t last_error = cudaSuccess;
  std::vector<CapturePoint> strict_captures;  ///< Those that it began in a mode other than relaxed.
};

HostThread& host_thread();

class Card {
 public:
  Card();

  CUstream_st& stream(cudaStream_t handle);
  /// Queues the work, or adds it to the graph that the stream is capturing.
  cudaError_t submit(cudaStream_t handle, Work work);
  cudaError_t wait_for(cudaStream_t handle);
  void finish_all();

  std::mutex mutex;
  const Settings settings = read_settings();
  Machine machine;
  Kernels kernels;
  CallCounts counts;
  Handles<CUstream_st> streams{"a stream"};
  Handles<CUevent_st> events{"an event"};
  Handles<CUgraph_st> graphs{"a graph"};
  Handles<CUgraphExec_st> ready_graphs{"an instantiated graph"};
  unsigned long long captures_begun = 0;

 private:
  void finish_blocking_streams();

  CUstream_st default_stream_;
};

/// It is never destroyed, since the program's static objects may use it to the end.
Card& the_card();

/// Runs the body of a runtime call, which returns its status or nothing.
template <class Body>
cudaError_t with_card(Body body) {
  Card& card = the_card();
  const std::lock_guard lock(card.mutex);
  if constexpr (std::is_void_v<decltype(body(card))>) {
    body(card);
    return cudaSuccess;
  } else {
    const cudaError_t status = body(card);
    if (status != cudaSuccess) host_thread().last_error = status;
    return status;
  }
}

}  // namespace kiln::emulator
