// HDF5's older format, which h5py writes by default, has no checksums, and damage can crash the
// library. So such a file is first read in a child process.
#pragma once

#include <functional>

#include "io/file.h"
#include "io/hdf5.h"

namespace kiln {

/// Throws InputError if `read` crashes or stalls. What `read` itself throws is left for the real
/// reading to report. A file of the format that kiln writes needs no trial.
void try_hdf5_reading(const Input& input, const std::function<void()>& read);

/// These read all the data, a little at a time, and keep none.
void read_through(const Hdf5Dataset& dataset);
void read_through(const Hdf5Group& group);

}  // namespace kiln
