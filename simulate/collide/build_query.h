// From a scene's `queries:` to QueryParams.
#pragma once

#include "simulate/scene/plan.h"

namespace kiln {

void plan_query(Planner& planner, const Entry& entry);
void build_query(EpisodeDraft& draft, const QueryPlan& plan);

}  // namespace kiln
