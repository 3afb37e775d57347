#include "io/mesh/gltf/nodes.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "core/pose.h"
#include "io/file/child_process.h"
#include "io/mesh/limits.h"

namespace kiln {
namespace {

AffineTransform from_gltf_matrix(const std::vector<double>& m) {
  return {{{m[0], m[4], m[8]}, {m[1], m[5], m[9]}, {m[2], m[6], m[10]}}, {m[12], m[13], m[14]}};
}

/// Entry `i` of lists of translations, rotations and scales, any of which may be empty.
AffineTransform from_gltf_trs(const std::vector<double>& t, const std::vector<double>& r,
                              const std::vector<double>& s, std::size_t i) {
  AffineTransform result;
  if (!t.empty()) result.offset = {t[3 * i], t[3 * i + 1], t[3 * i + 2]};
  if (!r.empty()) {
    const Quatd q{r[4 * i], r[4 * i + 1], r[4 * i + 2], r[4 * i + 3]};
    if (dot(q, q) != 0) result.linear = to_matrix(normalized(q));
  }
  if (!s.empty())
    result.linear = result.linear * Mat3d::diagonal({s[3 * i], s[3 * i + 1], s[3 * i + 2]});
  return result;
}

std::vector<int> gltf_root_nodes(const GltfModel& model) {
  const std::size_t scene = std::max(model.defaultScene, 0);
  if (scene < model.scenes.size() && !model.scenes[scene].nodes.empty())
    return model.scenes[scene].nodes;
  std::set<int> children;
  for (const tinygltf::Node& node : model.nodes)
    children.insert(node.children.begin(), node.children.end());
  std::vector<int> roots;
  for (int node = 0; node < std::ssize(model.nodes); ++node) {
    if (!children.contains(node)) roots.push_back(node);
  }
  return roots;
}

struct PlacedGltfNode {
  int node;
  AffineTransform transform;  ///< From its frame to the scene's.
  std::size_t depth;
};

/// Depth first. A node with several parents comes once under each.
std::vector<PlacedGltfNode> place_gltf_nodes(const GltfModel& model,
                                             const std::vector<int>& roots) {
  std::vector<PlacedGltfNode> placed;
  std::vector<PlacedGltfNode> pending;
  for (const int root : std::views::reverse(roots)) pending.push_back({root, {}, 0});
  while (!pending.empty()) {
    auto [index, transform, depth] = pending.back();
    pending.pop_back();
    const tinygltf::Node& node = model.at(model.nodes, index, "node");
    if (depth >= model.nodes.size()) model.fail("a node is among its own children");
    transform = transform * (node.matrix.empty()
                                 ? from_gltf_trs(node.translation, node.rotation, node.scale, 0)
                                 : from_gltf_matrix(node.matrix));
    placed.push_back({index, transform, depth});
    for (const int child : std::views::reverse(node.children))
      pending.push_back({child, transform, depth + 1});
    check_mesh_limit(model.path, std::ssize(placed) + std::ssize(pending), max_placed_nodes,
                     "placed nodes");
  }
  return placed;
}

/// The transforms of EXT_mesh_gpu_instancing within their node. `total` counts those of all nodes.
std::vector<AffineTransform> gltf_gpu_instances(const tinygltf::Node& node, const GltfModel& model,
                                                GltfData& data, std::int64_t& total) {
  const tinygltf::Value& attributes =
      gltf_member(gltf_extension(node.extensions, "EXT_mesh_gpu_instancing"), "attributes");
  std::size_t count = 0;
  const auto read = [&](const char* name, std::size_t width) {
    const int index = gltf_integer(attributes, name, -1);
    if (index < 0) return std::vector<double>();
    const std::size_t given = model.at(model.accessors, index, "accessor").count;
    if (count != 0 && given != count) model.fail("the lists of instances differ in length");
    count = given;
    check_mesh_limit(model.path, total + static_cast<std::int64_t>(count), max_gpu_instances,
                     "instances");
    return data.accessor(index, width);
  };
  const std::vector<double> translations = read("TRANSLATION", 3);
  const std::vector<double> rotations = read("ROTATION", 4);
  const std::vector<double> scales = read("SCALE", 3);
  total += static_cast<std::int64_t>(count);
  allow_child_input(count * sizeof(AffineTransform));
  std::vector<AffineTransform> instances(std::max<std::size_t>(count, 1));
  for (std::size_t i = 0; i < count; ++i)
    instances[i] = from_gltf_trs(translations, rotations, scales, i);
  return instances;
}

/// A skinned mesh ignores its own node: its bind pose is carried by the first joint. Nothing if
/// that joint is not in the scene.
std::optional<AffineTransform> gltf_bind_pose(const tinygltf::Skin& skin,
                                              const std::map<int, const AffineTransform*>& nodes,
                                              GltfData& data) {
  const auto joint = skin.joints.empty() ? nodes.end() : nodes.find(skin.joints[0]);
  if (joint == nodes.end()) return std::nullopt;
  if (skin.inverseBindMatrices < 0) return *joint->second;
  std::vector<double> matrices = data.accessor(skin.inverseBindMatrices, 16);
  matrices.resize(16);
  return *joint->second * from_gltf_matrix(matrices);
}

}  // namespace

std::vector<PlacedGltfMesh> place_gltf_meshes(const GltfModel& model, GltfData& data) {
  std::vector<PlacedGltfMesh> meshes;
  if (std::ranges::all_of(model.nodes, [](const tinygltf::Node& node) { return node.mesh < 0; })) {
    for (int mesh = 0; mesh < std::ssize(model.meshes); ++mesh) meshes.push_back({mesh, {}});
    return meshes;
  }
  const std::vector<PlacedGltfNode> nodes = place_gltf_nodes(model, gltf_root_nodes(model));
  std::map<int, const AffineTransform*> transforms;
  for (const PlacedGltfNode& placed : nodes) transforms.emplace(placed.node, &placed.transform);
  std::int64_t instances = 0;
  for (const PlacedGltfNode& placed : nodes) {
    const tinygltf::Node& node = model.nodes[placed.node];
    if (node.mesh < 0) continue;
    if (node.skin >= 0) {
      if (const auto pose =
              gltf_bind_pose(model.at(model.skins, node.skin, "skin"), transforms, data)) {
        meshes.push_back({node.mesh, *pose});
        continue;
      }
    }
    for (const AffineTransform& instance : gltf_gpu_instances(node, model, data, instances))
      meshes.push_back({node.mesh, placed.transform * instance});
  }
  return meshes;
}

}  // namespace kiln
