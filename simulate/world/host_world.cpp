// The World of every backend: the host's side of it, which reaches the arrays only by copying.
#include <utility>

#include "simulate/control/readings.h"
#include "simulate/world.h"
#include "simulate/world/checkpoint.h"
#include "simulate/world/direct_access.h"
#include "simulate/world/engine.h"
#include "simulate/world/fault.h"
#include "simulate/world/first_state.h"
#include "simulate/world/state_hash.h"
#include "simulate/world/step_events.h"

namespace kiln {
namespace {

/// Bodies drift from their place in the tree slowly, and sorting costs more than a search.
constexpr std::int64_t steps_between_sorts = 16;
/// A copy of so few takes less time than making a view of them.
constexpr std::size_t bodies_cheap_to_copy = 32;

class HostWorld final : public World {
 public:
  HostWorld(const Model& model, const WorldOptions& options)
      : model_(model),
        reads_bodies_in_place_(options.backend == Backend::cpu &&
                               model.body_names.size() > bodies_cheap_to_copy),
        engine_(options),
        host_(make_cpu_device(1)),
        storage_(engine_.memory(), model, options.envs, options.trace != nullptr),
        staging_(*host_, model, 0),
        w_(storage_.arrays()),
        episode_(staging_.arrays()),
        direct_(model, engine_, storage_, episode_,
                [this](StageList list) { run_between_steps(list); }),
        status_(static_cast<std::size_t>(options.envs)) {
    build_idle_state(episode_);
    for (int env = 0; env < options.envs; ++env) replace(env);
    if (options.trace) {
      engine_.after_each_stage([this, trace = options.trace](std::string_view stage) {
        trace(steps_ + 1, stage, hash_state(storage_));
      });
    }
  }

  void start(int env, const Params& params) override {
    if (joint_colours_.empty() && w_.sizes.joints > 0) {
      JointColours coloured = colour_joints(params, w_.sizes.envs);
      storage_.upload(w_.joint_order, 0, coloured.order);
      joint_colours_ = std::move(coloured.colours);
    }
    staging_.set_plugins(0, params.plugins);  // Characters and wheels feel for the ground.
    build_first_state(episode_, params);
    storage_.set_plugins(env, params.plugins);
    replace(env);
    staging_.forget_large_arrays();
  }

  void stop(int env) override {
    build_idle_state(episode_);
    replace(env);
  }

  void write_inputs(int env, std::int32_t first, std::span<const float> values) override {
    storage_.upload(w_.inputs, env * w_.sizes.inputs + first, values);
  }

  void step() override {
    queue_step();
    await_step();
  }

  void read_and_step(const std::function<void()>& read) override {
    BatchedCopies* memory = engine_.batched_memory();
    if (memory == nullptr) {
      World::read_and_step(read);
      return;
    }
    fetch_events();
    if (!std::exchange(watches_frames_, true)) {
      memory->watch([this] {
        ChannelData unused;
        read_frame(0, unused);
        storage_.get(w_.envs, 0);  // Events name their step.
      });
    }
    memory->take_snapshots();
    queue_step();
    memory->read_snapshots(read);
    await_step();
  }

  std::optional<std::string> fault(int env) override { return status_[env].fault; }

  Measures measure(int env) override {
    if (measured_at_ != steps_) run_alone(StageList::measure_penetration);
    measured_at_ = steps_;
    storage_.download_env(&Arrays::bodies, env, episode_);
    const Vec3d gravity = to_double(storage_.get(w_.envs, env).gravity);
    Measures measures;
    for (const Body& body : episode_.bodies) {
      if (body.type != BodyType::dynamic) continue;
      const Vec3d spin = to_double(unrotate(body.motion.orientation, body.motion.angular_velocity));
      measures.kinetic_energy +=
          0.5 * (body.mass * length_squared(to_double(body.motion.velocity)) +
                 dot(spin, to_double(to_matrix(body.inertia)) * spin));
      measures.potential_energy -=
          double{body.mass} * body.gravity_scale * dot(gravity, body.center);
    }
    download_deformables(env);
    for (std::int32_t node = 0; node < episode_.nodes.size; ++node) {
      if (!is_node_alive(episode_, node)) continue;
      const NodeState& state = episode_.nodes[node];
      const double mass = episode_.node_params[node].mass;
      measures.kinetic_energy += 0.5 * mass * length_squared(to_double(state.velocity));
      measures.potential_energy -= mass * dot(gravity, state.position);
    }
    if (has_stepped(env)) {
      measures.max_penetration = -storage_.get(w_.penetrations, env) * double{penetration_unit};
    }
    return measures;
  }

  void read_episode(int env, ChannelData& data) override {
    storage_.download_env(&Arrays::columns, env, episode_);
    download_deformables(env);
    fill_channels(model_, {episode_}, Cadence::episode, data);
  }

  void read_frame(int env, ChannelData& data) override {
    if (w_.sizes.sensors.count > 0) download_arrived_samples(env);
    storage_.download_env(&Arrays::carriers, env, episode_);
    storage_.download_env(&Arrays::characters, env, episode_);
    storage_.download_env(&Arrays::vehicles, env, episode_);
    storage_.download_env(&Arrays::wheels, env, episode_);
    storage_.download_env(&Arrays::joint_loads, env, episode_);
    storage_.download_env(&Arrays::robot_axes, env, episode_);
    if (w_.sizes.robots.axes > 0) {
      storage_.download_env(&Arrays::robot_axis_params, env, episode_);
      storage_.download_env(&Arrays::envs, env, episode_);
    }
    download_deformables(env);
    storage_.download_env(&Arrays::bonds, env, episode_);
    storage_.download_env(&Arrays::chunks, env, episode_);
    if (w_.sizes.destructibles > 0) storage_.download_env(&Arrays::columns, env, episode_);
    if (w_.sizes.queries > 0) {
      storage_.download_env(&Arrays::queries, env, episode_);
      storage_.download_env(&Arrays::colliders, env, episode_);
    }
    if (reads_bodies_in_place_) {
      Arrays frame = episode_;
      frame.bodies.data = w_.bodies.data + (std::ptrdiff_t{env} * frame.bodies.size);
      fill_channels(model_, {frame}, Cadence::frame, data);
    } else {
      storage_.download_env(&Arrays::bodies, env, episode_);
      fill_channels(model_, {episode_}, Cadence::frame, data);
    }
  }

  void read_events(int env, ChannelData& data) override {
    ChannelSource source{episode_};
    if (has_stepped(env) && !status_[env].fault &&
        (model_.record_contacts || model_.has_triggers || w_.sizes.destructibles > 0)) {
      if (reported_at_ != steps_) {
        if (model_.record_contacts) fetch_reports(StageList::report_contacts, contacts_);
        if (model_.has_triggers) fetch_reports(StageList::report_triggers, overlaps_);
        if (w_.sizes.destructibles > 0) breaks_.fetch(storage_);
        reported_at_ = steps_;
      }
      list_trigger_events(overlaps_.of_env(env), trigger_events_);
      source.step = storage_.get(w_.envs, env).step;
      source.contacts = contacts_.of_env(env);
      source.triggers = trigger_events_;
      source.breaks = breaks_.of_env(env);
    }
    fill_channels(model_, source, Cadence::event, data);
  }

  std::vector<std::byte> save(int env) override {
    if (!has_stepped(env)) settle_before_editing_contacts();
    return save_env(storage_, env, episode_);
  }

  void restore(int env, std::span<const std::byte> state) override {
    settle_before_editing_contacts();
    restore_env(storage_, env, episode_, state);
  }

  DirectAccess* direct_access() override { return &direct_; }

 private:
  struct Status {
    std::int64_t changed_at = 0;
    std::optional<std::string> fault;
  };

  void run(StageList list) { engine_.run(list, w_, joint_colours_); }
  void run_alone(StageList list) {
    engine_.hold_threads([this, list] { run(list); });
  }
  /// The latest step's events are read from where it left the bodies.
  void run_between_steps(StageList list) {
    if (list != StageList::export_states) fetch_events();
    run_alone(list);
  }
  std::int32_t counter(std::int32_t index) const { return storage_.get(w_.counters, index); }

  /// Chunks that stay where they are keep their order.
  bool is_sort_worth_it() const {
    return w_.sizes.destructibles == 0 || steps_since_sort_ == 1 ||
           counter(Counter::placings) / 4 >= w_.tree_order.size;
  }

  /// A GPU is still at work when this returns.
  void queue_step() {
    drop_replaced_contacts();
    engine_.hold_threads([this] {
      const bool sort = steps_since_sort_++ % steps_between_sorts == 0 && is_sort_worth_it();
      run(sort ? StageList::begin_step_and_sort : StageList::begin_step);
      // No env can be over its capacity unless all together are.
      if (counter(Counter::needed_slots) > w_.sizes.pair_capacity())
        run(StageList::enforce_pair_capacity);
      if (const std::int32_t needed = counter(Counter::needed_slots); needed > w_.sizes.contacts) {
        storage_.reserve_contacts(needed);
        run(StageList::find_new_pairs);
      }
      run(StageList::finish_step);
    });
  }

  void await_step() {
    ++steps_;
    if (counter(Counter::faulted) != 0) note_faults();
  }

  bool has_stepped(int env) const { return status_[env].changed_at != steps_; }

  /// Puts the episode that is staged on the host into an env.
  void replace(int env) {
    visit_arrays(episode_.sizes, [&](auto member, Role role, std::int32_t) {
      if (role == Role::drawn || role == Role::carried) storage_.upload_env(member, env, episode_);
    });
    status_[env] = {.changed_at = steps_};
    has_replaced_contacts_ = true;
    steps_since_sort_ = 0;
  }

  void download_deformables(int env) {
    if (w_.sizes.deformables.count == 0) return;
    storage_.download_env(&Arrays::envs, env, episode_);
    storage_.download_env(&Arrays::node_params, env, episode_);
    storage_.download_env(&Arrays::nodes, env, episode_);
    storage_.download_env(&Arrays::cell_stresses, env, episode_);
    storage_.download_env(&Arrays::deformable_forces, env, episode_);
  }

  void download_arrived_samples(int env) {
    storage_.download_env(&Arrays::envs, env, episode_);
    storage_.download_env(&Arrays::sensors, env, episode_);
    for (const SensorParams& sensor : episode_.sensors) {
      const Range sample = arrived_sample(sensor, episode_.envs[0].step);
      storage_.download(w_.sensor_values, env * w_.sizes.sensors.values + sample.first,
                        std::span(&episode_.sensor_values[sample.first], sample.count));
    }
  }

  void drop_replaced_contacts() {
    if (has_replaced_contacts_) run_alone(StageList::drop_stale_contacts);
    has_replaced_contacts_ = false;
  }

  /// The first env that has events to read fetches those of all.
  void fetch_events() {
    ChannelData unused;
    for (int env = 0; env < w_.sizes.envs && reported_at_ != steps_; ++env)
      read_events(env, unused);
  }

  /// Other envs' events are read from the solver's rows, which would not survive the edit.
  void settle_before_editing_contacts() {
    fetch_events();
    drop_replaced_contacts();
  }

  void fetch_reports(StageList report, SortedReports& sorted) {
    run_alone(report);
    const std::int32_t count = counter(Counter::reports);
    if (count > w_.reports.size) {
      storage_.reserve_reports(count);
      run_alone(report);
    }
    unsorted_reports_.resize(static_cast<std::size_t>(count));
    storage_.download(w_.reports, 0, unsorted_reports_);
    sorted.sort(unsorted_reports_, w_.sizes);
  }

  void note_faults() {
    storage_.set(w_.counters, Counter::faulted, 0);
    const std::vector<Env> envs = storage_.download(w_.envs, w_.sizes.envs);
    for (std::size_t env = 0; env < envs.size(); ++env) {
      if (envs[env].fault != no_fault)
        status_[env].fault = describe_fault(model_, w_.sizes, envs[env]);
    }
  }

  const Model& model_;
  bool reads_bodies_in_place_;
  Engine engine_;
  std::unique_ptr<HostDevice> host_;
  Storage storage_;
  Storage staging_;
  const Arrays& w_;
  const Arrays& episode_;  ///< One env's arrays on the host, on their way in or out.
  DirectAccess direct_;
  std::vector<Range> joint_colours_;
  std::vector<Status> status_;
  std::int64_t steps_ = 0;
  std::int64_t steps_since_sort_ = 0;
  std::int64_t measured_at_ = 0;
  std::int64_t reported_at_ = 0;
  bool has_replaced_contacts_ = false;
  bool watches_frames_ = false;
  std::vector<ContactReport> unsorted_reports_;
  SortedReports contacts_;
  SortedReports overlaps_;
  SortedBreaks breaks_;
  std::vector<TriggerEvent> trigger_events_;
};

}  // namespace

std::unique_ptr<World> make_world(const Model& model, const WorldOptions& options) {
  WorldOptions usable = options;
  usable.backend = usable_backend(model, options.backend);
  return std::make_unique<HostWorld>(model, usable);
}

}  // namespace kiln
