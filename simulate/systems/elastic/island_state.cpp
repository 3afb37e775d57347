// Moves an island's state between the arrays and its solver.
#include "simulate/systems/elastic/step.h"

namespace kiln::elastic {
namespace {

void load_member(const View& w, Island& island, Member& member) {
  const StoredDeformable stored(w, island.env, member.index);
  const Deformable& own = member.own;
  Blocks& blocks = island.s.blocks;
  for (std::int32_t i = 0; i < own.blocks(); ++i) {
    const std::int32_t block = member.first + i;
    const bool turns = i >= own.nodes;
    blocks.start[block] = stored.blocks[i].position;
    blocks.velocity[block] = stored.blocks[i].velocity;
    blocks.history[block] = stored.blocks[i].history;
    blocks.fixed[block] = own.pinned[i];
    blocks.lever[block] = turns ? own.rod.lengths[i - own.nodes] : 0;
    if (turns) blocks.start_orientation[block] = stored.segments[i - own.nodes].orientation;
    if (!turns) island.fastest = max(island.fastest, max_component(abs(blocks.velocity[block])));
  }
  member.state.tensions.assign(stored.tensions.begin(), stored.tensions.end());
  member.state.segments.assign(stored.segments.begin(), stored.segments.end());
  member.state.cells.assign(stored.cells.begin(), stored.cells.end());
  member.state.plastic.assign(stored.plastic.begin(), stored.plastic.end());
  member.fluid_loads.assign(stored.fluid_loads.begin(), stored.fluid_loads.end());
  member.least_volume = stored.state.least_volume;
  member.acceleration = w.elastic_host->envs[island.env].accelerations[member.index];
  island.s.heaviest = max(island.s.heaviest, own.mass);
  island.smallest = min(island.smallest, own.feature_size);
  const double fineness =
      own.kind == Kind::cloth ? max(sqrt(static_cast<double>(own.nodes)) / 40, 1.0) : 1;
  island.resolved_length = min(island.resolved_length, own.feature_size * fineness);
  island.halvings = max(island.halvings, clamp(stored.state.halvings, 0, most_halvings));
  island.hold_until = max(island.hold_until, stored.state.hold_time);
}

void store_member(const View& w, const Island& island, const Member& member) {
  const StoredDeformable stored(w, island.env, member.index);
  const Blocks& blocks = island.s.blocks;
  std::ranges::copy(member.state.tensions, stored.tensions.begin());
  std::ranges::copy(member.state.segments, stored.segments.begin());
  std::ranges::copy(member.state.cells, stored.cells.begin());
  std::ranges::copy(member.fluid_loads, stored.fluid_loads.begin());
  std::ranges::copy(member.state.plastic, stored.plastic.begin());
  for (std::int32_t i = 0; i < member.own.blocks(); ++i) {
    const std::int32_t block = member.first + i;
    stored.blocks[i] = {blocks.start[block], blocks.velocity[block], blocks.history[block]};
    if (i >= member.own.nodes)
      stored.segments[i - member.own.nodes].orientation = blocks.start_orientation[block];
  }
  stored.state.halvings = island.halvings;
  stored.state.hold_time = max(island.hold_until - w.settings.dt, 0.0);
}

/// BDF2 gives the last of an impulse after the contact has ended, so a body stays in the island for
/// a few steps. Its row has no force, and counts those in `overlap`.
void keep_released_bodies(const View& w, const Island& island, std::vector<RowState>& rows) {
  constexpr double kept_steps = 3;
  const auto key = [](std::int32_t deformable, std::int32_t column) {
    return key_of({-9, deformable, column});
  };
  const auto keep = [&](std::int32_t deformable, std::int32_t column, double steps) {
    if (column < 0 || steps < 1 || !island.graph->is_solvable(owner_slot(w, island.env, column)))
      return;
    rows.push_back({.key = key(deformable, column),
                    .overlap = steps,
                    .deformable = deformable,
                    .column = column});
  };
  for (const auto& [sides, touch] : island.touches) {
    if (!touch.is_tie) keep(touch.deformable, touch.column, kept_steps);
  }
  for (const RowMemory& row : remembered_rows(w, island.env)) {
    if (row.force == 0 && row.key == key(row.deformable, row.column) &&
        member_of(island, row.deformable) != nullptr &&
        !island.touches.contains({row.deformable, row.column, -1, false}))
      keep(row.deformable, row.column, row.overlap - 1);
  }
}

}  // namespace

std::span<RowMemory> remembered_rows(const Arrays& w, std::int32_t env) {
  const std::span all(w.row_memory.data + std::ptrdiff_t{env} * w.elastic_model->rows,
                      w.elastic_model->rows);
  return {all.begin(), std::ranges::find(all, std::uint64_t{0}, &RowMemory::key)};
}

std::unique_ptr<Island> make_island(const EpisodeParams& params,
                                    std::span<const std::int32_t> members) {
  auto island = std::make_unique<Island>();
  for (const std::int32_t index : members) {
    island->members.push_back({params.all[index], index, island->own_blocks});
    island->own_blocks += params.all[index].blocks();
  }
  island->surfaces.resize(members.size());
  return island;
}

void load_island(const View& w, std::span<const std::int32_t> solved, Island& island) {
  Substep& s = island.s;
  Blocks& blocks = s.blocks;
  for (auto* list :
       {&blocks.start, &blocks.now, &blocks.safe, &blocks.velocity, &blocks.base, &blocks.drift})
    list->resize(island.own_blocks);
  blocks.history.resize(island.own_blocks);
  blocks.start_orientation.resize(island.own_blocks, Quatd::identity());
  blocks.orientation.resize(island.own_blocks, Quatd::identity());
  blocks.lever.resize(island.own_blocks);
  blocks.fixed.resize(island.own_blocks);
  s.h = w.settings.dt / island.least_substeps;
  s.nominal_beta = s.beta = 2 * s.h / 3;
  island.time = island.safe_share = island.s.heaviest = island.penetration = island.fastest = 0;
  island.smallest = island.resolved_length = 1e300;
  island.halvings = 0;
  island.hold_until = 0;
  island.wanted.clear();
  island.touches.clear();
  island.strike_times.clear();
  island.swept.assign(island.members.size() + solved.size(), Boundsd::empty());
  for (Member& member : island.members) load_member(w, island, member);

  island.start_rows.clear();
  for (const RowMemory& row : remembered_rows(w, island.env)) {
    if (member_of(island, row.deformable) == nullptr) continue;
    island.start_rows.push_back({.key = row.key,
                                 .mark = to_double(row.mark),
                                 .force = row.force,
                                 .overlap = row.overlap,
                                 .friction = to_double(row.friction),
                                 .deferred = row.deferred,
                                 .deformable = row.deformable,
                                 .column = row.column,
                                 .other = row.other});
  }
  std::ranges::stable_sort(island.start_rows, {}, &RowState::key);
  load_bodies(island, solved);
  load_ties(island);
  prepare_factor(island);
}

void store_island(const View& w, const Island& island, std::vector<RowMemory>& rows) {
  for (const Member& member : island.members) store_member(w, island, member);
  commit_bodies(island, w.solved_bodies.data);
  commit_rigid_pairs(island);
  commit_joints(island);
  std::vector<RowState> own = island.start_rows;
  remember_joints(island, own);
  keep_released_bodies(w, island, own);
  for (const RowState& row : own) {
    const Vec3d arm = row.column < 0
                          ? Vec3d{}
                          : row.point - w.bodies[owner_slot(w, island.env, row.column)].center;
    rows.push_back({row.key, row.deferred, to_float(row.mark), static_cast<float>(row.force),
                    to_float(row.friction), static_cast<float>(row.overlap), row.deformable,
                    row.column, row.other, to_float(arm)});
  }
  WorstErrors& worst = w.worst_errors[island.env];
  worst.penetration.raise_to(island.penetration);
  for (const SolvedTie& tie : island.ties) worst.joint_gap.raise_to(tie.gap);
}

}  // namespace kiln::elastic
