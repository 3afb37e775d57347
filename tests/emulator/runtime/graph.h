#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <memory>
#include <vector>

namespace kiln::emulator {

using Work = std::function<void()>;

}  // namespace kiln::emulator

struct CUgraphNode_st {
  kiln::emulator::Work work;  ///< Empty in a conditional node.
  std::vector<cudaGraphNode_t> dependencies;
  std::size_t index = 0;
  cudaConditionalNodeParams conditional{};
  std::vector<cudaGraph_t> bodies;
};

struct CUgraph_st {
  struct Reset {
    cudaGraphConditionalHandle handle;
    unsigned value;
  };

  std::vector<std::unique_ptr<CUgraphNode_st>> nodes;
  std::vector<std::unique_ptr<CUgraph_st>> bodies;  ///< Of its conditional nodes.
  std::vector<Reset> resets;                        ///< What each launch starts with.

  cudaGraphNode_t add(kiln::emulator::Work work, std::vector<cudaGraphNode_t> dependencies);
};

struct CUgraphExec_st {
  std::shared_ptr<const kiln::emulator::Work> work;
};

namespace kiln::emulator {

/// Work that no longer needs the graph. Of the nodes that are ready it runs the newest, so that a
/// missing dependency changes the result.
Work instantiate(const CUgraph_st& graph, std::vector<std::uint32_t>& conditions);

}  // namespace kiln::emulator
