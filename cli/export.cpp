#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <list>

#include "cli/command.h"
#include "io/asset_file.h"
#include "io/export/writers.h"
#include "io/mesh/text_cursor.h"

namespace kiln {
namespace {

struct ExportFormat {
  std::string_view name;
  EncodedModel (*encode)(const ExportModel& model, const std::string& stem);
};

constexpr std::array<ExportFormat, 4> export_formats{{
    {"obj", encode_obj},
    {"stl", [](const ExportModel& model, const std::string&) { return encode_stl(model); }},
    {"ply", encode_ply},
    {"glb", [](const ExportModel& model, const std::string&) { return encode_glb(model); }},
}};

const ExportFormat* find_export_format(std::string_view name) {
  const auto* found = std::ranges::find_if(
      export_formats, [&](const ExportFormat& f) { return is_keyword(name, f.name); });
  return found != export_formats.end() ? found : nullptr;
}

class ExportCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.summary = "Write an asset's mesh, hulls or chunks as OBJ, STL, PLY or GLB";
    options.example =
        "kiln export cow.h5 -o cow.glb\n"
        "kiln cook mug.obj --hulls 16 | kiln export --part hulls -o hulls.obj";
    options.input("FILE", input_path_, "An asset; - or none reads standard input");
    options.output(output_path_, "The file to write (default: standard output)");
    options.custom("--format", "obj|stl|ply|glb",
                   "The format (default: by the output's extension; obj for a stream)",
                   [this](const Argument& given) {
                     format_ = find_export_format(given.text);
                     if (format_ == nullptr) given.refuse("obj, stl, ply or glb");
                   });
    options.choice(
        "--part", part_,
        {{"mesh", ExportPart::mesh}, {"hulls", ExportPart::hulls}, {"chunks", ExportPart::chunks}},
        "What to write (default: chunks if the asset is fractured, otherwise mesh)");
  }

  ExitCode run(Report& report) override {
    if (is_same_file(input_path_, output_path_)) {
      throw InputError({output_path_}, "the export would replace its own asset",
                       "name another file with -o");
    }
    const ExportFormat& format = chosen_format();
    Output output(output_path_,
                  format.name == "obj" ? Output::Content::text : Output::Content::binary);
    const ExportModel model = read_model();
    const std::filesystem::path path = output_path_;
    const EncodedModel encoded =
        format.encode(model, output.is_stream() ? "" : path.stem().string());

    // Nothing is replaced until everything is written.
    output.write(encoded.bytes);
    std::list<Output> side_outputs;
    std::vector<std::string> files = {output.name()};
    for (const auto& [name, bytes] : encoded.side_files) {
      side_outputs.emplace_back(files.emplace_back(path.parent_path() / name)).write(bytes);
    }
    for (Output& side_output : side_outputs) side_output.commit();
    output.commit();

    for (const std::string& warning : encoded.warnings) report.warn(warning);
    report.set("format", format.name);
    report.set("objects", model.objects.size());
    report.set("triangles", model.mesh.triangles.size());
    report.set("files", files);
    print_summary(fmt::format("{}: {}, {}", output.name(), counted(model.objects.size(), "object"),
                              counted(model.mesh.triangles.size(), "triangle")));
    return ExitCode::done;
  }

 private:
  const ExportFormat& chosen_format() const {
    if (format_ != nullptr) return *format_;
    const std::string extension = std::filesystem::path(output_path_).extension().string();
    if (extension.empty()) return export_formats[0];
    if (const ExportFormat* format = find_export_format(extension.substr(1))) return *format;
    throw InputError({output_path_},
                     fmt::format("{} is not a format that can be written", extension),
                     "end the name in .obj, .stl, .ply or .glb, or give --format");
  }

  ExportModel read_model() const {
    const Input input(input_path_);
    Asset asset = read_asset(input);
    const ExportPart part =
        part_.value_or(asset.chunks.empty() ? ExportPart::mesh : ExportPart::chunks);
    try {
      return export_model(std::move(asset), part);
    } catch (const InputError& error) {
      throw InputError({input.name()}, error.cause, error.remedy);
    }
  }

  std::string input_path_;
  std::string output_path_;
  const ExportFormat* format_ = nullptr;
  std::optional<ExportPart> part_;
};

const CommandEntry export_entry("export", make_command<ExportCommand>);

}  // namespace
}  // namespace kiln
