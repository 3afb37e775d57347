#pragma once

namespace kiln {

/// Lets the HDF5 library unpack LZF, which h5py has built in. Debian 12's plug-in for it does not
/// load in other programs.
void register_hdf5_lzf();

}  // namespace kiln
