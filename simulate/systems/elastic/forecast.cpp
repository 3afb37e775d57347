#include "simulate/systems/elastic/forecast.h"

#include <set>

#include "simulate/systems/elastic/neighbours.h"

namespace kiln::elastic {
namespace {

using deformable::Embedding;

template <class Of>
KILN_INLINE Vec3d value_at(const Embedding& own, Of of) {
  Vec3d sum{};
  for_nodes(own, [&](std::int32_t block, double weight) { sum += of(block) * weight; });
  return sum;
}

Boundsd reach_of_body(const View& w, std::int32_t slot) {
  const Body& body = w.bodies[slot];
  return inflated(Boundsd{body.center, body.center},
                  body.radius + length(body.motion.velocity) * w.settings.dt);
}

std::vector<std::int32_t> near_members(const View& w, Neighbours& neighbours,
                                       const std::function<bool(const Boundsd&)>& is_near) {
  std::set<std::int32_t> roots;
  for (const Neighbours::Extent& reach : neighbours.reaches()) {
    if (is_near(reach.box)) roots.insert(neighbours.root_of(reach.deformable));
  }
  for (const auto& [slot, deformable] : neighbours.touched()) {
    if (is_near(reach_of_body(w, slot))) roots.insert(neighbours.root_of(deformable));
  }
  std::vector<std::int32_t> members;
  for (const Neighbours::Extent& reach : neighbours.reaches()) {
    if (roots.contains(neighbours.root_of(reach.deformable))) members.push_back(reach.deformable);
  }
  return members;
}

bool is_wet(const StoredDeformable& stored) {
  return std::ranges::any_of(stored.fluid_loads, &FluidLoad::acts);
}

std::vector<std::int32_t> wet_deformables(const View& w, std::int32_t env) {
  std::vector<std::int32_t> found;
  for (std::int32_t index = 0; index < std::ssize(w.elastic_model->layouts); ++index) {
    if (is_wet({w, env, index})) found.push_back(index);
  }
  return found;
}

}  // namespace

void Forecast::begin(const View& w, std::int32_t env, const Crew& crew,
                     const std::function<bool(const Boundsd&)>& is_near) {
  *this = {};
  HostEnv& host = w.elastic_host->envs[env];
  RigidGraph graph(w, env, host.contact_slots, true);
  Neighbours neighbours(w, env, graph);
  const std::vector<std::int32_t> members = near_members(w, neighbours, is_near);
  if (members.empty()) return;
  if (!host.forecast || !std::ranges::equal(host.forecast->members, members, {}, &Member::index))
    host.forecast = make_island(*host.params, members);
  w_ = &w;
  Island& island = *(island_ = host.forecast.get());
  static_cast<Surroundings&>(island) = {&w,
                                        host.params.get(),
                                        w.solved_bodies.data,
                                        &graph,
                                        &host.outlines,
                                        w.elastic_host->kernels,
                                        crew,
                                        env,
                                        w.elastic_model->substeps,
                                        true};
  std::vector<std::int32_t> solved;
  for (const auto& [slot, deformable] : neighbours.touched()) {
    if (member_of(island, deformable) != nullptr) graph.add_group(slot, solved);
  }
  island.takes_more_bodies = false;
  load_island(w, solved, island);
  has_factor_ = linearise_step(island);
  island.graph = nullptr;

  const Blocks& blocks = island.s.blocks;
  free_changes_.assign(island.unknowns, {});
  for (std::int32_t i = 0; i < island.unknowns && has_factor_; ++i) {
    free_changes_[i] = (blocks.now[i] + island.s.system.forces[i] - blocks.start[i]) / island.s.h -
                       blocks.velocity[i];
  }
  for (std::size_t i = 0; i < members.size(); ++i) add_member(i);
  for (std::size_t i = 0; i < solved.size(); ++i) {
    bodies.push_back({solved[i] - env * w.sizes.bodies, static_cast<std::int32_t>(points.size())});
    for (const int k : {0, 1}) add_point(lone_node(island.rigid.movers[i].block + k));
  }
}

void Forecast::add_point(const Embedding& blocks) {
  const Blocks& all = island_->s.blocks;
  blocks_.push_back(blocks);
  points.push_back({value_at(blocks, [&](std::int32_t block) { return all.start[block]; }),
                    value_at(blocks, [&](std::int32_t block) { return all.velocity[block]; }),
                    value_at(blocks, [&](std::int32_t block) { return free_changes_[block]; })});
}

void Forecast::add_member(std::size_t index) {
  const Member& member = island_->members[index];
  const Deformable& own = member.own;
  const Surface& surface = *own.surface;
  const StoredDeformable stored(*w_, island_->env, member.index);
  for (FluidLoad& load : stored.fluid_loads) loads_.push_back(&load);
  for (const BlockState& state : stored.blocks) states_.push_back(&state);
  const auto first = static_cast<std::int32_t>(points.size());
  const auto count = static_cast<std::int32_t>(surface.rest.size());
  for (std::int32_t i = 0; i < count; ++i) {
    Embedding blocks = embedding_of(surface, i);
    for (std::int32_t& node : blocks.nodes) node += member.first;
    add_point(blocks);
    points.back().mass =
        surface.embeddings.empty() ? own.masses[i] : own.mass / (2 * max(count, own.nodes));
  }
  std::vector<Vec3d> places;
  place_points(surface, &island_->s.blocks.start[member.first], places);
  if (own.kind == Kind::solid) {
    std::vector<Vec3d> later = places;
    const std::vector<Vec3d> before = pressure_forces(surface, member.fluid_loads, places);
    for (std::int32_t i = 0; i < count; ++i)
      later[i] += points[first + i].velocity * w_->settings.dt;
    const std::vector<Vec3d> after = pressure_forces(surface, member.fluid_loads, later);
    for (std::int32_t i = 0; i < count; ++i) points[first + i].turning_force = after[i] - before[i];
  }
  const auto first_triangle = static_cast<std::int32_t>(triangles.size());
  for (std::int32_t i = 0; i < std::ssize(surface.primitives); ++i) {
    const Primitive& primitive = surface.primitives[i];
    if (primitive.corners < 3 || island_->surfaces[index].is_gone(i)) continue;
    const auto [a, b, c] = primitive.points;
    triangles.push_back({first + a, first + b, first + c});
  }
  for (std::int32_t i = 0; i < std::ssize(own.rod.lengths); ++i) {
    const Vec3d half = (points[first + i + 1].position - points[first + i].position) / 2;
    for (Point& end : std::span(points).subspan(first + i, 2)) {
      end.span += half;
      end.volume += pi * own.rod.radius * own.rod.radius * own.rod.lengths[i] / 2;
    }
  }
  const Range own_triangles{first_triangle,
                            static_cast<std::int32_t>(triangles.size()) - first_triangle};
  const bool is_closed = surface.is_closed && own_triangles.count == std::ssize(surface.primitives);
  parts.push_back({&own,
                   {first, count},
                   own_triangles,
                   is_closed ? enclosed_volume(surface, places.data()) : 0});
}

void Forecast::solve_for(std::span<const Vec3d> impulses) {
  std::vector<Vec3d>& forces = island_->s.system.forces;
  std::ranges::fill(forces, Vec3d{});
  if (!has_factor_) return;
  const double rate = 1 / (island_->s.h * island_->s.h);
  for (std::size_t i = 0; i < blocks_.size(); ++i) {
    for_nodes(blocks_[i], [&](std::int32_t block, double weight) {
      forces[block] += impulses[i] * (weight * rate);
    });
  }
  solve_system(*island_);
}

void Forecast::respond(std::span<Vec3d> values) {
  solve_for(values);
  const std::vector<Vec3d>& changes = island_->s.system.forces;
  for (std::size_t i = 0; i < blocks_.size(); ++i)
    values[i] = value_at(blocks_[i], [&](std::int32_t block) { return changes[block]; });
}

void Forecast::add_load(std::int32_t point, const FluidLoad& load) {
  for_nodes(blocks_[point], [&](std::int32_t block, double weight) {
    FluidLoad& sum = *loads_[block];
    sum = {sum.force + load.force * weight,
           0,
           load.first_velocity,
           load.last_velocity,
           load.free_axis,
           sum.damping + load.damping * abs(weight)};
  });
}

/// Turns the normal part of a member's loads into pressure.
void Forecast::find_pressures(std::size_t index, std::span<const Vec3d> impulses,
                              std::span<const Vec3d> places) {
  const Member& member = island_->members[index];
  const Surface& surface = *member.own.surface;
  const std::span<FluidLoad> loads = StoredDeformable(*w_, island_->env, member.index).fluid_loads;
  std::vector<Vec3d> areas(places.size());
  add_point_areas(surface, places.data(), 1, areas.data());
  std::vector<double> weights(loads.size());
  for (std::int32_t i = 0; i < std::ssize(places); ++i) {
    const double area = length(areas[i]) + 1e-300;
    for_nodes(embedding_of(surface, i), [&](std::int32_t node, double weight) {
      loads[node].pressure -= dot(impulses[i], areas[i]) * abs(weight) / (area * w_->settings.dt);
      weights[node] += area * abs(weight);
    });
  }
  for (std::size_t i = 0; i < loads.size(); ++i) loads[i].pressure /= weights[i] + 1e-300;
  const std::vector<Vec3d> forces = pressure_forces(surface, loads, places);
  for (std::int32_t i = 0; i < std::ssize(places); ++i) {
    for_nodes(embedding_of(surface, i),
              [&](std::int32_t node, double weight) { loads[node].force -= forces[i] * weight; });
  }
}

/// The pressure that a full bag has throughout depends on what the model lacks: slack threads that
/// tighten, and contacts that part. So the true step finds it anew, from the volume.
void Forecast::hand_over_volume(std::size_t index, std::span<const Vec3d> impulses,
                                std::span<const Vec3d> places) {
  constexpr double regained_share = 0.1;  // Of the volume that it lacks, in each step.
  constexpr double roomiest = 1.1;        // The volume of a full bag over that of its liquid.
  const Member& member = island_->members[index];
  const Surface& surface = *member.own.surface;
  const StoredDeformable stored(*w_, island_->env, member.index);
  const double volume = parts[index].volume;
  const double needed = 0.99 * parts[index].liquid_volume;
  stored.state.least_volume = min(needed, abs(volume) + regained_share * (needed - abs(volume)));
  if (abs(volume) > roomiest * needed) return;
  std::vector<Vec3d> areas(places.size());
  add_point_areas(surface, places.data(), volume < 0 ? -1 : 1, areas.data());
  std::vector<double> pressures(areas.size());
  for (std::size_t i = 0; i < areas.size(); ++i)
    pressures[i] =
        dot(impulses[i], areas[i]) / (length_squared(areas[i]) * w_->settings.dt + 1e-300);
  // No particle fits into the narrowest folds, so those do not count.
  std::ranges::sort(pressures);
  const double uniform = max(pressures[pressures.size() / 6], 0.0);
  for (std::size_t i = 0; i < areas.size(); ++i) stored.fluid_loads[i].force -= areas[i] * uniform;
}

void Forecast::finish(std::span<Vec3d> impulses, std::span<const Vec3d> places, double lead) {
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const auto [first, count] = parts[i].points;
    if (parts[i].own->kind == Kind::solid)
      find_pressures(i, impulses.subspan(first, count), places.subspan(first, count));
    if (parts[i].liquid_volume > 0)
      hand_over_volume(i, impulses.subspan(first, count), places.subspan(first, count));
  }
  for (std::size_t i = 0; i < points.size(); ++i) impulses[i] += points[i].turning_force * lead;
  solve_for(impulses);
  const Substep& s = island_->s;
  for (const Member& member : island_->members) {
    const StoredDeformable stored(*w_, island_->env, member.index);
    if (is_wet(stored)) stored.state.is_disturbed = 1;
    for (std::int32_t i = 0; i < member.own.nodes && member.own.kind != Kind::rod; ++i) {
      const std::int32_t block = member.first + i;
      FluidLoad& load = stored.fluid_loads[i];
      if (!load.acts()) continue;
      load.first_velocity = s.blocks.velocity[block];
      load.last_velocity = load.first_velocity + free_changes_[block] + s.system.forces[block];
    }
  }
}

Vec3d Forecast::true_position(std::int32_t point) const {
  return value_at(blocks_[point], [&](std::int32_t block) { return states_[block]->position; });
}

Vec3d Forecast::lag(std::int32_t point) const {
  Vec3d sum{};
  for_nodes(blocks_[point], [&](std::int32_t block, double weight) {
    const FluidLoad& load = *loads_[block];
    if (load.damping > 0)
      sum += load.damping_impulse * (abs(weight) / (load.damping * w_->settings.dt));
  });
  return sum;
}

void clear_fluid_loads(const View& w, std::int32_t env) {
  for (std::int32_t index = 0; index < std::ssize(w.elastic_model->layouts); ++index) {
    const StoredDeformable stored(w, env, index);
    if (is_wet(stored)) stored.state.is_disturbed = 1;
    std::ranges::fill(stored.fluid_loads, FluidLoad{});
    stored.state.least_volume = 0;
  }
}

bool disturbs_fluid(const View& w, std::int32_t env,
                    const std::function<bool(const Boundsd&)>& is_near) {
  for (std::int32_t index = 0; index < std::ssize(w.elastic_model->layouts); ++index) {
    if (!is_asleep(w, StoredDeformable(w, env, index).state) && is_near(reach_of(w, env, index)))
      return true;
  }
  return false;
}

double fastest_wet_node(const View& w, std::int32_t env) {
  double fastest = -1;
  for (const std::int32_t index : wet_deformables(w, env)) {
    const std::int32_t nodes = w.elastic_host->envs[env].params->all[index].nodes;
    for (const BlockState& node : StoredDeformable(w, env, index).blocks.first(nodes))
      fastest = max(fastest, length(node.velocity));
  }
  return fastest;
}

void sleep_with_fluid(const View& w, std::int32_t env) {
  for (const std::int32_t index : wet_deformables(w, env)) {
    put_to_sleep(w, env, index);
    for (FluidLoad& load : StoredDeformable(w, env, index).fluid_loads)
      load.first_velocity = load.last_velocity = {};
  }
}

}  // namespace kiln::elastic
