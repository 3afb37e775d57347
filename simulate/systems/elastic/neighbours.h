// Which of an env's deformables share an island.
#pragma once

#include "core/union_find.h"
#include "simulate/systems/elastic/step.h"

namespace kiln::elastic {

class Neighbours {
 public:
  /// What an island has swept, or what a sleeping deformable takes up.
  struct Extent {
    Boundsd box;
    std::int32_t deformable;
    std::int32_t slot;  ///< If it is that of a solved body.
  };
  struct TouchedBody {
    auto operator<=>(const TouchedBody&) const = default;

    std::int32_t slot, deformable;
  };

  /// Joins those that may reach each other, are tied, or touched one body in the last step.
  Neighbours(const View& w, std::int32_t env, const RigidGraph& graph);

  std::int32_t root_of(std::int32_t deformable) { return sets_.find(deformable); }
  /// For each deformable, what it may reach in this step.
  const std::vector<Extent>& reaches() const { return reaches_; }
  /// The bodies that can be solved, and that deformables are tied to or touched in the last step.
  const std::vector<TouchedBody>& touched() const { return touched_; }

  /// Sweeps along x. Returns whether it joined any.
  bool join_overlapping(std::vector<Extent> extents);

 private:
  bool join(std::int32_t a, std::int32_t b);

  const EpisodeParams& params_;
  DisjointSets sets_;
  std::vector<Extent> reaches_;
  std::vector<TouchedBody> touched_;
};

}  // namespace kiln::elastic
