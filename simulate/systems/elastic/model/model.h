// What all episodes share of the deformables that are solved implicitly.
#pragma once

#include <string>

#include "simulate/systems/elastic/model/params.h"

namespace kiln::elastic {

/// Counts of the carried state, or where one deformable's begins.
struct StateCounts {
  std::int32_t blocks = 0, segments = 0, edges = 0, cells = 0, plastic_cells = 0;
};

struct DeformableLayout {
  std::string name, group;
  Kind kind = Kind::cloth;
  std::shared_ptr<const deformable::RestMesh> mesh;
  std::shared_ptr<const Surface> surface;
  std::vector<std::array<std::int32_t, 2>> seams;
  StateCounts first;
  bool records_stress = false, can_tear = false, can_yield = false;
};

struct ElasticModel {
  std::vector<DeformableLayout> layouts;
  StateCounts counts;
  std::int32_t rows = 0;          ///< Contacts and ties that a step remembers for the next.
  std::int32_t first_impact = 0;  ///< In an env's Bodies::soft_impacts.
  bool has_fluid = false;
  std::int32_t substeps = 0;  ///< The least count.
};

auto& model_of(auto& model) { return model.systems.template get<ElasticModel>(); }
auto& params_of(auto& params) {
  return params.systems.template get<std::shared_ptr<const EpisodeParams>>();
}

}  // namespace kiln::elastic
