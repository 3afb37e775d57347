#include "tests/emulator/runtime/card.h"

namespace kiln::emulator {
namespace {

void report_at_exit() {
  with_card([](Card& card) {
    card.finish_all();
    if (card.settings.report_file.empty()) return;
    write_report(card.settings.report_file, card.counts, card.kernels, card.machine.memory);
  });
}

}  // namespace

HostThread& host_thread() {
  thread_local HostThread state;
  return state;
}

Card& the_card() {
  static Card* const card = new Card();
  return *card;
}

// Without kernels the host would act on poison, so memory then starts as zeros.
Card::Card()
    : machine{Memory(settings.memory_bytes, settings.runs_kernels,
                     settings.runs_kernels && settings.to_races != Response::ignore),
              settings.to_races, settings.to_poison},
      kernels(settings.ptx_folder, machine.memory) {
  std::atexit(report_at_exit);
}

CUstream_st& Card::stream(cudaStream_t handle) {
  return handle == nullptr || handle == cudaStreamLegacy ? default_stream_ : streams[handle];
}

cudaError_t Card::submit(cudaStream_t handle, Work work) {
  CUstream_st& target = stream(handle);
  if (CapturePoint& point = target.point; point.is_active()) {
    if (point.capture->is_invalid) return cudaErrorStreamCaptureInvalidated;
    point.last_nodes = {point.capture->graph->add(std::move(work), point.last_nodes)};
    return cudaSuccess;
  }
  if (&target == &default_stream_) finish_blocking_streams();
  if (target.is_blocking) default_stream_.queue->run_all();
  target.queue->push(std::move(work));
  return cudaSuccess;
}

cudaError_t Card::wait_for(cudaStream_t handle) {
  const CUstream_st& target = stream(handle);
  if (target.point.is_active()) return target.point.refuse(cudaErrorStreamCaptureUnsupported);
  if (&target == &default_stream_) finish_blocking_streams();
  target.queue->run_all();
  return cudaSuccess;
}

void Card::finish_blocking_streams() {
  for (const auto& [handle, other] : streams.all()) {
    if (other->is_blocking) other->queue->run_all();
  }
}

void Card::finish_all() {
  default_stream_.queue->run_all();
  for (const auto& [handle, other] : streams.all()) other->queue->run_all();
}

}  // namespace kiln::emulator
