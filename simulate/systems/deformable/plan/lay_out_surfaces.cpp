#include "simulate/systems/deformable/plan/lay_out_surfaces.h"

#include <algorithm>
#include <tuple>

#include "cook/spatial_order.h"

namespace kiln::deformable {
namespace {

/// Orders primitives for the BVH by recursive splits along the longest axis, at the indices where
/// its nodes divide them. A surface keeps its neighbours as it deforms, so refitting is enough.
void order_for_bvh(const DeformableModel& model, std::span<Primitive> primitives,
                   std::size_t first) {
  const auto center = [&](const Primitive& primitive) {
    const auto at = [&](int k) { return to_double(model.rest[primitive.points[k]].vector); };
    return primitive.points[2] < 0 ? (at(0) + at(1)) / 2 : (at(0) + at(1) + at(2)) / 3;
  };
  order_by_place(primitives, first, block_lanes, center, [](const Primitive& p) {
    return std::tuple(p.points[0], p.points[1], p.points[2]);
  });
}

std::vector<Primitive> surface_primitives(const RestMesh& rest_mesh, std::int32_t owner,
                                          std::int32_t first, bool edges) {
  std::vector<Triangle> corners;
  for (const Triangle& triangle : rest_mesh.surface) {
    if (!edges) corners.push_back(triangle);
    for (int k = 0; edges && k < 3; ++k) {
      const auto [low, high] = std::minmax(triangle[k], triangle[(k + 1) % 3]);
      corners.push_back({low, high, -1});
    }
  }
  std::ranges::sort(corners);
  corners.erase(std::unique(corners.begin(), corners.end()), corners.end());
  std::vector<Primitive> primitives;
  primitives.reserve(corners.size());
  for (const auto& [a, b, c] : corners) {
    primitives.push_back({{first + a, first + b, c < 0 ? c : first + c}, owner});
  }
  return primitives;
}

PrimitiveBvh add_primitives(std::span<const DeformablePlan> plans, DeformableModel& model,
                            bool edges) {
  PrimitiveBvh tree{.primitives = {static_cast<std::int32_t>(model.primitives.size()), 0}};
  for (std::int32_t owner = 0; owner < std::ssize(plans); ++owner) {
    std::vector<Primitive> own =
        surface_primitives(*plans[owner].rest_mesh, owner, model.all[owner].points.first, edges);
    order_for_bvh(model, own, static_cast<std::size_t>(tree.primitives.count));
    model.primitives.insert(model.primitives.end(), own.begin(), own.end());
    tree.primitives.count += static_cast<std::int32_t>(own.size());
  }
  for (std::int32_t nodes = tree.primitives.count; nodes > 1 || (nodes == 1 && tree.levels == 0);) {
    nodes = (nodes + block_lanes - 1) / block_lanes;
    tree.level[tree.levels++] = {model.sizes.bvh_nodes, nodes};
    model.sizes.bvh_nodes += nodes;
  }
  return tree;
}

}  // namespace

void lay_out_surfaces(std::span<const DeformablePlan> plans, DeformableModel& model) {
  constexpr std::int32_t pairs_for_a_primitive = 16;
  constexpr std::int32_t pairs_for_a_particle = 4;
  DeformableSizes& n = model.sizes;
  for (std::size_t owner = 0; owner < plans.size(); ++owner) {
    const RestMesh& rest_mesh = *plans[owner].rest_mesh;
    Deformable& own = model.all[owner];
    if (!rest_mesh.embedded.empty()) {
      own.points = {static_cast<std::int32_t>(model.rest.size()),
                    static_cast<std::int32_t>(rest_mesh.embedded.size())};
    }
    for (const Vec3f& point : rest_mesh.embedded) model.rest.push_back({point, 0});
    for (Embedding embedding : rest_mesh.embeddings) {
      for (std::int32_t& node : embedding.nodes) node += own.nodes.first;
      model.embeddings.push_back(embedding);
    }
    model.collidable.resize(model.rest.size());
    if (is_particles(own.method))
      std::fill_n(model.collidable.begin() + own.nodes.first, own.nodes.count, 1);
    for (const Triangle& triangle : rest_mesh.surface) {
      for (const std::int32_t point : triangle) model.collidable[own.points.first + point] = 1;
    }
  }
  n.points = static_cast<std::int32_t>(model.rest.size());
  n.triangles = add_primitives(plans, model, false);
  n.edges = add_primitives(plans, model, true);
  if (model.primitives.empty() || (n.count == 1 && !model.all[0].self_collides)) return;
  const std::int32_t primitives = static_cast<std::int32_t>(model.primitives.size()) + 64;
  n.pairs = pairs_for_a_primitive * (primitives + n.points - n.particles.count) +
            pairs_for_a_particle * n.particles.count;
  n.pair_batches = primitives / 8;
}

}  // namespace kiln::deformable
