#include <stdexcept>

#include "io/actions/action_table.h"
#include "io/actions/npy_array.h"
#include "tests/fuzz/files.h"
#include "tests/fuzz/hdf5_sample.h"
#include "tests/fuzz/small_run.h"
#include "tests/fuzz/targets.h"

namespace kiln {
namespace {

constexpr std::size_t action_sample_count = 3;

Hdf5Sample plain_action_sample(const std::string& dataset, const Extents& row) {
  const std::vector<std::array<float, 2>> pairs(12, {1, 2});
  Extents extents{12 / (row.size() == 2 ? row[0] : 1)};
  extents.insert(extents.end(), row.begin(), row.end());
  const std::string path = scratch_path("actions.h5");
  Hdf5File::create(path, path)
      .write_bytes(dataset, Hdf5Type::of<float>(), extents, std::as_bytes(std::span(pairs)));
  return Hdf5Sample(path);
}

std::string write_action_file(std::string_view input) {
  if (!input.starts_with(edit_list_mark)) return write_scratch("actions.csv", input);
  static const std::array<Hdf5Sample, action_sample_count> samples{
      plain_action_sample("drive", {2}), plain_action_sample("actions/drive", {4, 2}),
      Hdf5Sample(sample_run(sample_run_with_actions).recording)};
  const EditList list(input);
  return samples.at(list.base % samples.size()).write_edited(list.edits);
}

void read_every_action(const std::string& path, Action action) {
  action.paths = {"bodies.a.force.x", "bodies.a.torque.z"};
  action.paths.resize(action.slots.size());
  action.units = "N, N m";
  constexpr std::int64_t steps = 20;
  std::vector<std::string> warnings;
  const auto table = open_action_table(path, {action, 1.0 / 60, steps, 0, 2, warnings});
  for (std::int64_t episode = 0; episode < 2; ++episode) {
    for (std::int64_t step = 0; step < steps; step += action.decimation) {
      const std::span<const float> row = table->row(episode, step);
      if (!row.empty() && std::ssize(row) != action.width()) {
        throw std::logic_error("the table gave a row that a world cannot take");
      }
    }
    table->forget(episode);
  }
}

void read_fuzzed_actions(std::string_view input) {
  const std::string path = write_action_file(input);
  is_accepted([&] { read_every_action(path, {.name = "drive", .slots = {0}}); });
  is_accepted([&] { read_every_action(path, {.name = "a", .slots = {0}, .columns = {"turn"}}); });
  read_every_action(path, {.name = "drive", .slots = {0, 1}, .decimation = 3});
}

std::string npy_action_seed() {
  const std::string header = "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3, 2), }\n";
  return std::string(npy_signature) + std::string{1, 0, static_cast<char>(header.size()), 0} +
         header + std::string(48, '?');
}

std::vector<std::string> action_seeds() {
  std::vector<std::string> seeds = empty_edit_lists(action_sample_count);
  seeds.insert(seeds.end(), {file_bytes(project_path("configs/control/route.csv")),
                             "episode;step;a;turn\r\n0;0;1,5;2\r\n0;4;30 deg;1/3\r\n1;0;0;0\r\n",
                             ",0,1\n0,\"1\",2\n1,3,4\n", "# NumPy\n1e-3 2\n3 4\n",
                             "Title\nTime [ms],tz,\"Fx [kN]\",note\n0,\"1,500.5\",2,\"a\"\"\nb\"\n",
                             npy_action_seed()});
  return seeds;
}

}  // namespace

const FuzzTarget actions_target{"actions", read_fuzzed_actions, action_seeds};

}  // namespace kiln
