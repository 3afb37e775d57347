#include "cook/adjacency.h"

#include <gtest/gtest.h>

#include "tests/cook/block_solids.h"

namespace kiln {
namespace {

TEST(Adjacency, NeighboursMeetAcrossTheirEdge) {
  const std::vector<Triangle> quad = {{0, 1, 2}, {0, 2, 3}};
  EXPECT_EQ(build_adjacency(quad), (Adjacency{{-1, -1, 1}, {0, -1, -1}}));
  EXPECT_FALSE(is_closed(quad));
  EXPECT_TRUE(is_closed(ring_solid(0.3, 7, 5).triangles));
}

TEST(Adjacency, CubesThatShareAnEdgeBoundAVolumeButAreNotClosed) {
  const Mesh mesh = block_solid({2, 2, 1}, [](int x, int y, int) { return x == y; });
  const EdgeFaults faults = find_edge_faults(mesh.triangles, edge_rings(mesh.triangles));
  EXPECT_EQ(faults.nonmanifold.size(), 1U);
  EXPECT_TRUE(faults.open.empty());
  EXPECT_TRUE(faults.balanced);
  EXPECT_EQ(components_by_edge(build_adjacency(mesh.triangles)).count, 2);
  EXPECT_EQ(components_by_vertex(mesh.triangles).count, 1);
}

}  // namespace
}  // namespace kiln
