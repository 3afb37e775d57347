#include "render/frame_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/error.h"
#include "core/version.h"
#include "render/draw.h"
#include "render/visibility_buffer.h"

namespace kiln {
namespace {

using FramesJson = nlohmann::ordered_json;

/// Version 1.0 of NumPy's format: ten bytes, a header that pads them to 128, and the rows.
std::string encode_npy(std::span<const float> values, int width, int height) {
  static_assert(std::endian::native == std::endian::little);
  std::string bytes("\x93NUMPY\x01\x00\x76\x00", 10);
  bytes +=
      fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}), }}", height, width);
  bytes.resize(127, ' ');
  return bytes.append("\n").append(reinterpret_cast<const char*>(values.data()),
                                   values.size_bytes());
}

/// As in OpenCV: x right, y down, z forward, and the middle of the top left pixel at (0, 0).
FramesJson camera_json(const Camera& camera) {
  const double f = camera.focal_length;
  const auto& [right, up, forward] = camera.axes;
  FramesJson pose = FramesJson::array();
  for (int axis = 0; axis < 3; ++axis)
    pose.push_back({right[axis], 0 - up[axis], forward[axis], camera.eye[axis]});
  pose.push_back({0.0, 0.0, 0.0, 1.0});
  return {
      {"width", camera.width},
      {"height", camera.height},
      {"intrinsics",
       {{f, 0.0, (camera.width - 1) / 2.0}, {0.0, f, (camera.height - 1) / 2.0}, {0.0, 0.0, 1.0}}},
      {"world_from_camera", pose}};
}

FramesJson legend_json(std::span<const LegendEntry> segments) {
  FramesJson legend = FramesJson::array();
  for (const LegendEntry& segment : segments) {
    FramesJson entry = {{"id", segment.id}, {"name", segment.name}};
    if (!segment.group.empty()) entry["group"] = segment.group;
    if (segment.column >= 0) entry["column"] = segment.column;
    legend.push_back(std::move(entry));
  }
  return legend;
}

/// What 16 bits cannot hold becomes 0.
template <class T>
std::string scaled_grey_png(const std::vector<T>& values, double scale, const Camera& camera) {
  std::vector<std::uint16_t> levels(values.size());
  std::ranges::transform(values, levels.begin(), [&](T value) {
    const double level = std::round(value * scale);
    return static_cast<std::uint16_t>(level <= UINT16_MAX ? level : 0);
  });
  return encode_grey_png(levels, camera.width, camera.height);
}

FramesJson add_images_of_frame(const Sequence& sequence, std::size_t number,
                               const ImageKinds& kinds, OutputFolder& folder) {
  const SequenceFrame& frame = sequence.frames[number];
  const Camera& camera = sequence.camera;
  const RenderScene scene = sequence.scene_of(frame);
  FramesJson entry = FramesJson::object();
  if (sequence.episode)
    entry = {{"frame", frame.index}, {"step", frame.step}, {"time", frame.time}};
  const auto add = [&](const char* kind, const char* extension, const std::string& bytes) {
    entry[kind] = folder.add_numbered(kind, number, extension, bytes);
  };
  if (kinds.color) add("color", "png", encode_png(draw_scene(scene, camera)));
  if (!kinds.depth && !kinds.depth_mm && !kinds.segmentation) return entry;
  const DepthAndSegments map(scene, camera);
  if (kinds.depth) add("depth", "npy", encode_npy(map.depth, camera.width, camera.height));
  if (kinds.depth_mm) add("depth_mm", "png", scaled_grey_png(map.depth, 1000, camera));
  if (kinds.segmentation) add("segmentation", "png", scaled_grey_png(map.segment, 1, camera));
  return entry;
}

}  // namespace

bool holds_frame_files(const std::string& folder) {
  return file_start(folder + "/frames.json").find("\"kiln.frames\"") != std::string::npos;
}

void add_frame_files(const Sequence& sequence, const ImageKinds& kinds, OutputFolder& folder) {
  const auto is_too_high = [](const LegendEntry& segment) { return segment.id > UINT16_MAX; };
  if (kinds.segmentation && std::ranges::any_of(sequence.legend, is_too_high)) {
    throw InputError({}, "a segmentation image tells at most 65535 things apart",
                     "leave segmentation out of --images, or use fewer bodies");
  }
  FramesJson index = {{"format", "kiln.frames"}, {"format_version", 1}};
  index["kiln_version"] = kiln_version();
  if (sequence.episode) index["episode"] = *sequence.episode;
  index["camera"] = camera_json(sequence.camera);
  index["segments"] = legend_json(sequence.legend);
  for (std::size_t number = 0; number < sequence.frames.size(); ++number)
    index["frames"].push_back(add_images_of_frame(sequence, number, kinds, folder));
  folder.add("frames.json", index.dump(1, ' ', false, FramesJson::error_handler_t::replace) + "\n");
}

}  // namespace kiln
