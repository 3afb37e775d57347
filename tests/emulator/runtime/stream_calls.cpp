// The runtime calls for streams and events.
#include <algorithm>

#include "tests/emulator/runtime/card.h"

namespace kiln::emulator {
namespace {

/// An event that was recorded in a capture draws the stream into that capture.
cudaError_t follow_in_capture(CapturePoint& stream, const CapturePoint& event) {
  if (!event.is_active() || (stream.is_active() && stream.capture != event.capture)) {
    return stream.refuse(cudaErrorStreamCaptureIsolation);
  }
  if (!stream.is_active()) stream = {event.capture, {}};
  for (cudaGraphNode_t node : event.last_nodes) {
    if (std::ranges::count(stream.last_nodes, node) == 0) stream.last_nodes.push_back(node);
  }
  return cudaSuccess;
}

}  // namespace

extern "C" {

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* pStream, unsigned flags) {
  return with_card([&](Card& card) {
    *pStream = card.streams.make();
    (*pStream)->is_blocking = (flags & cudaStreamNonBlocking) == 0;
  });
}

cudaError_t cudaStreamCreate(cudaStream_t* pStream) {
  return cudaStreamCreateWithFlags(pStream, cudaStreamDefault);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return with_card([&](Card& card) {
    card.streams[stream].queue->run_all();
    card.streams.destroy(stream);
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return with_card([&](Card& card) {
    ++card.counts.waits;
    return card.wait_for(stream);
  });
}

cudaError_t cudaDeviceSynchronize() {
  return with_card([&](Card& card) {
    ++card.counts.waits;
    card.finish_all();
  });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  return with_card([&](Card& card) { *event = card.events.make(); });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, 0); }

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return with_card([&](Card& card) { card.events.destroy(event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return with_card([&](Card& card) {
    const CUstream_st& source = card.stream(stream);
    if (source.point.is_active()) {
      card.events[event] = {.point = source.point};
      return cudaSuccess;
    }
    const cudaError_t status = card.submit(stream, [] {});
    card.events[event] = {source.queue, source.queue->pushed()};
    return status;
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return with_card([&](Card& card) {
    const CUevent_st& mark = card.events[event];
    if (mark.point.is_active()) return mark.point.refuse(cudaErrorCapturedEvent);
    ++card.counts.waits;
    if (mark.queue) mark.queue->run_until(mark.count);
    return cudaSuccess;
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  if (flags != 0) fail("cudaStreamWaitEvent with the unknown flags {}", flags);
  return with_card([&](Card& card) {
    const CUevent_st& mark = card.events[event];
    CapturePoint& point = card.stream(stream).point;
    if (!mark.queue && !mark.point.is_active()) return cudaSuccess;
    if (point.is_active() || mark.point.is_active()) return follow_in_capture(point, mark.point);
    return card.submit(stream,
                       [queue = mark.queue, count = mark.count] { queue->run_until(count); });
  });
}

}  // extern "C"
}  // namespace kiln::emulator
