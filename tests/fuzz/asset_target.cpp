#include <array>

#include "cook/adjacency.h"
#include "cook/mass.h"
#include "fracture/fracture.h"
#include "io/asset/asset_file.h"
#include "io/export/writers.h"
#include "io/scene/scene_file.h"
#include "render/asset_sequence.h"
#include "tests/fuzz/files.h"
#include "tests/fuzz/hdf5_sample.h"
#include "tests/fuzz/small_run.h"
#include "tests/fuzz/targets.h"

namespace kiln {
namespace {

constexpr std::size_t asset_sample_count = 3;

Hdf5Sample box_asset_sample(const std::string& options) {
  const Scene scene = parse_scene(
      "steps: 1\nassets: {a: {shape: {type: box, size: 1}, " + options + "}}", "sample.yaml");
  const std::string path = scratch_path("asset.h5");
  Output output(path);
  write_asset(*scene.assets[0].asset, output);
  return Hdf5Sample(path);
}

void simulate_asset(const Asset& asset, std::size_t use) {
  constexpr std::array uses{
      "bodies: {a: {asset: a, pin: {min: [-9, -9, -9], max: [9, 9, -0.4]}}}",
      "bodies: {a: {asset: a, position: [0, 0, 0.9]}, b: {type: static, asset: a}}",
      "cloths: {a: {asset: a}}", "soft_bodies: {a: {asset: a, material: {young: 1e4}}}"};
  const std::string start =
      "steps: 1\ndt: 1e-3\nsolver: {max_substeps: 16}\n"
      "assets: {a: {file: a, loaded: {files: 1, chunks: 0, bonds: 0, hulls: 0, digest: 0}}}\n";
  try_first_step(parse_stored_scene(start + uses.at(use), "use.yaml",
                                    {{"a", std::make_shared<const Asset>(asset)}}));
}

void read_fuzzed_asset(std::string_view input) {
  static const std::array<Hdf5Sample, asset_sample_count> samples{
      Hdf5Sample(project_path("tests/data/releases/0.1.0/assets/fractured.h5")),
      box_asset_sample("tets: 0.7"), box_asset_sample("fracture: {chunks: [2, 2]}")};
  const EditList list(input);
  const Asset asset =
      read_asset(Input(samples.at(list.base % samples.size()).write_edited(list.edits)));

  mass_properties(asset.mesh);
  is_closed(asset.mesh.triangles);
  // All the uses together would take too long, so the input picks one.
  const std::uint32_t choice = list.edits.empty() ? 4 : list.edits[0].place >> 24;
  const std::uint32_t variant = choice / 8;
  if (choice % 8 == 0) {
    const ExportModel model = export_model(asset, static_cast<ExportPart>(variant % 3));
    encode_obj(model, "a");
    encode_glb(model);
  } else if (choice % 8 == 1) {
    const Overlays overlays{.hulls = variant >= 16, .bonds = variant >= 24};
    const Sequence sequence = asset_sequence(
        asset, {static_cast<AssetPart>(variant % 4), {}, overlays}, {.width = 16, .height = 16});
    sequence.labelled_picture(sequence.frames.back(), false);
  } else if (choice % 8 == 2) {
    fracture(asset, {.chunks = {2}});
  } else {
    simulate_asset(asset, (variant + 1) % 4);
  }
}

}  // namespace

const FuzzTarget asset_target{"asset", read_fuzzed_asset,
                              [] { return empty_edit_lists(asset_sample_count); }};

}  // namespace kiln
