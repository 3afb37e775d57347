// One episode's cloths, solids and rods: their elements and materials, at their true scale.
//
// A *block* is three unknowns: a node's position, or the rotation of a rod's segment. A deformable
// numbers its blocks from 0, nodes first.
#pragma once

#include <memory>
#include <vector>

#include "core/symmetric.h"
#include "simulate/systems/elastic/model/surface.h"

namespace kiln::elastic {

struct Edge {
  std::int32_t nodes[2];
  double length;         ///< [m]
  double stiffness;      ///< Tension for a unit of small strain [N].
  double buckling_load;  ///< The most compression that it bears [N].
  double tearing_load;   ///< [N]
  double bending_bound;  ///< Stands in for the hinges' stiffness in the matrix, if need be [N/m].
};

/// Two triangles on the edge from node 0 to node 1.
struct Hinge {
  std::int32_t nodes[4];
  double stiffness;     ///< [N m]
  double cosine, sine;  ///< Of the dihedral angle at rest.
  double least_square;  ///< A lower clamp on the square of twice a triangle's area [m^4].
};

/// A triangle of constant strain. Its edge k runs from corner k to the next.
struct Membrane {
  std::array<std::int32_t, 3> nodes, edges;
  Mat3d to_strain;  ///< From the strains of its edges to xx, yy and twice xy, in its own plane.
  double area;      ///< Its share, where two triangulations overlap [m^2].
  double buckling;  ///< The most compression that it bears [N/m].
};

struct Cloth {
  std::vector<Membrane> membranes;  ///< If there are any, the edges have no law of their own.
  double modulus = 0;               ///< Young's, times the thickness [N/m].
  double poisson = 0;
  double thickness = 0;  ///< [m]
  std::vector<Edge> edges;
  std::vector<Hinge> hinges;
  bool has_hinge_matrix = false;  ///< Bending is too stiff for Edge::bending_bound.
  double strain_limit = 0;
  std::vector<deformable::RestElement<3>> faces;  ///< With air or pressure.
  Vec3d wind{};                                   ///< World frame [m/s].
  double air_drag = 0;  ///< Half the air's density times the drag coefficient [kg/m^3].
  double pressure = 0;  ///< At `volume` [Pa].
  double volume = 0;    ///< [m^3]
  // If it can tear: the edges that each hinge, face and recorded triangle needs, or -1.
  std::vector<std::array<std::int32_t, 5>> hinge_edges;
  std::vector<std::array<std::int32_t, 3>> face_edges, triangle_edges;
};

inline constexpr int most_cell_nodes = 8;
inline constexpr int most_modes = most_cell_nodes - 4;

/// The tetrahedra of one cube of the lattice, as one element: see build_solid.cpp.
struct Cell {
  std::int32_t modes() const { return count - 4; }

  std::int32_t count;
  std::int32_t nodes[most_cell_nodes];
  double volume;                                  ///< [m^3]
  Vec3d gradients[most_cell_nodes];               ///< Mean, of the shape functions [1/m].
  double hourglass[most_modes][most_cell_nodes];  ///< Weights that no affine field excites.
  Mat3d stiffness[most_modes][most_modes];        ///< Between those modes [N/m].
};

/// What gives the stress at a tetrahedron's centre.
struct StressPoint {
  std::int32_t cell;
  Symmetric3<double> of_mode[most_modes][3];  ///< For a unit amplitude along each axis [Pa/m].
};

struct Solid {
  std::vector<Cell> cells;
  std::vector<StressPoint> stress_points;  ///< For each tetrahedron, if stress is recorded.
  double mu = 0, lambda = 0;               ///< Lame's [Pa].
  double volume = 0;                       ///< [m^3]
  double sound_speed = 0;                  ///< In a bar [m/s].
  bool is_neo_hookean = false;
  double yield_stress = 0;     ///< [Pa], or 0 for none.
  double plastic_modulus = 0;  ///< How that rises with plastic strain [Pa].
};

/// The joint between a rod's segment and the next.
struct Bend {
  std::int32_t segment;
  double length;  ///< From centre to centre [m].
  Vec3d rest;     ///< The rotation from the one's frame to the other's [rad].
};

/// A segment's frame has z along it.
struct Rod {
  std::vector<double> lengths;  ///< Of each segment [m].
  std::vector<Bend> bends;
  double radius = 0;           ///< [m]
  double axial_stiffness = 0;  ///< E A [N].
  Vec3d bending_stiffness{};   ///< E I, E I and G J [N m^2].
};

enum class Kind : std::uint8_t { cloth, solid, rod };

struct Deformable {
  std::int32_t blocks() const { return static_cast<std::int32_t>(masses.size()); }

  Kind kind = Kind::cloth;
  std::shared_ptr<const Surface> surface;
  std::int32_t nodes = 0;
  std::vector<double> masses;        ///< Of each block [kg, or kg m^2].
  std::vector<std::uint8_t> pinned;  ///< For each block.
  std::vector<Vec3d> rest;           ///< A place for each block, from which to order them.
  std::vector<Vec3d> first_positions, first_velocities;  ///< World frame. A segment's is its spin.
  std::vector<Quatd> first_orientations;                 ///< Of each segment or cell.
  double mass = 0;                                       ///< [kg]
  double scale = 1;
  double feature_size = 0;  ///< A typical edge [m].
  double rest_offset = 0;   ///< [m]
  double static_friction = 0, dynamic_friction = 0;
  double damping = 0, internal_damping = 0;  ///< [1/s]
  std::uint32_t group = 0, mask = 0;
  bool self_collides = false;
  bool is_held = false;                ///< It is pinned, or tied to the world or to a body.
  std::vector<std::int32_t> excluded;  ///< Columns, and ~index of deformables, that it ignores.
  Cloth cloth;
  Solid solid;
  Rod rod;
};

/// Holds a weighted sum of nodes at a point of a body or of the world, or at zero.
struct Tie {
  struct Node {
    std::int32_t deformable, node;
    double weight;
  };

  std::vector<Node> nodes;
  std::int32_t column;  ///< Or `world_body`, which includes ties between nodes.
  Vec3d anchor;         ///< In the frame of the body or the world [m].
  Vec3d first_gap;      ///< It is closed at `sewing_speed` [m].
};

inline constexpr double sewing_speed = 1;  // m/s

/// Holds one end of a rod's segment to the orientation of a body or of the world.
struct Clamp {
  std::int32_t deformable, segment;
  std::int32_t column;
  Quatd rest;  ///< The segment's frame, in the body's.
};

struct EpisodeParams {
  std::vector<Deformable> all;
  std::vector<Tie> ties;
  std::vector<Clamp> clamps;
};

}  // namespace kiln::elastic
