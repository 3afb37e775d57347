// Cloths, soft bodies and particles, which share their nodes and contacts.
#include <fmt/core.h>

#include "simulate/engine/module.h"
#include "simulate/systems/deformable/data/mesh_tables.h"
#include "simulate/systems/deformable/plan/particle_keys.h"
#include "simulate/systems/deformable/plan/particle_overlap.h"
#include "simulate/systems/deformable/plan/particle_sinks.h"
#include "simulate/systems/deformable/stages/env_nodes.h"
#include "simulate/systems/deformable/visuals.h"

namespace kiln::deformable {

namespace {

bool is_node_alive(const View& episode, std::int32_t node) {
  if (episode.sink_count > 0 && episode.removed_nodes[node] != 0) return false;
  return episode.node_params[node].birth < episode.envs[0].step * episode.deformable_substeps;
}

void build_first_deformables(const Arrays& episode, const DeformableEpisodeParams& sampled) {
  episode.deformable_spaces[0] = sampled.space;
  copy_params(sampled.all, episode.deformable_params);
  copy_params(sampled.nodes, episode.node_params);
  copy_params(sampled.first_states, episode.nodes);
  copy_params(sampled.attachments, episode.attachments);
  copy_params(sampled.sinks, episode.sinks);
  copy_params(sampled.emitter_carriers, episode.emitter_carriers);
  for (std::int32_t block = 0; block < episode.cell_rotations.size; ++block) {
    const Quatf& q = sampled.all[episode.deformables.cells[block].ends.owner].orientation;
    Quat<Block>& rotations = episode.cell_rotations[block];
    std::ranges::fill(rotations.x.lane, q.x);
    std::ranges::fill(rotations.y.lane, q.y);
    std::ranges::fill(rotations.z.lane, q.z);
    std::ranges::fill(rotations.w.lane, q.w);
  }
}

void declare_deformable_channels(ChannelWriter& channels, const DeformableLayout& layout,
                                 const Deformable& own, const View& w) {
  const std::int32_t first = own.nodes.first;
  ChannelGroup group{layout.group, layout.name, Cadence::episode, own.nodes.count};
  channels.add(group, "mass", "kg", [&](int i) { return w.node_params[first + i].mass; });
  group.cadence = Cadence::frame;
  channels.add(group, "position", "m",
               [&](int i) { return to_float(w.nodes[first + i].position); });
  channels.add(group, "velocity", "m/s", [&](int i) {
    return is_node_alive(w, first + i) ? w.nodes[first + i].velocity : Vec3f{};
  });
  if (is_particles(own.method)) {
    channels.add(group, "pressure", "Pa", [&](int i) { return w.nodes[first + i].pressure; });
    channels.add(group, "alive", "",
                 [&](int i) { return stored_flag(is_node_alive(w, first + i)); });
  }
  if (own.points.first != first) {
    group.items = own.points.count;
    channels.add(group, "surface", "m",
                 [&](int i) { return to_float(EnvNodes(w, 0, 1).origin(own.points.first + i)); });
  }
  if (!own.records_stress) return;
  group.items = own.cells.count;
  channels.add(group, "stress", "Pa", [&](int i) {
    return BlockAccess<float>{i %
                              block_lanes}(w.cell_stresses[(own.cells.first + i) / block_lanes]);
  });
}

class DeformableModule final : public ModuleOf<View, Arrays> {
 public:
  explicit DeformableModule(const Model& model)
      : substeps_(model.solver.substeps), model_(model_of(model)) {}

  void set_up(Parts& arrays, Storage& storage) override {
    const DeformableSizes& n = model_.sizes;
    check_world_size(
        storage.engine().sizes.envs,
        std::max({n.pairs, n.impulse_slots, n.edge_vectors * block_lanes,
                  n.contact_caches() * max_planes, n.particles.count / block_lanes * n.neighbours}),
        "records for vertices or particles");
    Arrays& w = arrays.get<Arrays>();
    w.deformable_sizes = n;
    w.deformable_substeps = substeps_;
    w.sink_count = model_.sinks;
    w.carries_emitters = model_.carries_emitters;
    w.deformables = model_.view_through([&](const auto& items) { return storage.constant(items); });
  }

  void start(int /*env*/, const Params& params) override {
    build_first_deformables(episode_, params_of(params));
  }

  void fetch(int env, Cadence cadence) override {
    if (cadence == Cadence::event) return;
    fetch_arrays(env, &Envs::envs, &Arrays::node_params, &Arrays::nodes, &Arrays::cell_stresses,
                 &Arrays::removed_nodes);
  }

  void channels(ChannelWriter& channels) const override {
    for (std::size_t i = 0; i < model_.all.size(); ++i)
      declare_deformable_channels(channels, model_.layouts[i], model_.all[i], frame_);
  }

  void labels(Layout& layout) const override {
    for (const DeformableLayout& own : model_.layouts)
      list_mesh_tables(layout, own.group + "/" + own.name, own.triangles, own.cells);
  }

  void measure(int env, Measures& measures) override {
    fetch_arrays(env, &Envs::envs, &Arrays::node_params, &Arrays::nodes, &Arrays::removed_nodes);
    const Vec3d gravity = to_double(frame_.envs[0].gravity);
    for (std::int32_t node = 0; node < frame_.nodes.size; ++node) {
      if (!is_node_alive(frame_, node)) continue;
      const NodeState& state = frame_.nodes[node];
      const double mass = frame_.node_params[node].mass;
      measures.kinetic_energy += 0.5 * mass * length_squared(to_double(state.velocity));
      measures.potential_energy -= mass * dot(gravity, state.position);
    }
  }

  std::optional<std::string> describe_fault(int /*index*/, const Env& env) const override {
    if (env.fault == too_many_surface_pairs) {
      return fmt::format(
          "more than {} parts of deformables are near each other at step {}: one has collapsed or "
          "blown up, or has too large a rest_offset",
          model_.sizes.pairs, env.step);
    }
    if (env.fault == too_many_neighbours) {
      return fmt::format(
          "a particle has {} neighbours or more at step {}; raise max_speed, or give emitters room",
          model_.sizes.neighbours, env.step);
    }
    if (env.fault >= device_.sizes.bodies) {
      const DeformableLayout& layout = model_.layouts[env.fault - device_.sizes.bodies];
      return fmt::format("the state of {}.{} is not finite at step {}", layout.group, layout.name,
                         env.step);
    }
    return {};
  }

 private:
  std::int32_t substeps_;
  const DeformableModel& model_;
};

class DeformableSystem final : public System {
 public:
  void add_keys(AddedKeys& keys) const override {
    keys.add<RootKeys>();
    keys.add<PlasticKeys>();
  }

  void plan(PlanPhase phase, Planner& planner) const override {
    if (phase == PlanPhase::entries) {
      plan_deformables(planner, planner.root());
      plan_emitters_and_sinks(planner);
    }
    if (phase != PlanPhase::rules || !planner.model.features.contact_rules ||
        !planner.model.features.has_deformables)
      return;
    planner.warnings.push_back({planner.root()
                                    .setting(*keys_of<SceneKeys>().find("rules"))
                                    .entries.front()
                                    .mark.location(),
                                "rules do not act on cloth, soft bodies or particles",
                                "filter those by 'group' and 'mask'"});
  }

  void build(BuildPhase phase, EpisodeDraft& draft) const override {
    if (phase == BuildPhase::placed) build_deformables(draft);
  }

  void review(const Params& first, SceneModel& built) const override {
    warn_of_removed_particles(params_of(first), built);
  }

  void visuals(const StoredEpisode& episode, Visuals& visuals) const override {
    add_visuals(episode, visuals);
  }

  std::unique_ptr<Module> make_module(const Model& model) const override {
    if (model_of(model).all.empty()) return nullptr;
    return std::make_unique<DeformableModule>(model);
  }
};

}  // namespace

const System& system() {
  static const DeformableSystem instance;
  return instance;
}

}  // namespace kiln::deformable
