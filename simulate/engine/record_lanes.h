// Moves runs of records between arrays and lanes.
#pragma once

#include "core/lane_access.h"
#include "core/span.h"

namespace kiln {

template <class F, template <class> class Record>
KILN_INLINE Record<F> load_run(Span<Record<float>> records, std::int32_t first) {
  return gather<F, Record>([&](int lane) -> auto& { return records[first + lane]; });
}

template <int Fields = 0, class F, template <class> class Record>
KILN_INLINE void store_run(Span<Record<float>> records, std::int32_t first, const Record<F>& wide) {
  scatter<Fields>(wide, [&](int lane) { return &records[first + lane]; });
}

}  // namespace kiln
