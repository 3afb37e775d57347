// Uses of streams, events, graphs and the card's memory.
#pragma once

#include <thread>

#include "tests/emulator/cases/cases.h"

namespace kiln::emulator {

/// The digits of a result show which launches ran, and in what order.
__global__ void append_digit(int* out, int digit) { *out = 10 * *out + digit; }

__global__ void hold_below(cudaGraphConditionalHandle condition, const int* value, int limit) {
  cudaGraphSetConditional(condition, *value < limit);
}

inline cudaStream_t make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

inline void follow(cudaStream_t later, cudaStream_t earlier) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event));
  check(cudaEventRecord(event, earlier));
  check(cudaStreamWaitEvent(later, event));
  check(cudaEventDestroy(event));
}

/// What pinned memory holds before and after the host waits for the copy into it.
template <bool Follows>
Numbers copy_on_second_stream() {
  int* value = allocate_zeros(1);
  int* pinned = nullptr;
  check(cudaMallocHost(&pinned, sizeof(int)));
  *pinned = -1;
  const cudaStream_t first = make_stream(), second = make_stream();
  append_digit<<<1, 1, 0, first>>>(value, 1);
  if (Follows) follow(second, first);
  check(cudaMemcpyAsync(pinned, value, sizeof(int), cudaMemcpyDeviceToHost, second));
  const int early = *pinned;
  cudaEvent_t copied = nullptr;
  check(cudaEventCreate(&copied));
  check(cudaEventRecord(copied, second));
  check(cudaEventSynchronize(copied));
  return {early, *pinned};
}

/// Appends the digit once, or repeatedly, while the value is below the limit.
inline void capture_branch(cudaStream_t stream, cudaGraphConditionalNodeType type, int* value,
                           int limit, int digit, bool is_followed) {
  cudaStreamCaptureStatus status{};
  cudaGraph_t graph = nullptr;
  check(cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph));
  cudaGraphNodeParams params{};
  params.type = cudaGraphNodeTypeConditional;
  params.conditional.type = type;
  params.conditional.size = 1;
  check(cudaGraphConditionalHandleCreate(&params.conditional.handle, graph));
  hold_below<<<1, 1, 0, stream>>>(params.conditional.handle, value, limit);
  const cudaGraphNode_t* last = nullptr;
  size_t count = 0;
  check(cudaStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &last, nullptr, &count));
  cudaGraphNode_t node = nullptr;
  check(cudaGraphAddNode(&node, graph, last, nullptr, count, &params));
  if (is_followed) {
    check(cudaStreamUpdateCaptureDependencies(stream, &node, nullptr, 1,
                                              cudaStreamSetCaptureDependencies));
  }
  const cudaStream_t inner = make_stream();
  cudaGraph_t body = params.conditional.phGraph_out[0];
  check(cudaStreamBeginCaptureToGraph(inner, body, nullptr, nullptr, 0,
                                      cudaStreamCaptureModeRelaxed));
  append_digit<<<1, 1, 0, inner>>>(value, digit);
  hold_below<<<1, 1, 0, inner>>>(params.conditional.handle, value, limit);
  check(cudaStreamEndCapture(inner, &body));
}

/// The value after the capture, and after each of two launches.
template <bool IsFollowed>
Numbers run_graph() {
  int* value = allocate_zeros(1);
  const cudaStream_t stream = make_stream(), side = make_stream();
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  capture_branch(stream, cudaGraphCondTypeIf, value, 1, 1, true);
  capture_branch(stream, cudaGraphCondTypeWhile, value, 100, 2, IsFollowed);
  follow(side, stream);
  append_digit<<<1, 1, 0, side>>>(value, 3);
  follow(stream, side);
  cudaGraph_t graph = nullptr;
  check(cudaStreamEndCapture(stream, &graph));
  cudaGraphExec_t ready = nullptr;
  check(cudaGraphInstantiate(&ready, graph));
  check(cudaGraphDestroy(graph));
  Numbers values = download(value, 1);
  for (int launch = 0; launch < 2; ++launch) {
    check(cudaGraphLaunch(ready, stream));
    values.push_back(download(value, 1)[0]);
  }
  return values;
}

/// A status for each misuse.
inline Numbers misuse() {
  const cudaStream_t stream = make_stream(), side = make_stream();
  int* value = allocate_zeros(1);
  cudaGraph_t graph = nullptr;
  append_digit<<<1, 1025>>>(value, 1);
  Numbers statuses{cudaGetLastError(), cudaGetLastError(), cudaSetDevice(1)};
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  statuses.push_back(cudaStreamSynchronize(stream));
  statuses.push_back(cudaStreamEndCapture(stream, &graph));
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  follow(side, stream);
  append_digit<<<1, 1, 0, side>>>(value, 1);
  statuses.push_back(cudaStreamEndCapture(stream, &graph));
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  statuses.push_back(cudaMalloc(&value, 4));
  return statuses;
}

/// The free and total bytes with 600 in use, and the status of 600 more before and after a free.
inline Numbers fill_card() {
  int* first = allocate_unwritten(150);
  size_t free = 0, total = 0;
  check(cudaMemGetInfo(&free, &total));
  void* second = nullptr;
  const cudaError_t when_full = cudaMalloc(&second, 600);
  check(cudaFree(first));
  return {static_cast<int>(free), static_cast<int>(total), when_full, cudaMalloc(&second, 600)};
}

inline Numbers use_from_threads() {
  Numbers results(4);
  std::vector<std::jthread> threads;
  for (int index = 0; index < 4; ++index) {
    threads.emplace_back([index, &result = results[index]] {
      const cudaStream_t stream = make_stream();
      for (int round = 0; round < 500; ++round) {
        int* value = allocate_unwritten(1);
        check(cudaMemcpyAsync(value, &round, sizeof(int), cudaMemcpyHostToDevice, stream));
        append_digit<<<1, 1, 0, stream>>>(value, index);
        int appended = 0;
        check(cudaMemcpyAsync(&appended, value, sizeof(int), cudaMemcpyDeviceToHost, stream));
        check(cudaStreamSynchronize(stream));
        check(cudaFree(value));
        result += appended;
      }
    });
  }
  threads.clear();
  return results;
}

inline Cases runtime_uses() {
  return {
      {"event", copy_on_second_stream<true>},
      {"no_event", copy_on_second_stream<false>},
      {"graph", run_graph<true>},
      {"no_dependency", run_graph<false>},
      {"misuse", misuse},
      {"full_card", fill_card},
      {"threads", use_from_threads},
  };
}

}  // namespace kiln::emulator
