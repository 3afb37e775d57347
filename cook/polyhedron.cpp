#include "cook/polyhedron.h"

#include <algorithm>
#include <tuple>

#include "cook/adjacency.h"
#include "cook/boxes.h"

namespace kiln {
namespace {

/// Where the boundary of a face passes through the plane.
struct PlaneCrossing {
  std::int32_t face;
  bool enters;
  double along;
  std::int32_t vertex;
};

/// Kept between cuts, because most cuts are too small to repay an allocation.
struct ClipBuffers {
  std::vector<double> heights;       ///< Exactly 0 on the plane.
  std::vector<std::int32_t> number;  ///< The new index of each vertex, or -1 if it is out.
  std::vector<Vec3d> cut_vertices;
  std::vector<PlaneCrossing> crossings;
};

/// The edges in the plane that bound a face which lies wholly in it, each with that face on its
/// left, sorted by face.
std::vector<PolyhedronEdge> edges_of_coplanar_faces(const Polyhedron& polyhedron,
                                                    const std::vector<double>& heights) {
  std::vector<PolyhedronEdge> flat;
  for (const PolyhedronEdge& edge : polyhedron.edges) {
    if (heights[edge.from] != 0 || heights[edge.to] != 0) continue;
    flat.push_back(edge);
    flat.push_back({edge.to, edge.from, edge.right, edge.left});
  }
  if (flat.empty()) return flat;
  std::vector<std::int32_t> tilted{no_face};
  for (const PolyhedronEdge& edge : polyhedron.edges) {
    if ((heights[edge.from] == 0) == (heights[edge.to] == 0)) continue;
    tilted.push_back(edge.left);
    tilted.push_back(edge.right);
  }
  std::ranges::sort(tilted);
  std::erase_if(flat, [&](const auto& e) { return std::ranges::binary_search(tilted, e.left); });
  std::ranges::sort(flat, {},
                    [](const auto& e) { return std::array{e.left, e.from, e.to, e.right}; });
  return flat;
}

/// A vertex on the plane counts as out, which leaves no flap of zero thickness. The exception is a
/// face in the plane with its solid on the kept side: it must stay itself, not become a cap.
void keep_coplanar_faces(const Polyhedron& polyhedron, const Vec3d& normal, double tolerance,
                         ClipBuffers& buffers) {
  const std::vector<PolyhedronEdge> flat = edges_of_coplanar_faces(polyhedron, buffers.heights);
  for (std::size_t first = 0, end = 0; first < flat.size(); first = end) {
    const Vec3d origin = polyhedron.vertices[flat[first].from];
    double twice_area = 0;
    double perimeter = 0;
    for (; end < flat.size() && flat[end].left == flat[first].left; ++end) {
      const Vec3d from = polyhedron.vertices[flat[end].from] - origin;
      const Vec3d to = polyhedron.vertices[flat[end].to] - origin;
      twice_area += dot(normal, cross(from, to));
      perimeter += length(to - from);
    }
    if (twice_area <= tolerance * perimeter) continue;
    for (std::size_t i = first; i < end; ++i) buffers.number[flat[i].from] = 0;
  }
}

Vec3d crossing_point(const Vec3d& in, double in_height, const Vec3d& out, double out_height) {
  if (in_height == 0) return in;
  if (out_height == 0) return out;
  return in + (out - in) * (in_height / (in_height - out_height));
}

/// Drops what is out and shortens the edges that cross, noting where each of their faces does.
void shorten_edges(Polyhedron& polyhedron, ClipBuffers& buffers) {
  std::vector<std::int32_t>& number = buffers.number;
  std::int32_t kept_vertices = 0;
  for (std::int32_t& n : number) {
    if (n == 0) n = kept_vertices++;
  }
  buffers.cut_vertices.clear();
  buffers.crossings.clear();
  std::size_t kept_edges = 0;
  for (PolyhedronEdge edge : polyhedron.edges) {
    const std::int32_t from = number[edge.from];
    const std::int32_t to = number[edge.to];
    if (from < 0 && to < 0) continue;
    if (from >= 0 && to >= 0) {
      polyhedron.edges[kept_edges++] = {from, to, edge.left, edge.right};
      continue;
    }
    if (from < 0) edge = {edge.to, edge.from, edge.right, edge.left};
    const auto vertex = kept_vertices + static_cast<std::int32_t>(buffers.cut_vertices.size());
    buffers.cut_vertices.push_back(
        crossing_point(polyhedron.vertices[edge.from], buffers.heights[edge.from],
                       polyhedron.vertices[edge.to], buffers.heights[edge.to]));
    if (edge.left != no_face) buffers.crossings.push_back({edge.left, false, 0, vertex});
    if (edge.right != no_face) buffers.crossings.push_back({edge.right, true, 0, vertex});
    polyhedron.edges[kept_edges++] = {number[edge.from], vertex, edge.left, edge.right};
  }
  polyhedron.edges.resize(kept_edges);
  for (std::size_t v = 0; v < number.size(); ++v) {
    if (number[v] >= 0) polyhedron.vertices[number[v]] = polyhedron.vertices[v];
  }
  polyhedron.vertices.resize(kept_vertices);
  polyhedron.vertices.insert(polyhedron.vertices.end(), buffers.cut_vertices.begin(),
                             buffers.cut_vertices.end());
}

bool crossing_precedes(const PlaneCrossing& a, const PlaneCrossing& b) {
  return std::tie(a.face, a.enters, a.along, a.vertex) <
         std::tie(b.face, b.enters, b.along, b.vertex);
}

/// The crossings of one face lie on a line, so any long enough axis orders them.
void sort_along_line(std::span<PlaneCrossing> crossings, const std::vector<Vec3d>& vertices) {
  Boundsd box = Boundsd::empty();
  for (const PlaneCrossing& crossing : crossings) box = merged(box, vertices[crossing.vertex]);
  const int axis = longest_axis(box);
  for (PlaneCrossing& crossing : crossings) crossing.along = vertices[crossing.vertex][axis];
  std::ranges::sort(crossings, crossing_precedes);
}

/// A face leaves as often as it enters. Its k-th exit along the line joins its k-th entry; should
/// rounding swap two, the face still closes and keeps its area.
void close_faces(Polyhedron& polyhedron, std::int32_t cap, std::vector<PlaneCrossing>& crossings) {
  std::sort(crossings.begin(), crossings.end(),
            [](const auto& a, const auto& b) { return crossing_precedes(a, b); });
  for (std::size_t first = 0, end = 0; first < crossings.size(); first = end) {
    while (end < crossings.size() && crossings[end].face == crossings[first].face) ++end;
    const std::span face(&crossings[first], end - first);
    if (face.size() > 2) sort_along_line(face, polyhedron.vertices);
    const std::size_t pairs = face.size() / 2;
    for (std::size_t k = 0; k < pairs; ++k) {
      polyhedron.edges.push_back({face[k].vertex, face[pairs + k].vertex, face[k].face, cap});
    }
  }
}

}  // namespace

HalfSpace axis_half_space(int axis, double limit) {
  HalfSpace result{.offset = limit};
  result.normal[axis] = 1;
  return result;
}

Boundsd Polyhedron::bounds() const { return box_of_points(vertices); }

Polyhedron polyhedron_of(const Meshd& mesh, std::span<const std::int32_t> faces) {
  const EdgeRings rings = edge_rings(mesh.triangles);
  Polyhedron polyhedron;
  polyhedron.edges.reserve(rings.size() / 2);
  std::vector<std::int32_t> number(mesh.vertices.size(), -1);
  const auto use = [&](std::int32_t vertex) {
    if (number[vertex] < 0) {
      number[vertex] = static_cast<std::int32_t>(polyhedron.vertices.size());
      polyhedron.vertices.push_back(mesh.vertices[vertex]);
    }
    return number[vertex];
  };
  std::vector<bool> taken(rings.size(), false);
  for (std::int32_t half = 0; half < std::ssize(rings); ++half) {
    if (taken[half]) continue;
    const std::int32_t from = edge_start(mesh.triangles, half);
    std::int32_t twin = rings[half];
    while (twin > half && (taken[twin] || edge_start(mesh.triangles, twin) == from)) {
      twin = rings[twin];
    }
    taken[twin] = true;
    const std::int32_t right = twin > half ? faces[twin / 3] : no_face;
    if (right == faces[half / 3]) continue;
    polyhedron.edges.push_back(
        {use(from), use(edge_end(mesh.triangles, half)), faces[half / 3], right});
  }
  return polyhedron;
}

Polyhedron box_polyhedron(const Boundsd& box) {
  Polyhedron polyhedron;
  for (int corner = 0; corner < 8; ++corner) {
    const auto is_high = [&](int axis) { return (corner >> (axis % 3) & 1) != 0; };
    const auto face = [&](int axis) { return -1 - 2 * (axis % 3) - (is_high(axis) ? 1 : 0); };
    Vec3d& vertex = polyhedron.vertices.emplace_back();
    for (int axis = 0; axis < 3; ++axis) {
      vertex[axis] = is_high(axis) ? box.high[axis] : box.low[axis];
      if (is_high(axis)) continue;
      const bool alike = is_high(axis + 1) == is_high(axis + 2);
      polyhedron.edges.push_back(
          {corner, corner | 1 << axis, face(axis + (alike ? 1 : 2)), face(axis + (alike ? 2 : 1))});
    }
  }
  return polyhedron;
}

bool clip(Polyhedron& polyhedron, const HalfSpace& keep, std::int32_t cap, double tolerance) {
  thread_local ClipBuffers kept_buffers;
  ClipBuffers& buffers = kept_buffers;
  const std::size_t count = polyhedron.vertices.size();
  buffers.heights.resize(count);
  buffers.number.resize(count);
  std::size_t below = 0;
  std::size_t above = 0;
  for (std::size_t v = 0; v < count; ++v) {
    const double height = keep.height(polyhedron.vertices[v]);
    buffers.heights[v] = abs(height) <= tolerance ? 0 : height;
    buffers.number[v] = height < -tolerance ? 0 : -1;
    below += height < -tolerance ? 1 : 0;
    above += height > tolerance ? 1 : 0;
  }
  if (above == 0) return false;
  if (below == 0) {
    polyhedron = {};
    return true;
  }
  if (below + above < count) keep_coplanar_faces(polyhedron, keep.normal, tolerance, buffers);
  shorten_edges(polyhedron, buffers);
  close_faces(polyhedron, cap, buffers.crossings);
  return true;
}

}  // namespace kiln
