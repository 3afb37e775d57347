#pragma once

#include <cassert>
#include <cstdint>
#include <type_traits>

#include "core/portable.h"

namespace kiln {

/// A view of a flat array that kernels can use. Builds with assertions check every index.
template <class T>
struct Span {
  T* data = nullptr;
  std::int32_t size = 0;

  KILN_INLINE T& operator[](std::int32_t index) const {
    assert(index >= 0 && index < size);
    return data[index];
  }
  KILN_INLINE T* begin() const { return data; }
  KILN_INLINE T* end() const { return data + size; }
  KILN_INLINE operator Span<const T>() const
    requires(!std::is_const_v<T>)
  {
    return {data, size};
  }
};

/// The items [first, first + count) of some array.
struct Range {
  std::int32_t first = 0;
  std::int32_t count = 0;

  KILN_INLINE std::int32_t end() const { return first + count; }
};

template <class Container>
auto span_of(Container& items) {
  return Span<std::remove_pointer_t<decltype(items.data())>>{
      items.data(), static_cast<std::int32_t>(items.size())};
}

}  // namespace kiln
