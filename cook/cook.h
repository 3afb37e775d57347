// Triangle soup -> Asset.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cook/asset.h"
#include "cook/mass.h"
#include "cook/soup.h"

namespace kiln {

/// Applied in this order. Lengths after `unit` are in metres.
struct CookOptions {
  std::optional<double> unit;  ///< Metres per unit, in place of what the file declares.
  std::optional<UpAxis> up;    ///< In place of what the file declares.
  double scale = 1;
  std::optional<double> fit;  ///< The length of the bounding box's longest side.
  bool center = false;        ///< Moves the middle of the bounding box to the origin.
  Vec3d translate{};
  double weld = 1e-5;
  bool pieces = false;  ///< Closed pieces that touch are not welded to each other.
  bool solidify = false;
  int simplify = 0;            ///< The most triangles to keep; 0 keeps all.
  int hulls = 1;               ///< The most hulls to build.
  int hull_vertices = 64;      ///< The most vertices in a hull; 0 sets no limit.
  std::optional<double> tets;  ///< The size of a tetrahedron.
};

/// Edges of one faulty kind.
struct EdgeReport {
  std::int64_t count = 0;
  std::vector<std::array<Vec3f, 2>> ends;  ///< Of the first hundred, in the asset's frame.
};

/// What was mended, apart from merging identical vertices.
struct Repairs {
  std::int64_t welded = 0;        ///< Vertices moved onto another within the weld distance.
  std::int64_t degenerate = 0;    ///< Triangles removed, or flipped away, for having no area.
  std::int64_t duplicate = 0;     ///< Triangles.
  std::int64_t unreferenced = 0;  ///< Vertices.
  std::int64_t turned = 0;        ///< Triangles whose winding was reversed.
  bool solidified = false;        ///< `solidify` had to change the mesh.

  [[nodiscard]] bool any() const {
    return welded + degenerate + duplicate + unreferenced + turned > 0 || solidified;
  }
};

struct CookReport {
  std::int64_t input_vertices = 0;
  std::int64_t input_triangles = 0;
  double unit = 1;  ///< The metres per unit that were applied.
  UpAxis up = UpAxis::z;
  Repairs repairs;

  bool closed = false;
  bool has_volume = false;      ///< Closed, or made of closed parts that touch along edges.
  std::int32_t components = 0;  ///< Joined by vertices.
  std::int32_t cavities = 0;
  bool shells_overlap = false;  ///< Closed parts share volume, which `mass` counts twice.
  EdgeReport open_edges;
  EdgeReport nonmanifold_edges;
  MassProperties mass;  ///< Only the area holds without `has_volume`.
  Boundsf bounds{};
  double hull_volume = 0;  ///< Summed over the hulls.
  std::vector<std::string> warnings;
};

struct Cooked {
  Asset asset;
  CookReport report;
};

/// Throws InputError, with no location, for options out of range or a mesh that nothing is left of.
Cooked cook(Soup soup, const CookOptions& options = {});

/// Throws InputError for an option that is out of range.
void check_cook_options(const CookOptions& options);

/// Metres per unit, from a name such as "mm" or "in", or from a positive number. Throws InputError.
double parse_unit(std::string_view text);

/// From "x", "y" or "z". Throws InputError.
UpAxis parse_up_axis(std::string_view text);

}  // namespace kiln
