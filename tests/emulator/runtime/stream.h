// Work on a stream runs as late as it may, so that a missing wait changes the result.
#pragma once

#include <deque>
#include <memory>

#include "tests/emulator/runtime/graph.h"

namespace kiln::emulator {

class Queue {
 public:
  void push(Work work);
  std::uint64_t pushed() const { return done_ + pending_.size(); }
  /// Returns when the first `count` pieces of work that were ever pushed have run.
  void run_until(std::uint64_t count);
  void run_all() { run_until(pushed()); }

 private:
  std::deque<Work> pending_;
  std::uint64_t done_ = 0;
};

/// A graph that one or more streams are adding to.
struct Capture {
  cudaGraph_t graph = nullptr;  ///< Null once it has ended.
  cudaStream_t origin = nullptr;
  unsigned long long id = 0;
  bool is_invalid = false;
};

struct CapturePoint {
  std::shared_ptr<Capture> capture;
  std::vector<cudaGraphNode_t> last_nodes;

  bool is_active() const { return capture && capture->graph != nullptr; }
  /// Marks the capture as failed, and returns the error.
  cudaError_t refuse(cudaError_t error) const {
    capture->is_invalid = true;
    return error;
  }
};

}  // namespace kiln::emulator

struct CUstream_st {
  std::shared_ptr<kiln::emulator::Queue> queue = std::make_shared<kiln::emulator::Queue>();
  kiln::emulator::CapturePoint point;
  bool is_blocking = false;  ///< Whether it and the default stream wait for each other.
};

struct CUevent_st {
  std::shared_ptr<kiln::emulator::Queue> queue;  ///< Null until it is recorded outside a capture.
  std::uint64_t count = 0;
  kiln::emulator::CapturePoint point;
};
