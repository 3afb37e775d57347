#include <fmt/core.h>
#include <utility>

#include "core/error.h"
#include "simulate/engine/column_state.h"
#include "simulate/engine/engine_module.h"
#include "simulate/engine/first_state.h"
#include "simulate/engine/saved_contacts.h"
#include "simulate/engine/stages.h"

namespace kiln {

namespace {

class EngineModule final : public ModuleOf<EngineView, Contacts> {
 public:
  explicit EngineModule(const Model& model) : model_(model) {}

  void set_up(Parts& arrays, Storage& storage) override {
    Contacts& w = arrays.get<Contacts>();
    w.geometry =
        model_.geometry.view_through([&](const auto& items) { return storage.constant(items); });
    w.link_filters = storage.constant(model_.link_filters);
    w.ignored_links = storage.constant(model_.ignored_links);
  }

  void list_arrays(Parts& arrays, ArrayList& list) override {
    arrays.get<Contacts>().has_exchange = has_exchange_;
    ModuleOf::list_arrays(arrays, list);
  }

  void start(int /*env*/, const Params& params) override { build_first_state(episode_, params); }
  bool is_sound() const override { return are_bodies_sound(episode_); }

  void fetch(int env, Cadence cadence) override {
    if (cadence == Cadence::event) return;
    if (cadence == Cadence::episode || !model_.assemblies.empty())
      fetch_arrays(env, &Bodies::body_params);
    if (cadence == Cadence::frame)
      fetch_arrays(env, &Bodies::owners, &Bodies::bodies, &Bodies::deformable_forces);
  }

  void body_channels(ChannelWriter& channels) const override {
    const Bodies& w = frame_;
    const auto count = std::ssize(model_.body_names);
    const ChannelGroup sampled{"bodies", {}, Cadence::episode, count, "bodies/name"};
    channels.add(sampled, "mass", "kg", [&](int i) { return w.body_params[i].mass; });
    channels.add(sampled, "center_of_mass", "m",
                 [&](int i) { return w.body_params[i].center_of_mass; });
    channels.add(sampled, "inertia", "kg m^2", [&](int i) { return w.body_params[i].inertia; });

    const ChannelGroup moving{"bodies", {}, Cadence::frame, count, "bodies/name"};
    const auto body = [&](int i) -> const Body& { return w.bodies[w.owners[i]]; };
    channels.add(moving, "position", "m", [&](int i) { return body_origin(body(i)); });
    channels.add(moving, "orientation", "1", [&](int i) { return body(i).motion.orientation; });
    channels.add(moving, "velocity", "m/s", [&](int i) { return column_velocity(w, 0, i); });
    channels.add(moving, "angular_velocity", "rad/s",
                 [&](int i) { return body(i).motion.angular_velocity; });
    channels.add(moving, "alive", "", [&](int i) {
      const bool is_replaced = model_.spare_colliders > 0 && w.body_params[i].is_replaced;
      return stored_flag(body(i).type != BodyType::absent && !is_replaced);
    });
    channels.add(moving, "asleep", "", [&](int i) { return stored_flag(body(i).asleep != 0); });
    if (model_.features.has_deformables)
      channels.add(moving, "deformable_force", "N", [&](int i) { return w.deformable_forces[i]; });
  }

  void labels(Layout& layout) const override {
    layout.name_lists.push_back({"bodies/name", model_.body_names});
    layout.has_late_rows = model_.spare_colliders > 0;
  }

  void measure(int env, Measures& measures) override {
    fetch_arrays(env, &Envs::envs, &Bodies::bodies);
    const Vec3d gravity = to_double(frame_.envs[0].gravity);
    for (const Body& body : frame_.bodies) {
      if (body.type != BodyType::dynamic) continue;
      const Vec3d spin = to_double(unrotate(body.motion.orientation, body.motion.angular_velocity));
      measures.kinetic_energy +=
          0.5 * (body.mass * length_squared(to_double(body.motion.velocity)) +
                 dot(spin, to_double(to_matrix(body.inertia)) * spin));
      measures.potential_energy -=
          double{body.mass} * body.gravity_scale * dot(gravity, body.center);
    }
  }

  std::optional<std::string> describe_fault(int /*index*/, const Env& env) const override {
    if (env.fault == too_many_pairs) {
      return fmt::format("more than {} pairs of shapes are near each other at step {}",
                         device_.sizes.pair_capacity(), env.step);
    }
    if (env.fault < 0 || env.fault >= device_.sizes.bodies) return {};
    return fmt::format("the state of body '{}' is not finite at step {}",
                       model_.body_names[env.fault], env.step);
  }

  std::optional<std::span<std::byte>> exchange(std::string_view name, bool exports) override {
    if (name != "bodies") return {};
    if (!std::exchange(has_exchange_, true)) host_->resize_arrays();
    if (exports) host_->request(*this, static_cast<std::int32_t>(EngineRequest::export_bodies));
    return bytes_of(device_.exchange);
  }

  void import_exchange() override {
    host_->request(*this, static_cast<std::int32_t>(EngineRequest::import_bodies));
    const std::int32_t refused = download_item(host_->memory(), device_.counters, Counter::refused);
    if (refused == no_fault) return;
    const std::int32_t bodies = device_.sizes.bodies;
    throw InputError(
        {},
        fmt::format("body '{}' in env {} cannot take that state",
                    model_.body_names[refused % bodies], refused / bodies),
        "give finite numbers, and give chunks and bodies with keyframes their present state");
  }

 private:
  const Model& model_;
  bool has_exchange_ = false;
};

}  // namespace

std::unique_ptr<Module> make_engine_module(const Model& model) {
  return std::make_unique<EngineModule>(model);
}

}  // namespace kiln
