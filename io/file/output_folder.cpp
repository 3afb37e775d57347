#include "io/file/output_folder.h"

#include <fmt/core.h>

#include "core/error.h"

namespace kiln {
namespace {

std::string numbered_name(std::string_view stem, std::size_t number, std::string_view extension) {
  return fmt::format("{}_{:06}.{}", stem, number, extension);
}

/// A path whose temporary file will lie on the same disk as the folder.
std::string spool_path(const std::filesystem::path& folder) {
  std::error_code error;
  if (std::filesystem::is_directory(folder, error)) return folder / "*";
  if (std::filesystem::exists(folder, error))
    throw InputError({folder}, "this is a file, and a folder is needed", "give -o another name");
  return folder;
}

std::filesystem::path without_last_slash(const std::filesystem::path& path) {
  return path.has_filename() ? path : path.parent_path();
}

void check_folder_write(const std::filesystem::path& path, const std::error_code& error) {
  if (error) throw_file_error(path, "write", error.value());
}

}  // namespace

OutputFolder::OutputFolder(const std::string& path, bool may_replace)
    : folder_(without_last_slash(path)), may_replace_(may_replace), spool_(spool_path(folder_)) {}

std::string OutputFolder::add_numbered(std::string_view stem, std::size_t number,
                                       std::string_view extension, std::string_view bytes) {
  std::string name = numbered_name(stem, number, extension);
  add(name, bytes);
  const std::string series = fmt::format("{}.{}", stem, extension);
  series_[series] = {std::string(stem), number + 1, std::string(extension)};
  return name;
}

void OutputFolder::add(const std::string& name, std::string_view bytes) {
  if (std::error_code error; std::filesystem::is_directory(folder_ / name, error))
    throw InputError({folder_ / name}, "a folder is in the way of this file", "move it away");
  require_free_to_write(folder_ / name);
  if (!may_replace_ && is_regular_file(folder_ / name)) {
    throw InputError({folder_ / name}, "this would replace a file that kiln did not write",
                     "name another folder, or add --force");
  }
  files_.push_back({name, spool_size_});
  spool_.write(bytes);
  spool_size_ += bytes.size();
}

std::vector<std::string> OutputFolder::commit() {
  const std::filesystem::path staging = spool_.temporary_path() + ".files";
  std::error_code error;
  std::vector<std::string> paths;
  try {
    unpack_spool(staging);
    std::filesystem::create_directory(folder_, error);
    check_folder_write(folder_, error);
    for (const WaitingFile& file : files_) {
      std::filesystem::rename(staging / file.name, paths.emplace_back(folder_ / file.name), error);
      check_folder_write(paths.back(), error);
    }
  } catch (...) {
    std::filesystem::remove_all(staging, error);
    throw;
  }
  std::filesystem::remove(staging, error);
  if (may_replace_) remove_series_tails();
  return paths;
}

/// From the last to the first, so that the spool shrinks as the files grow.
void OutputFolder::unpack_spool(const std::filesystem::path& staging) {
  std::error_code error;
  std::filesystem::create_directory(staging, error);
  check_folder_write(folder_, error);
  for (std::size_t index = files_.size(); index-- > 0;) {
    Output file(staging / files_[index].name);
    file.write(Input::of_output(spool_.temporary_path()).bytes().substr(files_[index].start));
    file.commit();
    std::filesystem::resize_file(spool_.temporary_path(), files_[index].start, error);
    check_folder_write(folder_, error);
  }
}

void OutputFolder::remove_series_tails() const {
  std::error_code error;
  for (const auto& [key, series] : series_) {
    std::size_t number = series.count;
    while (std::filesystem::remove(folder_ / numbered_name(series.stem, number, series.extension),
                                   error))
      ++number;
  }
}

}  // namespace kiln
