#include "cli/shard_option.h"

#include <cstdlib>
#include <optional>

#include "core/error.h"

namespace kiln {
namespace {

constexpr double most_shards = 1 << 30;

std::optional<std::int64_t> launcher_number(const char* variable) {
  const char* text = std::getenv(variable);
  if (text == nullptr) return std::nullopt;
  std::int64_t number = 0;
  Argument{variable, text}.read(number, {.low = 0, .high = most_shards});
  return number;
}

std::optional<Shard> launcher_shard(const char* index_variable, const char* count_variable) {
  const std::optional<std::int64_t> index = launcher_number(index_variable);
  const std::optional<std::int64_t> count = launcher_number(count_variable);
  return index && count ? std::optional(Shard{*index, *count}) : std::nullopt;
}

Shard shard_from_launcher() {
  // Inside a Slurm job, every rank of mpirun has the same SLURM_PROCID.
  std::optional<Shard> rank = launcher_shard("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE");
  if (!rank) rank = launcher_shard("PMI_RANK", "PMI_SIZE");
  if (!rank) rank = launcher_shard("SLURM_PROCID", "SLURM_STEP_NUM_TASKS");
  std::optional<Shard> task = launcher_shard("SLURM_ARRAY_TASK_ID", "SLURM_ARRAY_TASK_COUNT");
  if (!rank && !task) {
    throw InputError({}, "--shard auto found no rank from mpirun, srun or a Slurm array",
                     "start kiln through one of them, or give --shard I/N");
  }
  if (task) {
    task->index -= launcher_number("SLURM_ARRAY_TASK_MIN").value_or(0);
    task->index /= std::max<std::int64_t>(1, launcher_number("SLURM_ARRAY_TASK_STEP").value_or(1));
  }
  const Shard outer = task.value_or(Shard{});
  const Shard inner = rank.value_or(Shard{});
  return {(outer.index * inner.count) + inner.index, outer.count * inner.count};
}

}  // namespace

Shard read_shard(const Argument& given) {
  Shard shard;
  if (given.text == "auto") {
    shard = shard_from_launcher();
  } else {
    const std::vector<Argument> parts = given.split('/');
    if (parts.size() != 2) given.refuse("I/N, such as 0/4, or auto");
    parts[0].read(shard.index, {.low = 0, .high = most_shards});
    parts[1].read(shard.count, {.low = 1, .high = most_shards});
  }
  if (shard.index < 0 || shard.index >= shard.count || shard.count > most_shards) {
    given.refuse("a shard I of N with I below N", "shards count from 0, so the last of 4 is 3/4");
  }
  return shard;
}

std::string with_shard_index(std::string path, const Shard& shard) {
  constexpr std::string_view mark = "{shard}";
  for (std::size_t at = path.find(mark); at != std::string::npos; at = path.find(mark)) {
    path.replace(at, mark.size(), std::to_string(shard.index));
  }
  return path;
}

}  // namespace kiln
