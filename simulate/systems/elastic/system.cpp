// Cloths, soft bodies and rods, solved implicitly together with the bodies that they touch.
#include <fmt/core.h>

#include <deque>

#include "simulate/engine/module.h"
#include "simulate/systems/deformable/data/mesh_tables.h"
#include "simulate/systems/elastic/model/build.h"
#include "simulate/systems/elastic/seen_scene.h"
#include "simulate/systems/elastic/visuals.h"

namespace kiln::elastic {
namespace {

/// BDF2 has no history yet, so it begins with short sub-steps, as if each free node had been
/// falling.
void start_deformable(const Deformable& own, const Vec3d& gravity, const StoredDeformable& out) {
  constexpr int first_halvings = 4;
  out.state.halvings = first_halvings;
  for (std::int32_t i = 0; i < own.blocks(); ++i) {
    const Vec3d falling = i < own.nodes && own.pinned[i] == 0 ? gravity : Vec3d{};
    out.blocks[i] = {own.first_positions[i], own.first_velocities[i], {falling / 2, falling}};
  }
  // A rope that is exactly upright would balance on its end for ever.
  const auto is_plumb = [&](const Vec3d& place) {
    return cross(place - own.first_positions[0], gravity) == Vec3d{};
  };
  if (own.kind == Kind::rod && !(gravity == Vec3d{}) &&
      std::ranges::all_of(std::span(own.first_positions).first(own.nodes), is_plumb)) {
    for (std::int32_t i = 0; i < own.nodes; ++i) {
      if (own.pinned[i] == 0)
        out.blocks[i].velocity += perpendicular(normalized(gravity)) * (1e-5 * (i % 3 - 1));
    }
  }
  for (std::size_t i = 0; i < out.tensions.size(); ++i)
    out.tensions[i] = first_tension(own, own.cloth.edges[i]);
  for (std::int32_t i = 0; i < std::ssize(out.segments); ++i)
    out.segments[i] = first_segment_state(own, i);
  for (std::int32_t i = 0; i < std::ssize(out.cells); ++i) out.cells[i] = first_cell_state(own, i);
}

Vec3f surface_point(const StoredDeformable& stored, const deformable::Embedding& in) {
  return to_float(
      embedded_point(in, [&](std::int32_t node) { return stored.blocks[node].position; }));
}

class ElasticModule final : public ModuleOf<View, Arrays, false> {
 public:
  explicit ElasticModule(const Model& model)
      : model_(model_of(model)), names_(model.deformable_names) {}

  void set_up(Parts& arrays, Storage& storage) override {
    const std::int32_t envs = storage.engine().sizes.envs;
    check_world_size(envs, max(model_.rows, max(model_.counts.blocks, model_.counts.edges)),
                     "records for vertices");
    host_envs_.envs.resize(max<std::size_t>(envs, host_envs_.envs.size()));
    Arrays& w = arrays.get<Arrays>();
    w.elastic_model = &model_;
    w.elastic_host = &host_envs_;
    arrays.get<Contacts>().deformable_scene = &scenes_.emplace_back(host_envs_, device_);
  }

  void start(int env, const Params& params) override {
    const EpisodeParams& own = *(host_envs_.envs[env] = {params_of(params)}).params;
    for (std::int32_t i = 0; i < std::ssize(own.all); ++i)
      start_deformable(own.all[i], to_double(params.gravity), {episode_, 0, i});
    restore(env);
  }

  bool restore(int env) override {
    HostEnv& host = host_envs_.envs[env];
    if (host.params == nullptr) return false;
    host.outlines.clear();
    host.standing.resize(model_.layouts.size());
    host.accelerations.resize(model_.layouts.size());
    for (std::int32_t i = 0; i < std::ssize(host.standing); ++i)
      note_standing({episode_, 0, i}, host.standing[i]);
    episode_.deformable_scene->select_env(env);
    return true;
  }

  bool is_sound() const override {
    return std::ranges::all_of(episode_.row_memory, [&](const RowMemory& row) {
      return row.key == 0 || (row.deformable >= 0 && row.deformable < std::ssize(model_.layouts) &&
                              row.column < episode_.sizes.bodies);
    });
  }

  void fetch(int env, Cadence cadence) override {
    if (cadence == Cadence::event) return;
    fetched_ = host_envs_.envs[env].params.get();
    fetch_arrays(env, &Arrays::deformable_states, &Arrays::block_states, &Arrays::tensions,
                 &Arrays::segment_states, &Arrays::cell_states);
    stored_.clear();
    for (std::int32_t i = 0; i < std::ssize(model_.layouts); ++i)
      stored_.emplace_back(frame_, 0, i);
  }

  void channels(ChannelWriter& channels) const override {
    for (std::int32_t i = 0; i < std::ssize(model_.layouts); ++i) declare_channels(channels, i);
  }

  void labels(Layout& layout) const override {
    layout.name_lists.push_back({"deformables/name", names_});
    for (const DeformableLayout& own : model_.layouts)
      deformable::list_mesh_tables(layout, own.group + "/" + own.name, own.mesh->surface,
                                   own.mesh->cells);
  }

  void measure(int env, Measures& measures) override {
    fetch(env, Cadence::frame);
    fetch_arrays(env, &Envs::envs);
    const Vec3d gravity = to_double(frame_.envs[0].gravity);
    for (std::int32_t index = 0; index < std::ssize(model_.layouts); ++index) {
      const Deformable& own = fetched_->all[index];
      const StoredDeformable& stored = stored_[index];
      for (std::int32_t i = 0; i < own.blocks(); ++i) {
        measures.kinetic_energy += 0.5 * own.masses[i] * length_squared(stored.blocks[i].velocity);
        measures.potential_energy -= own.masses[i] * dot(gravity, stored.blocks[i].position);
      }
      measures.potential_energy += cloth_energy(own, stored.blocks, stored.tensions) +
                                   solid_energy(own.solid, stored.cells) +
                                   rod_energy(own.rod, stored.segments);
    }
  }

  std::optional<std::string> describe_fault(int index, const Env& env) const override {
    if (env.fault != did_not_converge) return {};
    const auto count = static_cast<std::int32_t>(model_.layouts.size());
    std::int32_t failed = 0;
    while (failed + 1 < count &&
           download_item(host_->memory(), device_.deformable_states, index * count + failed)
                   .has_failed == 0)
      ++failed;
    return fmt::format(
        "{}.{} could not be solved at step {}: something crushes it, or forces it through a pin",
        model_.layouts[failed].group, model_.layouts[failed].name, env.step);
  }

 private:
  void declare_channels(ChannelWriter& channels, std::int32_t index) const {
    const DeformableLayout& layout = model_.layouts[index];
    const deformable::RestMesh& mesh = *layout.mesh;
    const auto own = [&]() -> const Deformable& { return fetched_->all[index]; };
    ChannelGroup group{layout.group, layout.name, Cadence::episode, std::ssize(mesh.nodes)};
    channels.add(group, "mass", "kg", [&](int i) { return static_cast<float>(own().masses[i]); });
    group.cadence = Cadence::frame;
    channels.add(group, "position", "m",
                 [&](int i) { return to_float(stored_[index].blocks[i].position); });
    channels.add(group, "velocity", "m/s",
                 [&](int i) { return to_float(stored_[index].blocks[i].velocity); });
    const auto add_if = [&](bool is_there, std::int64_t items, std::string_view name,
                            std::string_view units, auto item) {
      group.items = items;
      if (is_there) channels.add(group, name, units, item);
    };
    add_if(!mesh.embedded.empty(), std::ssize(mesh.embedded), "surface", "m",
           [&](int i) { return surface_point(stored_[index], mesh.embeddings[i]); });
    add_if(layout.records_stress, std::ssize(mesh.cells), "stress", "Pa", [&](int i) {
      const StressPoint& point = own().solid.stress_points[i];
      return to_symmetric(
          to_float(to_matrix(stress_at(own().solid, point, stored_[index].cells[point.cell])) *
                   (1 / mesh.shortfall)));
    });
    add_if(layout.can_tear, std::ssize(mesh.surface), "torn", "", [&](int i) {
      return stored_flag(has_torn(own().cloth.triangle_edges[i], stored_[index].tensions));
    });
    add_if(layout.kind == Kind::rod, std::ssize(mesh.nodes) - 1, "orientation", "1",
           [&](int i) { return to_float(stored_[index].segments[i].orientation); });
  }

  const ElasticModel& model_;
  const std::vector<std::string>& names_;
  Host host_envs_;
  std::deque<SeenScene> scenes_;  ///< One for each set of arrays.
  const EpisodeParams* fetched_ = nullptr;
  std::vector<StoredDeformable> stored_;  ///< In `frame_`.
};

class ElasticSystem final : public System {
 public:
  void plan(PlanPhase phase, Planner& planner) const override {
    if (phase == PlanPhase::links) name_deformables(planner);
    if (phase == PlanPhase::entries) plan_elastic(planner);
  }

  void build(BuildPhase phase, EpisodeDraft& draft) const override {
    if (phase == BuildPhase::placed) build_elastic(draft);
  }

  void visuals(const StoredEpisode& episode, Visuals& visuals) const override {
    add_visuals(episode, visuals);
  }

  std::unique_ptr<Module> make_module(const Model& model) const override {
    if (model_of(model).layouts.empty()) return nullptr;
    return std::make_unique<ElasticModule>(model);
  }
};

}  // namespace

const System& system() {
  static const ElasticSystem instance;
  return instance;
}

}  // namespace kiln::elastic
