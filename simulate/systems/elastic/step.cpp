// Forms the islands of an env's deformables, and solves them.
//
// The rigid solver has already taken every body through the step as if there were no deformables.
// That result stands for all that they do not touch. An island that touches a dynamic body starts
// over with that body among its unknowns, and two islands that have come to meet start over as one.
#include "simulate/systems/elastic/step.h"

#include <utility>

#include "simulate/systems/elastic/neighbours.h"
#include "simulate/systems/elastic/seen_scene.h"
#include "simulate/systems/elastic/strikes.h"

namespace kiln::elastic {
namespace {

class EnvStep {
 public:
  EnvStep(const View& w, std::int32_t env, Crew crew)
      : w_(w),
        env_(env),
        host_(w.elastic_host->envs[env]),
        params_(*host_.params),
        graph_(w, env, host_.contact_slots, false),
        neighbours_(w, env, graph_),
        last_islands_(std::move(host_.islands)),
        surroundings_{&w,
                      &params_,
                      w.solved_bodies.data,
                      &graph_,
                      &host_.outlines,
                      w.elastic_host->kernels,
                      crew,
                      env,
                      w.elastic_model->substeps} {
    host_.islands.clear();
    host_.touches.clear();
  }

  void run() {
    do {
      if (!solve_islands()) return;
    } while (join_islands_that_met());
    store();
  }

 private:
  /// It may also be struck in this step by a body that stood still in the last.
  bool may_sleep(std::int32_t index) const {
    if (!is_asleep(w_, StoredDeformable(w_, env_, index).state)) return false;
    const auto moves = [&](std::int32_t column) {
      return column >= 0 && is_moving(w_.bodies[owner_slot(w_, env_, column)]);
    };
    std::vector<std::int32_t> near;
    list_colliders_near(w_, env_, neighbours_.reaches()[index].box, near);
    return std::ranges::none_of(near,
                                [&](std::int32_t collider) {
                                  return can_touch(w_, env_, params_.all[index], collider) &&
                                         moves(w_.colliders[collider].column);
                                }) &&
           std::ranges::none_of(params_.ties, [&](const Tie& tie) {
             return tie.nodes[0].deformable == index && moves(tie.column);
           });
  }

  std::unique_ptr<Island> island_of(const std::vector<std::int32_t>& members) {
    if (auto kept = last_islands_.extract(members)) return std::move(kept.mapped());
    return make_island(params_, members);
  }

  bool solve(Island& island) {
    static_cast<Surroundings&>(island) = surroundings_;
    island.takes_more_bodies = true;
    island.wanted.clear();
    for (const auto& [slot, deformable] : neighbours_.touched()) {
      if (member_of(island, deformable) != nullptr) island.wanted.push_back(slot);
    }
    std::vector<std::int32_t> solved;
    do {
      for (const std::int32_t slot : island.wanted)
        island.takes_more_bodies = graph_.add_group(slot, solved) && island.takes_more_bodies;
      load_island(w_, solved, island);
      if (step_island(island)) return true;
    } while (!island.wanted.empty());
    StoredDeformable(w_, env_, island.members[0].index).state.has_failed = 1;
    atomic_min(w_.envs[env_].fault, did_not_converge);
    return false;
  }

  bool solve_islands() {
    std::map<std::int32_t, std::vector<std::int32_t>> groups;
    for (std::int32_t i = 0; i < std::ssize(params_.all); ++i)
      groups[neighbours_.root_of(i)].push_back(i);
    auto solved = std::exchange(host_.islands, {});
    for (const auto& [root, members] : groups) {
      if (auto done = solved.extract(members)) {
        host_.islands.insert(std::move(done));
      } else if (!std::ranges::all_of(members,
                                      [&](std::int32_t index) { return may_sleep(index); })) {
        Island& island = *(host_.islands[members] = island_of(members));
        if (!solve(island)) return false;
      }
    }
    return true;
  }

  bool join_islands_that_met() {
    std::vector<Neighbours::Extent> extents = neighbours_.reaches();
    for (const auto& [members, island] : host_.islands) {
      for (std::size_t i = 0; i < island->swept.size(); ++i) {
        if (i < members.size()) {
          extents[members[i]].box = island->swept[i];
        } else {
          extents.push_back(
              {island->swept[i], members[0], island->rigid.movers[i - members.size()].slot});
        }
      }
    }
    return neighbours_.join_overlapping(std::move(extents));
  }

  void report(const TouchSums& sums, bool is_asleep) {
    for (auto [key, touch] : sums) {
      touch.normal = touch.normal / (length(touch.normal) + 1e-300);
      touch.is_asleep = is_asleep;
      host_.touches.push_back(touch);
      if (touch.column >= 0)
        w_.deformable_forces[owner_slot(w_, env_, touch.column)] -=
            to_float(touch.impulse / w_.settings.dt);
    }
  }

  /// A deformable that sleeps goes on pressing.
  void add_sleeping_touch(const RowMemory& row, TouchSums& sums) const {
    if (row.column < 0 || (row.force == 0 && row.friction == Vec3f{})) return;
    const RowState state{
        .mark = to_double(row.mark),
        .deformable = row.deformable,
        .column = row.column,
        .point = w_.bodies[owner_slot(w_, env_, row.column)].center + to_double(row.arm)};
    add_touch(sums, state, row.force * w_.settings.dt,
              to_double(row.mark * row.force + row.friction) * w_.settings.dt, 0);
  }

  void store() {
    std::vector<bool> was_solved(params_.all.size());
    std::vector<RowMemory> rows;
    for (const auto& [members, island] : host_.islands) {
      if (w_.sizes.assemblies > 0) measure_strikes(w_, *island);
      store_island(w_, *island, rows);
      update_rest(w_, *island);
      report(island->touches, false);
      for (const std::int32_t index : members) {
        was_solved[index] = true;
        note_standing({w_, env_, index}, host_.standing[index]);
      }
      for (const Mover& mover : island->rigid.movers) {
        if (mover.is_solved) host_.solved_slots.push_back(mover.slot);
      }
    }
    const std::span<RowMemory> last = remembered_rows(w_, env_);
    TouchSums sleeping;
    for (const RowMemory& row : last) {
      if (!was_solved[row.deformable]) add_sleeping_touch(rows.emplace_back(row), sleeping);
    }
    report(sleeping, true);
    rows.resize(min<std::size_t>(max(rows.size(), last.size()), w_.elastic_model->rows));
    std::ranges::copy(rows, last.data());
  }

  const View& w_;
  std::int32_t env_;
  HostEnv& host_;
  const EpisodeParams& params_;
  RigidGraph graph_;
  Neighbours neighbours_;
  decltype(HostEnv::islands) last_islands_;
  Surroundings surroundings_;
};

void sort_contacts_by_env(const View& w, std::int32_t /*item*/) {
  for (HostEnv& env : w.elastic_host->envs) env.contact_slots.clear();
  for (std::int32_t slot = 0; slot < w.counters[Counter::contact_slots]; ++slot) {
    const std::int32_t collider = w.contacts[slot].collider_a;
    if (collider >= 0)
      w.elastic_host->envs[w.sizes.env_of(collider, w.sizes.colliders)].contact_slots.push_back(
          slot);
  }
}

void follow_bodies(const View& w, std::int32_t env) {
  if (w.envs[env].running == 0) return;
  if (w.sizes.features.triggers) sense_triggers(w, env);
  // The rigid solver did not put the solved bodies where they are, and must forgive their overlaps.
  for (const std::int32_t slot : std::exchange(w.elastic_host->envs[env].solved_slots, {}))
    w.bodies[slot].rebuilt = 1;
}

}  // namespace

void step_env(const View& w, std::int32_t env, Crew crew) {
  if (w.envs[env].running == 0) return;
  if (w.sizes.assemblies > 0) clear_strikes(w, env);
  EnvStep(w, env, crew).run();
  if (w.sizes.assemblies > 0) load_chunks(w, env);
  HostEnv& host = w.elastic_host->envs[env];
  std::ranges::fill(host.accelerations, RigidMotion{});
  if (w.sizes.features.casts_rays || w.sizes.features.triggers || w.sizes.movers.count > 0)
    fit_standing(host);
  for (std::int32_t column = w.sizes.movers.first; column < w.sizes.movers.end(); ++column) {
    const std::int32_t slot = env * w.sizes.bodies + column;
    w.solved_bodies[slot] = {.linear = {.lag = w.bodies[slot].center},
                             .next_step = w.envs[env].step + 1};
  }
}

void run_phase(HostExecutor<View>& run, const PhaseCall& call, const Stages& stages) {
  if (call.phase == Phase::wake) run.for_each<wake_env>(all_envs(run), Cost::huge);
  if (call.phase == Phase::before_commit) run.for_each<refund_strikes>(all_envs(run), Cost::light);
  if (call.phase == Phase::follow) run.for_each<follow_bodies>(all_envs(run), Cost::light);
  const bool forecasts =
      call.phase == Phase::constraints && run.read(&Arrays::elastic_model)->has_fluid;
  if (call.phase != Phase::couple && !forecasts) return;
  const FrontKernels*& kernels = run.read(&Arrays::elastic_host)->kernels;
  kernels = stages.options.lanes == 1 ? &front_kernels<1>() : &front_kernels<4>();
#ifdef __x86_64__
  if (stages.options.lanes == 8) kernels = &front_kernels<8>();
#endif
  run.once<sort_contacts_by_env>();
  if (!forecasts) run.for_each_with_crew<step_env>(all_envs(run));
}

}  // namespace kiln::elastic
