#include "io/scene/scene_file.h"
#include "tests/fuzz/files.h"
#include "tests/fuzz/small_run.h"
#include "tests/fuzz/targets.h"

namespace kiln {
namespace {

void read_fuzzed_urdf(std::string_view text) {
  [[maybe_unused]] static const std::string mesh =
      write_scratch("cube.obj", file_bytes(project_path("tests/data/meshes/cube.obj")));
  write_scratch("robot.urdf", text);
  const std::string options = text.size() % 2 == 0 ? "fixed: true" : "repair_inertia: true";
  try_first_step(parse_scene("steps: 1\nrobots: {r: {urdf: robot.urdf, " + options + "}}",
                             scratch_path("robot.yaml")));
}

std::vector<std::string> urdf_seeds() {
  std::vector<std::string> seeds = project_files("tests/fuzz/seeds", ".urdf");
  for (std::string& text : project_files("configs/robots")) seeds.push_back(std::move(text));
  return seeds;
}

}  // namespace

const FuzzTarget urdf_target{"urdf", read_fuzzed_urdf, urdf_seeds};

}  // namespace kiln
