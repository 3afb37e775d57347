#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "io/file/file.h"

namespace kiln {

/// Many files in one folder, none of which appears or is replaced before commit().
///
/// They wait end to end in one temporary file, which a failure or a signal removes.
class OutputFolder {
 public:
  /// Throws InputError if the folder cannot be made or written. Unless it `may_replace`, it refuses
  /// a name that is taken, and removes nothing.
  explicit OutputFolder(const std::string& path, bool may_replace = true);

  /// Adds "STEM_000012.EXTENSION", and returns that name. Numbers rise from 0, and no file is
  /// empty.
  std::string add_numbered(std::string_view stem, std::size_t number, std::string_view extension,
                           std::string_view bytes);
  void add(const std::string& name, std::string_view bytes);

  /// Also removes what an earlier, longer output left of each numbered series, so that a series is
  /// never a mixture of two. Returns the paths written.
  std::vector<std::string> commit();

 private:
  struct WaitingFile {
    std::string name;
    std::size_t start = 0;  ///< In the spool.
  };

  struct Series {
    std::string stem;
    std::size_t count = 0;
    std::string extension;
  };

  void unpack_spool(const std::filesystem::path& staging);
  void remove_series_tails() const;

  std::filesystem::path folder_;
  bool may_replace_;
  Output spool_;
  std::size_t spool_size_ = 0;
  std::vector<WaitingFile> files_;
  std::map<std::string, Series> series_;
};

}  // namespace kiln
