// Rays, sweeps and overlaps that are answered in every recorded frame, on the host.
#include <fmt/core.h>

#include "simulate/engine/answer_query.h"
#include "simulate/engine/module.h"
#include "simulate/scene/build_shape.h"
#include "simulate/scene/plan.h"
#include "simulate/systems/query/keys.h"

namespace kiln::query {

namespace {

struct QueryPlan : Instance {
  std::int32_t body = world_body;
};

struct QueryPlans {
  std::vector<QueryPlan> all;
};

struct QueryModel {
  std::vector<std::string> names;
};

struct QueryEpisodeParams {
  std::vector<QueryParams> all;
};

auto& model_of(auto& model) { return model.systems.template get<QueryModel>(); }
auto& params_of(auto& params) { return params.systems.template get<QueryEpisodeParams>(); }
auto& plans_of(auto& plan) { return plan.systems.template get<QueryPlans>(); }

void plan_query(Planner& planner, const Entry& entry) {
  const auto& keys = keys_of<QueryKeys>();
  const SampledEntry query(entry);
  QueryPlan plan{planner.add_instance(entry, "queries." + entry.name)};
  if (query.has(keys.body) && query[keys.body] != "world")
    plan.body = planner.find_body(query[keys.body], query.where(keys.body));
  if (const Setting* shape = entry.find(keys.shape)) {
    for (const Setting& outcome : shape->outcomes()) {
      const Entry& own = outcome.entries.front();
      planner.plan.shapes[&own] = store_shape_geometry(own, planner.model.geometry);
    }
  }
  plans_of(planner.plan).all.push_back(plan);
  model_of(planner.model).names.push_back(entry.name);
}

void build_query(EpisodeDraft& draft, const QueryPlan& plan) {
  const auto& keys = keys_of<QueryKeys>();
  const SampledEntry query = draft.sampled(plan);
  QueryParams params{.type = query.option<QueryType>(keys.type),
                     .body = plan.body,
                     .pose = keys.pose.read(query),
                     .mask = static_cast<std::uint32_t>(query[keys.mask]),
                     .triggers = query[keys.triggers]};
  if (query.has(keys.direction)) {
    params.direction = to_float(query.direction(keys.direction));
    params.distance = query.single(keys.distance);
  }
  if (query.has(keys.shape)) {
    const SampledEntry shape = query[keys.shape];
    params.shape = read_shape(shape, draft.plan.shapes.at(&shape.entry()));
    if (!is_convex(params.shape)) {
      throw InputError(shape.where(),
                       fmt::format("the shape of query '{}' is not convex", plan.entry->name),
                       "use a primitive or a hull");
    }
  }
  params_of(draft.episode.params).all.push_back(params);
}

struct Arrays {
  std::int32_t query_count;  ///< In each env.

  Sampled<QueryParams> queries;  ///< [envs, queries]

  void list(const Sizes& /*n*/, ArrayList& list) { list.add(queries, query_count); }
};

struct View : Join<Envs, Arrays> {
  using Join::Join;
};

void run_phase(HostExecutor<View>& /*run*/, const PhaseCall& /*call*/, const Stages& /*stages*/) {}

class QueryModule final : public ModuleOf<View, Arrays, false> {
 public:
  explicit QueryModule(const Model& model)
      : model_(model_of(model)), has_deformables_(!model.deformable_names.empty()) {}

  void set_up(Parts& arrays, Storage& /*storage*/) override {
    arrays.get<Arrays>().query_count = static_cast<std::int32_t>(model_.names.size());
  }

  void start(int /*env*/, const Params& params) override {
    copy_params(params_of(params).all, episode_.queries);
  }

  void fetch(int env, Cadence cadence) override {
    if (cadence != Cadence::frame) return;
    fetch_arrays(env, &Arrays::queries);
    const Colliders& colliders = host_->colliders_for_queries(env);
    results_.clear();
    for (const QueryParams& query : frame_.queries)
      results_.push_back(answer_query(colliders, query));
  }

  void channels(ChannelWriter& channels) const override {
    const ChannelGroup group{
        "queries", {}, Cadence::frame, std::ssize(model_.names), "queries/name"};
    channels.add(group, "hit", "", [&](int i) { return stored_flag(results_[i].is_hit()); });
    channels.add(group, "body", "", [&](int i) { return Column{results_[i].body}; });
    channels.add(group, "count", "", [&](int i) { return results_[i].count; });
    channels.add(group, "distance", "m", [&](int i) { return results_[i].distance; });
    channels.add(group, "position", "m", [&](int i) { return results_[i].position; });
    channels.add(group, "normal", "1", [&](int i) { return results_[i].normal; });
    if (has_deformables_)
      channels.add(group, "deformable", "", [&](int i) { return results_[i].deformable; });
  }

  void labels(Layout& layout) const override {
    layout.name_lists.push_back({"queries/name", model_.names});
  }

 private:
  const QueryModel& model_;
  bool has_deformables_;
  std::vector<QueryResult> results_;
};

class QuerySystem final : public System {
 public:
  void add_keys(AddedKeys& keys) const override { keys.add<RootKeys>(); }

  void plan(PlanPhase phase, Planner& planner) const override {
    if (phase != PlanPhase::entries) return;
    for (const Entry& entry : planner.root()[added_keys<RootKeys>().queries])
      plan_query(planner, entry);
  }

  void build(BuildPhase phase, EpisodeDraft& draft) const override {
    if (phase != BuildPhase::attached) return;
    for (const QueryPlan& plan : plans_of(draft.plan).all) build_query(draft, plan);
  }

  std::unique_ptr<Module> make_module(const Model& model) const override {
    if (model_of(model).names.empty()) return nullptr;
    return std::make_unique<QueryModule>(model);
  }
};

}  // namespace

const System& system() {
  static const QuerySystem instance;
  return instance;
}

}  // namespace kiln::query
