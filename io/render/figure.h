// What a picture shows: figures, which are meshes made ready for drawing, placed on a stage.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "cook/asset.h"
#include "core/pose.h"
#include "io/render/image.h"

namespace kiln {

struct Facet {
  std::array<Vec3f, 3> normals{};  ///< At the corners. They differ where the surface is smooth.
  std::uint8_t lines = 0;          ///< Bit k: a dark line is drawn along edge k.
  std::uint8_t open_edges = 0;     ///< Bit k: edge k has no neighbour.
  bool cut = false;                ///< Drawn paler than the outer surface.
};

struct Ball {
  Vec3d center{};
  double radius = 0;
};

/// Which edges get a line.
enum class Lines { none, creases, between_faces, all };

struct Figure {
  /// `cut` is empty, or has a flag for each triangle.
  Figure(Mesh shape, Lines lines, std::span<const std::uint8_t> cut = {});

  /// Takes the materials and textures of the surface that belongs to the mesh.
  void paint(const Surface& look);

  /// The colour at barycentric `weights` in a triangle, if that has a material.
  std::optional<Color> paint_at(std::int32_t triangle, const Vec3f& weights) const;

  Mesh mesh;
  std::vector<Facet> facets;        ///< One for each triangle.
  std::vector<Color> facet_colors;  ///< Empty, or they replace every other colour.
  std::vector<Ball> balls;          ///< If there are any, they are drawn in place of the mesh.
  Surface surface;
  std::vector<std::optional<Image>> textures;  ///< Those of `surface`, decoded.
};

struct PlacedFigure {
  std::shared_ptr<const Figure> figure;
  Posed pose = Posed::identity();
  Color color{};
  std::int32_t segment = 0;   ///< Its number in a segmentation image.
  bool marks_faults = false;  ///< Open edges and the backs of triangles are drawn red.
  bool cutaway = false;       ///< The backs of triangles are left out, so a room can be seen into.
};

/// An endless plane with a grid, seen only from the side of its normal.
struct Ground {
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
  float hidden_opacity = 1;  ///< Where it lies behind a surface.
};

struct Stage {
  std::vector<PlacedFigure> figures;
  std::vector<Ground> grounds;
  std::vector<OverlayStroke> strokes;
};

/// Colours for which nearby indices look different.
Color distinct_color(std::size_t index);

}  // namespace kiln
