// The binary data of a glTF file, read when it is first used. Every range is checked.
#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "cook/soup.h"
#include "io/file/file.h"
#include "io/mesh/gltf/model.h"

namespace kiln {

class GltfData {
 public:
  /// The files that it looks for are noted in `soup`.
  GltfData(const GltfModel& model, Soup& soup) : model_(model), soup_(soup) {}

  /// The bytes of a buffer view, decompressed. They last as long as this object.
  std::string_view view(int index);

  /// The bytes of a "data:" URI, which last as long.
  std::string_view decode_data_uri(std::string_view uri);

  /// The values of an accessor whose elements have `width` of them, however they are stored.
  std::vector<double> accessor(int index, std::size_t width);

 private:
  /// Where the elements of an accessor, or of its sparse part, lie.
  struct Elements {
    int view;
    std::size_t offset;
    int component_type;
    std::size_t count;
    std::size_t width;
  };

  std::string_view buffer_range(int index, std::size_t offset, std::size_t size);
  std::string_view load_buffer(int index);
  std::vector<double> read(const Elements& elements);

  const GltfModel& model_;
  Soup& soup_;
  std::map<int, std::string_view> buffers_;
  std::map<int, std::string> decompressed_views_;
  std::deque<std::vector<unsigned char>> decoded_uris_;
  std::deque<Input> files_;
};

}  // namespace kiln
