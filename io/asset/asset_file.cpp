#include "io/asset/asset_file.h"

#include "io/asset/asset_group.h"

namespace kiln {

Asset read_asset(const Input& input) {
  const Hdf5File file = open_container(input, FileKind::asset);
  if (check_seal(input) == Seal::broken) file.refuse("", "fails its checksum");
  return read_asset_group(file);
}

void write_asset(const Asset& asset, Output& output, const std::string& source) {
  write_container(output, FileKind::asset, [&](const Hdf5Group& root) {
    if (!source.empty()) root.set_text("source", source);
    write_asset_group(root, asset);
  });
  output.commit();
}

}  // namespace kiln
