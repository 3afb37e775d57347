#include <fmt/core.h>

#include "cli/command.h"
#include "cli/cook_folder.h"
#include "cli/cook_job.h"
#include "cli/cook_stamp.h"
#include "io/mesh/mesh_file.h"

namespace kiln {
namespace {

class CookCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.summary = "Turn meshes into clean assets, with hulls and mass properties";
    options.example =
        "kiln cook cow.obj --fit 1 --center -o cow.h5\n"
        "kiln cook props/ --unit cm --solidify --hulls 16 -o cooked/";
    options.inputs("MESH", inputs_,
                   "OBJ, STL, PLY, OFF, glTF, GLB, 3MF, FBX or DAE files, or folders of them");
    options.output(output_,
                   "The asset; for many meshes, a folder, where unchanged ones are skipped");
    declare_placement(options);
    declare_products(options);
    options.flag("--strict", settings_.strict,
                 "Exit 1, and write no asset, if the mesh needs any repair");
    options.flag("--require-closed", settings_.require_closed,
                 "Exit 1, and write no asset, if the mesh is not closed");
  }

  ExitCode run(Report& report) override {
    check_cook_options(settings_.options);
    if (inputs_.empty()) inputs_.emplace_back("-");
    if (cooks_into_folder(inputs_, output_))
      return cook_into_folder(inputs_, output_, settings_, force, report);
    check_cook_output(inputs_[0], output_);
    guard_output(output_, OutputKind::asset);
    Output output(output_);
    // A script may cook to a path and fracture it there, again and again, so this is no refusal.
    const std::string backup =
        !force && is_edited_asset(output_, false) ? backup_path_for_content(output_) : "";
    output.keep_replaced_as(backup);
    const Input input = open_mesh_file(inputs_[0]);
    const CookOutcome outcome = cook_file(input, output, settings_);
    for (const auto& [key, value] : outcome.values) report.set(key, value);
    tell_cook_outcome(input.name(), outcome, report);
    if (!outcome.failures.empty()) return ExitCode::check_failed;
    if (!backup.empty()) {
      report.set("backup", backup);
      print_summary(fmt::format("the fractured {} is kept as {}", output_, backup));
    }
    return ExitCode::done;
  }

 private:
  void declare_placement(Options& options) {
    CookOptions& cook = settings_.options;
    options.custom(
        "--unit", "U",
        "The file's unit: mm, cm, m, in, ft, or metres per unit (default: as declared, or m)",
        [&cook](const Argument& given) { cook.unit = parse_unit(given.text); });
    options.custom("--up", "x|y|z",
                   "The file's up axis, which becomes Z (default: as declared, or z)",
                   [&cook](const Argument& given) { cook.up = parse_up_axis(given.text); });
    options.value("--scale", "S", cook.scale, "Then multiply all lengths by S", Limits::positive());
    options.value("--fit", "L", cook.fit, "Then scale the longest side to L metres",
                  Limits::positive());
    options.flag("--center", cook.center, "Then move the middle of the bounding box to the origin");
    options.value("--translate", "X,Y,Z", cook.translate, "Then move by this many metres");
    options.value("--weld", "D", cook.weld, "Then merge vertices within D metres (default: 1e-5)",
                  Limits::at_least(0));
  }

  void declare_products(Options& options) {
    CookOptions& cook = settings_.options;
    options.flag("--pieces", cook.pieces,
                 "Do not weld closed pieces to each other, as for a model that is already broken");
    options.flag("--solidify", cook.solidify,
                 "Make one closed solid of an open or self-intersecting mesh");
    options.value("--simplify", "N", cook.simplify, "Keep at most N triangles",
                  Limits::at_least(4));
    options.value("--hulls", "N", cook.hulls,
                  "Build at most N convex hulls; 0 builds none (default: 1)", Limits::at_least(0));
    options.value("--hull-vertices", "N", cook.hull_vertices,
                  "The most vertices in a hull; 0 sets no limit (default: 64)",
                  Limits::at_least(0));
    options.value("--tets", "SIZE", cook.tets,
                  "Fill the mesh with tetrahedra about SIZE metres across", Limits::positive());
  }

  std::vector<std::string> inputs_;
  std::string output_;
  CookSettings settings_;
};

const CommandEntry cook_entry("cook", make_command<CookCommand>);

}  // namespace
}  // namespace kiln
