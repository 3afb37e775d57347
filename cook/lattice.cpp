#include "cook/lattice.h"

#include <functional>

#include "core/threads.h"

namespace kiln {
namespace {

/// The flag of all nodes in a box, if they surely share one. For a single point it must answer.
using BoxVerdict = std::function<std::optional<bool>(const Boundsd&)>;

void flag_lattice_block(const Lattice& lattice, const NodeIndex& low, std::int32_t side,
                        const BoxVerdict& verdict, NodeFlags& flags) {
  const NodeIndex high = min(low + NodeIndex{side, side, side}, lattice.nodes) - NodeIndex{1, 1, 1};
  if (min_component(high - low) < 0) return;
  if (const auto flag = verdict({lattice.position(low), lattice.position(high)})) {
    for (std::int32_t z = low.z; z <= high.z; ++z) {
      for (std::int32_t y = low.y; y <= high.y; ++y) {
        for (std::int32_t x = low.x; x <= high.x; ++x) flags[lattice.number({x, y, z})] = *flag;
      }
    }
    return;
  }
  for (int part = 0; part < 8; ++part) {
    const NodeIndex step{part & 1, part >> 1 & 1, part >> 2};
    flag_lattice_block(lattice, low + step * (side / 2), side / 2, verdict, flags);
  }
}

/// Halves blocks until each has a verdict, so that the work grows with area and not with volume.
NodeFlags flag_lattice(const Lattice& lattice, const BoxVerdict& verdict) {
  constexpr std::int32_t side = 16;
  const Lattice blocks{.nodes = (lattice.nodes - NodeIndex{1, 1, 1}) / side + NodeIndex{1, 1, 1}};
  NodeFlags flags(lattice.count());
  parallel_for(blocks.count(), [&](std::size_t block) {
    flag_lattice_block(lattice, blocks.node(static_cast<std::int32_t>(block)) * side, side, verdict,
                       flags);
  });
  return flags;
}

}  // namespace

NodeFlags nodes_inside(const Lattice& lattice, const TriangleTree& mesh) {
  return flag_lattice(lattice, [&](const Boundsd& box) -> std::optional<bool> {
    const double radius = length(box.size()) / 2;
    if (radius > 0 && mesh.nearest(box.center(), 1.001 * radius)) return std::nullopt;
    const double winding = mesh.winding_number(box.center());
    const bool inside = winding > 0.5;
    // Away from triangles the winding number is smooth, and passes a half only near a hole.
    if (radius == 0 || abs(winding - 0.5) > 0.47) return inside;
    if (radius < length(lattice.spacing)) return std::nullopt;
    for (int corner = 0; corner < 8; ++corner) {
      const Vec3d step = to_double(NodeIndex{corner & 1, corner >> 1 & 1, corner >> 2});
      const double excess = mesh.winding_number(box.low + scaled(box.size(), step)) - 0.5;
      if ((inside ? excess : -excess) < 0.1) return std::nullopt;
    }
    return inside;
  });
}

NodeFlags nodes_near(const Lattice& lattice, const TriangleTree& mesh, double reach) {
  return flag_lattice(lattice, [&](const Boundsd& box) -> std::optional<bool> {
    const double radius = length(box.size()) / 2;
    if (!mesh.nearest(box.center(), reach + radius)) return false;
    if (radius == 0) return true;
    return std::nullopt;
  });
}

}  // namespace kiln
