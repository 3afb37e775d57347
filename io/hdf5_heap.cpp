// The layout is the "global heap" of the HDF5 file format specification.
#include "io/hdf5_heap.h"

#include <cstdint>
#include <cstring>

namespace kiln {
namespace {

constexpr std::string_view heap_signature{"GCOL\x01\0\0\0", 8};

/// A heap and each of its objects begin with 8 bytes, and then a size.
constexpr std::size_t heap_header_size = 16;

std::uint64_t size_in_heap_header(std::string_view header) {
  std::uint64_t size = 0;
  std::memcpy(&size, &header[heap_header_size - sizeof size], sizeof size);
  return size;
}

bool heap_objects_are_sound(std::string_view objects) {
  while (objects.size() >= heap_header_size) {
    const std::uint64_t size = size_in_heap_header(objects);
    const bool is_free_space = objects[0] == 0 && objects[1] == 0;
    if (is_free_space) return size == objects.size();
    objects.remove_prefix(heap_header_size);
    if (size > objects.size()) return false;
    const std::string_view padded = objects.substr(0, (size + 7) / 8 * 8);
    // Text has no zero in it, so a size that took in the padding shows.
    if (size > 0 && padded[size - 1] == 0) return false;
    objects.remove_prefix(padded.size());
  }
  return true;
}

}  // namespace

bool text_heaps_are_sound(std::string_view file, std::size_t reach) {
  const std::string_view searched = file.substr(0, reach);
  for (std::size_t at = searched.find(heap_signature); at != std::string_view::npos;
       at = searched.find(heap_signature, at + 1)) {
    const std::string_view heap = file.substr(at);
    if (heap.size() < heap_header_size) return false;
    const std::uint64_t size = size_in_heap_header(heap);
    if (size < heap_header_size || size > heap.size()) return false;
    if (!heap_objects_are_sound(heap.substr(heap_header_size, size - heap_header_size)))
      return false;
  }
  return true;
}

}  // namespace kiln
