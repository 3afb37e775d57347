#include "cli/output_kinds.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "core/error.h"
#include "io/container/container.h"
#include "io/text/text_cursor.h"

namespace kiln {
namespace {

struct OutputLook {
  std::string_view noun;
  std::vector<std::string_view> extensions;
  std::vector<std::string_view> starts;
};

OutputLook look_of(OutputKind kind) {
  switch (kind) {
    case OutputKind::asset:
    case OutputKind::recording:
      return {kind == OutputKind::asset ? "an asset" : "a recording",
              {".h5", ".hdf5", ".hdf"},
              {"\x89HDF"}};
    case OutputKind::exported:
      return {"an export",
              {},
              {"# Metres, Z up", "Metres, Z up", "ply\n", "glTF", "episode,", "graph bonds",
               "<?xml version=\"1.0\"?>\n<VTKFile", "{\n  \"format\": \"kiln."}};
    case OutputKind::picture:
      return {"a picture", {".png", ".gif"}, {"\x89PNG", "GIF8"}};
    case OutputKind::report:
      return {"a report", {".json"}, {"{\n  \""}};
    case OutputKind::junit:
      return {"JUnit XML", {".xml"}, {"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites"}};
    case OutputKind::schema:
      break;
  }
  return {"a schema", {".json", ".md"}, {"{", "# Scene reference"}};
}

/// What a journal or a sound HDF5 file is called. Nothing for any other file.
std::optional<std::string_view> noun_by_content(const std::string& path, std::string_view start) {
  if (start.starts_with(journal_signature)) return "the journal of an unfinished run";
  if (!starts_like_hdf5(start)) return std::nullopt;
  try {
    const FileKind kind = file_kind(Input::of_output(path));
    if (kind == FileKind::other) return "another program's HDF5 file";
    return look_of(kind == FileKind::asset ? OutputKind::asset : OutputKind::recording).noun;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

void refuse_other_kind(const std::string& path, OutputKind kind, std::string_view extension) {
  const std::string start = file_start(path);
  if (start.empty()) return;
  OutputLook look = look_of(kind);
  if (!extension.empty()) look.extensions.push_back(extension);
  const std::optional<std::string_view> found = noun_by_content(path, start);
  const bool looks_alike =
      std::ranges::any_of(look.extensions, [&](auto end) { return ends_in_keyword(path, end); }) ||
      std::ranges::any_of(look.starts, [&](auto first) { return start.starts_with(first); });
  if (found ? found == look.noun : looks_alike) return;
  throw InputError(
      {path},
      fmt::format("{} would replace {}", look.noun, found.value_or("a file of another kind")),
      "give the output another name, or add --force");
}

}  // namespace kiln
