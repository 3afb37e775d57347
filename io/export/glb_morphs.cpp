#include "io/export/glb_morphs.h"

#include <algorithm>
#include <utility>

namespace kiln {
namespace {

constexpr int octahedron_corners = 6;

/// Corner 2k lies on the positive side of axis k, and 2k + 1 on the negative.
std::vector<Triangle> octahedra_triangles(std::size_t count) {
  std::vector<Triangle> triangles;
  for (std::size_t particle = 0; particle < count; ++particle) {
    const auto first = static_cast<std::int32_t>(particle * octahedron_corners);
    for (int face = 0; face < 8; ++face) {
      Triangle& triangle = triangles.emplace_back(
          Triangle{first + (face & 1), first + 2 + (face >> 1 & 1), first + 4 + (face >> 2)});
      if (((face ^ face >> 1 ^ face >> 2) & 1) != 0) std::swap(triangle[0], triangle[1]);
    }
  }
  return triangles;
}

/// A point with no position stays where it was in `held`, so it does not fly in from the origin.
std::vector<Vec3f> morph_vertices(const RecordedDeformable& deformable,
                                  const NodePositions& positions, std::vector<Vec3f>& held) {
  constexpr float reach = 1.4646F;  // pi^(1/3) radii give an octahedron the sphere's volume.
  std::vector<Vec3f> vertices;
  for (std::size_t i = 0; i < positions.size(); ++i) {
    if (positions[i]) held[i] = to_y_up(*positions[i]);
    if (!deformable.is_particles()) vertices.push_back(held[i]);
    for (int corner = 0; deformable.is_particles() && corner < octahedron_corners; ++corner) {
      const float side = corner % 2 == 0 ? reach : -reach;
      vertices.emplace_back(held[i])[corner / 2] +=
          positions[i] ? side * deformable.particle_radius : 0;
    }
  }
  return vertices;
}

std::vector<Vec3f> first_known_positions(std::span<const NodePositions> frames) {
  std::vector<Vec3f> known(frames[0].size());
  for (std::size_t frame = frames.size(); frame-- > 0;) {
    for (std::size_t i = 0; i < known.size(); ++i) {
      if (frames[frame][i]) known[i] = to_y_up(*frames[frame][i]);
    }
  }
  return known;
}

std::vector<Vec3f> smooth_vertex_normals(const Mesh& mesh) {
  std::vector<Vec3d> sums(mesh.vertices.size());
  for (const auto& [a, b, c] : mesh.triangles) {
    const Vec3d normal = cross(to_double(mesh.vertices[b] - mesh.vertices[a]),
                               to_double(mesh.vertices[c] - mesh.vertices[a]));
    for (const std::int32_t corner : {a, b, c}) sums[corner] += normal;
  }
  std::vector<Vec3f> normals(sums.size());
  std::ranges::transform(sums, normals.begin(), [](const Vec3d& sum) {
    return length_squared(sum) > 0 ? to_float(normalized(sum)) : Vec3f{0, 1, 0};
  });
  return normals;
}

/// A target holds the change from the first frame, and the first frame the values themselves.
std::size_t add_change(GltfBuilder& gltf, std::vector<Vec3f> values, std::vector<Vec3f>& first) {
  if (first.empty()) return gltf.add_vectors(first = std::move(values));
  for (std::size_t i = 0; i < values.size(); ++i) values[i] -= first[i];
  return gltf.add_vectors(values);
}

}  // namespace

std::size_t morph_bytes(const RecordedDeformable& deformable, std::size_t points) {
  const std::size_t vertices = deformable.is_particles() ? octahedron_corners * points : points;
  return vertices * sizeof(Vec3f) * (deformable.is_smooth ? 2 : 1);
}

std::optional<std::size_t> add_morphing_mesh(GltfBuilder& gltf,
                                             const RecordedDeformable& deformable,
                                             std::span<const NodePositions> frames) {
  Mesh mesh{.triangles = deformable.is_particles() ? octahedra_triangles(frames[0].size())
                                                   : deformable.triangles};
  if (mesh.triangles.empty()) return std::nullopt;
  const Color& color = deformable.base_color;
  const std::size_t material = gltf.add_materials(
      {.materials = {{.name = deformable.name, .base_color = {color.x, color.y, color.z, 1}}}});
  gltf.item("materials", material)["doubleSided"] = true;
  GltfJson primitive = {{"indices", gltf.add_indices(bytes_of(mesh.triangles))},
                        {"material", material}};

  std::vector<Vec3f> held = first_known_positions(frames);
  std::vector<Vec3f> first_vertices;
  std::vector<Vec3f> first_normals;
  for (std::size_t frame = 0; frame < frames.size(); ++frame) {
    mesh.vertices = morph_vertices(deformable, frames[frame], held);
    GltfJson& shape = frame == 0 ? primitive["attributes"] : primitive["targets"][frame - 1];
    shape["POSITION"] = add_change(gltf, mesh.vertices, first_vertices);
    // A viewer shades a mesh without normals flat, which keeps its creases sharp.
    if (deformable.is_smooth)
      shape["NORMAL"] = add_change(gltf, smooth_vertex_normals(mesh), first_normals);
  }
  return gltf.add("meshes",
                  {{"name", deformable.name}, {"primitives", GltfJson::array({primitive})}});
}

std::size_t add_morph_weights(GltfBuilder& gltf, std::size_t frames) {
  const std::size_t targets = frames - 1;
  std::vector<float> weights(frames * targets);
  for (std::size_t target = 0; target < targets; ++target)
    weights[(target + 1) * targets + target] = 1;
  return gltf.add_floats(bytes_of(weights), 1);
}

}  // namespace kiln
