#include "fracture/fracture.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "cli/command.h"
#include "cli/outputs.h"
#include "cook/cook.h"
#include "io/asset/asset_file.h"
#include "io/fracture/files.h"
#include "io/mesh/mesh_file.h"
#include "simulate/scene/settings.h"

namespace kiln {
namespace {

class FractureCommand final : public Command {
  void declare(Options& options) override {
    options.summary = "Cut an asset or a mesh into closed chunks, and find the bonds between them";
    options.example =
        "kiln cook cow.obj --fit 1 --center | kiln fracture --chunks 60 -o cow.h5\n"
        "kiln fracture rock.obj --chunks 8,5 --seed 3 -o rock.h5\n"
        "kiln fracture beam.h5 --pattern slice --slices 10,1,1 -o sliced.h5\n"
        "kiln fracture wall.h5 --bonds edited.json -o weakened.h5";
    options.input("ASSET|MESH", input_path_,
                  "A cooked asset, or a mesh to cook with the defaults; - or none reads standard "
                  "input");
    options.output(output_path_, "The asset to write (default: standard output)");
    std::vector<std::pair<std::string, std::optional<FracturePattern>>> patterns;
    patterns.reserve(fracture_pattern_names.size());
    for (std::size_t i = 0; i < fracture_pattern_names.size(); ++i) {
      patterns.emplace_back(fracture_pattern_names[i], static_cast<FracturePattern>(i));
    }
    options.choice("--pattern", pattern_, patterns,
                   "How to cut (default: voronoi, or what the other options imply). pieces takes "
                   "the mesh's own separate parts");
    options.value("--chunks", "N[,N...]", chunks_,
                  "Cells to cut; 8,5 makes 8 and cuts each chunk in 5 (default: 50)",
                  Limits::at_least(1));
    options.value("--slices", "X,Y,Z", slices_, "Equal slices along each axis (default: 2,2,2)",
                  Limits::at_least(1));
    options.value("--seed", "S", seed_, "Chooses the random cuts (default: 0)");
    declare_shaping(options);
    declare_bonding(options);
  }

  void declare_shaping(Options& options) {
    options.value("--impact", "X,Y,Z", fracture_.impact,
                  "A point that Voronoi cells cluster around, or radial cracks start from");
    options.value("--clusters", "N", fracture_.clusters,
                  "Cluster Voronoi cells around N random points", Limits::at_least(1));
    options.value("--radius", "R", fracture_.radius,
                  "The radius of a cluster, in metres (default: a tenth of the longest side)",
                  Limits::positive());
    options.value("--stretch", "X,Y,Z", fracture_.stretch,
                  "Lengthen Voronoi cells along each axis, like wood grain (default: 1,1,1)",
                  Limits::positive());
    options
        .custom("--site", "X,Y,Z", "A Voronoi site in place of random ones; give one for each cell",
                [this](const Argument& given) { given.read(fracture_.sites.emplace_back()); })
        .repeats = true;
    options.value("--sites", "FILE", sites_path_, "Voronoi sites from a file: x y z on each line");
    options.value("--jitter", "F", fracture_.jitter,
                  "From 0 to 1: how uneven slices, radial cracks or bricks are (default: 0; 0.6 "
                  "for radial)",
                  {.low = 0, .high = 1});
    options.value("--noise", "A", fracture_.noise,
                  "Roughen the cuts between slices by up to A metres", Limits::at_least(0));
    options.value("--noise-size", "L", fracture_.noise_size,
                  "The width of the bumps, in metres (default: from the slices and --noise)",
                  Limits::positive());
    declare_sides(options, "--brick", fracture_.brick,
                  "A cutout brick's length and height, in metres (default: from --chunks)");
    options.value("--cutout", "FILE", cutout_path_,
                  "Cut along the lines of an SVG file, or of a list of points");
    declare_sides(options, "--tile", fracture_.tile,
                  "Repeat that drawing at this size, in metres (default: it covers the mesh once)");
    options.value("--gap", "D", fracture_.gap,
                  "Bond separate parts that lie within D metres (default: a ten-thousandth of "
                  "the longest side)",
                  Limits::positive());
  }

  static void declare_sides(Options& options, const std::string& name,
                            std::optional<std::array<double, 2>>& target, const std::string& help) {
    options.custom(name, "L,H", help, [&target](const Argument& given) {
      std::vector<double> sides;
      given.read(sides, Limits::positive());
      if (sides.size() != 2) given.refuse("a length and a height, such as 0.4,0.2");
      target = {sides[0], sides[1]};
    });
  }

  void declare_bonding(Options& options) {
    options.value("--support-depth", "D", fracture_.support.depth,
                  "Bonds join the chunks at this depth; the whole is at 0 (default: the leaves)",
                  Limits::at_least(0));
    options.value("--support", "C[,C...]", fracture_.support.chunks,
                  "Bonds join these chunks, whatever their depth", Limits::at_least(0));
    options.value("--bonds", "FILE", bonds_path_,
                  "Take the bonds from JSON, as kiln export writes it. With only this or the "
                  "support given, a fractured asset keeps its chunks");
  }

  ExitCode run(Report& report) override {
    read_side_files();
    settle_pattern(report);
    check_fracture_options(fracture_);
    // An asset may be fractured in place, since the result keeps its mesh.
    const Input input = is_same_file(input_path_, output_path_) ? Input::of_output(input_path_)
                                                                : Input(input_path_);
    const bool is_mesh = file_kind(input) == FileKind::other;
    if (is_mesh) refuse_to_replace(input_path_, output_path_, "the asset would replace the mesh");
    refuse_mesh_extension(output_path_);
    guard_output(output_path_, OutputKind::asset);
    Output output(output_path_);
    FractureResult result;
    try {
      result = fracture(is_mesh ? cook_mesh(input, report) : read_asset(input), fracture_);
    } catch (const InputError& error) {
      if (!error.where.file.empty()) throw;
      throw InputError({input.name()}, error.cause, error.remedy);
    }
    for (const std::string& warning : result.warnings) report.warn({input.name()}, warning);
    write_asset(result.asset, output);
    summarise(result.asset, output.name(), report);
    return ExitCode::done;
  }

  void read_side_files() {
    for (const std::optional<std::string>& path : {sites_path_, cutout_path_, bonds_path_}) {
      if (path) refuse_to_replace(*path, output_path_, "the asset would replace this input");
    }
    if (sites_path_)
      std::ranges::copy(read_sites(*sites_path_), std::back_inserter(fracture_.sites));
    if (cutout_path_) fracture_.cutout = read_drawing(*cutout_path_);
    if (bonds_path_) fracture_.bonds = read_bonds(*bonds_path_);
  }

  /// Refuses a count that the pattern would ignore, or warns of it.
  void settle_pattern(Report& report) {
    const bool has_cutout = fracture_.brick || cutout_path_;
    const FracturePattern implied = has_cutout ? FracturePattern::cutout : FracturePattern::voronoi;
    fracture_.pattern =
        pattern_.value_or(slices_ || fracture_.noise ? FracturePattern::slice : implied);
    const bool is_slice = fracture_.pattern == FracturePattern::slice;
    if (is_slice ? chunks_.has_value() : slices_.has_value()) {
      throw InputError({},
                       is_slice ? "--chunks does not apply to slices"
                                : "--slices applies only to --pattern slice",
                       "give --slices X,Y,Z for a grid, or --chunks N for another pattern");
    }
    if (chunks_) fracture_.chunks = *chunks_;
    if (slices_) fracture_.slices = {slices_->x, slices_->y, slices_->z};
    fracture_.seed = seed_.value_or(0);
    const bool sets_own_count =
        has_cutout || !fracture_.sites.empty() || fracture_.pattern == FracturePattern::pieces;
    if (sets_own_count && chunks_ && chunks_->size() == 1 && chunks_->front() > 1) {
      report.warn(fmt::format(
          "--chunks {0} is not used, since the other options fix the first level; to cut each "
          "of its chunks again, give --chunks 1,{0}",
          chunks_->front()));
    }
    fracture_.asks_for_cuts = fracture_.pattern != FracturePattern::voronoi || pattern_ ||
                              sets_own_count || chunks_ || seed_ || fracture_.impact ||
                              fracture_.clusters > 0 || fracture_.gap ||
                              !(fracture_.stretch == Vec3d{1, 1, 1});
  }

  Asset cook_mesh(const Input& input, Report& report) const {
    Soup soup = read_mesh_bytes(input.bytes(), input.name());
    for (const std::string& warning : std::exchange(soup.warnings, {}))
      report.warn({input.name()}, warning);
    Cooked cooked = cook(std::move(soup), {.pieces = fracture_.pattern == FracturePattern::pieces});
    // Fracture has its own word for a mesh that is open, or whose shells intersect.
    if (cooked.report.closed && !cooked.report.shells_overlap) {
      for (const std::string& warning : cooked.report.warnings)
        report.warn({input.name()}, warning);
    }
    return std::move(cooked.asset);
  }

  static void summarise(const Asset& asset, const std::string& name, Report& report) {
    const std::vector<std::int32_t> leaves = leaf_chunk_numbers(asset);
    std::size_t hulls = 0;
    double volume = 0;
    for (const std::int32_t leaf : leaves) {
      hulls += asset.chunks[leaf].hulls.size();
      volume += asset.chunks[leaf].volume;
    }
    report.set("chunks", leaves.size());
    report.set("support", std::ranges::count(asset.chunks, true, &Chunk::support));
    report.set("bonds", asset.bonds.size());
    report.set("volume", volume);
    report.set("hulls", hulls);
    print_summary(fmt::format("{}: {} with {}, {}, volume {:.6g} m^3", name,
                              counted(leaves.size(), "chunk"), counted(hulls, "hull"),
                              counted(asset.bonds.size(), "bond"), volume));
  }

  std::string input_path_;
  std::string output_path_;
  std::optional<FracturePattern> pattern_;
  std::optional<std::vector<int>> chunks_;
  std::optional<Vec3<int>> slices_;
  std::optional<std::uint64_t> seed_;
  std::optional<std::string> sites_path_, cutout_path_, bonds_path_;
  FractureOptions fracture_;
};

const CommandEntry fracture_entry("fracture", make_command<FractureCommand>);

}  // namespace
}  // namespace kiln
