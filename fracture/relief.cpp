// Once each face lies over one facet, lowering every vertex by the relief's height keeps faces flat
// and makes the relief a plane. So the cut is a plane cut, and exact, between two shears.
#include "fracture/relief.h"

#include <cmath>

#include "core/random.h"
#include "fracture/polygon_mesh.h"

namespace kiln {
namespace {

double node_draw(const Noise& noise, std::int64_t i, std::int64_t j, std::uint64_t octave) {
  const std::uint64_t node = static_cast<std::uint64_t>(i) << 32 | static_cast<std::uint32_t>(j);
  return RandomStream(noise.seed, octave, node).uniform(-1, 1);
}

/// Value noise, with a finer grain on top. Nodes count from 0.
double node_height(const Noise& noise, std::int64_t i, std::int64_t j) {
  constexpr double grain = 0.2;
  const auto weight = [](std::int64_t node, int side) {
    const double x = static_cast<double>(node % steps_per_bump) / steps_per_bump;
    const double eased = x * x * (3 - 2 * x);
    return side == 0 ? 1 - eased : eased;
  };
  double bump = 0;
  for (const int a : {0, 1}) {
    for (const int b : {0, 1}) {
      bump += weight(i, a) * weight(j, b) *
              node_draw(noise, i / steps_per_bump + a, j / steps_per_bump + b, 0);
    }
  }
  return noise.amplitude * ((1 - grain) * bump + grain * node_draw(noise, i, j, 1));
}

}  // namespace

Relief::Relief(const Noise& noise, const Boundsd& box) : axis_(noise.axis), step_(noise.step) {
  std::array<std::int64_t, 2> first{};
  for (int k = 0; k < 2; ++k) {
    const int across = (axis_ + 1 + k) % 3;
    const double low = std::floor((box.low[across] - noise.origin[across]) / step_ - 0.1);
    const double high = std::ceil((box.high[across] - noise.origin[across]) / step_ + 0.1);
    first[k] = static_cast<std::int64_t>(low);
    corner_[k] = noise.origin[across] + low * step_;
    squares_[k] = static_cast<std::int32_t>(high - low);
  }
  for (int j = 0; j <= squares_[1]; ++j) {
    for (int i = 0; i <= squares_[0]; ++i) {
      heights_.push_back(node_height(noise, first[0] + i, first[1] + j));
    }
  }
}

std::array<double, 2> Relief::place_of(const Vec3d& point) const {
  return {(point[(axis_ + 1) % 3] - corner_[0]) / step_,
          (point[(axis_ + 2) % 3] - corner_[1]) / step_};
}

std::int32_t Relief::facet_at(const Vec3d& point) const {
  const auto [u, v] = place_of(point);
  const std::int32_t i = clamp(static_cast<std::int32_t>(u), 0, squares_[0] - 1);
  const std::int32_t j = clamp(static_cast<std::int32_t>(v), 0, squares_[1] - 1);
  return 2 * (j * squares_[0] + i) + (u - i >= v - j ? 0 : 1);
}

std::array<double, 3> Relief::plane_of(std::int32_t facet) const {
  const std::int32_t row = squares_[0] + 1;
  const std::int32_t node = facet / 2 / squares_[0] * row + facet / 2 % squares_[0];
  const double near = heights_[node];
  const double far = heights_[node + row + 1];
  if (facet % 2 == 0) return {near, heights_[node + 1] - near, far - heights_[node + 1]};
  return {near, far - heights_[node + row], heights_[node + row] - near};
}

double Relief::height_at(const Vec3d& point) const {
  const std::int32_t facet = facet_at(point);
  const std::int32_t i = facet / 2 % squares_[0];
  const std::int32_t j = facet / 2 / squares_[0];
  const auto [u, v] = place_of(point);
  const auto [height, rise_u, rise_v] = plane_of(facet);
  return height + rise_u * (u - i) + rise_v * (v - j);
}

Vec3d Relief::facet_normal(std::int32_t facet, const Vec3d& normal) const {
  const auto [height, rise_u, rise_v] = plane_of(facet);
  Vec3d slope{};
  slope[(axis_ + 1) % 3] = rise_u / step_;
  slope[(axis_ + 2) % 3] = rise_v / step_;
  return normalized(normal - slope * normal[axis_]);
}

void Relief::clip(Polyhedron& shape, const HalfSpace& keep, std::int32_t first_cap,
                  double tolerance) const {
  const auto over_facets = [&](const Polyhedron& polyhedron) {
    PolygonMesh mesh(solid_of(polyhedron, tolerance));
    for (const auto& [along_u, along_v] : {std::array{1, 0}, {0, 1}, {1, -1}}) {
      std::vector<double> levels;
      levels.reserve(mesh.vertices.size());
      for (const Vec3d& vertex : mesh.vertices) {
        const auto [u, v] = place_of(vertex);
        levels.push_back(along_u * u + along_v * v);
      }
      mesh.split_at_whole_levels(std::move(levels), tolerance / step_);
    }
    return mesh;
  };

  if (shape.empty()) return;
  PolygonMesh flattened = over_facets(shape);
  for (Vec3d& vertex : flattened.vertices) vertex[axis_] -= height_at(vertex);
  std::vector<std::int32_t> labels;
  for (PolygonMesh::Face& face : flattened.faces) {
    labels.push_back(face.label);
    face.label = static_cast<std::int32_t>(labels.size() - 1);
  }
  Polyhedron kept = flattened.polyhedron();
  constexpr std::int32_t cap = -1;
  if (!kiln::clip(kept, keep, cap, tolerance)) return;
  shape = {};
  if (kept.empty()) return;

  PolygonMesh result = over_facets(kept);
  for (PolygonMesh::Face& face : result.faces) {
    face.label = face.label == cap ? first_cap - facet_at(result.middle(face)) : labels[face.label];
  }
  for (Vec3d& vertex : result.vertices) vertex[axis_] += height_at(vertex);
  shape = result.polyhedron();
  straighten_edges(shape, 4 * tolerance);
}

}  // namespace kiln
