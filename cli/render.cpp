#include <fmt/core.h>

#include <cmath>

#include "cli/command.h"
#include "cli/outputs.h"
#include "cli/render_options.h"
#include "io/asset/asset_file.h"
#include "io/recording/recording.h"
#include "render/gif.h"
#include "render/sheet.h"

namespace kiln {
namespace {

class RenderCommand final : public Command {
  void declare(Options& options) override {
    options.summary = "Draw an asset or a recording: a PNG, a GIF, or frames for a dataset";
    options.example =
        "kiln render cow.h5 --show hulls -o hulls.png\n"
        "kiln render run.h5 --frames 12 --overlay contacts,bonds -o run.png\n"
        "kiln render run.h5 --to 240 --speed 0.5 -o run.gif\n"
        "kiln render run.h5 --eye 3,-4,2 --target 0,0,1 --images color,depth,segmentation -o set/";
    asked_.declare(options);
  }

  ExitCode run(Report& report) override {
    refuse_to_replace(asked_.input_path, asked_.output_path, "the picture would replace the input");
    asked_.settle();
    const Input input = Input::with_path(asked_.input_path);
    if (asked_.format == RenderFormat::frames) {
      OutputFolder folder(asked_.output_path, force || holds_frame_files(asked_.output_path));
      const Sequence sequence = sequence_of(input, report);
      add_frame_files(sequence, asked_.images.value_or(ImageKinds{.color = true}), folder);
      report.set("files", folder.commit());
      summarise(asked_.output_path, sequence, sequence.camera.width, sequence.camera.height,
                report);
    } else {
      guard_output(asked_.output_path, OutputKind::picture);
      Output output(asked_.output_path);
      write_one_file(sequence_of(input, report), output, report);
    }
    return ExitCode::done;
  }

  void write_one_file(const Sequence& sequence, Output& output, Report& report) const {
    std::optional<Image> sheet;
    if (asked_.format == RenderFormat::gif) {
      write_gif(sequence, asked_.speed.value_or(1), output);
    } else {
      sheet = draw_sheet(sequence);
      output.write(encode_png(*sheet));
    }
    output.commit();
    report.set("files", std::vector{output.name()});
    summarise(output.name(), sequence, sheet ? sheet->width : sequence.camera.width,
              sheet ? sheet->height : sequence.camera.height, report);
  }

  static void summarise(const std::string& name, const Sequence& sequence, int width, int height,
                        Report& report) {
    report.set("width", width);
    report.set("height", height);
    const Camera& camera = sequence.camera;
    report.set("camera.eye", camera.eye);
    report.set("camera.target",
               camera.eye + camera.axes.forward * length(camera.focus - camera.eye));
    report.set("camera.fov", 2 * std::atan(camera.width / 2.0 / camera.focal_length));
    std::string frames;
    if (sequence.episode) {
      Json steps = Json::array();
      for (const SequenceFrame& frame : sequence.frames) steps.push(frame.step);
      report.set("episode", *sequence.episode);
      report.set("steps", steps);
      frames = fmt::format("episode {}, {}, ", *sequence.episode,
                           counted(sequence.frames.size(), "frame"));
    }
    print_summary(fmt::format("{}: {}{} x {} pixels", name, frames, width, height));
  }

  Sequence sequence_of(const Input& input, Report& report) {
    const FileKind kind = file_kind(input);
    if (kind == FileKind::other) {
      throw InputError(
          {input.name()}, "this is neither an asset nor a recording",
          "for a mesh, use kiln cook MESH | kiln render -o FILE; for a scene, kiln simulate");
    }
    Sequence sequence =
        kind == FileKind::asset ? sequence_of_asset(input) : sequence_of_run(input, report);
    sequence.has_labels = !asked_.hides_labels;
    return sequence;
  }

  Sequence sequence_of_asset(const Input& input) const {
    if (asked_.episode || asked_.frames || asked_.coloring || asked_.range.is_given()) {
      throw InputError({input.name()}, "this is an asset, which has no episodes or frames",
                       "leave out --episode, --from, --to, --every, --frames and --color");
    }
    if (asked_.format == RenderFormat::gif) {
      throw InputError({input.name()}, "this is an asset, which does not move",
                       "draw it as a PNG, or simulate it first");
    }
    if (asked_.overlays.contacts || asked_.overlays.stress) {
      throw InputError({input.name()}, "this is an asset, which has no contacts or stress",
                       "give --overlay hulls or bonds");
    }
    const Asset asset = read_asset(input);
    try {
      return asset_sequence(asset, {asked_.part, asked_.explode, asked_.overlays}, asked_.picture);
    } catch (const InputError& error) {
      throw InputError({input.name()}, error.cause, error.remedy);
    }
  }

  Sequence sequence_of_run(const Input& input, Report& report) {
    if (asked_.part || asked_.explode) {
      throw InputError({input.name()},
                       "this is a recording, and --show and --explode are for assets",
                       "leave them out");
    }
    recording_ = open_recording(input);
    if (!recording_->complete()) report.warn({input.name()}, "the run is unfinished");
    if (recording_->episodes().empty())
      throw InputError({input.name()}, "it holds no episodes", "draw another shard");
    PictureOptions picture = asked_.picture;
    if (!asked_.has_size) {
      picture.width = 480;
      picture.height = 360;
    }
    const std::int64_t row = asked_.episode ? recording_->require_row(*asked_.episode) : 0;
    return run_sequence(*recording_, row, run_options(), picture);
  }

  RunSequenceOptions run_options() const {
    constexpr int sheet_frames = 9;
    constexpr double gif_frame_rate = 30;
    RunSequenceOptions options{
        .range = asked_.range,
        .count = asked_.frames,
        .skips_rest = asked_.format == RenderFormat::png && !asked_.range.last_step,
        .coloring = asked_.coloring.value_or(Coloring::body),
        .overlays = asked_.overlays};
    if (asked_.frames || asked_.range.every) return options;
    if (asked_.format == RenderFormat::png) options.count = sheet_frames;
    if (asked_.format == RenderFormat::gif)
      options.least_interval = asked_.speed.value_or(1) / gif_frame_rate;
    return options;
  }

  RenderOptions asked_;
  std::unique_ptr<Recording> recording_;
};

const CommandEntry render_entry("render", make_command<RenderCommand>);

}  // namespace
}  // namespace kiln
