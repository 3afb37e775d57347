// Between particles and faces, by the affine particle-in-cell method (APIC) with trilinear weights:
//
//   u_f = sum w m (v + C (x_f - x)) / sum w m,    v = sum w u_f,    C = sum u_f grad w
//
// Jiang et al. 2015, "The Affine Particle-In-Cell Method". Stencils follow the links between nodes,
// so nothing passes through a wall.
#include "simulate/systems/liquid/pool.h"

namespace kiln::liquid {
namespace {

/// Below this fill the pressure does not bear a particle, and from twice as much it does in full.
constexpr float least_borne_fill = 0.15F;

/// A place between the two faces of its node along one axis.
struct Between {
  Between(const Node& node, int axis, float along)
      : width(max(node.reach[2 * axis + 1] - node.reach[2 * axis], 0.25F)),
        share(clamp((along - node.reach[2 * axis]) / width, Stencil::least_share,
                    1 - Stencil::least_share)) {}

  float width, share;
};

/// Gives each `pending` face the mean value of its known neighbours, a layer at a time.
void extrapolate(Grid& grid, std::vector<std::uint8_t>& is_known,
                 std::vector<std::int32_t>& pending, int layers) {
  std::vector<std::int32_t> found;
  for (int layer = 0; layer < layers; ++layer) {
    found.clear();
    std::erase_if(pending, [&](std::int32_t index) {
      const Face& face = grid.faces[index];
      Float4 sum = 0.0F;
      float count = 0;
      for (int end = 0; end < 2; ++end) {
        if (face.nodes[end] < 0) continue;
        const Node& node = grid.nodes[face.nodes[end]];
        const int own = 2 * face.axis + 1 - end;
        for (int side = 0; side < 6; ++side) {
          const std::int32_t other =
              side / 2 == face.axis ? node.faces[side] : grid.nodes[node.next[side]].faces[own];
          if (is_known[other] == 0) continue;
          sum += grid.face_values[other];
          count += 1;
        }
      }
      if (count == 0) return false;
      grid.face_values[index] = sum / count;
      found.push_back(index);
      return true;
    });
    if (found.empty()) return;
    for (const std::int32_t index : found) is_known[index] = 1;
  }
}

bool touches_wet_node(const Grid& grid, const Face& face) {
  return (face.nodes[0] >= 0 && grid.contents[face.nodes[0]].is_wet()) ||
         (face.nodes[1] >= 0 && grid.contents[face.nodes[1]].is_wet());
}

/// The liquid slips along the true surface, and not along the steps that the cells make of it.
double velocity_at_wall(const Pool& pool, std::int32_t index) {
  const Grid& grid = pool.grid;
  const Patch& patch = grid.patches[grid.faces[index].patch];
  const Node& node = grid.nodes[patch.node];
  const double own = grid.flows[index].velocity;
  Vec3d velocity = mean_velocity(grid, node);
  velocity[patch.side / 2] = own;
  const Mover& mover = pool.movers.all[pool.solids[patch.solid].mover];
  const Vec3d normal = to_double(patch.normal);
  double leaving =
      dot(normal, velocity - mover.velocity_at(pool.place_of(node.at, patch.centroid)));
  if (pool.projection.bounds[grid.contents[patch.node].unknown] != 0) leaving = min(leaving, 0.0);
  return own - normal[patch.side / 2] * leaving;
}

/// From the wet node that has the most weight, along the pressure's gradient [Pa].
float pressure_at(const Pool& pool, const Marker& marker, const Stencil& stencil,
                  const Vec3f& change) {
  const Grid& grid = pool.grid;
  std::int32_t node = marker.node;
  float most = 0;
  for (int k = 1; k < 8 && !marker.is_wet; ++k) {
    if (!grid.contents[stencil.nodes[k]].is_wet() || stencil.weight(k) <= most) continue;
    node = stencil.nodes[k];
    most = stencil.weight(k);
  }
  const Content& content = grid.contents[node];
  if (!content.is_wet()) return 0;
  const Vec3f arm = marker.offset + to_float(grid.nodes[marker.node].at - grid.nodes[node].at);
  const float pressure = content.pressure - content.density * dot(change, arm) *
                                                static_cast<float>(pool.cell / pool.h);
  return pool.tension > 0 ? pressure : max(pressure, -content.cohesion);
}

/// Phases share one velocity, so a stray of one would never leave the other. It drifts at about the
/// terminal speed of a drop of its size [m/s].
Vec3d drift_velocity(const Pool& pool, const SetParams& set, const Stencil& stencil,
                     const Vec3f& change) {
  Float4 sums = 0.0F;
  for (int k = 0; k < 8; ++k) sums += pool.grid.node_sums[stencil.nodes[k]] * stencil.weight(k);
  const double density = sums.lanes[1] / sums.lanes[0];
  const double strangeness = abs(density - set.density) / (pool.heaviest - pool.lightest);
  const double share = clamp(4 * (strangeness - 0.45), 0.0, 1.0);
  const Vec3d buoyancy = to_double(change) * ((density - set.density) / (density * pool.h));
  const double inertial = sqrt(length(buoyancy) / set.spacing);
  const double viscous = 18 * sums.lanes[2] / (sums.lanes[1] * set.spacing * set.spacing);
  return buoyancy * (share / (inertial + viscous + 1e-9));
}

/// From 0 to 1: how far a set's tension could move a particle in a sub-step, in tenths of a
/// spacing.
float cling_of(const Pool& pool, const SetParams& set) {
  if (set.cohesion + set.tension == 0) return 0;
  const double stress = set.cohesion + 2 * set.tension / set.spacing;
  return static_cast<float>(
      min(10 * stress * pool.h * pool.h / (set.density * set.spacing * set.spacing), 1.0));
}

/// The grid has no tension for a particle that strays from the surface, so it is drawn back
/// [cells].
Vec3d cohesive_shift(const Grid& grid, const Stencil& stencil, float fill) {
  constexpr float least_fill = 0.4F;
  if (fill >= least_fill) return {};
  Vec3d slope{};
  for (int k = 0; k < 8; ++k) {
    for (int axis = 0; axis < 3; ++axis) {
      const int b = (axis + 1) % 3;
      const int c = (axis + 2) % 3;
      slope[axis] += grid.contents[stencil.nodes[k]].fill * stencil.share(b, k >> b & 1) *
                     stencil.share(c, k >> c & 1) * stencil.signs[axis] *
                     ((k >> axis & 1) != 0 ? 1 : -1);
    }
  }
  return slope * (1.5 * (least_fill - fill));
}

void update_particle(const Pool& pool, Marker& marker) {
  Particle& particle = pool.particles[marker.particle];
  const SetParams& set = pool.sets[marker.set];
  Vec3d shift{};
  marker.is_wet = marker.node >= 0 && pool.grid.contents[marker.node].is_wet();
  if (marker.node >= 0) {
    const Stencil stencil(pool.grid, marker.node, marker.offset);
    const FlowSample flow = sample_flow(pool.grid, stencil, marker.offset);
    // The pressure would otherwise also bear a drop that hangs just above the surface.
    const float cling = cling_of(pool, set);
    const float support = clamp(flow.fill / least_borne_fill - 1, cling, 1.0F);
    particle.pressure = pressure_at(pool, marker, stencil, flow.change * support) * support;
    if (!marker.is_driven) {
      // Waves far lower than a spacing are mostly noise, and losing some of the gradient damps
      // them.
      const auto kept = static_cast<float>(1 - 0.1 * pool.calm);
      particle.velocity = flow.velocity - flow.change * (1 - support);
      particle.gradient = flow.gradient * (support * kept / static_cast<float>(pool.cell));
      shift = to_double(flow.shift) * (pool.cell * support);
      if (cling > 0) shift += cohesive_shift(pool.grid, stencil, flow.fill) * (cling * pool.cell);
      if (pool.heaviest > pool.lightest)
        shift += drift_velocity(pool, set, stencil, flow.change * support) * pool.h;
    }
  } else if (!marker.is_driven) {
    particle = {
        particle.position, particle.velocity + to_float(pool.gravity * pool.h), {}, 0, Life::alive};
  }
  particle.is_lone = marker.is_lone ? 1 : 0;
  const double time =
      marker.is_driven
          ? min(pool.h, pool.clock + pool.time + pool.h - pool.births[marker.particle].time)
          : pool.h;
  particle.position += to_double(particle.velocity) * time + shift;
}

}  // namespace

void particles_to_grid(Pool& pool) {
  Grid& grid = pool.grid;
  grid.node_sums.assign(grid.nodes.size(), 0.0F);
  grid.face_values.assign(grid.faces.size(), 0.0F);
  const double inverse_volume = 1 / pool.cell_volume();
  for (const Marker& marker : pool.markers) {
    if (marker.node < 0) continue;
    const Particle& particle = pool.particles[marker.particle];
    const SetParams& set = pool.sets[marker.set];
    const auto volume = static_cast<float>(set.volume() * inverse_volume);
    const float mass = volume * static_cast<float>(set.density);
    const float loose = particle.pressure == 0 ? mass : 0;
    const Stencil stencil(grid, marker.node, marker.offset);
    const Float4 matter = float4(volume, mass, volume * static_cast<float>(set.viscosity),
                                 volume * static_cast<float>(set.cohesion));
    KILN_UNROLL
    for (int k = 0; k < 8; ++k) grid.node_sums[stencil.nodes[k]] += matter * stencil.weight(k);
    KILN_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int b = (axis + 1) % 3;
      const int c = (axis + 2) % 3;
      const Between along(grid.nodes[marker.node], axis, marker.offset[axis]);
      const Vec3f slope = particle.gradient[axis] * (mass * static_cast<float>(pool.cell));
      const float rise = slope[axis] * along.width;
      const float rise_b = slope[b] * stencil.signs[b];
      const float rise_c = slope[c] * stencil.signs[c];
      const float first = mass * particle.velocity[axis] - rise * along.share -
                          rise_b * stencil.shares[b] - rise_c * stencil.shares[c];
      KILN_UNROLL
      for (int k = 0; k < 4; ++k) {
        const Node& node = grid.nodes[stencil.nodes[(k & 1) << b | (k >> 1) << c]];
        const float weight = stencil.share(b, k & 1) * stencil.share(c, k & 2);
        const float momentum = first + ((k & 1) != 0 ? rise_b : 0) + ((k & 2) != 0 ? rise_c : 0);
        grid.face_values[node.faces[2 * axis]] +=
            float4(volume, mass, momentum, loose) * (weight * (1 - along.share));
        grid.face_values[node.faces[2 * axis + 1]] +=
            float4(volume, mass, momentum + rise, loose) * (weight * along.share);
      }
    }
  }
  grid.flows.resize(grid.faces.size());
  pool.crew.each(count_of(grid.faces), Cost::tiny, [&](std::int32_t i) {
    const auto sums = grid.face_values[i].lanes;
    const bool has_mass = sums[0] > 0 && sums[1] > 0;
    const double velocity =
        (has_mass ? sums[2] / sums[1] : 0) + pool.gravity[grid.faces[i].axis] * pool.h;
    grid.flows[i] = {
        velocity, velocity, 0, has_mass ? sums[0] : 0, has_mass ? sums[1] / sums[0] : 0, sums[3]};
  });
}

void fill_empty_faces(Pool& pool) {
  constexpr int widest_void = 32;
  Grid& grid = pool.grid;
  std::vector<std::int32_t> pending;
  for (std::int32_t i = 0; i < count_of(grid.faces); ++i) {
    if (grid.flows[i].volume == 0 && touches_wet_node(grid, grid.faces[i])) pending.push_back(i);
  }
  if (pending.empty()) return;
  std::vector<std::uint8_t> is_known(grid.faces.size());
  for (std::int32_t i = 0; i < count_of(grid.faces); ++i) {
    is_known[i] = grid.flows[i].volume > 0 ? 1 : 0;
    grid.face_values[i] = static_cast<float>(grid.flows[i].velocity);
  }
  const std::vector<std::int32_t> empty = pending;
  extrapolate(grid, is_known, pending, widest_void);
  for (const std::int32_t i : empty)
    grid.flows[i].velocity = grid.flows[i].ballistic = grid.face_values[i].lanes[0];
}

void extend_flow(Pool& pool) {
  Grid& grid = pool.grid;
  // The jet through a crack is too fast for the particles beside it.
  const auto is_open = [&](std::int32_t i) {
    return grid.flows[i].mobility > 0 && grid.faces[i].area > 0.05F;
  };
  std::vector<std::uint8_t> is_known(grid.faces.size());
  std::vector<std::int32_t> pending;
  for (std::int32_t i = 0; i < count_of(grid.faces); ++i) {
    const Flow& flow = grid.flows[i];
    is_known[i] = is_open(i) ? 1 : 0;
    grid.face_values[i] = 0.0F;
    if (is_open(i)) {
      grid.face_values[i] = float4(static_cast<float>(flow.velocity), flow.shift,
                                   static_cast<float>(flow.velocity - flow.ballistic), 0);
    } else if (flow.volume > 0 || touches_wet_node(grid, grid.faces[i])) {
      pending.push_back(i);
    }
  }
  extrapolate(grid, is_known, pending, 2);
  for (std::int32_t i = 0; i < count_of(grid.faces); ++i) {
    Flow& flow = grid.flows[i];
    if (flow.mobility > 0 || is_known[i] == 0) continue;
    // No pressure keeps these faces in step with the liquid, so they lean towards its velocity.
    constexpr double lean = 0.3;
    const auto values = grid.face_values[i].lanes;
    flow.velocity = (1 - lean) * (flow.ballistic + values[2]) + lean * values[0];
  }
  pool.crew.each(count_of(grid.faces), Cost::tiny, [&](std::int32_t i) {
    const Face& face = grid.faces[i];
    const bool is_wall = face.patch >= 0 && touches_wet_node(grid, face);
    const auto values = grid.face_values[i].lanes;
    const Flow& flow = grid.flows[i];
    const double velocity = is_wall                            ? velocity_at_wall(pool, i)
                            : flow.mobility > 0 && !is_open(i) ? flow.ballistic + values[2]
                                                               : flow.velocity;
    grid.face_values[i] =
        float4(static_cast<float>(velocity), face.area > 0 ? values[1] : 0, values[2], 0);
  });
}

FlowSample sample_flow(const Grid& grid, const Stencil& stencil, const Vec3f& offset) {
  FlowSample flow{};
  KILN_UNROLL
  for (int k = 0; k < 8; ++k) flow.fill += grid.contents[stencil.nodes[k]].fill * stencil.weight(k);
  KILN_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const int b = (axis + 1) % 3;
    const int c = (axis + 2) % 3;
    const Between along(grid.nodes[stencil.nodes[0]], axis, offset[axis]);
    Float4 lines[4];
    float rise = 0;
    KILN_UNROLL
    for (int k = 0; k < 4; ++k) {
      const Node& node = grid.nodes[stencil.nodes[(k & 1) << b | (k >> 1) << c]];
      const Float4 low = grid.face_values[node.faces[2 * axis]];
      const Float4 step = grid.face_values[node.faces[2 * axis + 1]] - low;
      lines[k] = low + step * along.share;
      rise += step.lanes[0] * (stencil.share(b, k & 1) * stencil.share(c, k & 2));
    }
    const Float4 near_step = lines[1] - lines[0];
    const Float4 far_step = lines[3] - lines[2];
    const Float4 near = lines[0] + near_step * stencil.shares[b];
    const Float4 step = lines[2] + far_step * stencil.shares[b] - near;
    const auto value = (near + step * stencil.shares[c]).lanes;
    flow.velocity[axis] = value[0];
    flow.shift[axis] = value[1];
    flow.change[axis] = value[2];
    flow.gradient[axis][axis] = rise / along.width;
    flow.gradient[axis][b] =
        (near_step + (far_step - near_step) * stencil.shares[c]).lanes[0] * stencil.signs[b];
    flow.gradient[axis][c] = step.lanes[0] * stencil.signs[c];
  }
  return flow;
}

void grid_to_particles(Pool& pool) {
  pool.crew.each(count_of(pool.markers), Cost::light,
                 [&](std::int32_t i) { update_particle(pool, pool.markers[i]); });
}

}  // namespace kiln::liquid
