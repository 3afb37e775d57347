#include "simulate/collide/build_query.h"

#include <fmt/core.h>

#include "simulate/collide/build_shape.h"
#include "simulate/collide/query_keys.h"

namespace kiln {

void plan_query(Planner& planner, const Entry& entry) {
  const auto& keys = keys_of<QueryKeys>();
  const Drawn query(entry);
  QueryPlan plan{planner.add_instance(entry, "queries." + entry.name)};
  if (query.has(keys.body) && query[keys.body] != "world")
    plan.body = planner.find_body(query[keys.body], query.where(keys.body));
  if (const Setting* shape = entry.find(keys.shape)) {
    for (const Setting& outcome : shape->outcomes()) {
      const Entry& own = outcome.entries.front();
      planner.plan.shapes[&own] = store_shape_geometry(own, planner.model.geometry);
    }
  }
  planner.plan.queries.push_back(plan);
  planner.model.query_names.push_back(entry.name);
}

void build_query(EpisodeDraft& draft, const QueryPlan& plan) {
  const auto& keys = keys_of<QueryKeys>();
  const Drawn query = draft.drawn(plan);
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
    const Drawn shape = query[keys.shape];
    params.shape = read_shape(shape, draft.plan.shapes.at(&shape.entry()));
    if (!is_convex(params.shape)) {
      throw InputError(shape.where(),
                       fmt::format("the shape of query '{}' is not convex", plan.entry->name),
                       "use a primitive or a hull");
    }
  }
  draft.episode.params.queries.push_back(params);
}

}  // namespace kiln
