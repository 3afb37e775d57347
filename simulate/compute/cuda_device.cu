// Every call that kiln makes to the CUDA runtime.
#include <cuda_runtime.h>

#include <algorithm>
#include <cub/device/device_radix_sort.cuh>
#include <map>
#include <vector>

#include "core/error.h"
#include "simulate/compute/cuda_device.h"

namespace kiln {

__global__ void set_branch_condition(cudaGraphConditionalHandle condition,
                                     const std::int32_t* counter) {
  cudaGraphSetConditional(condition, *counter != 0 ? 1 : 0);
}

namespace {

void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  throw MachineError(
      {}, std::string("the GPU failed to ") + action + ": " + cudaGetErrorString(status),
      status == cudaErrorMemoryAllocation ? "lower --envs, or run with --backend cpu"
                                          : "run with --backend cpu, and try 'kiln selftest'");
}

/// A destructor cannot throw. Clean-up fails only after an error that every later call repeats.
void in_clean_up(cudaError_t /*status*/) {}

template <auto Destroy>
struct Destroyer {
  template <class T>
  void operator()(T* handle) const {
    in_clean_up(Destroy(handle));
  }
};
using Stream = std::unique_ptr<CUstream_st, Destroyer<cudaStreamDestroy>>;
using Graph = std::unique_ptr<CUgraph_st, Destroyer<cudaGraphDestroy>>;
using ReadyGraph = std::unique_ptr<CUgraphExec_st, Destroyer<cudaGraphExecDestroy>>;
using Allocation = std::unique_ptr<void, Destroyer<cudaFree>>;
using PinnedMemory = std::unique_ptr<void, Destroyer<cudaFreeHost>>;
using Event = std::unique_ptr<CUevent_st, Destroyer<cudaEventDestroy>>;

Stream make_stream() {
  cudaStream_t made = nullptr;
  check(cudaStreamCreateWithFlags(&made, cudaStreamNonBlocking), "make a stream");
  return Stream(made);
}

/// A quick copy within the device holds up the stages. The slow one to the host runs beside them.
class PinnedSnapshot final : public Snapshot {
 public:
  PinnedSnapshot(cudaStream_t stages, const void* source, Allocation staged, std::size_t size)
      : stages_(stages), source_(source), size_(size), staged_(std::move(staged)) {
    void* pinned = nullptr;
    check(cudaMallocHost(&pinned, size), "allocate pinned memory");
    pinned_.reset(pinned);
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "make an event");
    is_staged_.reset(event);
  }
  ~PinnedSnapshot() override { in_clean_up(cudaStreamSynchronize(to_host_.get())); }

  void take() override {
    bytes();  // The copy before this one may still be reading what is staged.
    check(cudaMemcpyAsync(staged_.get(), source_, size_, cudaMemcpyDeviceToDevice, stages_),
          "stage a frame");
    check(cudaEventRecord(is_staged_.get(), stages_), "mark a frame");
    check(cudaStreamWaitEvent(to_host_.get(), is_staged_.get()), "queue a frame");
    check(cudaMemcpyAsync(pinned_.get(), staged_.get(), size_, cudaMemcpyDeviceToHost,
                          to_host_.get()),
          "send a frame");
    is_on_host_ = false;
  }

  const std::byte* bytes() override {
    if (!is_on_host_) check(cudaStreamSynchronize(to_host_.get()), "deliver a frame");
    is_on_host_ = true;
    return static_cast<const std::byte*>(pinned_.get());
  }

 private:
  cudaStream_t stages_;
  Stream to_host_ = make_stream();
  const void* source_;
  std::size_t size_;
  Allocation staged_;
  PinnedMemory pinned_;
  Event is_staged_;
  bool is_on_host_ = true;
};

/// Lets the first sort allocate its scratch memory while it is being captured.
constexpr cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeRelaxed;

class Gpu final : public CudaDevice {
 public:
  explicit Gpu(int index) : index_(index) {
    select();
    check(cudaDeviceGetAttribute(&multiprocessors_, cudaDevAttrMultiProcessorCount, index),
          "describe itself");
    stream();
  }
  ~Gpu() override { finish_for_clean_up(); }

  void* allocate(std::size_t bytes) override {
    select();
    void* allocation = nullptr;
    check(cudaMalloc(&allocation, std::max<std::size_t>(bytes, 1)), "allocate memory");
    return allocation;
  }
  void release(void* allocation) override {
    finish_for_clean_up();
    in_clean_up(cudaFree(allocation));
  }
  void upload(void* device, const void* host, std::size_t bytes) override {
    transfer(device, host, bytes, cudaMemcpyHostToDevice);
  }
  void download(void* host, const void* device, std::size_t bytes) override {
    transfer(host, device, bytes, cudaMemcpyDeviceToHost);
  }
  void copy(void* to, const void* from, std::size_t bytes) override {
    transfer(to, from, bytes, cudaMemcpyDeviceToDevice);
  }
  std::unique_ptr<Snapshot> make_snapshot(const void* device, std::size_t bytes) override {
    Allocation staged(allocate(bytes));
    return std::make_unique<PinnedSnapshot>(stream(), device, std::move(staged), bytes);
  }

  void run(const std::function<void()>& stages) override {
    select();
    stages();
  }

  void launch(const void* kernel, void** arguments, Items items, Cost cost) override {
    // Long items are few, and small blocks spread them over more multiprocessors.
    const int threads = cost == Cost::huge ? 32 : block_threads;
    const bool is_counted = items.end_counter != nullptr;
    const int blocks = is_counted ? multiprocessors_ * (512 / threads)
                                  : std::max(1, (items.known.count + threads - 1) / threads);
    check(cudaLaunchKernel(kernel, dim3(blocks), dim3(threads), arguments, 0, stream()),
          "launch a kernel");
  }

  void sort(Span<std::uint64_t> keys) override {
    const std::size_t key_bytes = sizeof(std::uint64_t) * static_cast<std::size_t>(keys.size);
    std::size_t work_bytes = 0;
    const auto radix_sort = [&](void* work, std::uint64_t* sorted) {
      check(cub::DeviceRadixSort::SortKeys(work, work_bytes, keys.data, sorted, keys.size, 0, 64,
                                           stream()),
            "sort");
    };
    radix_sort(nullptr, nullptr);  // Only sets work_bytes.
    SortScratch& scratch = sort_scratch_[keys.size];
    if (!scratch.work) {
      scratch = {Allocation(allocate(work_bytes)), Allocation(allocate(key_bytes))};
    }
    radix_sort(scratch.work.get(), static_cast<std::uint64_t*>(scratch.sorted.get()));
    check(cudaMemcpyAsync(keys.data, scratch.sorted.get(), key_bytes, cudaMemcpyDeviceToDevice,
                          stream()),
          "copy sorted keys");
  }

  void branch(Branch kind, const std::int32_t* counter,
              const std::function<void()>& stages) override {
    if (capturing_) {
      capture_branch(kind, counter, stages);
      return;
    }
    for (bool again = true; again && is_set(counter); again = kind == Branch::loop) stages();
  }

  void replay(int graph, const std::function<void()>& stages) override {
    ReadyGraph& ready = graphs_[graph];
    if (!ready) ready = capture(stages);
    check(cudaGraphLaunch(ready.get(), stream()), "launch a graph");
  }

  void forget_graphs() override {
    wait();
    graphs_.clear();
  }

 private:
  struct SortScratch {
    Allocation work, sorted;
  };

  /// Where a capture has got to. The nodes are valid until the next call on the stream.
  struct CapturePoint {
    cudaGraph_t graph = nullptr;
    const cudaGraphNode_t* last_nodes = nullptr;
    const cudaGraphEdgeData* edges = nullptr;
    std::size_t count = 0;
  };

  /// CUDA's current device belongs to a thread, and a world may move between threads.
  void select() const { check(cudaSetDevice(index_), "start"); }

  /// All work runs on the first stream. The others only capture the bodies of branches.
  cudaStream_t stream() {
    if (depth_ == streams_.size()) streams_.push_back(make_stream());
    return streams_[depth_].get();
  }

  void wait() { check(cudaStreamSynchronize(stream()), "finish its work"); }

  void finish_for_clean_up() const {
    in_clean_up(cudaSetDevice(index_));
    in_clean_up(cudaStreamSynchronize(streams_[0].get()));
  }

  void transfer(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
    if (bytes == 0) return;
    select();
    check(cudaMemcpyAsync(to, from, bytes, kind, stream()), "copy memory");
    wait();
  }

  bool is_set(const std::int32_t* counter) {
    std::int32_t value = 0;
    download(&value, counter, sizeof value);
    return value != 0;
  }

  ReadyGraph capture(const std::function<void()>& stages) {
    check(cudaStreamBeginCapture(stream(), capture_mode), "begin a graph");
    capturing_ = true;
    stages();
    capturing_ = false;
    cudaGraph_t captured = nullptr;
    check(cudaStreamEndCapture(stream(), &captured), "end a graph");
    const Graph graph(captured);
    cudaGraphExec_t ready = nullptr;
    check(cudaGraphInstantiate(&ready, graph.get(), 0), "prepare a graph");
    return ReadyGraph(ready);
  }

  CapturePoint capture_point() {
    CapturePoint at;
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    check(cudaStreamGetCaptureInfo(stream(), &status, nullptr, &at.graph, &at.last_nodes, &at.edges,
                                   &at.count),
          "describe a graph");
    return at;
  }

  /// A kernel sets the condition, and a conditional node after it holds the stages.
  void capture_branch(Branch kind, const std::int32_t* counter,
                      const std::function<void()>& stages) {
    cudaGraphConditionalHandle condition = 0;
    check(cudaGraphConditionalHandleCreate(&condition, capture_point().graph), "make a condition");
    const auto set_condition = [&] {
      void* arguments[] = {&condition, &counter};
      check(cudaLaunchKernel(reinterpret_cast<const void*>(set_branch_condition), dim3(1), dim3(1),
                             arguments, 0, stream()),
            "launch a condition");
    };
    set_condition();

    cudaGraphNodeParams params{};
    params.type = cudaGraphNodeTypeConditional;
    params.conditional.handle = condition;
    params.conditional.type = kind == Branch::loop ? cudaGraphCondTypeWhile : cudaGraphCondTypeIf;
    params.conditional.size = 1;
    const CapturePoint at = capture_point();
    cudaGraphNode_t node = nullptr;
    check(cudaGraphAddNode(&node, at.graph, at.last_nodes, at.edges, at.count, &params),
          "add a branch");
    check(cudaStreamUpdateCaptureDependencies(stream(), &node, nullptr, 1,
                                              cudaStreamSetCaptureDependencies),
          "follow a branch");

    ++depth_;
    cudaGraph_t body = params.conditional.phGraph_out[0];
    check(cudaStreamBeginCaptureToGraph(stream(), body, nullptr, nullptr, 0, capture_mode),
          "begin a branch");
    stages();
    if (kind == Branch::loop) set_condition();
    check(cudaStreamEndCapture(stream(), &body), "end a branch");
    --depth_;
  }

  int index_;
  int multiprocessors_ = 0;
  std::vector<Stream> streams_;
  std::size_t depth_ = 0;  ///< Nesting depth of the branch that is being captured.
  bool capturing_ = false;
  std::map<std::int32_t, SortScratch> sort_scratch_;  ///< By the number of keys.
  std::map<int, ReadyGraph> graphs_;
};

std::string cuda_version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

}  // namespace

std::optional<std::string> why_no_cuda_device(int index) {
  int driver = 0;
  check(cudaDriverGetVersion(&driver), "name its driver");
  if (driver == 0) return "this machine has no NVIDIA driver";
  if (driver / 1000 < CUDART_VERSION / 1000) {
    return "the NVIDIA driver runs CUDA " + cuda_version_text(driver) + ", and this build needs " +
           cuda_version_text(CUDART_VERSION);
  }
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    return std::string("CUDA finds no GPU: ") + cudaGetErrorString(status);
  }
  if (index >= count) {
    return "there is no GPU " + std::to_string(index) + " among the " + std::to_string(count) +
           " visible, which count from 0";
  }
  cudaFuncAttributes attributes{};
  cudaError_t status = cudaSetDevice(index);
  if (status == cudaSuccess) status = cudaFuncGetAttributes(&attributes, set_branch_condition);
  if (status == cudaSuccess) return std::nullopt;
  return "GPU " + std::to_string(index) + " cannot run this build: " + cudaGetErrorString(status);
}

std::unique_ptr<CudaDevice> make_cuda_device(int index) { return std::make_unique<Gpu>(index); }

}  // namespace kiln
