// Damage to the parts of an HDF5 file that have no checksum can crash the library, so they are
// first read in a child process. In the older format, which h5py writes by default, that is all of
// the file. In the one that kiln writes, it is the text of attributes.
#pragma once

#include <functional>
#include <string_view>

#include "io/file/file.h"
#include "io/hdf5/hdf5.h"

namespace kiln {

bool has_checksummed_headers(std::string_view bytes);

/// Throws InputError if `read` crashes or stalls. What `read` itself throws is left for the real
/// reading to report.
void try_hdf5_reading(const Input& input, const std::function<void()>& read);

/// Reads the attributes of all that is in the group, and with `data` all of the datasets too.
void read_through(const Hdf5Group& group, bool data);

}  // namespace kiln
