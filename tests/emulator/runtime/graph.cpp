#include "tests/emulator/runtime/graph.h"

#include <queue>

#include "tests/emulator/machine/failure.h"

cudaGraphNode_t CUgraph_st::add(kiln::emulator::Work work,
                                std::vector<cudaGraphNode_t> dependencies) {
  for (cudaGraphNode_t earlier : dependencies) {
    if (earlier->index >= nodes.size() || nodes[earlier->index].get() != earlier) {
      kiln::emulator::fail("a node depends on one of another graph");
    }
  }
  auto node = std::make_unique<CUgraphNode_st>();
  node->work = std::move(work);
  node->dependencies = std::move(dependencies);
  node->index = nodes.size();
  return nodes.emplace_back(std::move(node)).get();
}

namespace kiln::emulator {
namespace {

std::vector<std::size_t> order_of_running(const CUgraph_st& graph) {
  std::vector<std::vector<std::size_t>> followers(graph.nodes.size());
  std::vector<std::size_t> awaited, order;
  std::priority_queue<std::size_t> ready;
  for (const auto& node : graph.nodes) {
    for (cudaGraphNode_t earlier : node->dependencies) {
      followers[earlier->index].push_back(node->index);
    }
    awaited.push_back(node->dependencies.size());
    if (node->dependencies.empty()) ready.push(node->index);
  }
  while (!ready.empty()) {
    order.push_back(ready.top());
    ready.pop();
    for (const std::size_t follower : followers[order.back()]) {
      if (--awaited[follower] == 0) ready.push(follower);
    }
  }
  return order;
}

using Resets = std::vector<CUgraph_st::Reset>;

Work sequence(const CUgraph_st& graph, std::vector<std::uint32_t>& conditions, Resets& resets) {
  resets.insert(resets.end(), graph.resets.begin(), graph.resets.end());
  std::vector<Work> steps;
  for (const std::size_t index : order_of_running(graph)) {
    const CUgraphNode_st& node = *graph.nodes[index];
    if (node.work) {
      steps.push_back(node.work);
      continue;
    }
    std::vector<Work> bodies;
    bodies.reserve(node.bodies.size());
    for (cudaGraph_t body : node.bodies) bodies.push_back(sequence(*body, conditions, resets));
    steps.emplace_back([&conditions, branch = node.conditional, bodies = std::move(bodies)] {
      const auto holds = [&] { return conditions[branch.handle - 1] != 0; };
      if (branch.type == cudaGraphCondTypeWhile) {
        while (holds()) bodies[0]();
      } else if (const std::size_t taken = holds() ? 0 : 1; taken < bodies.size()) {
        bodies[taken]();
      }
    });
  }
  return [steps = std::move(steps)] {
    for (const Work& step : steps) step();
  };
}

}  // namespace

Work instantiate(const CUgraph_st& graph, std::vector<std::uint32_t>& conditions) {
  Resets resets;
  Work all = sequence(graph, conditions, resets);
  return [&conditions, resets = std::move(resets), all = std::move(all)] {
    for (const auto& [handle, value] : resets) conditions[handle - 1] = value;
    all();
  };
}

}  // namespace kiln::emulator
