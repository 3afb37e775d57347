#include "cli/cook_job.h"

#include <fmt/format.h>

#include "cli/outputs.h"
#include "io/asset/asset_file.h"
#include "io/mesh/mesh_file.h"

namespace kiln {
namespace {

std::vector<std::pair<std::string, Json>> cook_report_values(const Cooked& cooked) {
  const auto& [asset, report] = cooked;
  const auto if_solid = [&](const Json& value) {
    return cooked.report.has_volume ? value : Json();
  };
  return {
      {"input.vertices", report.input_vertices},
      {"input.triangles", report.input_triangles},
      {"input.unit", report.unit},
      {"input.up", std::string(1, "xyz"[static_cast<int>(report.up)])},
      {"removed.degenerate", report.repairs.degenerate},
      {"removed.duplicate", report.repairs.duplicate},
      {"removed.unreferenced", report.repairs.unreferenced},
      {"repaired.welded", report.repairs.welded},
      {"repaired.turned", report.repairs.turned},
      {"repaired.solidified", report.repairs.solidified},
      {"mesh.vertices", asset.mesh.vertices.size()},
      {"mesh.triangles", asset.mesh.triangles.size()},
      {"mesh.closed", report.closed},
      {"mesh.components", report.components},
      {"mesh.cavities", report.cavities},
      {"mesh.area", report.mass.area},
      {"mesh.volume", if_solid(report.mass.volume)},
      {"mesh.center_of_mass", if_solid(report.mass.center)},
      {"mesh.inertia", if_solid(report.mass.inertia)},
      {"mesh.bounds.min", report.bounds.low},
      {"mesh.bounds.max", report.bounds.high},
      {"mesh.open_edges", report.open_edges.count},
      {"mesh.nonmanifold_edges", report.nonmanifold_edges.count},
      {"locations.open_edges", report.open_edges.ends},
      {"locations.nonmanifold_edges", report.nonmanifold_edges.ends},
      {"surface.materials", asset.surface.materials.size()},
      {"surface.textures", asset.surface.textures.size()},
      {"hulls.count", asset.hulls.size()},
      {"hulls.volume", report.hull_volume},
      {"tets.vertices", asset.tets.vertices.size()},
      {"tets.cells", asset.tets.cells.size()},
  };
}

std::string describe_repairs(const Repairs& repairs) {
  std::vector<std::string> parts;
  const auto note = [&](std::int64_t count, const std::string& one, const std::string& many) {
    if (count > 0) parts.push_back(counted(count, one, many));
  };
  note(repairs.welded, "vertex welded", "vertices welded");
  note(repairs.degenerate, "degenerate triangle removed", "degenerate triangles removed");
  note(repairs.duplicate, "duplicate triangle removed", "duplicate triangles removed");
  note(repairs.unreferenced, "unused vertex removed", "unused vertices removed");
  note(repairs.turned, "triangle turned", "triangles turned");
  if (repairs.solidified) parts.emplace_back("made solid");
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string cook_summary(const std::string& name, const Cooked& cooked) {
  const auto& [asset, report] = cooked;
  const Vec3f size = report.bounds.size();
  std::string text = fmt::format("{}: {}, {}, {}, {}, {:.4g} x {:.4g} x {:.4g} m", name,
                                 counted(asset.mesh.vertices.size(), "vertex", "vertices"),
                                 counted(asset.mesh.triangles.size(), "triangle"),
                                 report.closed ? "closed" : "not closed",
                                 counted(report.components, "component"), size.x, size.y, size.z);
  if (report.has_volume) text += fmt::format(", {:.6g} m^3", report.mass.volume);
  if (!asset.hulls.empty()) text += ", " + counted(asset.hulls.size(), "hull");
  if (!asset.tets.cells.empty())
    text += ", " + counted(asset.tets.cells.size(), "tetrahedron", "tetrahedra");
  if (report.unit != 1 || report.up != UpAxis::z) {
    text += fmt::format("\n  converted from {:g} m per unit and {} up", report.unit,
                        "XYZ"[static_cast<int>(report.up)]);
  }
  if (report.repairs.any()) text += "\n  " + describe_repairs(report.repairs);
  return text;
}

std::vector<std::string> failed_cook_checks(const std::string& name, const CookReport& report,
                                            const CookSettings& settings) {
  std::vector<std::string> failures;
  if (settings.strict && report.repairs.any()) {
    failures.emplace_back(
        Error({name}, "--strict: the mesh needed repair: " + describe_repairs(report.repairs),
              "mend the source, or cook without --strict")
            .what());
  }
  if (settings.require_closed && !report.closed) {
    failures.emplace_back(
        Error({name},
              fmt::format("--require-closed: the mesh is not closed; it has {} and {}",
                          counted(report.open_edges.count, "open edge"),
                          counted(report.nonmanifold_edges.count, "non-manifold edge")),
              "mend the source at the edges that --report locates, or add --solidify")
            .what());
  }
  return failures;
}

Cooked cook_named_soup(Soup soup, const CookOptions& options, const std::string& name) {
  try {
    return cook(std::move(soup), options);
  } catch (const InputError& error) {
    throw InputError({name}, error.cause, error.remedy);
  }
}

}  // namespace

CookOutcome cook_file(const Input& input, Output& output, const CookSettings& settings) {
  Soup soup = read_mesh(input);
  std::vector<std::string> side_files = std::move(soup.side_files);
  const Cooked cooked = cook_named_soup(std::move(soup), settings.options, input.name());
  CookOutcome outcome{.values = cook_report_values(cooked),
                      .warnings = cooked.report.warnings,
                      .failures = failed_cook_checks(input.name(), cooked.report, settings),
                      .summary = cook_summary(input.name(), cooked),
                      .side_files = std::move(side_files)};
  if (outcome.failures.empty()) write_asset(cooked.asset, output);
  return outcome;
}

void check_cook_output(const std::string& input, const std::string& output) {
  refuse_to_replace(input, output, "the asset would replace its own mesh");
  refuse_mesh_extension(output);
}

void tell_cook_outcome(const std::string& name, const CookOutcome& outcome, Report& report) {
  for (const std::string& warning : outcome.warnings) report.warn({name}, warning);
  if (!outcome.summary.empty()) print_summary(outcome.summary);
  for (const std::string& failure : outcome.failures) print_summary(failure);
}

}  // namespace kiln
