// An isotropic sheet in plane stress, which wrinkles where it is compressed. For the principal
// strains e1 >= e2, the modulus E [N/m] and the buckling load P [N/m], the stresses are
//
//   taut:       s1 = E (e1 + poisson e2) / (1 - poisson^2), and s2 alike
//   wrinkled:   s1 = E e1 - poisson P,   s2 = -P
//   slack:      s1 = s2 = -P
//
// Pipkin 1986, "The Relaxed Energy Density for Isotropic Elastic Membranes". The strains of a
// triangle's edges give its own, and follow the linearised motion.
#include "simulate/systems/elastic/elements/elements.h"

namespace kiln::elastic {
namespace {

struct PlaneStress {
  double strains[2], stresses[2];  ///< Principal.
  Vec3d gradients[3];              ///< Of those two strains and their shear, by the edges' strains.
  double moduli[3], cross_modulus;

  /// The derivative of the energy by each edge's strain, over the area [N/m].
  Vec3d loads() const { return gradients[0] * stresses[0] + gradients[1] * stresses[1]; }
};

PlaneStress stress_of(const Cloth& cloth, const Membrane& membrane, const Vec3d& edge_strains) {
  const Vec3d strain = membrane.to_strain * edge_strains;
  const double mean = (strain.x + strain.y) / 2;
  const double half_difference = (strain.x - strain.y) / 2;
  const double radius = sqrt(half_difference * half_difference + strain.z * strain.z / 4);
  // Of twice the angle of the first principal axis.
  const double cosine = radius > 0 ? half_difference / radius : 1;
  const double sine = radius > 0 ? strain.z / (2 * radius) : 0;
  const auto gradient = [&](const Vec3d& row) { return transposed_times(membrane.to_strain, row); };
  const double nu = cloth.poisson;
  const double plane = cloth.modulus / (1 - nu * nu);
  const double high = mean + radius;
  const double low = mean - radius;
  PlaneStress out{
      {high, low},
      {plane * (high + nu * low), plane * (low + nu * high)},
      {gradient(Vec3d{1 + cosine, 1 - cosine, sine} / 2),
       gradient(Vec3d{1 - cosine, 1 + cosine, -sine} / 2), gradient({-sine, sine, cosine})},
      {plane, plane, plane * (1 - nu) / 2},
      plane * nu};
  if (out.stresses[1] >= -membrane.buckling) return out;
  const double pull = cloth.modulus * high - nu * membrane.buckling;
  out.stresses[0] = max(pull, -membrane.buckling);
  out.stresses[1] = -membrane.buckling;
  out.moduli[0] = pull > -membrane.buckling ? cloth.modulus : 0;
  out.moduli[1] = out.cross_modulus = 0;
  out.moduli[2] = (out.stresses[0] - out.stresses[1]) / (4 * radius + 1e-300);
  return out;
}

template <class Of>
Vec3d for_edges(const Membrane& membrane, Of of) {
  return {of(membrane.edges[0]), of(membrane.edges[1]), of(membrane.edges[2])};
}

Vec3d inverse_lengths(const Cloth& cloth, const Membrane& membrane) {
  return for_edges(membrane, [&](std::int32_t i) { return 1 / cloth.edges[i].length; });
}

void measure_edges(Member& member, Substep& s) {
  const Cloth& cloth = member.own.cloth;
  for (std::size_t i = 0; i < cloth.edges.size(); ++i) {
    if (member.state.tensions[i] == torn) continue;
    const Edge& edge = cloth.edges[i];
    const std::int32_t a = member.first + edge.nodes[0];
    const std::int32_t b = member.first + edge.nodes[1];
    const Vec3d side = s.blocks.now[b] - s.blocks.now[a];
    const double span = max(length(side), 1e-9 * edge.length);
    EdgeWork& work = member.edges[i];
    work = {side / span, 0, 0, span / edge.length - 1, work.law_strain};
  }
}

/// Only tension resists turning. After a step from slack to taut the law's is far too high, so it
/// is held to about what the linear solve gave the edges.
void add_geometric_stiffness(Member& member, const Membrane& membrane, const PlaneStress& law) {
  const Cloth& cloth = member.own.cloth;
  double most = membrane.buckling;
  for (const std::int32_t i : membrane.edges)
    most += max(member.state.tensions[i], 0.0) * cloth.edges[i].length / membrane.area;
  const Vec3d loads = law.gradients[0] * clamp(law.stresses[0], 0.0, most) +
                      law.gradients[1] * clamp(law.stresses[1], 0.0, most);
  for (int k = 0; k < 3; ++k) {
    const double rest = cloth.edges[membrane.edges[k]].length;
    EdgeWork& work = member.edges[membrane.edges[k]];
    work.stiffness += loads[k] * membrane.area / (rest * rest * (1 + max(work.strain, 0.0)));
  }
}

void add_material_stiffness(const Member& member, const Membrane& membrane, const Mat3d& stiffness,
                            LinearSystem& system) {
  Vec3d directions[3];
  for (int k = 0; k < 3; ++k) {
    const bool runs_on = member.own.cloth.edges[membrane.edges[k]].nodes[0] == membrane.nodes[k];
    directions[k] = member.edges[membrane.edges[k]].direction * (runs_on ? 1 : -1);
  }
  // Corner k ends the edge before it, and begins its own.
  const auto response = [&](int edge, int corner) {
    const int before = (corner + 2) % 3;
    return directions[before] * stiffness[edge][before] -
           directions[corner] * stiffness[edge][corner];
  };
  for (int row = 0; row < 3; ++row) {
    const int before = (row + 2) % 3;
    for (int column = 0; column <= row; ++column) {
      system.add(member.first + membrane.nodes[row], member.first + membrane.nodes[column],
                 outer(directions[before], response(before, column)) -
                     outer(directions[row], response(row, column)));
    }
  }
}

}  // namespace

void begin_membranes(Member& member, const Substep& s) {
  const Cloth& cloth = member.own.cloth;
  const Vec3d* start = s.blocks.start.data() + member.first;
  member.edges.resize(cloth.edges.size());
  for (std::size_t i = 0; i < cloth.edges.size(); ++i) {
    const Edge& edge = cloth.edges[i];
    member.edges[i].law_strain =
        length(start[edge.nodes[1]] - start[edge.nodes[0]]) / edge.length - 1;
  }
}

void add_membranes(Member& member, Substep& s) {
  const Cloth& cloth = member.own.cloth;
  measure_edges(member, s);
  member.membranes.resize(cloth.membranes.size());
  for (std::size_t i = 0; i < cloth.membranes.size(); ++i) {
    const Membrane& membrane = cloth.membranes[i];
    if (has_torn(membrane.edges, member.state.tensions)) continue;
    const PlaneStress law = stress_of(cloth, membrane, for_edges(membrane, [&](std::int32_t edge) {
                                        return member.edges[edge].law_strain;
                                      }));
    const Vec3d per_length = inverse_lengths(cloth, membrane);
    const Vec3d high = scaled(law.gradients[0], per_length);
    const Vec3d low = scaled(law.gradients[1], per_length);
    const Vec3d shear = scaled(law.gradients[2], per_length);
    MembraneWork& work = member.membranes[i];
    work.stiffness = (outer(high, high * law.moduli[0] + low * law.cross_modulus) +
                      outer(low, low * law.moduli[1] + high * law.cross_modulus) +
                      outer(shear, shear * law.moduli[2])) *
                     membrane.area;
    const Vec3d excess = for_edges(membrane, [&](std::int32_t edge) {
      return (member.edges[edge].strain - member.edges[edge].law_strain) * cloth.edges[edge].length;
    });
    work.tensions = scaled(law.loads(), per_length) * membrane.area + work.stiffness * excess;
    for (int k = 0; k < 3; ++k) member.edges[membrane.edges[k]].tension += work.tensions[k];
    add_geometric_stiffness(member, membrane, law);
    add_material_stiffness(member, membrane, work.stiffness, s.system);
  }
  for (std::size_t i = 0; i < cloth.edges.size(); ++i) {
    if (member.state.tensions[i] == torn) continue;
    const Edge& edge = cloth.edges[i];
    const EdgeWork& work = member.edges[i];
    const std::int32_t a = member.first + edge.nodes[0];
    const std::int32_t b = member.first + edge.nodes[1];
    s.system.forces[a] += work.direction * work.tension;
    s.system.forces[b] -= work.direction * work.tension;
    s.system.add_spring(a, b, diagonal_matrix(work.stiffness + edge.bending_bound));
  }
}

void follow_membranes(Member& member, Substep& s) {
  const Cloth& cloth = member.own.cloth;
  const Vec3d* steps = s.system.forces.data() + member.first;
  std::vector<double>& tensions = member.state.tensions;
  const auto stretch_of = [&](std::int32_t i) {
    const auto [a, b] = cloth.edges[i].nodes;
    return dot(member.edges[i].direction, steps[b] - steps[a]);
  };
  for (std::int32_t i = 0; i < std::ssize(cloth.edges); ++i) {
    if (tensions[i] == torn) continue;
    EdgeWork& work = member.edges[i];
    work.law_strain =
        s.relaxed(work.law_strain, work.strain + stretch_of(i) / cloth.edges[i].length);
    tensions[i] *= 1 - s.relaxation;
  }
  double excess = 0;
  for (std::size_t i = 0; i < cloth.membranes.size(); ++i) {
    const Membrane& membrane = cloth.membranes[i];
    if (has_torn(membrane.edges, tensions)) continue;
    const MembraneWork& work = member.membranes[i];
    const Vec3d linear = work.tensions + work.stiffness * for_edges(membrane, stretch_of);
    const PlaneStress law = stress_of(cloth, membrane, for_edges(membrane, [&](std::int32_t edge) {
                                        return member.edges[edge].law_strain;
                                      }));
    double trace = 0;
    for (int k = 0; k < 3; ++k) {
      tensions[membrane.edges[k]] += linear[k] * s.relaxation;
      trace += linear[k] * cloth.edges[membrane.edges[k]].length / membrane.area;
    }
    const double beyond = max(law.stresses[0] + law.stresses[1] - trace, 0.0) / cloth.modulus *
                          cloth.edges[membrane.edges[0]].length;
    s.mismatch = max(s.mismatch, beyond);
    excess += beyond;
  }
  // Errors that many triangles share add up along the cloth, so their mean must be far smaller.
  constexpr double mean_weight = 200;
  s.mismatch = max(s.mismatch, mean_weight * excess / static_cast<double>(cloth.membranes.size()));
}

double membrane_energy(const Cloth& cloth, ConstSpan<BlockState> blocks,
                       ConstSpan<double> tensions) {
  const auto strain_of = [&](std::int32_t i) {
    const Edge& edge = cloth.edges[i];
    return length(blocks[edge.nodes[1]].position - blocks[edge.nodes[0]].position) / edge.length -
           1;
  };
  double energy = 0;
  for (const Membrane& membrane : cloth.membranes) {
    if (has_torn(membrane.edges, tensions)) continue;
    const PlaneStress law = stress_of(cloth, membrane, for_edges(membrane, strain_of));
    const auto [high, low] = law.stresses;
    const double complementary =
        (high * high + low * low - 2 * cloth.poisson * high * low) / (2 * cloth.modulus);
    energy += membrane.area * (high * law.strains[0] + low * law.strains[1] - complementary);
  }
  return energy;
}

}  // namespace kiln::elastic
