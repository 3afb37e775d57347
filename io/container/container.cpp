#include "io/container/container.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "core/error.h"
#include "core/hash.h"
#include "core/version.h"
#include "io/container/recording_header.h"
#include "io/file/child_process.h"
#include "io/hdf5/hdf5_trial.h"

namespace kiln {
namespace {

constexpr std::string_view hdf5_signature = "\x89HDF\r\n\x1a\n";
constexpr std::string_view seal_mark = "kilnseal";
constexpr std::size_t seal_size = seal_mark.size() + sizeof(std::uint64_t);
constexpr std::size_t seal_block_size = std::size_t{256} * 1024;

/// Up to this size, checking a file's seal costs less than a trial in a child process.
constexpr std::size_t quickly_hashed_bytes = std::size_t{8} << 20;

struct ContainerFormat {
  const char* name;
  int version;
  const char* noun;
  const char* source;
};

ContainerFormat container_format(FileKind kind) {
  if (kind == FileKind::asset) {
    return {"kiln.asset", asset_format_version, "an asset", "kiln cook or kiln fracture"};
  }
  return {"kiln.recording", recording_format_version, "a recording", "kiln simulate"};
}

/// The length that the superblock gives the file; 0 for the kinds that kiln never writes.
std::uint64_t declared_hdf5_size(std::string_view bytes) {
  constexpr std::size_t superblock_size = 48;
  constexpr std::size_t end_address_at = 28;
  if (bytes.size() < superblock_size) return superblock_size;
  constexpr std::size_t address_size_at = 9;
  if (!has_checksummed_headers(bytes) || bytes[address_size_at] != 8) return 0;
  std::uint64_t size = 0;
  std::memcpy(&size, &bytes[end_address_at], sizeof size);
  return size;
}

Hdf5File open_whole_hdf5(const Input& input) {
  const std::uint64_t declared = declared_hdf5_size(input.bytes());
  const std::uint64_t size = input.bytes().size();
  const bool has_part_of_seal =
      size > declared && size < declared + seal_size &&
      seal_mark.starts_with(input.bytes().substr(declared, seal_mark.size()));
  if (size < declared || has_part_of_seal) {
    throw InputError(
        {input.name()},
        fmt::format("the file is truncated: it has {} of {} bytes", size, declared + seal_size),
        "make or copy it again");
  }
  if (!input.path().empty()) return Hdf5File::open(input.path(), input.name());
  return Hdf5File::open_image(std::as_bytes(std::span(input.bytes())), input.name());
}

bool needs_hdf5_trial(const Input& input) {
  return input.bytes().size() > quickly_hashed_bytes || check_seal(input) != Seal::intact;
}

FileKind kind_of_container(const Hdf5File& file) {
  if (!file.has_text("format")) return FileKind::other;
  const std::string format = file.text("format");
  for (const FileKind kind : {FileKind::asset, FileKind::recording}) {
    if (format == container_format(kind).name) return kind;
  }
  return FileKind::other;
}

void read_container_on_trial(const Input& input, FileKind kind) {
  const bool reads_data = !has_checksummed_headers(input.bytes());
  if (reads_data) allow_child_input(input.bytes().size());
  const Hdf5File file = open_whole_hdf5(input);
  if (kind_of_container(file) != kind) return;
  read_through(file, reads_data);
  if (!reads_data) return;
  file.number<std::int64_t>("format_version");
  if (kind == FileKind::recording) read_run_header(file);
}

[[noreturn]] void refuse_file_kind(const Input& input, FileKind found, FileKind wanted) {
  const ContainerFormat format = container_format(wanted);
  std::string cause = fmt::format("this is not {} of kiln's", format.noun);
  if (found != FileKind::other) {
    cause = fmt::format("this is {}, not {}", container_format(found).noun, format.noun);
  }
  throw InputError({input.name()}, cause, fmt::format("name a file made by {}", format.source));
}

/// Blocks are read, not mapped, so that a long recording takes no memory.
std::uint64_t hash_file_start(const std::string& path, std::uint64_t size) {
  std::ifstream file(path, std::ios::binary);
  std::string block(seal_block_size, '\0');
  std::uint64_t hash = 0;
  for (std::uint64_t at = 0; at < size; at += seal_block_size) {
    const std::size_t count = std::min(seal_block_size, size - at);
    if (!file.read(block.data(), static_cast<std::streamsize>(count))) {
      throw_file_error(path, "read", EIO);
    }
    hash = hash_bytes(block.data(), count, hash);
  }
  return hash;
}

std::uint64_t hash_input_start(const Input& input, std::uint64_t size) {
  if (!input.path().empty()) return hash_file_start(input.path(), size);
  std::uint64_t hash = 0;
  for (std::uint64_t at = 0; at < size; at += seal_block_size) {
    hash = hash_bytes(&input.bytes()[at], std::min(seal_block_size, size - at), hash);
  }
  return hash;
}

std::string seal_of(std::uint64_t hash) {
  std::string seal(seal_mark);
  seal.resize(seal_size);
  std::memcpy(&seal[seal_mark.size()], &hash, sizeof hash);
  return seal;
}

void append_seal(const Output& output) {
  const std::string& path = output.temporary_path();
  std::ofstream file(path, std::ios::binary | std::ios::app | std::ios::ate);
  file << seal_of(hash_file_start(path, static_cast<std::uint64_t>(file.tellp())));
  file.close();
  if (!file) throw_file_error(output.name(), "write", errno);
}

}  // namespace

bool starts_like_hdf5(std::string_view bytes) { return bytes.starts_with(hdf5_signature); }

FileKind file_kind(const Input& input) {
  if (input.bytes().starts_with(journal_signature)) return FileKind::journal;
  if (!input.bytes().starts_with(hdf5_signature)) return FileKind::other;
  if (needs_hdf5_trial(input))
    try_hdf5_reading(input, [&] { kind_of_container(open_whole_hdf5(input)); });
  return kind_of_container(open_whole_hdf5(input));
}

Hdf5File open_container(const Input& input, FileKind kind) {
  if (!input.bytes().starts_with(hdf5_signature)) refuse_file_kind(input, file_kind(input), kind);
  if (needs_hdf5_trial(input))
    try_hdf5_reading(input, [&] { read_container_on_trial(input, kind); });
  Hdf5File file = open_whole_hdf5(input);
  if (const FileKind found = kind_of_container(file); found != kind) {
    refuse_file_kind(input, found, kind);
  }
  const ContainerFormat format = container_format(kind);
  require_format_version(input.name(), format.name, file.number<std::int64_t>("format_version"),
                         format.version, file.text("kiln_version"));
  return file;
}

void require_format_version(const std::string& file, std::string_view format, std::int64_t version,
                            int newest, const std::string& writer) {
  if (version >= 1 && version <= newest) return;
  const std::string named = fmt::format("{} format version {}", format, version);
  if (version < 1) throw InputError({file}, "there is no " + named, "make or copy the file again");
  throw InputError(
      {file},
      fmt::format("{} is newer than version {}, which kiln {} reads", named, newest,
                  kiln_version()),
      writer.empty() ? "upgrade kiln" : "upgrade kiln; the file is from kiln " + writer);
}

void write_container(Output& output, FileKind kind,
                     const std::function<void(const Hdf5Group&)>& fill, int version) {
  const ContainerFormat format = container_format(kind);
  Hdf5File file = Hdf5File::create(output.temporary_path(), output.name());
  file.set_text("format", format.name);
  file.set_number("format_version", version > 0 ? version : format.version);
  fill(file);
  if (!file.has_attribute("kiln_version")) {
    file.set_text("kiln_version", std::string(kiln_version()));
  }
  file.close();
  append_seal(output);
}

Seal check_seal(const Input& input) {
  const std::string_view bytes = input.bytes();
  if (bytes.size() <= seal_size) return Seal::absent;
  const std::size_t end = bytes.size() - seal_size;
  const std::string_view seal = bytes.substr(end);
  const std::uint64_t declared = declared_hdf5_size(bytes);
  if (declared != end && !seal.starts_with(seal_mark)) return Seal::absent;
  return seal == seal_of(hash_input_start(input, end)) ? Seal::intact : Seal::broken;
}

}  // namespace kiln
