#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cli/command.h"
#include "cli/outcome_report.h"
#include "cli/run_setup.h"
#include "cook/adjacency.h"
#include "cook/mass.h"
#include "io/asset/asset_file.h"
#include "io/asset/asset_group.h"
#include "io/recording/journal_file.h"
#include "io/recording/recording.h"
#include "simulate/scene/settings.h"

namespace kiln {
namespace {

void inspect_mesh(const Mesh& mesh, Report& report) {
  const MassProperties mass = mass_properties(mesh);
  const bool closed = is_closed(mesh.triangles);
  report.set("mesh.vertices", mesh.vertices.size());
  report.set("mesh.triangles", mesh.triangles.size());
  report.set("mesh.closed", closed);
  report.set("mesh.area", mass.area);
  report.set("mesh.volume", closed ? Json(mass.volume) : Json());
  print_summary(
      fmt::format("  mesh: {}, {}, {}", counted(mesh.vertices.size(), "vertex", "vertices"),
                  counted(mesh.triangles.size(), "triangle"),
                  closed ? fmt::format("closed, volume {:.6g} m^3", mass.volume) : "not closed"));
  if (mesh.vertices.empty()) return;
  const Bounds<float> bounds = bounds_of(mesh);
  const Vec3f size = bounds.high - bounds.low;
  report.set("mesh.bounds.min", bounds.low);
  report.set("mesh.bounds.max", bounds.high);
  print_summary(fmt::format("  size: {:.4g} x {:.4g} x {:.4g} m", size.x, size.y, size.z));
}

void inspect_asset(const Input& input, Report& report) {
  const Hdf5File file = open_container(input, FileKind::asset);
  const Asset asset = read_asset(input);
  const std::string hash = hash_digits(hash_asset(asset));
  report.set("format", file.text("format"));
  report.set("format_version", file.number<int>("format_version"));
  report.set("kiln_version", file.text("kiln_version"));
  report.set("hash", hash);
  print_summary(fmt::format("{}: an asset from kiln {}, hash {}", input.name(),
                            file.text("kiln_version"), hash));
  inspect_mesh(asset.mesh, report);

  report.set("hulls.count", asset.hulls.size());
  report.set("tets.cells", asset.tets.cells.size());
  report.set("surface.materials", asset.surface.materials.size());
  report.set("surface.textures", asset.surface.textures.size());
  const auto pieces = leaf_chunk_numbers(asset).size();
  report.set("chunks", pieces);
  report.set("bonds", asset.bonds.size());
  print_summary(fmt::format("  {}, {}, {}, {}, {}", counted(asset.hulls.size(), "hull"),
                            counted(asset.tets.cells.size(), "tetrahedron", "tetrahedra"),
                            counted(pieces, "chunk"), counted(asset.bonds.size(), "bond"),
                            counted(asset.surface.materials.size(), "material")));
}

void inspect_run_content(const RunHeader& header, Report& report) {
  const NameList* bodies = find_names(header.layout, body_name_list);
  const std::size_t body_count = bodies != nullptr ? bodies->names.size() : 0;
  const auto stored = std::ranges::count_if(
      header.assets, [](const SceneAsset& entry) { return entry.asset != nullptr; });
  report.set("bodies", body_count);
  report.set("assets", stored);
  report.set("channels", channel_paths(header.layout));
  print_summary(fmt::format("  seed {}, dt {:.6g} s, {}, {}, {} drawn for each episode",
                            header.seed, header.dt, counted(body_count, "body", "bodies"),
                            counted(stored, "asset"), counted(header.sample_keys.size(), "value")));
  std::string_view group;
  std::string lines;
  for (const Channel& channel : header.layout.channels) {
    if (group_of(channel) != group) lines += fmt::format("\n  {}:", group = group_of(channel));
    lines += " " + channel.path.substr(std::min(group.size() + 1, channel.path.size()));
  }
  if (!lines.empty()) print_summary(lines.substr(1));
}

void inspect_run(Recording& recording, bool is_journal, Report& report) {
  const RunHeader& header = recording.header();
  const Outcomes outcomes = count_outcomes(recording);
  const std::string hash = hash_digits(run_hash_of(recording));
  std::size_t checkpoints = 0;
  for (std::int64_t row = 0; row < std::ssize(recording.episodes()); ++row) {
    checkpoints += recording.checkpoint_steps(row).size();
  }
  report.set("format", is_journal ? "kiln.journal" : "kiln.recording");
  report.set("format_version", is_journal ? journal_format_version : header.format_version);
  report.set("kiln_version", header.kiln_version);
  report.set("physics_revision", header.physics_revision);
  report.set("plugins", plugins_json(header.plugins));
  report.set("complete", recording.complete());
  report.set("hash", hash);
  report.set("seed", header.seed);
  report.set("dt", header.dt);
  report.set("first_episode", header.first_episode);
  report.set("planned_episodes", header.episode_count);
  report.set("scene_episodes", header.scene_episodes);
  report.set("checkpoints", checkpoints);
  report_outcomes(outcomes, report);

  print_summary(fmt::format("{}: {} from kiln {}, physics revision {}, hash {}", recording.name(),
                            recording.complete() ? "a recording" : "an unfinished run",
                            header.kiln_version, header.physics_revision, hash));
  print_summary(
      fmt::format("  {}, {}", outcomes_text(outcomes), counted(checkpoints, "checkpoint")));
  if (!recording.complete() || header.episode_count != header.scene_episodes) {
    print_summary(fmt::format("  the run is of {} from number {}, of the scene's {}",
                              counted(header.episode_count, "episode"), header.first_episode,
                              header.scene_episodes));
  }
  for (const PluginNeed& plugin : header.plugins) {
    print_summary(
        fmt::format("  replaying it needs plug-in '{}', version {}", plugin.name, plugin.version));
  }
  if (const std::string errors = worst_errors_text(outcomes); !errors.empty())
    print_summary("  worst errors: " + errors);
  print_invalid_episodes(outcomes);
  inspect_run_content(header, report);
  report.set("recorded_warnings", header.warnings);
  for (const std::string& warning : header.warnings) print_summary("  it warned: " + warning);
  if (is_journal)
    print_summary("  finish it with kiln simulate --resume, or save it with kiln merge --partial");
}

class InspectCommand final : public Command {
  void declare(Options& options) override {
    options.summary = "Summarise an asset, a recording or an unfinished run";
    options.example = "kiln inspect run.h5 --verify";
    options.input("FILE", path_,
                  "An asset, a recording or a .part file; - or none reads standard input");
    options.flag("--verify", verify_, "Read all of it, and check every checksum and hash");
  }

  ExitCode run(Report& report) override {
    const Input input = Input::with_path(path_);
    if (!verify_) {
      inspect(input, checked_kind(input), report);
      return ExitCode::done;
    }
    const std::vector<std::string> faults = verify(input, report);
    report.set("verified", faults.empty());
    report.set("damage", faults);
    for (const std::string& fault : faults) print_summary(Error({input.name()}, fault, "").what());
    if (faults.empty()) print_summary("  every checksum holds");
    return faults.empty() ? ExitCode::done : ExitCode::check_failed;
  }

  static FileKind checked_kind(const Input& input) {
    const FileKind kind = file_kind(input);
    if (kind == FileKind::other) {
      throw InputError({input.name()}, "this is neither an asset nor a recording of kiln's",
                       "name a file made by kiln cook, fracture or simulate");
    }
    if (kind != FileKind::journal) open_container(input, kind);
    return kind;
  }

  /// With --verify, returns the faults among a run's rows.
  std::vector<std::string> inspect(const Input& input, FileKind kind, Report& report) const {
    if (kind == FileKind::asset) {
      inspect_asset(input, report);
      return {};
    }
    const auto recording = open_recording(input, {.tolerate_damage = verify_});
    inspect_run(*recording, kind == FileKind::journal, report);
    if (verify_) return verify_rows(*recording);
    for (const std::string& damage : recording->damage()) report.warn(damage);
    return {};
  }

  std::vector<std::string> verify(const Input& input, Report& report) const {
    const Seal seal = check_seal(input);
    std::vector<std::string> faults;
    std::optional<FileKind> kind;
    try {
      kind = checked_kind(input);
      faults = inspect(input, *kind, report);
    } catch (const InputError& error) {
      if (!kind && seal != Seal::broken) throw;
      faults.push_back(error.cause);
    }
    if (seal == Seal::broken && faults.empty()) faults.emplace_back("the file fails its checksum");
    if (seal == Seal::absent && kind != FileKind::journal) {
      report.warn("another program has changed the file, so only its datasets could be checked");
    }
    return faults;
  }

  std::string path_;
  bool verify_ = false;
};

const CommandEntry inspect_entry("inspect", make_command<InspectCommand>);

}  // namespace
}  // namespace kiln
