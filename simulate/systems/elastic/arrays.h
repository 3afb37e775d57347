#pragma once

#include "simulate/engine/view.h"
#include "simulate/systems/elastic/model/model.h"
#include "simulate/systems/elastic/model/state.h"

namespace kiln::elastic {

struct Host;

/// Shapes follow ElasticModel::counts.
struct Arrays {
  const ElasticModel* elastic_model;
  Host* elastic_host;  ///< In the host's memory: these deformables have no code for a GPU.

  Carried<DeformableState> deformable_states;  ///< [envs, deformables]
  Carried<BlockState> block_states;            ///< [envs, blocks]
  Carried<double> tensions;                    ///< [envs, edges] [N]
  Carried<SegmentState> segment_states;        ///< [envs, segments]
  Carried<CellState> cell_states;              ///< [envs, cells]
  Carried<PlasticState> plastic_states;        ///< [envs, plastic cells]
  Carried<RowMemory> row_memory;               ///< [envs, rows]. Those in use come first.
  Carried<BodyMemory> solved_bodies;           ///< [envs, bodies]
  Carried<std::uint8_t> trigger_visits;  ///< [envs, bodies, deformables], with triggers. 1: inside.
  Carried<FluidLoad> fluid_loads;        ///< [envs, blocks], with a fluid.

  void list(const Sizes& n, ArrayList& list) {
    const StateCounts& counts = elastic_model->counts;
    list.add(deformable_states, std::ssize(elastic_model->layouts));
    list.add(block_states, counts.blocks);
    list.add(tensions, counts.edges);
    list.add(segment_states, counts.segments);
    list.add(cell_states, counts.cells);
    list.add(plastic_states, counts.plastic_cells);
    list.add(row_memory, elastic_model->rows);
    list.add(solved_bodies, n.bodies);
    list.add(trigger_visits,
             n.features.triggers ? n.bodies * std::ssize(elastic_model->layouts) : 0);
    list.add(fluid_loads, elastic_model->has_fluid ? counts.blocks : 0);
  }
};

struct View : Join<Contacts, Arrays> {
  using Join::Join;
};

template <class T>
using MutableSpan = std::span<T>;

/// One deformable's part of the arrays.
struct StoredDeformable : ElementStates<MutableSpan> {
  StoredDeformable(const Arrays& w, std::int32_t env, std::int32_t index)
      : state(w.deformable_states[env * static_cast<std::int32_t>(w.elastic_model->layouts.size()) +
                                  index]) {
    const ElasticModel& model = *w.elastic_model;
    const StateCounts& first = model.layouts[index].first;
    const StateCounts& end =
        index + 1 < std::ssize(model.layouts) ? model.layouts[index + 1].first : model.counts;
    const auto part = [&](const auto& array, std::int32_t StateCounts::* count) {
      return std::span(array.data + std::ptrdiff_t{env} * (model.counts.*count) + first.*count,
                       end.*count - first.*count);
    };
    blocks = part(w.block_states, &StateCounts::blocks);
    tensions = part(w.tensions, &StateCounts::edges);
    segments = part(w.segment_states, &StateCounts::segments);
    cells = part(w.cell_states, &StateCounts::cells);
    plastic = part(w.plastic_states, &StateCounts::plastic_cells);
    if (model.has_fluid) fluid_loads = part(w.fluid_loads, &StateCounts::blocks);
  }

  DeformableState& state;
  std::span<BlockState> blocks;
  std::span<FluidLoad> fluid_loads;
};

/// A value of Env::fault.
inline constexpr std::int32_t did_not_converge = -32;

}  // namespace kiln::elastic
