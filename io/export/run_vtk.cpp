#include <fmt/format.h>
#include <tinyxml2.h>

#include <filesystem>
#include <functional>

#include "io/export/ground_squares.h"
#include "io/export/run_scene.h"
#include "io/export/vtk_blocks.h"
#include "io/file/output_folder.h"
#include "io/text/xml_text.h"

namespace kiln {
namespace {

struct VtkBlock {
  std::string name;
  std::string file_stem;  ///< Never a user's text, which a file system might not take.
  std::function<VtkGrid(const PosedFrame&)> grid;
};

/// ParaView wants the same blocks at every time, even where one is empty.
std::vector<VtkBlock> episode_blocks(const RecordedEpisode& episode, const ChunkChannels& chunks) {
  std::vector<VtkBlock> blocks{
      {"bodies", "bodies", [&](const PosedFrame& frame) { return body_grid(episode, frame); }}};
  if (chunks.has_bond_records())
    blocks.push_back(
        {"bonds", "bonds", [&](const PosedFrame& frame) { return bond_grid(chunks, frame); }});
  if (episode.has_contacts()) {
    blocks.push_back(
        {"contacts", "contacts", [&](const Frame& frame) { return contact_grid(episode, frame); }});
  }
  for (std::size_t index = 0; const RecordedDeformable& deformable : episode.deformables) {
    const std::string stem = fmt::format("{}{}", deformable.group, index++);
    if (deformable.position.is_recorded()) {
      blocks.push_back({deformable.path(), stem, [&](const Frame& frame) {
                          return node_grid(episode.recording, deformable, frame);
                        }});
    }
    if (deformable.surface.is_recorded()) {
      blocks.push_back({deformable.channels.surface, stem + "_surface",
                        [&](const Frame& frame) { return surface_grid(deformable, frame); }});
    }
  }
  return blocks;
}

}  // namespace

ExportedRun write_run_vtk(const RunExcerpt& run, Output& output) {
  const std::vector<std::int64_t> frames = kept_frames(run.recording, run.first_row, run.range);
  RecordedEpisode episode(run.recording, run.first_row);
  bound_grounds(episode, frames);
  const ChunkChannels chunks(episode);
  const std::vector<VtkBlock> blocks = episode_blocks(episode, chunks);
  const std::filesystem::path path = output.name();
  const std::filesystem::path folder_name = path.stem().string() + "_frames";
  OutputFolder folder(path.parent_path() / folder_name);

  tinyxml2::XMLPrinter xml;
  xml.PushHeader(false, true);
  xml.OpenElement("VTKFile");
  xml.PushAttribute("type", "Collection");
  xml.PushAttribute("version", "1.0");
  xml.OpenElement("Collection");
  for (std::size_t number = 0; number < frames.size(); ++number) {
    const PosedFrame frame = episode.read(frames[number]);
    for (int part = 0; const VtkBlock& block : blocks) {
      const std::string file = folder_name / folder.add_numbered(block.file_stem, number, "vtu",
                                                                 block.grid(frame).xml());
      xml.OpenElement("DataSet");
      xml.PushAttribute("timestep", fmt::to_string(frame.time).c_str());
      xml.PushAttribute("part", part++);
      xml.PushAttribute("name", xml_text(block.name).c_str());
      xml.PushAttribute("file", xml_text(file).c_str());
      xml.CloseElement();
    }
  }
  xml.CloseElement();
  xml.CloseElement();
  output.write(xml.CStr());
  return {episode.bodies.size() + episode.deformables.size(), frames.size(), folder.commit()};
}

}  // namespace kiln
