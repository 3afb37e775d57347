// What assets and recordings share: root attributes, recognition by content, and the seal.
//
// The seal is a hash of the whole HDF5 file, in 16 bytes after its end, where other readers never
// look. It covers what HDF5's own checksums leave out. A program that edits the file drops it.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "io/file/file.h"
#include "io/hdf5/hdf5.h"

namespace kiln {

inline constexpr int asset_format_version = 1;

/// How the journal of an unfinished run begins.
inline constexpr std::string_view journal_signature = "\x89kiln.journal\r\n\x1a";

enum class FileKind : std::uint8_t { other, asset, recording, journal };

bool starts_like_hdf5(std::string_view bytes);

/// Throws InputError for an HDF5 file that is truncated or too damaged to tell.
FileKind file_kind(const Input& input);

/// Opens an asset or a recording. Refuses by name another kind, a truncated file and a newer
/// version.
Hdf5File open_container(const Input& input, FileKind kind);

/// Refuses a version of `format` that is newer than `newest`. `writer` may be empty.
void require_format_version(const std::string& file, std::string_view format, std::int64_t version,
                            int newest, const std::string& writer);

/// Writes the root attributes, whatever `fill` adds, and the seal. The caller commits. A
/// `version` of 0 is the newest.
void write_container(Output& output, FileKind kind,
                     const std::function<void(const Hdf5Group&)>& fill, int version = 0);

enum class Seal : std::uint8_t { intact, broken, absent };

/// Reads the whole file.
Seal check_seal(const Input& input);

}  // namespace kiln
