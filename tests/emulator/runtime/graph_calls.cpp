// The runtime calls that capture, build and launch graphs.
#include "tests/emulator/runtime/card.h"

namespace kiln::emulator {
namespace {

cudaError_t begin_capture(Card& card, cudaStream_t stream, cudaGraph_t graph,
                          std::vector<cudaGraphNode_t> last_nodes, cudaStreamCaptureMode mode) {
  if (stream == nullptr || stream == cudaStreamLegacy) return cudaErrorStreamCaptureUnsupported;
  CapturePoint& point = card.streams[stream].point;
  if (point.is_active()) return cudaErrorIllegalState;
  const Capture capture{graph != nullptr ? graph : card.graphs.make(), stream,
                        ++card.captures_begun};
  point = {std::make_shared<Capture>(capture), std::move(last_nodes)};
  std::vector<CapturePoint>& strict = host_thread().strict_captures;
  std::erase_if(strict, [](const CapturePoint& other) { return !other.is_active(); });
  if (mode != cudaStreamCaptureModeRelaxed) strict.push_back(point);
  return cudaSuccess;
}

/// Whether the stream that began a capture follows all that the others added.
bool has_joined_all(const Card& card, const CapturePoint& origin) {
  const auto& nodes = origin.capture->graph->nodes;
  std::vector<bool> is_followed(nodes.size());
  for (cudaGraphNode_t node : origin.last_nodes) is_followed[node->index] = true;
  for (std::size_t index = nodes.size(); index-- > 0;) {
    if (!is_followed[index]) continue;
    for (cudaGraphNode_t node : nodes[index]->dependencies) is_followed[node->index] = true;
  }
  for (const auto& [handle, other] : card.streams.all()) {
    if (other->point.capture != origin.capture) continue;
    for (cudaGraphNode_t node : other->point.last_nodes) {
      if (!is_followed[node->index]) return false;
    }
  }
  return true;
}

}  // namespace

extern "C" {

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return with_card([&](Card& card) { return begin_capture(card, stream, nullptr, {}, mode); });
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph,
                                          const cudaGraphNode_t* dependencies,
                                          const cudaGraphEdgeData* /*dependencyData*/,
                                          size_t numDependencies, cudaStreamCaptureMode mode) {
  return with_card([&](Card& card) {
    if (graph == nullptr) return cudaErrorInvalidValue;
    return begin_capture(card, stream, graph, {dependencies, dependencies + numDependencies}, mode);
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* pGraph) {
  return with_card([&](Card& card) {
    const CapturePoint& point = card.stream(stream).point;
    if (!point.is_active() || point.capture->origin != stream) return cudaErrorIllegalState;
    const cudaError_t status = point.capture->is_invalid     ? cudaErrorStreamCaptureInvalidated
                               : has_joined_all(card, point) ? cudaSuccess
                                                             : cudaErrorStreamCaptureUnjoined;
    if (pGraph != nullptr) *pGraph = status == cudaSuccess ? point.capture->graph : nullptr;
    point.capture->graph = nullptr;
    return status;
  });
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream,
                                     cudaStreamCaptureStatus* captureStatus_out,
                                     unsigned long long* id_out, cudaGraph_t* graph_out,
                                     const cudaGraphNode_t** dependencies_out,
                                     const cudaGraphEdgeData** edgeData_out,
                                     size_t* numDependencies_out) {
  return with_card([&](Card& card) {
    const CapturePoint& point = card.stream(stream).point;
    *captureStatus_out = cudaStreamCaptureStatusNone;
    if (!point.is_active()) return;
    *captureStatus_out = point.capture->is_invalid ? cudaStreamCaptureStatusInvalidated
                                                   : cudaStreamCaptureStatusActive;
    if (id_out != nullptr) *id_out = point.capture->id;
    if (graph_out != nullptr) *graph_out = point.capture->graph;
    if (dependencies_out != nullptr) *dependencies_out = point.last_nodes.data();
    if (edgeData_out != nullptr) *edgeData_out = nullptr;
    if (numDependencies_out != nullptr) *numDependencies_out = point.last_nodes.size();
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* pCaptureStatus) {
  return cudaStreamGetCaptureInfo(stream, pCaptureStatus, nullptr, nullptr, nullptr, nullptr,
                                  nullptr);
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* dependencies,
                                                const cudaGraphEdgeData* /*dependencyData*/,
                                                size_t numDependencies, unsigned flags) {
  return with_card([&](Card& card) {
    CapturePoint& point = card.stream(stream).point;
    if (!point.is_active()) return cudaErrorIllegalState;
    std::vector<cudaGraphNode_t> nodes(dependencies, dependencies + numDependencies);
    if (flags != cudaStreamSetCaptureDependencies) {
      nodes.insert(nodes.end(), point.last_nodes.begin(), point.last_nodes.end());
    }
    point.last_nodes = std::move(nodes);
    return cudaSuccess;
  });
}

cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle* pHandle_out,
                                             cudaGraph_t graph, unsigned defaultLaunchValue,
                                             unsigned flags) {
  return with_card([&](Card& card) {
    if (graph == nullptr) return cudaErrorInvalidValue;
    card.machine.conditions.push_back(0);
    *pHandle_out = card.machine.conditions.size();
    if (flags == cudaGraphCondAssignDefault && card.settings.runs_kernels) {
      graph->resets.push_back({*pHandle_out, defaultLaunchValue});
    }
    return cudaSuccess;
  });
}

cudaError_t cudaGraphAddNode(cudaGraphNode_t* pGraphNode, cudaGraph_t graph,
                             const cudaGraphNode_t* pDependencies,
                             const cudaGraphEdgeData* /*dependencyData*/, size_t numDependencies,
                             cudaGraphNodeParams* nodeParams) {
  cudaConditionalNodeParams& branch = nodeParams->conditional;
  if (nodeParams->type != cudaGraphNodeTypeConditional ||
      (branch.type != cudaGraphCondTypeIf && branch.type != cudaGraphCondTypeWhile)) {
    fail("cudaGraphAddNode knows only conditional nodes of the types if and while");
  }
  return with_card([&](Card& card) {
    const unsigned max_bodies = branch.type == cudaGraphCondTypeIf ? 2 : 1;
    if (graph == nullptr || branch.size == 0 || branch.size > max_bodies ||
        branch.handle - 1 >= card.machine.conditions.size()) {
      return cudaErrorInvalidValue;
    }
    cudaGraphNode_t node = graph->add({}, {pDependencies, pDependencies + numDependencies});
    for (unsigned i = 0; i < branch.size; ++i) {
      node->bodies.push_back(graph->bodies.emplace_back(std::make_unique<CUgraph_st>()).get());
    }
    branch.phGraph_out = node->bodies.data();
    node->conditional = branch;
    *pGraphNode = node;
    return cudaSuccess;
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return with_card([&](Card& card) { card.graphs.destroy(graph); });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* pGraphExec, cudaGraph_t graph,
                                 unsigned long long /*flags*/) {
  return with_card([&](Card& card) {
    ++card.counts.graphs_instantiated;
    *pGraphExec = card.ready_graphs.make();
    (*pGraphExec)->work =
        std::make_shared<Work>(instantiate(card.graphs[graph], card.machine.conditions));
  });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graphExec) {
  return with_card([&](Card& card) { card.ready_graphs.destroy(graphExec); });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graphExec, cudaStream_t stream) {
  return with_card([&](Card& card) {
    const CapturePoint& point = card.stream(stream).point;
    if (point.is_active()) return point.refuse(cudaErrorStreamCaptureUnsupported);
    ++card.counts.graph_launches;
    return card.submit(stream, [work = card.ready_graphs[graphExec].work] { (*work)(); });
  });
}

}  // extern "C"
}  // namespace kiln::emulator
