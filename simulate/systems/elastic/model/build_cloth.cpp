// A cloth's edges and hinges, from its material.
#include "cook/mass.h"
#include "simulate/systems/deformable/plan/matter.h"
#include "simulate/systems/elastic/model/build.h"

namespace kiln::elastic {
namespace {

class EdgeIndex {
 public:
  explicit EdgeIndex(const Deformable& own) : edges_at_(own.nodes) {
    for (std::int32_t i = 0; i < std::ssize(own.cloth.edges); ++i) {
      const auto [a, b] = own.cloth.edges[i].nodes;
      edges_at_[min(a, b)].emplace_back(max(a, b), i);
    }
  }

  std::int32_t operator()(std::int32_t a, std::int32_t b) const {
    const auto& own = edges_at_[min(a, b)];
    return std::ranges::find(own, max(a, b), &std::pair<std::int32_t, std::int32_t>::first)->second;
  }
  std::array<std::int32_t, 3> of(const Triangle& t) const {
    return {(*this)(t[0], t[1]), (*this)(t[1], t[2]), (*this)(t[2], t[0])};
  }

 private:
  std::vector<std::vector<std::pair<std::int32_t, std::int32_t>>> edges_at_;
};

/// With no modulus given, half of the strain limit is reached under this tension, which is the
/// weight of 5 m of the cloth [N/m].
double knee_tension(const Given& given, const Deformable& own) {
  constexpr double hanging_length = 5;
  return own.mass / (given.mesh.measure() * own.scale * own.scale) * 9.81 * hanging_length;
}

/// A strip between two nodes would buckle, which the mesh is too coarse to show [N/m].
double buckling_tension(double span, double bending, double knee) {
  return max(4 * pi * pi * bending / (span * span), knee);
}

void add_edges(const Given& given, double bending, Deformable& out) {
  constexpr double usual_limit = 0.01;
  const auto& keys = keys_of<deformable::ClothKeys>();
  const NumberKey young = keys_of<MaterialKeys>().young;
  Cloth& cloth = out.cloth;
  cloth.strain_limit = given.own.has(keys.strain_limit) ? given.own[keys.strain_limit]
                       : given.material.has(young)      ? 1e30
                                                        : usual_limit;
  const double knee = knee_tension(given, out);
  const double shear = given.own.has(keys.grid) ? keys.shear_of(given.own) : 0;
  // So that a strip with both diagonals stretches by its load over the modulus.
  const double modulus =
      (given.material.has(young) ? given.material[young] * given.own[keys.thickness]
                                 : knee / cloth.strain_limit) *
      (1 + shear) / (1 + 2 * shear);
  for (const deformable::RestEdge& edge : given.mesh.edges) {
    const double span = length(out.rest[edge.nodes[1]] - out.rest[edge.nodes[0]]);
    const double width = edge.weight * span;
    const double share = edge.kind == deformable::EdgeKind::shear ? shear : 1;
    cloth.edges.push_back(
        {.nodes = {edge.nodes[0], edge.nodes[1]},
         .length = span,
         .stiffness = modulus * share * width,
         .buckling_load = buckling_tension(span, bending, knee) * share * width,
         .tearing_load = given.layout.can_tear ? given.own[keys.tear_strength] * width : 1e300});
  }
}

/// A material's modulus makes an isotropic sheet, unless keys about its threads are given too.
void add_membranes(const Given& given, double bending, const EdgeIndex& index, Deformable& out) {
  const auto& keys = keys_of<deformable::ClothKeys>();
  const auto& material = keys_of<MaterialKeys>();
  if (!given.material.has(material.young) || given.own.has(keys.strain_limit) ||
      (given.own.has(keys.grid) && given.own.has(keys.shear)))
    return;
  Cloth& cloth = out.cloth;
  cloth.modulus = given.material[material.young] * cloth.thickness;
  cloth.poisson = given.material[material.poisson];
  const double knee = knee_tension(given, out);
  for (const auto& face : given.mesh.faces) {
    const auto side = [&](int k) {
      return out.rest[face.nodes[(k + 1) % 3]] - out.rest[face.nodes[k]];
    };
    const Vec3d normal = cross(side(0), side(1));
    const Vec3d x = normalized(side(0));
    const Vec3d y = cross(normalized(normal), x);
    Mat3d to_edges;
    double longest = 0;
    for (int k = 0; k < 3; ++k) {
      const Vec3d along = normalized(side(k));
      to_edges[k] = {dot(along, x) * dot(along, x), dot(along, y) * dot(along, y),
                     dot(along, x) * dot(along, y)};
      longest = max(longest, length(side(k)));
    }
    cloth.membranes.push_back({face.nodes, index.of(face.nodes), inverse(to_edges),
                               face.weight * length(normal) / 2,
                               buckling_tension(longest, bending, knee)});
  }
}

/// Springs on the four outer edges bound a hinge's stiffness from above, by Cauchy and Schwarz.
/// Newton's method converges with a little over half of that bound.
void add_hinge(const deformable::RestElement<4>& rest, double bending, const EdgeIndex& index,
               Deformable& out) {
  constexpr double bound_share = 0.65;
  const auto [a, b, c, d] = rest.nodes;
  const auto side = [&](int k) { return out.rest[rest.nodes[k]] - out.rest[rest.nodes[0]]; };
  const double square = length_squared(side(1));
  const Vec3d normals[2] = {cross(side(1), side(2)), cross(side(3), side(1))};
  const double unit = 1 / (length(normals[0]) * length(normals[1]));
  // A triangle that is pinned flat leaves all of the curvature to the other.
  double stiffness = bending * rest.weight;
  for (int wing = 0; wing < 2; ++wing) {
    if ((out.pinned[a] & out.pinned[b] & out.pinned[rest.nodes[2 + wing]]) != 0)
      stiffness *= 1 + length(normals[wing]) / length(normals[1 - wing]);
  }
  out.cloth.hinges.push_back({{a, b, c, d},
                              stiffness,
                              dot(normals[0], normals[1]) * unit,
                              dot(normals[0], side(3)) * sqrt(square) * unit,
                              0.5 * min(length_squared(normals[0]), length_squared(normals[1]))});
  double slopes[2][2];
  double sum = 0;
  for (int wing = 0; wing < 2; ++wing) {
    const double along = dot(side(2 + wing), side(1)) / square;
    const double slope = sqrt(square) / length(normals[wing]);
    slopes[wing][0] = abs(1 - along) * slope;
    slopes[wing][1] = abs(along) * slope;
    sum += slopes[wing][0] + slopes[wing][1];
  }
  for (int k = 0; k < 4; ++k) {
    out.cloth.edges[index(rest.nodes[2 + k / 2], rest.nodes[k % 2])].bending_bound +=
        bound_share * stiffness * sum * slopes[k / 2][k % 2];
  }
}

/// The bound also resists smooth motion, so it serves only while inertia outweighs it.
void choose_bending_matrix(double substep, Deformable& out) {
  constexpr double most_ratio = 8;
  std::vector<double> sums(out.nodes);
  for (const Edge& edge : out.cloth.edges) {
    for (const std::int32_t node : edge.nodes) sums[node] += edge.bending_bound;
  }
  double worst = 0;
  for (std::int32_t node = 0; node < out.nodes; ++node)
    worst = max(worst, sums[node] * substep * substep / out.masses[node]);
  out.cloth.has_hinge_matrix = worst > 4 * most_ratio;
  if (!out.cloth.has_hinge_matrix) return;
  for (Edge& edge : out.cloth.edges) edge.bending_bound = 0;
}

}  // namespace

void build_cloth(const Given& given, double substep, Deformable& out) {
  const auto& keys = keys_of<deformable::ClothKeys>();
  Cloth& cloth = out.cloth;
  const double bending = deformable::cloth_bending(given.own, given.material);
  add_edges(given, bending, out);
  const EdgeIndex index(out);
  cloth.thickness = given.own[keys.thickness];
  add_membranes(given, bending, index, out);
  for (std::size_t i = 0; bending > 0 && i < given.mesh.hinges.size(); ++i)
    add_hinge(given.mesh.hinges[i], bending, index, out);
  choose_bending_matrix(substep, out);
  if (given.own.has(keys.wind)) {
    cloth.wind = given.own[keys.wind];
    cloth.air_drag = 0.5 * deformable::plate_drag_coefficient * given.own[keys.air_density];
  }
  if (given.own.has(keys.pressure)) {
    cloth.pressure = given.own[keys.pressure];
    cloth.volume = mass_properties(Mesh{given.mesh.nodes, given.mesh.surface}).volume * out.scale *
                   out.scale * out.scale;
  }
  if (cloth.air_drag > 0 || cloth.pressure != 0) cloth.faces = given.mesh.faces;
  if (!given.layout.can_tear) return;
  for (const Hinge& hinge : cloth.hinges) {
    const auto [a, b, c, d] = hinge.nodes;
    cloth.hinge_edges.push_back({index(a, b), index(a, c), index(b, c), index(a, d), index(b, d)});
  }
  for (const auto& face : given.mesh.faces) cloth.face_edges.push_back(index.of(face.nodes));
  for (const Triangle& triangle : given.mesh.surface)
    cloth.triangle_edges.push_back(index.of(triangle));
}

}  // namespace kiln::elastic
