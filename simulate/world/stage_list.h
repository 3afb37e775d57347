// The ways into the stages. step_stages.cpp defines them once, and is compiled for each device.
#pragma once

#include <span>

#include "simulate/arrays.h"
#include "simulate/backend/cuda_device.h"
#include "simulate/backend/executor.h"

namespace kiln {

enum class StageList : std::uint8_t {
  /// The first part of a step. It ends with Counter::needed_slots set; if that is over the
  /// capacity, grow the arrays and run find_new_pairs.
  begin_step,
  /// Sorting the tree changes only the speed.
  begin_step_and_sort,
  find_new_pairs,
  enforce_pair_capacity,
  finish_step,
  drop_stale_contacts,
  report_contacts,
  report_triggers,
  measure_penetration,
  export_states,
  import_bodies,
  import_axes,
};

struct StageCall {
  StageList list;
  const Arrays& arrays;
  std::span<const Range> joint_colours;  ///< They divide Arrays::joint_order.
  const ExecutorOptions& options;
};

void run_stage_list(HostDevice& device, const StageCall& call);
void run_stage_list(CudaDevice& device, const StageCall& call);

}  // namespace kiln
