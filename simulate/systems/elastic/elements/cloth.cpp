// Cloth: edges with a strain limit, hinges, air drag and pressure.
//
//   tension T >= 0:   strain = L T / (T + K L) + c T
//   compression:      T = K strain / (1 - K strain / P)
//   hinge:            energy = k (angle - rest angle)^2 / 2
//
// L is the strain limit, K the edge's stiffness and P its buckling load [N]. The compliance c keeps
// the matrix within what doubles can factor. Hinges: Grinspun et al. 2003, "Discrete Shells".
#include "core/elementary.h"
#include "simulate/systems/elastic/elements/elements.h"

namespace kiln::elastic {
namespace {

/// c, times K.
constexpr double last_compliance = 1e-7;

struct LawPoint {
  double strain, compliance;  ///< The latter is its derivative by the tension [1/N].
};

KILN_INLINE LawPoint law_at(const Edge& edge, double limit, double tension) {
  const double share = 1 / (tension >= 0 ? edge.stiffness + tension / limit
                                         : edge.stiffness * (1 + tension / edge.buckling_load));
  const double linear = tension >= 0 ? last_compliance / edge.stiffness : 0;
  return {tension * (share + linear), edge.stiffness * share * share + linear};
}

KILN_INLINE double compression_at(const Edge& edge, double strain) {
  const double linear = edge.stiffness * clamp(strain, -1.0, 0.0);
  return linear / (1 - linear / edge.buckling_load);
}

void add_edges(Member& member, Substep& s) {
  const Cloth& cloth = member.own.cloth;
  const Vec3d* now = s.blocks.now.data();
  member.edges.resize(cloth.edges.size());
  for (std::size_t i = 0; i < cloth.edges.size(); ++i) {
    const Edge& edge = cloth.edges[i];
    const double tension = member.state.tensions[i];
    if (tension == torn) continue;
    const std::int32_t a = member.first + edge.nodes[0];
    const std::int32_t b = member.first + edge.nodes[1];
    const Vec3d side = now[b] - now[a];
    const double span = max(length(side), 1e-9 * edge.length);
    const double inverse_span = 1 / span;
    const LawPoint law = law_at(edge, cloth.strain_limit, tension);
    const double stiffness = 1 / (law.compliance * edge.length);
    const EdgeWork& work = member.edges[i] = {
        side * inverse_span, tension + stiffness * (span - edge.length * (1 + law.strain)),
        stiffness, span / edge.length - 1, law.strain};
    s.system.forces[a] += work.direction * work.tension;
    s.system.forces[b] -= work.direction * work.tension;
    const double across = max(tension, 0.0) * inverse_span + edge.bending_bound;
    s.system.add_spring(
        a, b,
        diagonal_matrix(across) + outer(work.direction, work.direction * (stiffness - across)));
    // An edge that reaches its limit within a sub-step is stopped as by an impact.
    const double knee = edge.stiffness * cloth.strain_limit;
    if (tension > 4 * (max(member.start_state.tensions[i], 0.0) + knee)) {
      const Term terms[2] = {{a, false, -1, {}}, {b, false, 1, {}}};
      if (dot(work.direction, motion_in(terms, s.blocks.velocity)) > least_impact_speed)
        s.impacts.add(terms, {.direction = work.direction, .stiffness = stiffness, .rebound = 0});
    }
  }
}

struct HingeShape {
  double angle;  ///< From rest [rad].
  Vec3d gradients[4];
};

KILN_INLINE HingeShape hinge_shape(const Hinge& hinge, const Vec3d& origin, const Vec3d& end,
                                   const Vec3d& one, const Vec3d& other) {
  const Vec3d edge = end - origin;
  const Vec3d wings[2] = {one - origin, other - origin};
  const Vec3d normals[2] = {cross(edge, wings[0]), cross(wings[1], edge)};
  const double square = length_squared(edge) + 1e-60;
  const double span = sqrt(square);
  const double cosine = dot(normals[0], normals[1]);
  const double sine = dot(normals[0], wings[1]) * span;
  const double x = cosine * hinge.cosine + sine * hinge.sine;
  const double y = sine * hinge.cosine - cosine * hinge.sine;
  HingeShape shape;
  if (4 * abs(y) < x) {
    const double t = y / x;
    shape.angle = t * elementary::polynomial(t * t, 1.0, -1.0 / 3, 1.0 / 5, -1.0 / 7, 1.0 / 9);
  } else {
    shape.angle = kiln::atan2(y, x);
  }
  const double inverse_square = 1 / square;
  shape.gradients[1] = {};
  for (int k = 0; k < 2; ++k) {
    shape.gradients[2 + k] =
        normals[k] * (span / max(length_squared(normals[k]), hinge.least_square));
    shape.gradients[1] -= shape.gradients[2 + k] * (dot(wings[k], edge) * inverse_square);
  }
  shape.gradients[0] = -(shape.gradients[1] + shape.gradients[2] + shape.gradients[3]);
  return shape;
}

void add_hinges(const Member& member, Substep& s) {
  const Cloth& cloth = member.own.cloth;
  const Vec3d* now = s.blocks.now.data() + member.first;
  Vec3d* forces = s.system.forces.data() + member.first;
  for (std::size_t i = 0; i < cloth.hinges.size(); ++i) {
    if (!cloth.hinge_edges.empty() && has_torn(cloth.hinge_edges[i], member.state.tensions))
      continue;
    const Hinge& hinge = cloth.hinges[i];
    const std::int32_t* nodes = hinge.nodes;
    const HingeShape shape =
        hinge_shape(hinge, now[nodes[0]], now[nodes[1]], now[nodes[2]], now[nodes[3]]);
    for (int k = 0; k < 4; ++k)
      forces[nodes[k]] -= shape.gradients[k] * (hinge.stiffness * shape.angle);
    if (!cloth.has_hinge_matrix) continue;
    for (int row = 0; row < 4; ++row) {
      for (int column = 0; column <= row; ++column) {
        s.system.add(member.first + nodes[row], member.first + nodes[column],
                     outer(shape.gradients[row] * hinge.stiffness, shape.gradients[column]));
      }
    }
  }
}

/// Boyle's law on the gauge pressure. A torn cloth holds none [Pa].
double gauge_pressure(const Member& member, const Vec3d* now) {
  const Cloth& cloth = member.own.cloth;
  if (cloth.pressure == 0 || std::ranges::count(member.state.tensions, torn) > 0) return 0;
  double volume = 0;
  for (const auto& face : cloth.faces) {
    const auto [a, b, c] = face.nodes;
    volume += dot(now[a] - now[0], cross(now[b] - now[0], now[c] - now[0])) / 6;
  }
  return cloth.pressure / max(volume / cloth.volume, 0.1);
}

/// Drag acts on the normal velocity, as on a flat plate.
void add_air(const Member& member, Substep& s) {
  const Cloth& cloth = member.own.cloth;
  const Vec3d* now = s.blocks.now.data();
  const double pressure = gauge_pressure(member, now + member.first);
  for (std::size_t i = 0; i < cloth.faces.size(); ++i) {
    if (!cloth.face_edges.empty() && has_torn(cloth.face_edges[i], member.state.tensions)) continue;
    std::int32_t at[3];
    Vec3d velocity = -cloth.wind;
    for (int k = 0; k < 3; ++k) {
      at[k] = member.first + cloth.faces[i].nodes[k];
      velocity += s.velocity(at[k]) / 3;
    }
    const Vec3d third =
        cross(now[at[1]] - now[at[0]], now[at[2]] - now[at[0]]) * (cloth.faces[i].weight / 6);
    const double inverse_size = 1 / (length(third) + 1e-60);
    const double speed = dot(velocity, third) * inverse_size;
    const double drag = cloth.air_drag * abs(speed);
    for (const std::int32_t block : at) s.system.forces[block] += third * (pressure - drag * speed);
    const Mat3d damping = outer(third, third * (2 * drag * inverse_size / s.beta));
    for (int k = 0; k < 3; ++k) {
      s.system.add(at[k], at[k], damping);
      // Without the pressure's own stiffness, the tension that it causes would resist turning.
      const Vec3d arms = now[at[k]] + now[at[(k + 1) % 3]] - now[at[(k + 2) % 3]] * 2;
      if (pressure != 0 && s.system.is_exact)
        s.system.add(at[k], at[(k + 1) % 3], skew(arms * (-pressure / 12)));
    }
  }
}

}  // namespace

void add_cloth(Member& member, Substep& s) {
  member.own.cloth.membranes.empty() ? add_edges(member, s) : add_membranes(member, s);
  add_hinges(member, s);
  add_air(member, s);
}

/// Of the two ways back onto the law's curve, by the tension or by the strain, each edge takes the
/// one that leaves it the smaller force.
void follow_cloth(Member& member, Substep& s) {
  const Cloth& cloth = member.own.cloth;
  if (!cloth.membranes.empty()) return follow_membranes(member, s);
  const Vec3d* steps = s.system.forces.data() + member.first;
  // Errors that many edges share add up along the cloth, so their mean must be far smaller.
  const double mean_weight = min(2 / cloth.strain_limit, 1e3);
  // Drawing a heavy load back from beyond the limit would throw it.
  const double load_weight = min(s.heaviest / member.own.mass - 1, 30.0);
  double excess = 0;
  for (std::size_t i = 0; i < cloth.edges.size(); ++i) {
    double& tension = member.state.tensions[i];
    if (tension == torn) continue;
    const Edge& edge = cloth.edges[i];
    const EdgeWork& work = member.edges[i];
    const double stretch = dot(work.direction, steps[edge.nodes[1]] - steps[edge.nodes[0]]);
    const double strain = s.relaxed(work.law_strain, work.strain + stretch / edge.length);
    const double linear = s.relaxed(tension, work.tension + work.stiffness * stretch);
    tension = linear >= 0 ? linear : max(compression_at(edge, strain), linear);
    if (strain > 0) {
      const double allowed = law_at(edge, cloth.strain_limit, max(tension, 0.0)).strain;
      s.mismatch = max(s.mismatch, (strain - allowed) * edge.length);
      excess += (max(strain - allowed, 0.0) +
                 load_weight * max(strain - max(allowed, cloth.strain_limit), 0.0)) *
                edge.length;
    }
  }
  s.mismatch = max(s.mismatch, mean_weight * excess / static_cast<double>(cloth.edges.size()));
}

/// One edge tears at a time, since that unloads others. A mesh is too coarse to show the stress at
/// a tear's tip, so an overloaded edge there goes first.
bool tear_cloth(Member& member) {
  const Cloth& cloth = member.own.cloth;
  if (cloth.triangle_edges.empty()) return false;
  const std::vector<double>& tensions = member.state.tensions;
  std::vector<bool> is_at_tear(member.own.nodes);
  for (std::size_t i = 0; i < cloth.edges.size(); ++i) {
    if (tensions[i] != torn) continue;
    for (const std::int32_t node : cloth.edges[i].nodes) is_at_tear[node] = true;
  }
  std::pair<bool, double> worst{false, 1};
  std::size_t found = cloth.edges.size();
  for (std::size_t i = 0; i < cloth.edges.size(); ++i) {
    const Edge& edge = cloth.edges[i];
    const std::pair own{is_at_tear[edge.nodes[0]] || is_at_tear[edge.nodes[1]],
                        tensions[i] / edge.tearing_load};
    if (own.second <= 1 || own <= worst) continue;
    worst = own;
    found = i;
  }
  if (found == cloth.edges.size()) return false;
  std::vector<double>& start = member.start_state.tensions;
  start[found] = torn;
  // An edge with no cloth on either side would hold on as a thread, and unravel the rest.
  std::vector<bool> has_face(start.size());
  for (const auto& edges : cloth.face_edges) {
    if (has_torn(edges, start)) continue;
    for (const std::int32_t edge : edges) has_face[edge] = true;
  }
  for (std::size_t i = 0; i < start.size(); ++i) start[i] = has_face[i] ? start[i] : torn;
  return true;
}

double first_tension(const Deformable& own, const Edge& edge) {
  const auto [a, b] = edge.nodes;
  const double strain = length(own.first_positions[b] - own.first_positions[a]) / edge.length - 1;
  if (strain <= 0) return compression_at(edge, strain);
  return edge.stiffness * strain / max(1 - strain / own.cloth.strain_limit, 0.1);
}

double cloth_energy(const Deformable& own, ConstSpan<BlockState> blocks,
                    ConstSpan<double> tensions) {
  const Cloth& cloth = own.cloth;
  double energy = membrane_energy(cloth, blocks, tensions);
  for (std::size_t i = 0; cloth.membranes.empty() && i < cloth.edges.size(); ++i) {
    const Edge& edge = cloth.edges[i];
    if (tensions[i] == torn) continue;
    // Both branches are hyperbolas, with the integral (T^2 / K) (ln(1 + u) - u / (1 + u)) / u^2.
    const double u =
        tensions[i] / (tensions[i] > 0 ? edge.stiffness * cloth.strain_limit : edge.buckling_load);
    const double share = abs(u) < 1e-4 ? 0.5 : (kiln::log(1 + u) - u / (1 + u)) / (u * u);
    energy += edge.length * tensions[i] * tensions[i] / edge.stiffness * share;
  }
  for (std::size_t i = 0; i < cloth.hinges.size(); ++i) {
    if (!cloth.hinge_edges.empty() && has_torn(cloth.hinge_edges[i], tensions)) continue;
    const Hinge& hinge = cloth.hinges[i];
    const auto at = [&](int k) { return blocks[hinge.nodes[k]].position; };
    const double angle = hinge_shape(hinge, at(0), at(1), at(2), at(3)).angle;
    energy += 0.5 * hinge.stiffness * angle * angle;
  }
  return energy;
}

}  // namespace kiln::elastic
