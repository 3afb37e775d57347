// What a picture shows: instances of meshes, ground planes, and the strokes of overlays.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "cook/asset.h"
#include "core/pose.h"
#include "io/image/image.h"

namespace kiln {

/// How one triangle is shaded.
struct Facet {
  std::array<Vec3f, 3> normals{};  ///< At the corners. They differ where the surface is smooth.
  std::uint8_t lines = 0;          ///< Bit k: a dark line is drawn along edge k.
  std::uint8_t open_edges = 0;     ///< Bit k: edge k has no neighbour.
  bool cut = false;                ///< A cut face, drawn paler than the outer surface.
};

struct RenderSphere {
  Vec3d center{};
  double radius = 0;
};

/// Which edges get a line.
enum class Lines { none, creases, between_faces, all };

/// A mesh that is ready for drawing.
struct RenderMesh {
  /// `cut` is empty, or has a flag for each triangle.
  RenderMesh(Mesh shape, Lines lines, std::span<const std::uint8_t> cut = {});

  /// Takes the materials and textures of the surface that belongs to the mesh.
  void set_materials(const Surface& source);

  /// The colour at barycentric `weights` in a triangle, if that has a material.
  std::optional<Color> base_color_at(std::int32_t triangle, const Vec3f& weights) const;

  Mesh geometry;
  std::vector<Facet> facets;          ///< One for each triangle.
  std::vector<Color> facet_colors;    ///< Empty, or they replace every other colour.
  std::vector<RenderSphere> spheres;  ///< If there are any, they are drawn in place of the mesh.
  Surface surface;
  std::vector<std::optional<Image>> textures;  ///< The surface's images, decoded.
};

struct RenderInstance {
  std::shared_ptr<const RenderMesh> mesh;
  Posed pose = Posed::identity();
  Color color{};
  std::int32_t segment = 0;    ///< Its id in a segmentation image.
  bool marks_defects = false;  ///< Open edges and the backs of triangles are drawn red.
  bool culls_back_faces =
      false;  ///< The backs of triangles are left out, so a room can be seen into.
};

/// An endless plane with a grid, seen only from the side of its normal.
struct GroundPlane {
  Vec3d point{};
  Vec3d normal{0, 0, 1};
  std::int32_t segment = 0;
};

/// A line of an overlay, or a dot if its ends are one point.
struct OverlayStroke {
  Vec3d from{};
  Vec3d to{};
  Color color{};
  float width = 1;           ///< In pixels of a picture 480 wide.
  float hidden_opacity = 1;  ///< Its opacity where a surface hides it.
};

struct RenderScene {
  std::vector<RenderInstance> instances;
  std::vector<GroundPlane> grounds;
  std::vector<OverlayStroke> strokes;
};

/// Colours for which nearby indices look different.
Color distinct_color(std::size_t index);

}  // namespace kiln
