// Encodes a model in the common mesh formats. All are in metres and Z up, but GLB, which is Y up.
#pragma once

#include <bit>
#include <string>
#include <vector>

#include "io/export/model.h"

namespace kiln {

struct ExportSideFile {
  std::string name;  ///< Without a folder: it goes beside the main file.
  std::string bytes;
};

struct EncodedModel {
  std::string bytes;
  std::vector<ExportSideFile> side_files;
  std::vector<std::string> warnings;
};

/// The names of side files start with `stem`. With none, as for a pipe, they are left out.
EncodedModel encode_obj(const ExportModel& model, const std::string& stem);
EncodedModel encode_ply(const ExportModel& model, const std::string& stem);
EncodedModel encode_stl(const ExportModel& model);
EncodedModel encode_glb(const ExportModel& model);

/// Whether the side file `name` that lies beside `main_path` now is from an earlier export to that
/// path, so that a new export may replace it.
bool is_earlier_side_file(const std::string& main_path, const std::string& name);

/// Appends a value as the binary formats store it.
template <class T>
void append_binary(std::string& bytes, const T& value) {
  static_assert(std::endian::native == std::endian::little);
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace kiln
