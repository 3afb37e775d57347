#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <list>

#include "cli/command.h"
#include "cli/export_run.h"
#include "cli/frame_options.h"
#include "cli/outputs.h"
#include "io/asset/asset_file.h"
#include "io/container/container.h"
#include "io/export/bond_graph.h"
#include "io/export/writers.h"
#include "io/text/text_cursor.h"

namespace kiln {
namespace {

struct ExportFormat {
  std::string_view name;
  std::string_view extension;
  Output::Content content;
  bool takes_runs;
  /// Both are null if it takes no assets.
  EncodedModel (*encode)(const ExportModel& model, const std::string& stem);
  std::string (*encode_bonds)(const Asset& asset) = nullptr;
};

/// The first that takes a kind of file is its default.
constexpr std::array<ExportFormat, 8> export_formats{{
    {"obj", ".obj", Output::Content::text, false, encode_obj},
    {"stl", ".stl", Output::Content::binary, false,
     [](const ExportModel& model, const std::string&) { return encode_stl(model); }},
    {"ply", ".ply", Output::Content::binary, false, encode_ply},
    {"csv", ".csv", Output::Content::text, true, nullptr},
    {"glb", ".glb", Output::Content::binary, true,
     [](const ExportModel& model, const std::string&) { return encode_glb(model); }},
    {"vtk", ".pvd", Output::Content::text, true, nullptr},
    {"json", ".json", Output::Content::text, false, nullptr, encode_bonds_json},
    {"dot", ".dot", Output::Content::text, false, nullptr, encode_bonds_dot},
}};

class ExportCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.summary =
        "Write an asset as a mesh or a bond graph, or a recording as a table or an animation";
    options.example =
        "kiln cook mug.obj --hulls 16 | kiln export --part hulls -o hulls.obj\n"
        "kiln export wall.h5 -o bonds.json\n"
        "kiln export run.h5 --episode 5 -o five.glb\n"
        "kiln export run.h5 --from 100 --to 400 --every 2 -o run.pvd\n"
        "kiln export run.h5 --part contacts -o contacts.csv";
    options.input("FILE", input_path_, "An asset or a recording; - or none reads standard input");
    options.output(output_path_, "The file to write (default: standard output)");
    options.custom("--format", "F",
                   "obj, stl, ply or glb for an asset; json or dot for its bonds; csv, glb or vtk "
                   "for a recording (default: by the output's extension, otherwise obj or csv)",
                   [this](const Argument& given) {
                     format_ = std::ranges::find_if(export_formats, [&](const ExportFormat& f) {
                       return is_keyword(given.text, f.name);
                     });
                     if (format_ == export_formats.end())
                       given.refuse("obj, stl, ply, glb, json, dot, csv or vtk");
                   });
    options.value("--part", "P", chosen_.part,
                  "Of an asset: mesh, hulls, chunks or bonds (default: chunks if it is fractured). "
                  "Of a recording in CSV: episodes, or a group such as contacts (default: bodies)");
    options.value("--episode", "E", chosen_.episode,
                  "This episode alone (default: all in CSV, otherwise the first)",
                  Limits::at_least(0));
    declare_frame_range(options, chosen_.range);
  }

  ExitCode run(Report& report) override {
    refuse_to_replace(input_path_, output_path_, "the export would replace its own input");
    check_frame_range(chosen_.range);
    const Input input = Input::with_path(input_path_);
    const FileKind kind = file_kind(input);
    if (kind == FileKind::other) {
      throw InputError({input.name()}, "this is not an asset or a recording of kiln's",
                       "name a file made by kiln cook, fracture or simulate");
    }
    const ExportFormat& format = chosen_format(kind != FileKind::asset);
    guard_output(output_path_, OutputKind::exported);
    if (kind != FileKind::asset && !force) refuse_to_replace_actions(input, output_path_);
    Output output(output_path_, format.content);
    report.set("format", format.name);
    if (format.encode_bonds != nullptr) {
      export_bonds(input, format, output, report);
    } else if (kind == FileKind::asset) {
      export_asset(input, format, output, report);
    } else {
      export_run(input, format.name, chosen_, output, report);
    }
    return ExitCode::done;
  }

 private:
  const ExportFormat& chosen_format(bool is_run) const {
    const std::string extension = std::filesystem::path(output_path_).extension().string();
    std::vector<std::string_view> others;
    for (const ExportFormat& format : export_formats) {
      const bool takes_bonds = format.encode_bonds != nullptr;
      if (is_run ? !format.takes_runs : format.encode == nullptr && !takes_bonds) continue;
      if (!is_run && chosen_.part == "bonds" && !takes_bonds) continue;
      const bool is_implied = extension.empty() || is_keyword(extension, format.extension);
      if (format_ != nullptr ? format_ == &format : is_implied) return format;
      others.push_back(format_ != nullptr ? format.name : format.extension);
    }
    throw InputError(
        {output_path_},
        fmt::format("{} is not a format for {}", format_ != nullptr ? format_->name : extension,
                    is_run ? "a recording" : (chosen_.part == "bonds" ? "bonds" : "an asset")),
        fmt::format("{} one of {}", format_ != nullptr ? "give --format" : "end the name in",
                    fmt::join(others, ", ")));
  }

  void export_asset(const Input& input, const ExportFormat& format, Output& output,
                    Report& report) const {
    const ExportModel model = read_model(input);
    const std::filesystem::path path = output_path_;
    const EncodedModel encoded =
        format.encode(model, output.is_stream() ? "" : path.stem().string());

    // Nothing is replaced until everything is written.
    output.write(encoded.bytes);
    std::list<Output> side_outputs;
    std::vector<std::string> files = {output.name()};
    for (const auto& [name, bytes] : encoded.side_files) {
      const std::string& side = files.emplace_back(path.parent_path() / name);
      side_outputs.emplace_back(side).write(bytes);
      const std::string old = file_start(side, bytes.size() + 1);
      if (force || old.empty() || old == bytes || is_earlier_side_file(output_path_, name))
        continue;
      throw InputError(
          {side},
          fmt::format("{} needs this name, and would replace a file that is not its own",
                      output.name()),
          "give -o another name or folder, or add --force");
    }
    for (Output& side_output : side_outputs) side_output.commit();
    output.commit();

    for (const std::string& warning : encoded.warnings) report.warn(warning);
    report.set("objects", model.objects.size());
    report.set("triangles", model.mesh.triangles.size());
    report.set("files", files);
    print_summary(fmt::format("{}: {}, {}", output.name(), counted(model.objects.size(), "object"),
                              counted(model.mesh.triangles.size(), "triangle")));
  }

  void export_bonds(const Input& input, const ExportFormat& format, Output& output,
                    Report& report) const {
    if (!chosen_.part.empty() && chosen_.part != "bonds") {
      Argument{"--part", chosen_.part}.refuse("bonds for JSON and DOT");
    }
    const Asset asset = read_still_asset(input);
    if (asset.chunks.empty()) {
      throw InputError({input.name()}, "the asset has no bonds", "run kiln fracture on it");
    }
    output.write(format.encode_bonds(asset));
    output.commit();
    report.set("bonds", asset.bonds.size());
    report.set("files", std::vector{output.name()});
    print_summary(fmt::format("{}: {}", output.name(), counted(asset.bonds.size(), "bond")));
  }

  ExportPart asset_part(const Asset& asset) const {
    const std::string& word = chosen_.part;
    if (word.empty()) return asset.chunks.empty() ? ExportPart::mesh : ExportPart::chunks;
    if (word == "mesh") return ExportPart::mesh;
    if (word == "hulls") return ExportPart::hulls;
    if (word == "chunks") return ExportPart::chunks;
    Argument{"--part", word}.refuse("mesh, hulls, chunks or bonds for an asset");
  }

  Asset read_still_asset(const Input& input) const {
    if (chosen_.episode || chosen_.range.is_given()) {
      throw InputError({input.name()}, "an asset has no episodes or frames",
                       "leave out --episode, --from, --to and --every");
    }
    return read_asset(input);
  }

  ExportModel read_model(const Input& input) const {
    Asset asset = read_still_asset(input);
    const ExportPart part = asset_part(asset);
    try {
      return export_model(std::move(asset), part);
    } catch (const InputError& error) {
      throw InputError({input.name()}, error.cause, error.remedy);
    }
  }

  std::string input_path_;
  std::string output_path_;
  const ExportFormat* format_ = nullptr;
  RunExportOptions chosen_;
};

const CommandEntry export_entry("export", make_command<ExportCommand>);

}  // namespace
}  // namespace kiln
