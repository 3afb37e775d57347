// Every call that kiln makes to the CUDA runtime.
#include <cuda_runtime.h>

#include <algorithm>
#include <cub/device/device_radix_sort.cuh>
#include <map>
#include <vector>

#include "simulate/compute/cuda_device.h"
#include "simulate/compute/gpu_error.h"

namespace kiln {

__global__ void set_branch_condition(cudaGraphConditionalHandle condition,
                                     const std::int32_t* counter) {
  cudaGraphSetConditional(condition, *counter != 0 ? 1 : 0);
}

/// A warp copies each patch. The bytes lie after the patches.
__global__ void apply_patches(const MemoryPatch* patches, std::uint32_t count) {
  const std::uint32_t index = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize;
  if (index >= count) return;
  const MemoryPatch patch = patches[index];
  const std::byte* from = reinterpret_cast<const std::byte*>(patches + count) + patch.first;
  const std::uint32_t lane = threadIdx.x % warpSize;
  if ((reinterpret_cast<std::uintptr_t>(patch.device) | patch.first | patch.size) % 4 != 0) {
    for (std::uint32_t i = lane; i < patch.size; i += warpSize) patch.device[i] = from[i];
    return;
  }
  for (std::uint32_t i = lane; i < patch.size / 4; i += warpSize) {
    reinterpret_cast<std::uint32_t*>(patch.device)[i] =
        reinterpret_cast<const std::uint32_t*>(from)[i];
  }
}

namespace {

void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  const bool lacks_memory = status == cudaErrorMemoryAllocation;
  throw GpuError(std::string("the GPU failed to ") + action + ": " + cudaGetErrorString(status),
                 lacks_memory);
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

Event make_event() {
  cudaEvent_t made = nullptr;
  check(cudaEventCreateWithFlags(&made, cudaEventDisableTiming), "make an event");
  return Event(made);
}

/// CUDA's current device belongs to a thread, and a world may move between threads.
class SelectedDevice {
 public:
  /// Selecting a device starts it, so one that the caller may never have used is not put back.
  explicit SelectedDevice(const CudaOptions& options) {
    if (options.stream) in_clean_up(cudaGetDevice(&earlier_));
    status = cudaSetDevice(options.index);
  }
  SelectedDevice(const SelectedDevice&) = delete;
  SelectedDevice& operator=(const SelectedDevice&) = delete;
  ~SelectedDevice() {
    if (earlier_ >= 0) in_clean_up(cudaSetDevice(earlier_));
  }

  cudaError_t status;  ///< Once a device has started, selecting it cannot fail.

 private:
  int earlier_ = -1;
};

/// A quick copy within the device holds up the stages. The slow one to the host runs beside them.
class PinnedSnapshot final : public Snapshot {
 public:
  PinnedSnapshot(const CudaOptions& options, cudaStream_t stages, cudaStream_t to_host,
                 const void* source, Allocation staged, std::size_t size)
      : options_(options),
        stages_(stages),
        to_host_(to_host),
        source_(source),
        size_(size),
        staged_(std::move(staged)) {
    void* pinned = nullptr;
    check(cudaMallocHost(&pinned, size), "allocate pinned memory");
    pinned_.reset(pinned);
  }
  ~PinnedSnapshot() override { in_clean_up(cudaStreamSynchronize(to_host_)); }

  void take() override {
    const SelectedDevice selected(options_);
    bytes();  // The copy before this one may still be reading what is staged.
    check(cudaMemcpyAsync(staged_.get(), source_, size_, cudaMemcpyDeviceToDevice, stages_),
          "stage a frame");
    check(cudaEventRecord(is_staged_.get(), stages_), "mark a frame");
    check(cudaStreamWaitEvent(to_host_, is_staged_.get()), "queue a frame");
    check(cudaMemcpyAsync(pinned_.get(), staged_.get(), size_, cudaMemcpyDeviceToHost, to_host_),
          "send a frame");
    is_on_host_ = false;
  }

  const std::byte* bytes() override {
    if (!is_on_host_) check(cudaStreamSynchronize(to_host_), "deliver a frame");
    is_on_host_ = true;
    return static_cast<const std::byte*>(pinned_.get());
  }

 private:
  const CudaOptions& options_;
  cudaStream_t stages_, to_host_;
  const void* source_;
  std::size_t size_;
  Allocation staged_;
  PinnedMemory pinned_;
  Event is_staged_ = make_event();
  bool is_on_host_ = true;
};

/// Lets the first sort allocate its scratch memory while it is being captured.
constexpr cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeRelaxed;

class Gpu final : public CudaDevice {
 public:
  explicit Gpu(const CudaOptions& options) : options_(options) {
    const SelectedDevice selected(options_);
    check(cudaDeviceGetAttribute(&multiprocessors_, cudaDevAttrMultiProcessorCount, options.index),
          "describe itself");
    if (!options.stream) own_stream_ = make_stream();
    work_ = options.stream ? static_cast<cudaStream_t>(*options.stream) : own_stream_.get();
    tile_counts_ = Allocation(allocate(sizeof(TileCounts)));
    clear(tile_counts_.get(), sizeof(TileCounts));
  }
  ~Gpu() override { release(nullptr); }

  void* allocate(std::size_t bytes) override {
    const SelectedDevice selected(options_);
    void* allocation = nullptr;
    check(cudaMalloc(&allocation, std::max<std::size_t>(bytes, 1)), "allocate memory");
    return allocation;
  }
  void release(void* allocation) override {
    const SelectedDevice selected(options_);
    in_clean_up(cudaStreamSynchronize(work_));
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
  void clear(void* device, std::size_t bytes) override {
    const SelectedDevice selected(options_);
    check(cudaMemsetAsync(device, 0, bytes, work_), "clear memory");
  }

  void scatter(std::span<const MemoryPatch> patches, std::span<const std::byte> bytes) override {
    const SelectedDevice selected(options_);
    const auto list = std::as_bytes(patches);
    message_.assign(list.begin(), list.end());
    message_.insert(message_.end(), bytes.begin(), bytes.end());
    if (message_.size() > inbox_bytes_) {
      release(inbox_.release());
      inbox_bytes_ = 0;
      inbox_ = Allocation(allocate(2 * message_.size()));
      inbox_bytes_ = 2 * message_.size();
    }
    // The runtime has read memory that is not pinned by the time that it returns.
    check(cudaMemcpyAsync(inbox_.get(), message_.data(), message_.size(), cudaMemcpyHostToDevice,
                          work_),
          "copy memory");
    void* address = inbox_.get();
    auto count = static_cast<std::uint32_t>(patches.size());
    void* arguments[] = {&address, &count};
    launch(reinterpret_cast<const void*>(apply_patches),
           {whole_parts(static_cast<int>(count), block_threads / warp_lanes), block_threads},
           arguments);
  }

  std::unique_ptr<Snapshot> make_snapshot(const void* device, std::size_t bytes) override {
    const SelectedDevice selected(options_);
    if (!to_host_) to_host_ = make_stream();
    return std::make_unique<PinnedSnapshot>(options_, work_, to_host_.get(), device,
                                            Allocation(allocate(bytes)), bytes);
  }

  void run(const std::function<void()>& stages) override {
    const SelectedDevice selected(options_);
    stages();
  }

  Grid grid_for(const void* function, Items items, Cost cost) override {
    // Eight lanes read one memory sector of a block of rows.
    const int lanes = cost == Cost::huge ? 1 : cost == Cost::tiny ? warp_lanes : 8;
    const int share = share_of_blocks(function) * block_threads / warp_lanes;
    const int count = std::max(items.known.count, 1);
    const int warps =
        items.end_counter != nullptr
            ? share
            : std::clamp(share, whole_parts(count, warp_lanes), whole_parts(count, lanes));
    // Small blocks spread few warps over more multiprocessors.
    const int threads =
        warps <= 8 * multiprocessors_ / options_.worlds ? warp_lanes : block_threads;
    return {whole_parts(warps, threads / warp_lanes), threads, lanes};
  }

  Grid grid_for_tiles(const void* function, std::int32_t part_items) override {
    // A part shares no body, so most of its items take two. Blocks for the next part stand by.
    const int wanted = whole_parts(part_items, block_threads) + 1;
    return {std::min(wanted, share_of_blocks(function)), block_threads};
  }

  TileCounts* tile_counts() override { return static_cast<TileCounts*>(tile_counts_.get()); }

  void launch(const void* function, const Grid& grid, void** arguments) override {
    check(cudaLaunchKernel(function, dim3(grid.blocks), dim3(grid.threads), arguments, 0, stream()),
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
    if (depth_ > 0) {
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
    const SelectedDevice selected(options_);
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

  static constexpr int warp_lanes = 32;
  static int whole_parts(int count, int part) { return (count + part - 1) / part; }

  /// This world's share of the blocks of `block_threads` that the GPU holds at once.
  int share_of_blocks(const void* function) {
    int& blocks = resident_blocks_[function];
    if (blocks == 0) {
      check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function, block_threads, 0),
            "load a kernel");
    }
    constexpr int most_blocks = 8;  // More would only make an empty launch slower.
    return std::max(1, multiprocessors_ * std::min(blocks, most_blocks) / options_.worlds);
  }

  /// Graphs and their branches are captured on streams of their own, which run nothing.
  cudaStream_t stream() { return depth_ == 0 ? work_ : capture_streams_[depth_ - 1].get(); }

  void wait() { check(cudaStreamSynchronize(work_), "finish its work"); }

  void transfer(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
    if (bytes == 0) return;
    const SelectedDevice selected(options_);
    check(cudaMemcpyAsync(to, from, bytes, kind, work_), "copy memory");
    wait();
  }

  bool is_set(const std::int32_t* counter) {
    std::int32_t value = 0;
    download(&value, counter, sizeof value);
    return value != 0;
  }

  /// Captures what `stages` queues into `body`, or into a new graph if that is null.
  cudaGraph_t capture_into(cudaGraph_t body, const std::function<void()>& stages) {
    if (depth_ == capture_streams_.size()) capture_streams_.push_back(make_stream());
    const cudaStream_t own = capture_streams_[depth_].get();
    if (body == nullptr) {
      check(cudaStreamBeginCapture(own, capture_mode), "begin a graph");
    } else {
      check(cudaStreamBeginCaptureToGraph(own, body, nullptr, nullptr, 0, capture_mode),
            "begin a branch");
    }
    ++depth_;
    cudaGraph_t captured = nullptr;
    try {
      stages();
    } catch (...) {
      --depth_;
      in_clean_up(cudaStreamEndCapture(own, &captured));
      const Graph dropped(body == nullptr ? captured : nullptr);
      throw;
    }
    --depth_;
    check(cudaStreamEndCapture(own, &captured), "end a graph");
    return captured;
  }

  ReadyGraph capture(const std::function<void()>& stages) {
    const Graph graph(capture_into(nullptr, stages));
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
      launch(reinterpret_cast<const void*>(set_branch_condition), {1, 1}, arguments);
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

    capture_into(params.conditional.phGraph_out[0], [&] {
      stages();
      if (kind == Branch::loop) set_condition();
    });
  }

  CudaOptions options_;
  int multiprocessors_ = 0;
  Stream own_stream_, to_host_;
  cudaStream_t work_ = nullptr;
  std::vector<Stream> capture_streams_;
  std::size_t depth_ = 0;  ///< How many captures are under way, one within another.
  Allocation tile_counts_;
  std::vector<std::byte> message_;  ///< The latest patches, on their way to `inbox_`.
  Allocation inbox_;
  std::size_t inbox_bytes_ = 0;
  std::map<const void*, int> resident_blocks_;
  std::map<std::int32_t, SortScratch> sort_scratch_;  ///< By the number of keys.
  std::map<int, ReadyGraph> graphs_;
};

std::string cuda_version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

}  // namespace

std::optional<std::string> why_no_cuda_device(const CudaOptions& options) {
  const int index = options.index;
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
  const SelectedDevice selected(options);
  cudaError_t status = selected.status;
  if (status == cudaSuccess) status = cudaFuncGetAttributes(&attributes, set_branch_condition);
  if (status == cudaSuccess) return std::nullopt;
  return "GPU " + std::to_string(index) + " cannot run this build: " + cudaGetErrorString(status);
}

std::unique_ptr<CudaDevice> make_cuda_device(const CudaOptions& options) {
  return std::make_unique<Gpu>(options);
}

GpuDescription describe_cuda_device(int index) {
  cudaDeviceProp card{};
  check(cudaGetDeviceProperties(&card, index), "describe itself");
  int driver = 0;
  check(cudaDriverGetVersion(&driver), "name its driver");
  return {card.name, std::string(std::begin(card.uuid.bytes), std::end(card.uuid.bytes)) +
                         cuda_version_text(driver)};
}

}  // namespace kiln
