#include "simulate/geometry/shape_mass.h"

#include <array>
#include <map>
#include <utility>
#include <vector>

#include "cook/adjacency.h"
#include "cook/mass.h"
#include "core/elementary.h"
#include "simulate/geometry/custom_shape.h"
#include "simulate/geometry/shape_mesh.h"

namespace kiln {
namespace {

/// The integrals of 1, x and x x^T over some region.
struct RegionMoments {
  double zeroth = 0;
  Vec3d first{};
  Mat3d second{};

  void add(const RegionMoments& other) {
    zeroth += other.zeroth;
    first += other.first;
    second = second + other.second;
  }
};

Mat3d symmetric_outer(const Vec3d& a, const Vec3d& b) { return outer(a, b) + outer(b, a); }

/// The moments of the sums a + b, over two regions that lie at right angles to each other.
RegionMoments swept_moments(const RegionMoments& a, const RegionMoments& b) {
  return {a.zeroth * b.zeroth, a.first * b.zeroth + b.first * a.zeroth,
          a.second * b.zeroth + b.second * a.zeroth + symmetric_outer(a.first, b.first)};
}

/// The moments of a point, segment, triangle or tetrahedron whose length, area or volume is
/// `measure`.
template <std::size_t n>
RegionMoments simplex_moments(const std::array<Vec3d, n>& corners, double measure) {
  Vec3d sum{};
  Mat3d squares{};
  for (const Vec3d& corner : corners) {
    sum += corner;
    squares = squares + outer(corner, corner);
  }
  return {measure, sum * (measure / n), (squares + outer(sum, sum)) * (measure / (n * (n + 1)))};
}

ShapeMass mass_from_moments(const RegionMoments& moments, const Vec3d& origin) {
  if (!(moments.zeroth > 0)) return {};
  const Vec3d center = moments.first / moments.zeroth;
  const Mat3d spread = moments.second - outer(center, center) * moments.zeroth;
  return {moments.zeroth, origin + center, Mat3d::identity() * trace(spread) - spread};
}

/// A solid that is symmetric about all three axis planes, from its mean x^2, y^2 and z^2.
ShapeMass symmetric_mass(double volume, const Vec3d& mean_squares) {
  return mass_from_moments({volume, {}, Mat3d::diagonal(mean_squares * volume)}, {});
}

/// Five-point Gauss-Legendre quadrature on each of `panels` equal parts of [0, 1].
template <class Integrand>
void for_each_gauss_node(int panels, const Integrand& add) {
  constexpr std::array<std::pair<double, double>, 5> rule{
      {{-0.906179845938664, 0.2369268850561891},
       {-0.5384693101056831, 0.4786286704993665},
       {0.0, 0.5688888888888889},
       {0.5384693101056831, 0.4786286704993665},
       {0.906179845938664, 0.2369268850561891}}};
  for (int panel = 0; panel < panels; ++panel) {
    for (const auto& [node, weight] : rule) {
      add((panel + 0.5 + 0.5 * node) / panels, 0.5 * weight / panels);
    }
  }
}

/// A convex profile in the xz plane, from the axis at the bottom to the axis at the top, grown by
/// `margin` and turned about z. The solid is a stack of discs.
ShapeMass revolved_mass(const std::vector<Vec3d>& profile, double margin) {
  RegionMoments moments;
  const auto add_disc = [&](const Vec3d& rim, double height) {
    const double volume = pi * rim.x * rim.x * height;
    const double radial = rim.x * rim.x / 4;
    moments.add({volume,
                 {0, 0, rim.z * volume},
                 Mat3d::diagonal(Vec3d{radial, radial, rim.z * rim.z} * volume)});
  };
  const auto normal_at = [](double angle) { return Vec3d{sin(angle), 0, -cos(angle)}; };
  double from = 0;
  for (std::size_t i = 0; i < profile.size(); ++i) {
    const bool last = i + 1 == profile.size();
    const Vec3d side = last ? Vec3d{} : profile[i + 1] - profile[i];
    const double to = last ? pi : atan2(side.z, side.x);
    for_each_gauss_node(margin > 0 ? 16 : 0, [&](double t, double weight) {
      const Vec3d normal = normal_at(from + (to - from) * t);
      add_disc(profile[i] + normal * margin, margin * normal.x * (to - from) * weight);
    });
    for_each_gauss_node(1, [&](double t, double weight) {
      add_disc(profile[i] + side * t + normal_at(to) * margin, side.z * weight);
    });
    from = to;
  }
  return mass_from_moments(moments, {});
}

ShapeMass capsule_mass(double radius, double half_length) {
  const double r2 = radius * radius;
  const double shaft = 2 * pi * r2 * half_length;
  const double caps = 4 * pi / 3 * r2 * radius;
  const double radial = shaft * r2 / 4 + caps * r2 / 5;
  const double axial = shaft * half_length * half_length / 3 +
                       caps * (r2 / 5 + half_length * (half_length + 0.75 * radius));
  return mass_from_moments({shaft + caps, {}, Mat3d::diagonal({radial, radial, axial})}, {});
}

/// The ellipsoid in closed form, plus its shell, whose volume element at height t above the surface
/// is (1 + 2 H t + K t^2) dA dt for mean curvature H and Gaussian curvature K.
ShapeMass ellipsoid_mass(const Vec3d& axes, double margin) {
  const double product = axes.x * axes.y * axes.z;
  double volume = 4 * pi / 3 * product;
  Vec3d squares = scaled(axes, axes) * (volume / 5);
  const int panels = margin > 0 ? 12 : 0;
  for_each_gauss_node(panels, [&](double s, double s_weight) {
    const double ring = sin(s * pi / 2);
    const double height = cos(s * pi / 2);
    for_each_gauss_node(panels, [&](double t, double t_weight) {
      const Vec3d u{ring * cos(t * pi / 2), ring * sin(t * pi / 2), height};
      const Vec3d point = scaled(u, axes);
      const Vec3d gradient{u.x / axes.x, u.y / axes.y, u.z / axes.z};
      const double q = length(gradient);
      const double area = 2 * pi * pi * s_weight * t_weight * ring * product * q;  // 8 octants.
      const double scale = 1 / (product * product * q * q * q);
      const double twice_mean = (length_squared(axes) - length_squared(point)) * scale;
      for_each_gauss_node(1, [&](double layer, double weight) {
        const double h = layer * margin;
        const double element = area * margin * weight * (1 + twice_mean * h + scale / q * h * h);
        const Vec3d x = point + gradient * (h / q);
        volume += element;
        squares += scaled(x, x) * element;
      });
    });
  });
  return symmetric_mass(volume, squares / volume);
}

/// Corners run counter-clockwise from outside.
struct FacetedSolid {
  std::vector<Vec3d> vertices;
  std::vector<std::vector<int>> faces;
};

FacetedSolid faceted_box(const Vec3d& half) {
  FacetedSolid box{
      .faces = {
          {0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}}};
  for (const double z : {-half.z, half.z}) {
    for (const double y : {-half.y, half.y}) {
      for (const double x : {-half.x, half.x}) box.vertices.push_back({x, y, z});
    }
  }
  return box;
}

FacetedSolid faceted_hull(const GeometryView& view, const Shape& shape, const Vec3d& origin) {
  const HullGeometry& hull = view.hulls[shape.geometry];
  FacetedSolid solid;
  for (std::int32_t v = hull.vertices.first; v < hull.vertices.end(); ++v) {
    solid.vertices.push_back(
        scaled(to_double(view.hull_vertices[v].position), to_double(shape.size)) - origin);
  }
  for (std::int32_t f = hull.faces.first; f < hull.faces.end(); ++f) {
    const LinkRange corners = view.hull_faces[f].corners;
    std::vector<int>& face = solid.faces.emplace_back();
    for (int k = 0; k < corners.count; ++k) {
      const int corner = is_mirrored(shape) ? corners.count - 1 - k : k;
      face.push_back(view.hull_links[hull.first_link + corners.first + corner]);
    }
  }
  return solid;
}

/// Adds the pyramid under a face and the slab over it. Returns the face's normal.
Vec3d add_face_moments(const FacetedSolid& solid, const std::vector<int>& face, double margin,
                       RegionMoments& moments) {
  RegionMoments polygon;
  Vec3d area{};
  for (std::size_t k = 2; k < face.size(); ++k) {
    const Vec3d& a = solid.vertices[face[0]];
    const Vec3d& b = solid.vertices[face[k - 1]];
    const Vec3d& c = solid.vertices[face[k]];
    const Vec3d doubled = cross(b - a, c - a);
    area += doubled;
    moments.add(simplex_moments<4>({Vec3d{}, a, b, c}, dot(doubled, a) / 6));
    polygon.add(simplex_moments<3>({a, b, c}, length(doubled) / 2));
  }
  const Vec3d normal = normalized(area);
  moments.add(swept_moments(polygon, simplex_moments<2>({Vec3d{}, normal * margin}, margin)));
  return normal;
}

/// Steiner's decomposition: the core, a slab on each face, a wedge of a cylinder on each edge and a
/// sector of a ball on each vertex. A sector's moments are integrals along the arcs that bound it.
RegionMoments rounded_polyhedron_moments(const FacetedSolid& solid, double margin) {
  RegionMoments moments;
  std::map<std::pair<int, int>, Vec3d> normal_left_of;
  std::vector<double> solid_angles(solid.vertices.size(), 2 * pi);
  for (const std::vector<int>& face : solid.faces) {
    const Vec3d normal = add_face_moments(solid, face, margin, moments);
    for (std::size_t k = 0; margin > 0 && k < face.size(); ++k) {
      const int corner = face[(k + 1) % face.size()];
      const Vec3d back = solid.vertices[face[k]] - solid.vertices[corner];
      const Vec3d ahead = solid.vertices[face[(k + 2) % face.size()]] - solid.vertices[corner];
      solid_angles[corner] -= atan2(length(cross(back, ahead)), dot(back, ahead));
      normal_left_of[{face[k], corner}] = normal;
    }
  }
  if (margin == 0) return moments;

  const double m3 = margin * margin * margin;
  const auto add_sector = [&](int vertex, double angle, const Vec3d& first, const Mat3d& second) {
    moments.add(swept_moments(
        simplex_moments<1>({solid.vertices[vertex]}, 1),
        {angle * m3 / 3, first * (m3 * margin / 4), second * (m3 * margin * margin / 5)}));
  };
  for (int v = 0; v < static_cast<int>(solid.vertices.size()); ++v) {
    add_sector(v, solid_angles[v], {}, Mat3d::identity() * (solid_angles[v] / 3));
  }
  for (const auto& [edge, left] : normal_left_of) {
    const Vec3d& right = normal_left_of.at({edge.second, edge.first});
    const Vec3d& tail = solid.vertices[edge.first];
    const Vec3d& head = solid.vertices[edge.second];
    const Vec3d along = normalized(head - tail);
    const double angle = atan2(dot(cross(left, right), along), dot(left, right));
    const Vec3d arc = cross(right - left, along);  // The integral of the normal over the turn.
    add_sector(edge.second, 0, along * (angle / 2), symmetric_outer(along, arc) * (1.0 / 6));
    if (edge.first > edge.second) continue;
    const Mat3d arc_squares =
        (Mat3d::identity() - outer(along, along)) * (angle / 2) +
        (symmetric_outer(right, cross(right, along)) - symmetric_outer(left, cross(left, along))) *
            0.25;
    moments.add(swept_moments(
        simplex_moments<2>({tail, head}, length(head - tail)),
        {angle * margin * margin / 2, arc * (m3 / 3), arc_squares * (m3 * margin / 4)}));
  }
  return moments;
}

ShapeMass enclosed_mass(const Mesh& mesh) {
  if (!find_edge_faults(mesh.triangles, edge_rings(mesh.triangles)).balanced) return {};
  const MassProperties mass = mass_properties(mesh);
  return {abs(mass.volume), mass.center, mass.inertia * (trace(mass.inertia) < 0 ? -1.0 : 1.0)};
}

}  // namespace

ShapeMass solid_mass(const Mesh& mesh) {
  if (!find_edge_faults(mesh.triangles, edge_rings(mesh.triangles)).balanced) return {};
  const MassProperties solid = mass_properties(mesh);
  return solid.volume > 0 ? ShapeMass{solid.volume, solid.center, solid.inertia} : ShapeMass{};
}

ShapeMass shape_mass(const GeometryView& view, const Shape& shape) {
  const Vec3d size = to_double(shape.size);
  const double margin = shape.margin;
  const Vec3d bottom{0, 0, -size.z};
  const Vec3d rim{size.x, 0, 0};
  switch (shape.type) {
    case ShapeType::sphere:
      return capsule_mass(margin, 0);
    case ShapeType::capsule:
      return capsule_mass(margin, size.z);
    case ShapeType::box:
      if (margin == 0) return symmetric_mass(8 * size.x * size.y * size.z, scaled(size, size) / 3);
      return mass_from_moments(rounded_polyhedron_moments(faceted_box(size), margin), {});
    case ShapeType::hull: {
      const Vec3d origin = scaled(to_double(view.hulls[shape.geometry].center), size);
      return mass_from_moments(
          rounded_polyhedron_moments(faceted_hull(view, shape, origin), margin), origin);
    }
    case ShapeType::cylinder:
      return revolved_mass({bottom, bottom + rim, rim - bottom, -bottom}, margin);
    case ShapeType::cone:
      return revolved_mass({bottom, bottom + rim, -bottom}, margin);
    case ShapeType::ellipsoid:
      return ellipsoid_mass(size, margin);
    case ShapeType::supported:
      return scale_mass(view.customs[shape.geometry]->mass, size);
    case ShapeType::mesh:
      if (const std::int32_t custom = view.meshes[shape.geometry].custom; custom >= 0) {
        return scale_mass(view.customs[custom]->mass, size);
      }
      return enclosed_mass(shape_mesh(view, shape));
    case ShapeType::plane:
      break;
  }
  return {};
}

}  // namespace kiln
