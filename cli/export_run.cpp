#include "cli/export_run.h"

#include <fmt/core.h>

#include "io/export/run_scene.h"
#include "io/export/run_table.h"
#include "io/recording/recording.h"

namespace kiln {
namespace {

void export_run_table(const RunExcerpt& run, const std::string& part, Output& output,
                      Report& report) {
  if (run.end_row - run.first_row == 1 && run.range.is_given())
    kept_frames(run.recording, run.first_row, run.range);  // Refuses an empty range.
  const std::int64_t rows = write_run_table(run, part, output);
  output.commit();
  report.set("episodes", run.end_row - run.first_row);
  report.set("rows", rows);
  report.set("files", Json::array().push(output.name()));
  print_summary(fmt::format("{}: {} of {}, from {}", output.name(), counted(rows, "row"), part,
                            counted(run.end_row - run.first_row, "episode")));
}

void export_run_scene(const RunExcerpt& run, std::string_view format, Output& output,
                      Report& report) {
  if (run.first_row == run.end_row)
    throw InputError({run.recording.name()}, "it holds no episodes", "export another shard");
  if (format == "vtk" && output.is_stream()) {
    throw InputError({}, "a VTK time series is many files, so it cannot go to a stream",
                     "add -o run.pvd");
  }
  if (format == "vtk" && !output.name().ends_with(".pvd"))
    report.warn({output.name()}, "ParaView knows a time series by its extension",
                "end the name in .pvd");
  ExportedRun exported = format == "glb" ? write_run_glb(run, output) : write_run_vtk(run, output);
  output.commit();
  exported.side_files.insert(exported.side_files.begin(), output.name());
  report.set("episode", run.episode(run.first_row));
  report.set("objects", exported.objects);
  report.set("frames", exported.frames);
  report.set("files", exported.side_files);
  print_summary(fmt::format("{}: episode {}, {}, {}", output.name(), run.episode(run.first_row),
                            counted(exported.objects, "object"),
                            counted(exported.frames, "frame")));
}

}  // namespace

void refuse_to_replace_actions(const Input& recording, const std::string& path) {
  if (!is_regular_file(path)) return;
  const auto files = open_recording(recording, {.skip_assets = true})->header().action_files;
  const std::optional<std::uint64_t> hash = files.empty() ? std::nullopt : hash_output_file(path);
  for (const ActionFileIdentity& file : files) {
    if (file.hash != hash) continue;
    throw InputError(
        {path},
        fmt::format("an export would replace the table of the run's action '{}'", file.action),
        "give the output another name, or add --force");
  }
}

void export_run(const Input& input, std::string_view format, const RunExportOptions& options,
                Output& output, Report& report) {
  const bool is_table = format == "csv";
  if (!is_table && !options.part.empty()) {
    throw InputError({input.name()}, "--part chooses a recording's table, which only CSV has",
                     "leave it out");
  }
  const auto recording = open_recording(input, {.skip_assets = is_table});
  if (!recording->complete()) report.warn({input.name()}, "the run is unfinished");
  RunExcerpt run{*recording, 0, std::ssize(recording->episodes()), options.range};
  if (options.episode) {
    run.first_row = recording->require_row(*options.episode);
    run.end_row = run.first_row + 1;
  }
  const std::vector<Channel>& channels = recording->header().layout.channels;
  const auto deformable = std::ranges::find_if(channels, is_of_deformable);
  if (is_table && deformable != channels.end() && options.part.empty()) {
    const std::string group = deformable->path.substr(0, deformable->path.rfind('/'));
    report.warn({input.name()}, "cloths, soft bodies and particles are not in the table of bodies",
                "each has a table of its own, such as --part " + group);
  }
  if (is_table) {
    export_run_table(run, options.part.empty() ? "bodies" : options.part, output, report);
  } else {
    export_run_scene(run, format, output, report);
  }
}

}  // namespace kiln
