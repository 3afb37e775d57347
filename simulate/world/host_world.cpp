// The World of every backend: the host's side of it.
#include <utility>

#include "simulate/engine/stages.h"
#include "simulate/world/direct_access.h"
#include "simulate/world/state_hash.h"
#include "simulate/world/step.h"
#include "simulate/world/world.h"
#include "simulate/world/world_arrays.h"

namespace kiln {

namespace {

/// Bodies drift from their place in the tree slowly, and sorting costs more than a search.
constexpr std::int64_t steps_between_sorts = 16;

class HostWorld final : public World, DirectAccess {
 public:
  HostWorld(const Model& model, const WorldOptions& options)
      : arrays_(model, options),
        modules_(arrays_.modules()),
        w_(arrays_.engine()),
        clock_(options.backend == Backend::cuda ? nullptr : options.times),
        status_(static_cast<std::size_t>(options.envs)) {
    if (options.trace) {
      arrays_.backend().after_each_stage([this, trace = options.trace](std::string_view stage) {
        trace(steps_ + 1, stage, hash_state(arrays_.device()));
      });
    }
  }

  void start(int env, const Params& params) override {
    arrays_.start(env, params);
    note_replaced(env);
  }

  void stop(int env) override {
    arrays_.stop(env);
    note_replaced(env);
  }

  void write_inputs(int env, std::int32_t first, std::span<const float> values) override {
    upload(arrays_.memory(), w_.inputs, env * w_.sizes.inputs + first, values);
  }

  void step() override {
    queue_step();
    await_step();
  }

  void read_and_step(const std::function<void()>& read) override {
    BatchedCopies* memory = arrays_.backend().batched_memory();
    // What the host keeps by itself is in no snapshot.
    if (memory == nullptr || w_.sizes.features.host_only) {
      World::read_and_step(read);
      return;
    }
    collect_events();
    if (!std::exchange(watches_frames_, true)) {
      memory->watch([this] {
        ChannelData unused;
        read_frame(0, unused);
        download_item(arrays_.memory(), w_.envs, 0);  // Events name their step.
      });
    }
    memory->take_snapshots();
    queue_step();
    memory->read_snapshots(read);
    await_step();
  }

  std::optional<std::string> fault(int env) override { return status_[env].fault; }

  Measures measure(int env) override {
    Measures measures;
    for (Module* module : modules_.all()) module->measure(env, measures);
    if (!has_stepped(env)) return measures;
    if (std::exchange(measured_at_, steps_) != steps_) request(EngineRequest::measure_penetration);
    measures.max_penetration =
        -download_item(arrays_.memory(), w_.penetrations, env) * double{residual_unit};
    return measures;
  }

  Accuracy accuracy(int env) override {
    const WorstErrors worst = download_item(arrays_.memory(), w_.worst_errors, env);
    return {worst.penetration.get(), worst.joint_gap.get(), worst.energy_gain.get(),
            worst.share_of_tolerance.get(), static_cast<double>(worst.missed_cuts)};
  }

  Residuals residuals(int env) override {
    if (!has_stepped(env)) return {};
    if (std::exchange(residuals_at_, steps_) != steps_) {
      arrays_.request(modules_.solver(),
                      static_cast<std::int32_t>(SolverRequest::measure_residuals));
    }
    const FixedResiduals worst = download_item(arrays_.memory(), w_.residuals, env);
    return {-worst.separation * double{residual_unit},
            -worst.normal_velocity * double{residual_unit}};
  }

  void read_episode(int env, ChannelData& data) override { read(env, Cadence::episode, data); }
  void read_frame(int env, ChannelData& data) override { read(env, Cadence::frame, data); }

  void read_events(int env, ChannelData& data) override {
    if (has_events(env)) collect_events();
    read(has_events(env) ? env : -1, Cadence::event, data);
  }

  std::vector<std::byte> save(int env) override {
    if (!has_stepped(env)) settle_before_editing_contacts();
    return arrays_.save(env);
  }

  void restore(int env, std::span<const std::byte> state) override {
    settle_before_editing_contacts();
    arrays_.restore(env, state);
  }

  DirectAccess* direct_access() override { return this; }

  void read_states(std::string_view name, void* states, bool on_device) override {
    const std::span<std::byte> array = find_exchange(name, true).second;
    DeviceMemory& memory = plain_memory();
    on_device ? memory.copy(states, array.data(), array.size())
              : memory.download(states, array.data(), array.size());
  }

  void write_states(std::string_view name, const void* states, bool on_device) override {
    const auto [module, array] = find_exchange(name, false);
    DeviceMemory& memory = plain_memory();
    on_device ? memory.copy(array.data(), states, array.size())
              : memory.upload(array.data(), states, array.size());
    if (module == nullptr) return;
    collect_events();  // The latest step's events need the bodies where it left them.
    arrays_.note_change(false);
    module->import_exchange();
  }

  std::vector<QueryResult> query(int env, std::span<const QueryParams> queries) override {
    const Colliders& colliders = arrays_.colliders_for_queries(env);
    std::vector<QueryResult> results;
    results.reserve(queries.size());
    for (const QueryParams& query : queries) results.push_back(answer_query(colliders, query));
    return results;
  }

  DeviceMemory& plain_memory() override { return arrays_.backend().plain_memory(); }

 private:
  struct Status {
    std::int64_t changed_at = 0;
    std::optional<std::string> fault;
  };

  void request(EngineRequest request) {
    arrays_.request(modules_.engine(), static_cast<std::int32_t>(request));
  }
  void request_in_step(EngineRequest request) {
    arrays_.request_in_step(modules_.engine(), static_cast<std::int32_t>(request));
  }

  /// Assemblies that stay where they are keep their order.
  bool is_sort_worth_it() {
    return w_.sizes.assemblies == 0 || steps_since_sort_ == 1 ||
           arrays_.counter(Counter::updates_since_sort) / 4 >= w_.bvh_order.size;
  }

  /// Redoing the broad phase changes nothing for an env that is not edited.
  /// Each round cuts a chunk for one more of the bodies that are about to hit it.
  void edit_bodies() {
    constexpr int most_rounds = 64;
    for (int round = 1; arrays_.counter(Counter::edits) != 0; ++round) {
      request_in_step(EngineRequest::undo_broad_phase);
      for (Module* module : modules_.all()) module->edit();
      arrays_.publish_hulls();
      request_in_step(EngineRequest::redo_broad_phase);
      if (round == most_rounds) break;
      arrays_.backend().run(
          WorldArrays::edited_graph, modules_.systems(),
          [this](const Stages& stages) { modules_.run(stages, {Phase::edited}); });
    }
    clock_.lap(Stage::impacts);
  }

  void make_room_for_pairs() {
    // No env can be over its capacity unless all together are.
    if (arrays_.counter(Counter::needed_slots) > w_.sizes.pair_capacity()) {
      request_in_step(EngineRequest::enforce_pair_capacity);
    }
    if (const std::int32_t needed = arrays_.counter(Counter::needed_slots);
        needed > w_.sizes.contacts) {
      arrays_.reserve_contacts(needed);
      request_in_step(EngineRequest::find_new_pairs);
      clock_.lap(Stage::broad_phase);
    }
  }

  void make_room_for_direct_islands() {
    const std::int32_t needed = arrays_.counter(Counter::direct_contacts);
    if (needed <= w_.sizes.direct_contacts) return;
    arrays_.reserve_direct_contacts(needed);
    arrays_.backend().run(
        WorldArrays::solve_grown_graph, modules_.systems(),
        [this](const Stages& stages) { modules_.solver().run(stages, {Phase::solve}); });
  }

  /// Islands with the same schedule go together. One that fails asks for a finer schedule.
  void solve_iterative_islands() {
    if (!w_.sizes.features.mixes_methods) return;
    make_room_for_direct_islands();
    for (std::int32_t next = 0; (next = arrays_.counter(Counter::attempt)) != no_attempt;) {
      arrays_.backend().run(
          WorldArrays::attempt_graph(next), modules_.systems(),
          [this, next](const Stages& stages) { modules_.attempt_iterative_islands(stages, next); });
    }
    clock_.lap(Stage::solve);
  }

  /// An impact may send a body beyond the pairs that were found for it. Then they are found again,
  /// and the islands that gain a pair are solved again.
  void solve_until_contained() {
    constexpr int most_repeats = 32;
    BackendDevice& backend = arrays_.backend();
    backend.run(WorldArrays::solve_graph, modules_.systems(),
                [this](const Stages& stages) { solve_step(modules_, stages, false, clock_); });
    solve_iterative_islands();
    for (int i = 0; i < most_repeats && arrays_.counter(Counter::widened) != 0; ++i) {
      backend.run(WorldArrays::widen_graph, modules_.systems(),
                  [this](const Stages& stages) { repeat_broad_phase(modules_, stages, clock_); });
      make_room_for_pairs();
      backend.run(WorldArrays::solve_again_graph, modules_.systems(),
                  [this](const Stages& stages) { solve_step(modules_, stages, true, clock_); });
      solve_iterative_islands();
    }
  }

  /// A GPU is still at work when this returns.
  void queue_step() {
    drop_replaced_contacts();
    arrays_.backend().hold_threads([this] {
      BackendDevice& backend = arrays_.backend();
      const bool sort = steps_since_sort_++ % steps_between_sorts == 0 && is_sort_worth_it();
      backend.run(
          sort ? WorldArrays::begin_and_sort_graph : WorldArrays::begin_graph, modules_.systems(),
          [this, sort](const Stages& stages) { begin_step(modules_, stages, sort, clock_); });
      if (w_.sizes.features.edits_bodies) edit_bodies();
      make_room_for_pairs();
      if (w_.sizes.features.adaptive) solve_until_contained();
      backend.run(WorldArrays::finish_graph, modules_.systems(), [this](const Stages& stages) {
        if (!w_.sizes.features.adaptive) solve_step(modules_, stages, false, clock_);
        finish_step(modules_, stages, clock_);
      });
    });
  }

  void await_step() {
    ++steps_;
    arrays_.note_change(true);
    if (arrays_.counter(Counter::faulted) != 0) note_faults();
  }

  bool has_stepped(int env) const { return status_[env].changed_at != steps_; }
  bool has_events(int env) const { return has_stepped(env) && !status_[env].fault; }

  void note_replaced(int env) {
    status_[env] = {.changed_at = steps_};
    has_replaced_contacts_ = true;
    steps_since_sort_ = 0;
  }

  void read(int env, Cadence cadence, ChannelData& data) {
    for (Module* module : modules_.all()) module->fetch(env, cadence);
    ChannelWriter filler(cadence, data);
    modules_.declare_channels(filler);
  }

  /// The inputs are the engine's own array, which no module has to import.
  std::pair<Module*, std::span<std::byte>> find_exchange(std::string_view name, bool exports) {
    if (name == "inputs") return {nullptr, bytes_of(w_.inputs)};
    for (Module* module : modules_.all()) {
      if (const auto array = module->exchange(name, exports)) return {module, *array};
    }
    return {};
  }

  void drop_replaced_contacts() {
    if (std::exchange(has_replaced_contacts_, false)) request(EngineRequest::drop_stale_contacts);
  }

  /// Fetches the events of all envs, once for each step in which some env has any.
  void collect_events() {
    for (int env = 0; env < w_.sizes.envs && collected_at_ != steps_; ++env) {
      if (!has_events(env)) continue;
      for (Module* module : modules_.all()) module->collect_events();
      collected_at_ = steps_;
    }
  }

  /// Other envs' events come from the solver's output, which would not survive the edit.
  void settle_before_editing_contacts() {
    collect_events();
    drop_replaced_contacts();
  }

  void note_faults() {
    upload_item(arrays_.memory(), w_.counters, static_cast<std::int32_t>(Counter::faulted), 0);
    std::vector<Env> envs;
    download(arrays_.memory(), w_.envs, w_.sizes.envs, envs);
    for (std::size_t env = 0; env < envs.size(); ++env) {
      if (envs[env].fault == no_fault) continue;
      for (const Module* module : modules_.all()) {
        if (auto reason = module->describe_fault(static_cast<int>(env), envs[env]))
          status_[env].fault = std::move(reason);
      }
      assert(status_[env].fault);
    }
  }

  WorldArrays arrays_;
  const Modules& modules_;
  const Contacts& w_;
  StageClock clock_;
  std::vector<Status> status_;
  std::int64_t steps_ = 0;
  std::int64_t steps_since_sort_ = 0;
  // The steps after which each of these was last done.
  std::int64_t measured_at_ = 0, residuals_at_ = 0, collected_at_ = 0;
  bool has_replaced_contacts_ = true;
  bool watches_frames_ = false;
};

}  // namespace

std::unique_ptr<World> make_world(const Model& model, const WorldOptions& options) {
  WorldOptions usable = options;
  usable.backend = usable_backend(model, options.backend);
  return std::make_unique<HostWorld>(model, usable);
}

}  // namespace kiln
