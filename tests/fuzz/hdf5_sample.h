#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "io/hdf5/hdf5.h"
#include "tests/fuzz/edits.h"

namespace kiln {

/// A dataset, or an attribute of the group at `path`.
struct Hdf5Part {
  std::string path;
  std::string attribute;
  Hdf5Type type;
  Extents extents;
  std::vector<std::byte> bytes;
  bool is_removed = false;
};

/// A sound HDF5 file, from which others are made with other values, shapes and types.
class Hdf5Sample {
 public:
  explicit Hdf5Sample(const std::string& path);

  /// Returns the path of the edited copy, which replaces the last one.
  std::string write_edited(const std::vector<Edit>& edits) const;

 private:
  void list_parts(const Hdf5Group& group, const std::string& path);

  std::string bytes_;
  std::vector<Hdf5Part> parts_;
};

}  // namespace kiln
