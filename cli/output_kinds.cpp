#include "cli/output_kinds.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>

#include "core/error.h"
#include "io/container/container.h"
#include "io/text/text_cursor.h"

namespace kiln {
namespace {

std::string_view noun_of(OutputKind kind) {
  constexpr std::array nouns{"an asset", "a recording", "an export", "a picture",
                             "a report", "JUnit XML",   "a schema"};
  return nouns.at(static_cast<std::size_t>(kind));
}

bool has_text_at(std::string_view bytes, std::size_t offset, std::string_view text) {
  return offset <= bytes.size() && bytes.substr(offset).starts_with(text);
}

bool file_holds(const std::string& path, std::string_view text) {
  return Input::of_output(path).bytes().find(text) != std::string_view::npos;
}

/// These marks are in what every release wrote.
bool looks_written_as(OutputKind kind, const std::string& path, std::string_view start) {
  const auto starts = [&](auto... firsts) { return (start.starts_with(firsts) || ...); };
  switch (kind) {
    case OutputKind::asset:
    case OutputKind::recording:
      return starts("\x89HDF") || ends_in_keyword(path, ".h5") || ends_in_keyword(path, ".hdf5") ||
             ends_in_keyword(path, ".hdf");
    case OutputKind::exported:
      if (starts("glTF")) return file_holds(path, R"("generator":"kiln )");
      if (starts("episode,")) return start.find('\r') >= start.find('\n');
      return starts("# Metres, Z up\n", "Metres, Z up ",
                    "ply\nformat binary_little_endian 1.0\ncomment Metres, Z up\n", "graph bonds {",
                    "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\"",
                    "{\n  \"format\": \"kiln.");
    case OutputKind::picture:  // A PNG of kiln's has one chunk between its header and its pixels.
      return starts("GIF8") || (starts("\x89PNG") && has_text_at(start, 37, "sRGB") &&
                                has_text_at(start, 50, "IDAT"));
    case OutputKind::report:
      return starts("{\n  \"") && file_holds(path, "\n  \"warnings\": [");
    case OutputKind::junit:
      return starts("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"kiln.");
    case OutputKind::schema:
      break;
  }
  return starts("# Scene reference\n") ||
         (starts("{") && start.find(R"("title": "kiln scene")") != std::string_view::npos);
}

/// What a journal or a sound HDF5 file is called. Nothing for any other file.
std::optional<std::string_view> noun_by_content(const std::string& path, std::string_view start) {
  if (start.starts_with(journal_signature)) return "the journal of an unfinished run";
  if (!starts_like_hdf5(start)) return std::nullopt;
  try {
    const FileKind kind = file_kind(Input::of_output(path));
    if (kind == FileKind::other) return "another program's HDF5 file";
    return noun_of(kind == FileKind::asset ? OutputKind::asset : OutputKind::recording);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

void refuse_other_kind(const std::string& path, OutputKind kind) {
  const std::string start = file_start(path);
  if (start.empty()) return;
  const std::optional<std::string_view> found = noun_by_content(path, start);
  if (found ? found == noun_of(kind) : looks_written_as(kind, path, start)) return;
  throw InputError({path},
                   fmt::format("{} would replace {}", noun_of(kind),
                               found.value_or("a file that kiln did not write as one")),
                   "give the output another name, or add --force");
}

bool is_product_of_run(const std::string& path) {
  const std::string start = file_start(path);
  if (start.starts_with(journal_signature)) return true;
  const std::string_view recording = noun_of(OutputKind::recording);
  // One that is too damaged to tell has to stay free to be made again.
  if (starts_like_hdf5(start)) return noun_by_content(path, start).value_or(recording) == recording;
  return std::ranges::any_of(
      std::array{OutputKind::exported, OutputKind::picture, OutputKind::report, OutputKind::junit},
      [&](OutputKind kind) { return looks_written_as(kind, path, start); });
}

}  // namespace kiln
