// The part of a recording that describes its run: the root attributes and /scene.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "io/hdf5/hdf5.h"
#include "simulate/run/run.h"

namespace kiln {

Hdf5Type stored_type(ElementType type);
std::string sample_path(const SampleKey& key);
std::string stored_asset_path(std::size_t index);

/// Leaves out the assets themselves, and the datasets that give channels their type and shape.
void write_run_header(const Hdf5Group& root, const RunHeader& header);

/// Leaves every asset null.
RunHeader read_run_header(const Hdf5Group& root);

}  // namespace kiln
