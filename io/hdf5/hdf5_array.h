// A dataset of numbers in any program's HDF5 file. Unlike those of kiln's own files, it may lie
// behind links, be written in part, be virtual, and need a filter plug-in.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "io/file/file.h"
#include "io/hdf5/number_array.h"

namespace kiln {

/// Other programs may put a block of their own before the signature, as MATLAB does.
bool has_hdf5_signature(std::string_view bytes);

class Hdf5Array final : public NumberArray {
 public:
  /// Opens the first of `paths` that is a dataset. Throws InputError if none is.
  Hdf5Array(const Input& input, const std::vector<std::string>& paths);

  const Extents& extents() const override { return extents_; }
  void read(const Extents& start, const Extents& size, float* block) const override;

  /// The other files that hold its data.
  const std::vector<std::string>& linked_files() const { return linked_files_; }

 private:
  void check_storage(std::int64_t dataset, int depth);
  void add_virtual_source(std::int64_t properties, std::size_t index, const std::string& file,
                          int depth);
  [[noreturn]] void refuse(const std::string& problem, const std::string& remedy) const;

  Input input_;
  std::string path_;
  std::shared_ptr<const std::int64_t> dataset_;
  Extents extents_;
  std::vector<std::string> linked_files_;
};

}  // namespace kiln
