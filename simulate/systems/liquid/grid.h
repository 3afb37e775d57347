// A sparse staggered grid whose cells solids may cut. It is made anew in each sub-step.
//
// A cell is two spacings wide, and has eight *points*, a spacing apart. The points that see each
// other form a *node*, which has one pressure. So a thin wall leaves a node on each of its sides.
// Nodes meet in *faces*, which hold the velocity across them, and meet solids in *patches*.
//
// Lengths are in cells. A *side* is twice an axis, plus 1 for the high end.
#pragma once

#include <array>
#include <vector>

#include "core/lanes.h"
#include "simulate/systems/liquid/arrays.h"

namespace kiln::liquid {

using Index3 = Vec3<std::int32_t>;
using Float4 = Floats<4>;

inline Float4 float4(float a, float b, float c, float d) { return Float4::Native{a, b, c, d}; }

inline float sign_of_side(int side) { return side % 2 == 0 ? -1.0F : 1.0F; }

inline Vec3d direction_of(int side) {
  Vec3d direction{};
  direction[side / 2] = sign_of_side(side);
  return direction;
}

/// From its cell's centre. Bit a of a point's number is its half along axis a.
inline Vec3f point_offset(int point) {
  const auto along = [&](int axis) { return (point >> axis & 1) != 0 ? 0.25F : -0.25F; };
  return {along(0), along(1), along(2)};
}

/// 4 x 4 x 4 cells.
struct CellBlock {
  Index3 at;
  std::uint64_t cells;    ///< A bit for each that is in use.
  std::uint64_t filters;  ///< Those of the particles in and beside it.
  double travel;          ///< The farthest that one of its particles moves in this sub-step [m].
  Range solids;           ///< In Grid::block_solids. Facets come last.
  std::array<std::int32_t, 64> numbers;  ///< In Grid::cells, or -1.
};

struct Cell {
  Index3 at;
  std::int32_t block;
  std::array<std::int32_t, 6> next;  ///< By side, or -1.
  std::int32_t cut = -1;             ///< In Grid::cuts, if a surface is near.
  std::int32_t buried_in = -1;       ///< A solid that holds all its points.
  std::int32_t node = -1;            ///< Unless it is cut or buried.
};

/// A point, and the box of open space that it stands for.
struct Point {
  struct Side {
    float extent = 0.25F;
    std::int32_t solid = -1;  ///< What lies between it and the next point.
    float clearance = 0;      ///< From the plane of that surface.
    Vec3f normal{};           ///< Towards the point.
  };

  float volume() const { return widths.x * widths.y * widths.z; }

  std::array<Side, 6> sides;
  Vec3f widths{0.5F, 0.5F, 0.5F};
  Vec3f shift{};                ///< To the middle of its box.
  bool is_plain = true;         ///< No side has a solid.
  std::int32_t closed_by = -1;  ///< A solid that it is in, or too near to.
  std::int32_t node = -1;
};

using CutCell = std::array<Point, 8>;

struct Node {
  std::array<std::int32_t, 6> next;   ///< By side. Where there is none, itself.
  std::array<std::int32_t, 6> faces;  ///< The largest on each side.
  std::array<float, 6> reach;         ///< Where those lie from its centre: -0.5 and 0.5, or a wall.
  Index3 at;
  std::int32_t cell;
  float volume;
  bool has_patches;
};

/// What the particles make of a node.
struct Content {
  float fill;      ///< The share of the open space near it that they take.
  float depth;     ///< Of `centroid`, below the surface.
  Vec3f centroid;  ///< Of that space, from the centre.
  float density, viscosity, cohesion;
  std::int32_t unknown;  ///< Its place in the pressure solve, or -1 if it is dry.
  float pressure;        ///< At the centre [Pa].

  bool is_wet() const { return unknown >= 0; }
};

struct Face {
  std::array<std::int32_t, 2> nodes;  ///< Low and high, or -1.
  std::int32_t axis;
  float area;               ///< 0 where a solid closes it.
  std::int32_t patch = -1;  ///< The largest of those that close it.
};

/// The flow across a face, along its axis.
struct Flow {
  double velocity;   ///< [m/s]
  double ballistic;  ///< The velocity if only gravity acted [m/s].
  float shift;       ///< The displacement that keeps the volume [cells].
  float volume;      ///< Of the particles that it has gathered from.
  float density;
  float loose_mass;  ///< Of those particles that had no pressure, over the volume of a cell.
  float mobility;    ///< 1 / (density x length) between its two pressures, or 0 if it has none.
  /// What the surface adds to the pressure of its low end over that of its high end [Pa].
  float jump;
};

struct Patch {
  std::int32_t node, solid, side;
  float area;
  Vec3f centroid;  ///< From the node's centre.
  Vec3f normal;    ///< Of the true surface, into the liquid.
};

/// A particle that takes part in a sub-step.
struct Marker {
  std::int32_t particle, set;
  std::int32_t block;
  std::int32_t node;  ///< -1 if it is lone, or shut in a solid.
  Index3 at;          ///< Its cell.
  Vec3f offset;       ///< From the centre of that cell, and then of its node.
  bool is_driven;     ///< By its emitter.
  bool is_wet, is_lone;
  Vec3d start;  ///< Where it last met the solids [m].
};

class BlockTable {
 public:
  void clear(std::vector<CellBlock>& blocks);
  /// -1 if there is none.
  std::int32_t find(const std::vector<CellBlock>& blocks, const Index3& at) const;
  std::int32_t find_or_add(std::vector<CellBlock>& blocks, const Index3& at);

 private:
  std::size_t slot_for(const std::vector<CellBlock>& blocks, const Index3& at) const;

  std::vector<std::int32_t> slots_;
};

struct Grid {
  /// -1 if the cell is not in use.
  std::int32_t find_cell(const Index3& at) const;

  BlockTable table;
  std::vector<CellBlock> blocks;
  std::vector<std::int32_t> block_solids;
  std::vector<Cell> cells;
  std::vector<CutCell> cuts;
  std::vector<Node> nodes;
  std::vector<Content> contents;  ///< [nodes]
  std::vector<Face> faces;
  std::vector<Flow> flows;  ///< [faces]
  std::vector<Patch> patches;
  std::vector<Float4> node_sums, capacities;  ///< [nodes]. Trilinear sums.
  std::vector<Float4> face_values;            ///< [faces]. What particles add to, and then read.
};

/// The mean of the velocities on a node's faces [m/s].
inline Vec3d mean_velocity(const Grid& grid, const Node& node) {
  const auto along = [&](int axis) {
    return (grid.flows[node.faces[2 * axis]].velocity +
            grid.flows[node.faces[2 * axis + 1]].velocity) /
           2;
  };
  return {along(0), along(1), along(2)};
}

/// The eight nodes around a place, and their trilinear weights. A node stands in for a neighbour
/// that it cannot see, as its mirror image would.
struct Stencil {
  /// A gradient reads all its faces, so each must have gathered something.
  static constexpr float least_share = 1e-5F;

  KILN_INLINE Stencil(const Grid& grid, std::int32_t home, const Vec3f& offset) {
    const float along[3] = {offset.x, offset.y, offset.z};
    nodes[0] = home;
    KILN_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int side = 2 * axis + (along[axis] > 0 ? 1 : 0);
      shares[axis] = clamp(abs(along[axis]), least_share, 1 - least_share);
      signs[axis] = sign_of_side(side);
      KILN_UNROLL
      for (int k = 0; k < 1 << axis; ++k) nodes[k + (1 << axis)] = grid.nodes[nodes[k]].next[side];
    }
  }

  float share(int axis, int far) const { return far != 0 ? shares[axis] : 1 - shares[axis]; }
  float weight(int k) const { return share(0, k & 1) * share(1, k & 2) * share(2, k & 4); }

  std::int32_t nodes[8];
  float shares[3], signs[3];
};

}  // namespace kiln::liquid
