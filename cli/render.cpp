#include <fmt/core.h>

#include "cli/command.h"
#include "io/asset_file.h"
#include "io/render/asset_picture.h"
#include "io/render/run_picture.h"

namespace kiln {
namespace {

class RenderCommand final : public Command {
  void declare(Options& options) override {
    options.summary = "Draw an asset, or a sheet of a recording's frames, as a PNG";
    options.example =
        "kiln render cow.h5 --show hulls -o hulls.png\n"
        "kiln render run.h5 --frames 12 --size 400x300 -o run.png";
    options.input("FILE", input_path_, "An asset or a recording; - or none reads standard input");
    options.output(output_path_, "The PNG to write (default: standard output)");
    options.choice("--show", part_,
                   {{"mesh", AssetPart::mesh},
                    {"hulls", AssetPart::hulls},
                    {"chunks", AssetPart::chunks},
                    {"tets", AssetPart::tets}},
                   "What to draw of an asset (default: its chunks if it has any, or its mesh)");
    options.value(
        "--explode", "F", explode_,
        "Move chunks or hulls out by F times their distance from the middle (default: 0.6 "
        "for a fractured asset, otherwise 0)",
        {.low = 0, .high = 100});
    options.value("--episode", "E", episode_,
                  "The episode of a recording to draw (default: its first)", Limits::at_least(0));
    options.value("--frames", "N", frames_, "How many of its frames to draw (default: 9)",
                  {.low = 1, .high = 1024});
    options.choice(
        "--color", coloring_,
        {{"body", Coloring::body}, {"stress", Coloring::stress}, {"damage", Coloring::damage}},
        "What colours a recording's chunks (default: body, a colour for each)");
    options.custom(
        "--size", "WxH",
        "The pixels of an asset's picture (default: 960x720), or of each frame (default: 480x360)",
        [this](const Argument& given) { read_size(given); });
    options.custom("--view", "X,Y,Z",
                   "The direction from the subject to the camera (default: 0.55,-1,0.55)",
                   [this](const Argument& given) {
                     given.read(picture_.view);
                     if (picture_.view == Vec3d{}) given.refuse("a direction, such as 0,-1,0.5");
                   });
  }

  void read_size(const Argument& given) {
    const std::vector<Argument> sides = given.split('x');
    if (sides.size() != 2) given.refuse("a width and a height, such as 640x480");
    has_size_ = true;
    sides[0].read(picture_.width, {.low = 16, .high = 8192});
    sides[1].read(picture_.height, {.low = 16, .high = 8192});
  }

  ExitCode run(Report& report) override {
    if (is_same_file(input_path_, output_path_)) {
      throw InputError({output_path_}, "the picture would replace the input",
                       "give -o another name");
    }
    const Input input(input_path_);
    Output output(output_path_);
    const FileKind kind = file_kind(input);
    if (kind == FileKind::other) {
      throw InputError(
          {input.name()}, "this is neither an asset nor a recording",
          "for a mesh, use kiln cook MESH | kiln render -o FILE; for a scene, kiln simulate");
    }
    const Image image =
        kind == FileKind::asset ? picture_of_asset(input) : picture_of_run(input, report);
    output.write(encode_png(image));
    output.commit();
    report.set("width", image.width);
    report.set("height", image.height);
    print_summary(fmt::format("{}: {} x {} pixels", output.name(), image.width, image.height));
    return ExitCode::done;
  }

  Image picture_of_asset(const Input& input) const {
    if (episode_ || frames_ || coloring_) {
      throw InputError({input.name()}, "this is an asset, which has no episodes or frames",
                       "leave out --episode, --frames and --color");
    }
    const Asset asset = read_asset(input);
    const bool is_fractured = !asset.chunks.empty();
    try {
      return draw_asset(asset, part_.value_or(is_fractured ? AssetPart::chunks : AssetPart::mesh),
                        explode_.value_or(is_fractured ? 0.6 : 0), picture_);
    } catch (const InputError& error) {
      throw InputError({input.name()}, error.cause, error.remedy);
    }
  }

  Image picture_of_run(const Input& input, Report& report) const {
    if (part_ || explode_) {
      throw InputError({input.name()},
                       "this is a recording, and --show and --explode are for assets",
                       "leave them out");
    }
    const std::unique_ptr<Recording> recording = open_recording(input);
    const std::vector<std::int64_t>& episodes = recording->episodes();
    if (episodes.empty()) throw InputError({input.name()}, "the recording holds no episode", "");
    const std::int64_t episode = episode_.value_or(episodes.front());
    const std::optional<std::int64_t> row = recording->find_row(episode);
    if (!row) {
      throw InputError(
          {input.name()}, fmt::format("the recording has no episode {}", episode),
          fmt::format("its first is {}, and its last {}", episodes.front(), episodes.back()));
    }
    const PictureOptions small{.width = 480, .height = 360, .view = picture_.view};
    FrameSheet sheet = draw_run(*recording, *row, frames_.value_or(9), has_size_ ? picture_ : small,
                                coloring_.value_or(Coloring::body));
    report.set("episode", episode);
    report.set("steps", sheet.steps);
    return std::move(sheet.image);
  }

  std::string input_path_;
  std::string output_path_;
  std::optional<AssetPart> part_;
  std::optional<double> explode_;
  std::optional<std::int64_t> episode_;
  std::optional<int> frames_;
  std::optional<Coloring> coloring_;
  PictureOptions picture_;
  bool has_size_ = false;
};

const CommandEntry render_entry("render", make_command<RenderCommand>);

}  // namespace
}  // namespace kiln
