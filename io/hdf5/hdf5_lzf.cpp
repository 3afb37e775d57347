#include "io/hdf5/hdf5_lzf.h"

#include <hdf5.h>
#include <lzf.h>

namespace kiln {
namespace {

/// Returns the size of the unpacked chunk, or 0 for a failure. The filter's third value is that
/// size.
std::size_t unpack_lzf_chunk(unsigned flags, std::size_t value_count, const unsigned* values,
                             std::size_t size, std::size_t* capacity, void** chunk) {
  if ((flags & H5Z_FLAG_REVERSE) == 0 || value_count < 3 || size == 0) return 0;
  // An earlier filter may have made the chunk a little longer.
  const unsigned room = values[2] + 1024;
  void* unpacked = H5allocate_memory(room, true);
  if (unpacked == nullptr) return 0;
  const unsigned length = lzf_decompress(*chunk, static_cast<unsigned>(size), unpacked, room);
  H5free_memory(*chunk);
  *chunk = unpacked;
  *capacity = room;
  return length;
}

}  // namespace

void register_hdf5_lzf() {
  constexpr H5Z_filter_t lzf_filter_id = 32000;
  const H5Z_class2_t filter{.version = H5Z_CLASS_T_VERS,
                            .id = lzf_filter_id,
                            .encoder_present = 0,
                            .decoder_present = 1,
                            .name = "lzf",
                            .filter = unpack_lzf_chunk};
  H5Zregister(&filter);
}

}  // namespace kiln
