// NumPy's .npy format, versions 1 to 3.
#pragma once

#include <memory>
#include <string_view>

#include "io/file/file.h"
#include "io/hdf5/number_array.h"

namespace kiln {

inline constexpr std::string_view npy_signature = "\x93NUMPY";

/// Takes reals, integers and booleans, in either byte order and either order of axes.
std::unique_ptr<NumberArray> open_npy_array(const Input& input);

}  // namespace kiln
