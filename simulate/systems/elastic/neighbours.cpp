#include "simulate/systems/elastic/neighbours.h"

namespace kiln::elastic {

bool Neighbours::join(std::int32_t a, std::int32_t b) {
  if (sets_.find(a) == sets_.find(b)) return false;
  sets_.join(a, b);
  return true;
}

bool Neighbours::join_overlapping(std::vector<Extent> extents) {
  std::ranges::stable_sort(extents, {}, [](const Extent& extent) { return extent.box.low.x; });
  bool has_joined = false;
  for (auto a = extents.begin(); a != extents.end(); ++a) {
    for (auto b = a + 1; b != extents.end() && b->box.low.x <= a->box.high.x; ++b) {
      const bool are_filtered =
          a->slot < 0 && b->slot < 0 &&
          !groups_collide(params_.all[a->deformable], params_.all[b->deformable]);
      if (overlaps(a->box, b->box) && !are_filtered)
        has_joined = join(a->deformable, b->deformable) || has_joined;
    }
  }
  return has_joined;
}

Neighbours::Neighbours(const View& w, std::int32_t env, const RigidGraph& graph)
    : params_(*w.elastic_host->envs[env].params), sets_(params_.all.size()) {
  for (std::int32_t i = 0; i < std::ssize(params_.all); ++i)
    reaches_.push_back({reach_of(w, env, i), i, -1});
  join_overlapping(reaches_);
  const auto note_body = [&](std::int32_t deformable, std::int32_t column) {
    if (column >= 0) touched_.push_back({owner_slot(w, env, column), deformable});
  };
  for (const Tie& tie : params_.ties) {
    join(tie.nodes.front().deformable, tie.nodes.back().deformable);
    note_body(tie.nodes[0].deformable, tie.column);
  }
  for (const RowMemory& row : remembered_rows(w, env)) note_body(row.deformable, row.column);
  std::erase_if(touched_, [&](const auto& pair) { return !graph.is_solvable(pair.slot); });
  std::ranges::sort(touched_);
  touched_.erase(std::ranges::unique(touched_).begin(), touched_.end());
  for (std::size_t i = 1; i < touched_.size(); ++i) {
    if (touched_[i].slot == touched_[i - 1].slot)
      join(touched_[i].deformable, touched_[i - 1].deformable);
  }
}

}  // namespace kiln::elastic
