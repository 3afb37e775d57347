// What the sources of the HDF5 wrapper share. Nothing else includes the library's header.
#pragma once

#include <hdf5.h>

#include <memory>

#include "io/hdf5/hdf5.h"

namespace kiln {

/// Closes an identifier of any class at the end of a scope.
class Hdf5Id {
 public:
  explicit Hdf5Id(hid_t id) : id_(id) {}
  Hdf5Id(const Hdf5Id&) = delete;
  Hdf5Id& operator=(const Hdf5Id&) = delete;
  ~Hdf5Id() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

/// Starts the library, and stops it printing errors on this thread.
void prepare_hdf5();

std::shared_ptr<const std::int64_t> share_hdf5_id(hid_t id);

/// A new identifier, for the caller to close. Numbers are little-endian.
hid_t make_hdf5_type(Hdf5Type type);

}  // namespace kiln
