#include "cli/render_options.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "cli/frame_options.h"
#include "io/text/text_cursor.h"

namespace kiln {
namespace {

/// Sets the flag of each word in a list with commas between.
void read_flag_list(const Argument& given, const std::vector<std::string_view>& words,
                    const std::vector<bool*>& flags) {
  for (const Argument& part : given.split(',')) {
    const auto found = std::ranges::find_if(
        words, [&](std::string_view word) { return is_keyword(part.text, word); });
    if (found == words.end()) part.refuse(fmt::format("one of {}", fmt::join(words, ", ")));
    *flags[found - words.begin()] = true;
  }
}

double read_field_of_view(const Argument& given) {
  const bool is_degrees = given.text.ends_with("deg");
  double angle = 0;
  Argument{given.name, given.text.substr(0, given.text.size() - (is_degrees ? 3 : 0))}.read(angle);
  const double degrees = is_degrees ? angle : angle * 180 / pi;
  if (degrees < 0.1 || degrees > 170)
    given.refuse("from 0.1 to 170 degrees", "a bare number is radians; for degrees, write 60deg");
  return degrees * pi / 180;
}

RenderFormat format_of_name(const std::string& path, RenderFormat without_extension) {
  std::error_code error;
  if (path.ends_with('/') || std::filesystem::is_directory(path, error))
    return RenderFormat::frames;
  const std::string extension = std::filesystem::path(path).extension().string();
  if (is_keyword(extension, ".gif")) return RenderFormat::gif;
  if (extension.empty()) return without_extension;
  if (is_keyword(extension, ".png")) return RenderFormat::png;
  throw InputError({path}, extension + " is not a format that render writes",
                   "end the name in .png or .gif, or in / for a folder; or give --format");
}

}  // namespace

void RenderOptions::declare(Options& options) {
  options.input("FILE", input_path, "An asset or a recording; - or none reads standard input");
  declare_output(options);
  declare_camera(options);
  declare_content(options);
}

void RenderOptions::declare_output(Options& options) {
  options.output(output_path, "A .png, a .gif, or a folder/ for frames (default: standard output)");
  options.choice(
      "--format", format,
      {{"png", RenderFormat::png}, {"gif", RenderFormat::gif}, {"frames", RenderFormat::frames}},
      "One picture or sheet, an animation, or a folder (default: by the output's name, or png)");
  options.custom("--images", "LIST",
                 "What a folder gets of each frame: any of color, depth, depth_mm and "
                 "segmentation, with commas between (default: color)",
                 [this](const Argument& given) {
                   ImageKinds& kinds = images.emplace();
                   read_flag_list(
                       given, {"color", "depth", "depth_mm", "segmentation"},
                       {&kinds.color, &kinds.depth, &kinds.depth_mm, &kinds.segmentation});
                 });
  options.custom("--size", "WxH",
                 "The pixels of an asset's picture (default: 960x720), or of each frame (default: "
                 "480x360)",
                 [this](const Argument& given) {
                   const std::vector<Argument> sides = given.split('x');
                   if (sides.size() != 2) given.refuse("a width and a height, such as 640x480");
                   has_size = true;
                   sides[0].read(picture.width, {.low = 16, .high = 8192});
                   sides[1].read(picture.height, {.low = 16, .high = 8192});
                 });
  options.value("--speed", "F", speed, "How fast a GIF plays; 0.25 is slow motion (default: 1)",
                {.low = 1e-6, .high = 1e6});
  options.flag("--no-labels", hides_labels, "Leave out the text and the colour scale");
}

void RenderOptions::declare_camera(Options& options) {
  const Limits coordinates{.low = -1e9, .high = 1e9};
  options.custom("--view", "X,Y,Z",
                 "The direction from the subject to the camera (default: 0.55,-1,0.55)",
                 [this](const Argument& given) {
                   has_view = true;
                   given.read(picture.view);
                   if (picture.view == Vec3d{}) given.refuse("a direction, such as 0,-1,0.5");
                 });
  options.value("--eye", "X,Y,Z", picture.eye,
                "Where the camera is (default: along --view, as near as shows it all)",
                coordinates);
  options.value("--target", "X,Y,Z", picture.target,
                "The point that it looks at (default: the middle of the subject)", coordinates);
  options.custom(
      "--fov", "ANGLE",
      "Its field of view across the width, in radians or as 60deg (default: 37deg across "
      "the longer side)",
      [this](const Argument& given) { picture.field_of_view = read_field_of_view(given); });
}

void RenderOptions::declare_content(Options& options) {
  options.custom("--overlay", "LIST",
                 "Draw any of contacts, hulls, bonds and stress on top, with commas between",
                 [this](const Argument& given) {
                   read_flag_list(
                       given, {"contacts", "hulls", "bonds", "stress"},
                       {&overlays.contacts, &overlays.hulls, &overlays.bonds, &overlays.stress});
                 });
  options.choice("--show", part,
                 {{"mesh", AssetPart::mesh},
                  {"hulls", AssetPart::hulls},
                  {"chunks", AssetPart::chunks},
                  {"tets", AssetPart::tets}},
                 "What to draw of an asset (default: its chunks if it has any, or its mesh)");
  options.value("--explode", "F", explode,
                "Move chunks or hulls out by F times their distance from the middle (default: 0.6 "
                "for a fractured asset, otherwise 0)",
                {.low = 0, .high = 100});
  options.value("--episode", "E", episode,
                "The episode of a recording to draw (default: its first)", Limits::at_least(0));
  declare_frame_range(options, range);
  options.value("--frames", "N", frames,
                "Draw N of those frames, spread evenly (default: 9 on a sheet, up to 30 a second "
                "in a GIF, all in a folder)",
                Limits::at_least(1));
  options.choice(
      "--color", coloring,
      {{"body", Coloring::body}, {"stress", Coloring::stress}, {"damage", Coloring::damage}},
      "What colours a recording's chunks and soft bodies (default: body, a colour for each)");
}

void RenderOptions::settle() {
  check_frame_range(range);
  if (!format)
    format = format_of_name(output_path, images ? RenderFormat::frames : RenderFormat::png);
  if (format == RenderFormat::frames && is_standard_output(output_path))
    throw InputError({}, "frames are many files, so they cannot go to a stream", "add -o FOLDER/");
  if (images && format != RenderFormat::frames)
    throw InputError({}, "--images is for a folder of frames", "add -o FOLDER/, with the slash");
  if (speed && format != RenderFormat::gif)
    throw InputError({}, "--speed is for a GIF", "leave it out, or end the output's name in .gif");
  if (picture.eye && has_view) {
    throw InputError({}, "--eye and --view both place the camera",
                     "leave out --view, and aim with --target");
  }
}

}  // namespace kiln
