// What `cook` and `fracture` make. Metres, Z up, all in the asset's own frame.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "cook/mesh.h"
#include "core/matrix.h"

namespace kiln {

/// The vertices of one convex hull.
using Hull = std::vector<Vec3f>;

struct Texture {
  std::string name;
  std::string media_type;           ///< Such as "image/png".
  std::vector<std::uint8_t> bytes;  ///< The encoded image, as it came.
};

struct SurfaceMaterial {
  std::string name;
  std::array<float, 4> base_color{1, 1, 1, 1};  ///< Linear RGBA.
  float metallic = 0;
  float roughness = 1;
  std::int32_t base_color_texture = -1;  ///< Index into Surface::textures, or -1.
  std::int32_t normal_texture = -1;
};

/// How a mesh looks. Each array is empty, or has one entry for each triangle.
/// Values belong to corners, so seams survive the weld.
struct Surface {
  std::vector<std::array<std::array<float, 2>, 3>> uvs;  ///< v points up, as in OBJ.
  std::vector<std::array<Vec3f, 3>> normals;
  std::vector<std::int32_t> material;  ///< Index into `materials`, or -1.
  std::vector<SurfaceMaterial> materials;
  std::vector<Texture> textures;
};

/// A simulation mesh of positive tetrahedra, with the asset's vertices embedded in it.
struct TetMesh {
  std::vector<Vec3f> vertices;
  std::vector<std::array<std::int32_t, 4>> cells;
  std::vector<std::int32_t> embedding_cell;  ///< One for each vertex of the asset's mesh.
  std::vector<std::array<float, 4>> embedding_weights;
};

/// A piece of a fractured asset. Chunk 0 is the whole, and a parent comes before its children.
struct Chunk {
  std::int32_t parent = -1;
  std::int32_t depth = 0;
  bool support = false;  ///< Bonds join support chunks.
  double volume = 0;
  Vec3d centroid{};
  Mat3d inertia{};                     ///< About the centroid, at density 1 [m^5].
  Mesh mesh;                           ///< Closed.
  std::vector<std::uint8_t> interior;  ///< For each triangle: 1 on a cut face.
  /// For each triangle: the triangle of the asset's mesh that it is part of, or -1 on a cut face.
  std::vector<std::int32_t> source_triangle;
  std::vector<Hull> hulls;  ///< Leaves only. The hulls of different leaves do not overlap.
};

/// The face that two support chunks share.
struct Bond {
  std::array<std::int32_t, 2> chunks{};
  double area = 0;
  Vec3d normal{};  ///< From the first chunk to the second.
  Vec3d centroid{};
  Mat3d second_moment{};       ///< The integral of r r^T over the face, r from the centroid [m^4].
  std::vector<Vec3f> outline;  ///< The corners of the face's convex outline, in order.
};

struct Asset {
  Mesh mesh;
  /// For each triangle, the neighbour across each edge; -1 at an open or non-manifold edge.
  std::vector<std::array<std::int32_t, 3>> adjacency;
  Surface surface;
  std::vector<Hull> hulls;
  TetMesh tets;
  std::vector<Chunk> chunks;  ///< Empty unless fractured.
  std::vector<Bond> bonds;
};

}  // namespace kiln
