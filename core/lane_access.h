// Moving data between memory and lanes: blocks that lie lane by lane, and records that do not.
#pragma once

#include <utility>

#include "core/lanes.h"
#include "core/symmetric.h"

namespace kiln {

/// One float for each of `block_lanes` items: an AVX register, and a GPU's memory sector.
struct alignas(32) Block {
  float lane[block_lanes];
};

/// Reads and writes the lanes of blocks that start at `first`.
template <class F>
struct BlockAccess {
  int first;

  KILN_INLINE F operator()(const Block& block) const {
    if constexpr (lane_count<F> == 1) {
      return block.lane[first];
    } else {
      return *reinterpret_cast<const typename F::Native*>(block.lane + first);
    }
  }
  KILN_INLINE Vec3<F> operator()(const Vec3<Block>& v) const {
    return {(*this)(v.x), (*this)(v.y), (*this)(v.z)};
  }
  KILN_INLINE Symmetric3<F> operator()(const Symmetric3<Block>& m) const {
    return {(*this)(m.xx), (*this)(m.yy), (*this)(m.zz),
            (*this)(m.xy), (*this)(m.xz), (*this)(m.yz)};
  }

  KILN_INLINE void store(Block& block, F value) const {
    if constexpr (lane_count<F> == 1) {
      block.lane[first] = value;
    } else {
      *reinterpret_cast<typename F::Native*>(block.lane + first) = value.lanes;
    }
  }
  KILN_INLINE void store(Vec3<Block>& blocks, const Vec3<F>& v) const {
    store(blocks.x, v.x);
    store(blocks.y, v.y);
    store(blocks.z, v.z);
  }
  KILN_INLINE void store(Symmetric3<Block>& blocks, const Symmetric3<F>& m) const {
    store(blocks.xx, m.xx);
    store(blocks.yy, m.yy);
    store(blocks.zz, m.zz);
    store(blocks.xy, m.xy);
    store(blocks.xz, m.xz);
    store(blocks.yz, m.yz);
  }
};

#ifndef __CUDACC__
namespace lane_transfer {

using Quad = float __attribute__((vector_size(16)));

/// Records need not be aligned, and clang ignores an alias that says so.
KILN_INLINE Quad read_quad(const float* floats) {
  Quad quad;
  __builtin_memcpy(&quad, floats, sizeof quad);
  return quad;
}
KILN_INLINE void write_quad(float* floats, Quad quad) {
  __builtin_memcpy(floats, &quad, sizeof quad);
}

/// Transposes 4x4 floats; with 8 lanes, each half on its own.
template <class V>
KILN_INLINE void transpose(V& a, V& b, V& c, V& d) {
  if constexpr (sizeof(V) == 16) {
    const V low_ab = __builtin_shufflevector(a, b, 0, 1, 4, 5);
    const V high_ab = __builtin_shufflevector(a, b, 2, 3, 6, 7);
    const V low_cd = __builtin_shufflevector(c, d, 0, 1, 4, 5);
    const V high_cd = __builtin_shufflevector(c, d, 2, 3, 6, 7);
    a = __builtin_shufflevector(low_ab, low_cd, 0, 2, 4, 6);
    b = __builtin_shufflevector(low_ab, low_cd, 1, 3, 5, 7);
    c = __builtin_shufflevector(high_ab, high_cd, 0, 2, 4, 6);
    d = __builtin_shufflevector(high_ab, high_cd, 1, 3, 5, 7);
  } else {
    const V low_ab = __builtin_shufflevector(a, b, 0, 1, 8, 9, 4, 5, 12, 13);
    const V high_ab = __builtin_shufflevector(a, b, 2, 3, 10, 11, 6, 7, 14, 15);
    const V low_cd = __builtin_shufflevector(c, d, 0, 1, 8, 9, 4, 5, 12, 13);
    const V high_cd = __builtin_shufflevector(c, d, 2, 3, 10, 11, 6, 7, 14, 15);
    a = __builtin_shufflevector(low_ab, low_cd, 0, 2, 8, 10, 4, 6, 12, 14);
    b = __builtin_shufflevector(low_ab, low_cd, 1, 3, 9, 11, 5, 7, 13, 15);
    c = __builtin_shufflevector(high_ab, high_cd, 0, 2, 8, 10, 4, 6, 12, 14);
    d = __builtin_shufflevector(high_ab, high_cd, 1, 3, 9, 11, 5, 7, 13, 15);
  }
}

template <class F>
KILN_INLINE typename F::Native load_quads(const float* const* records, int lane, int field) {
  const Quad low = read_quad(records[lane] + field);
  if constexpr (lane_count<F> == 4) {
    return low;
  } else {
    const Quad high = read_quad(records[lane + 4] + field);
    return NativeLanes<lane_count<F>>::join(low, high);
  }
}

template <class V>
KILN_INLINE void store_quads(float* const* records, int lane, int field, V quads) {
  write_quad(records[lane] + field, __builtin_shufflevector(quads, quads, 0, 1, 2, 3));
  if constexpr (sizeof(V) == 32) {
    write_quad(records[lane + 4] + field, __builtin_shufflevector(quads, quads, 4, 5, 6, 7));
  }
}

template <class F>
KILN_INLINE void gather_fields(const float* const* records, int field, F* fields) {
  auto a = load_quads<F>(records, 0, field);
  auto b = load_quads<F>(records, 1, field);
  auto c = load_quads<F>(records, 2, field);
  auto d = load_quads<F>(records, 3, field);
  transpose(a, b, c, d);
  fields[field] = a;
  fields[field + 1] = b;
  fields[field + 2] = c;
  fields[field + 3] = d;
}

template <class F>
KILN_INLINE void scatter_fields(float* const* records, int field, const F* fields) {
  auto a = fields[field].lanes;
  auto b = fields[field + 1].lanes;
  auto c = fields[field + 2].lanes;
  auto d = fields[field + 3].lanes;
  transpose(a, b, c, d);
  store_quads(records, 0, field, a);
  store_quads(records, 1, field, b);
  store_quads(records, 2, field, c);
  store_quads(records, 3, field, d);
}

}  // namespace lane_transfer
#endif

/// Reads one record for each lane. `pick(lane)` gives a reference to a `Record<float>`, which
/// holds only floats, a multiple of four of them.
template <class F, template <class> class Record, class Pick>
KILN_INLINE Record<F> gather(Pick pick) {
  static_assert(sizeof(Record<float>) % 16 == 0);
  if constexpr (lane_count<F> == 1) {
    return pick(0);
  } else {
#ifndef __CUDACC__
    const float* records[lane_count<F>];
    KILN_UNROLL
    for (int lane = 0; lane < lane_count<F>; ++lane) {
      const Record<float>& record = pick(lane);
      records[lane] = reinterpret_cast<const float*>(&record);
    }
    Record<F> wide;
    KILN_UNROLL
    for (int field = 0; field < lane_count<Record<float>>; field += 4) {
      lane_transfer::gather_fields(records, field, reinterpret_cast<F*>(&wide));
    }
    return wide;
#endif
  }
}

/// Writes each lane to the record that `pick(lane)` points at, unless that is null.
/// With `Fields` above 0, the caller has changed only so many leading floats.
template <int Fields = 0, class F, template <class> class Record, class Pick>
KILN_INLINE void scatter(const Record<F>& wide, Pick pick) {
  static_assert(sizeof(Record<float>) % 16 == 0);
  if constexpr (lane_count<F> == 1) {
    if (Record<float>* record = pick(0)) *record = wide;
  } else {
#ifndef __CUDACC__
    Record<float> discarded;
    float* records[lane_count<F>];
    KILN_UNROLL
    for (int lane = 0; lane < lane_count<F>; ++lane) {
      Record<float>* record = pick(lane);
      records[lane] = reinterpret_cast<float*>(record != nullptr ? record : &discarded);
    }
    KILN_UNROLL
    for (int field = 0; field < (Fields > 0 ? Fields : lane_count<Record<float>>); field += 4) {
      lane_transfer::scatter_fields(records, field, reinterpret_cast<const F*>(&wide));
    }
#endif
  }
}

/// Like gather, for a record that `make(lane)` computes.
template <class F, template <class> class Record, class Make>
KILN_INLINE Record<F> assemble(Make make) {
  Record<float> records[lane_count<F>];
  for (int lane = 0; lane < lane_count<F>; ++lane) records[lane] = make(lane);
  return gather<F, Record>([&](int lane) -> auto& { return records[lane]; });
}

}  // namespace kiln
