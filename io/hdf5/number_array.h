#pragma once

#include "io/hdf5/hdf5.h"

namespace kiln {

/// An array of numbers in another program's file, which is read a block at a time.
class NumberArray {
 public:
  virtual ~NumberArray() = default;

  virtual const Extents& extents() const = 0;
  /// Reads a box within the array, with the last axis counting fastest.
  virtual void read(const Extents& start, const Extents& size, float* block) const = 0;
};

}  // namespace kiln
