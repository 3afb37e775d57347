// The two walks over channels' declarations: one lists the layout, and one fills rows.
#pragma once

#include <array>
#include <cstring>
#include <span>
#include <string_view>

#include "core/pose.h"
#include "core/symmetric.h"
#include "simulate/channel.h"

namespace kiln::channel_walk {

/// How a C++ type is stored: its element, and the shape that it adds to a row.
template <class T>
struct Stored {
  using Element = T;
  static constexpr std::array<std::int64_t, 0> shape{};
};
template <class T>
struct Stored<Vec3<T>> {
  using Element = T;
  static constexpr std::array<std::int64_t, 1> shape{3};
};
template <>
struct Stored<Quatf> {
  using Element = float;
  static constexpr std::array<std::int64_t, 1> shape{4};
};
template <>
struct Stored<Mat3f> {
  using Element = float;
  static constexpr std::array<std::int64_t, 2> shape{3, 3};
};
/// An index into bodies/name, or -1.
struct Column {
  std::int32_t index;
};
template <>
struct Stored<Column> : Stored<std::int32_t> {};
using ColumnPair = std::array<std::int32_t, 2>;
template <>
struct Stored<ColumnPair> {
  using Element = std::int32_t;
  static constexpr std::array<std::int64_t, 1> shape{2};
};
template <>
struct Stored<Symmetric3<float>> {
  using Element = float;
  static constexpr std::array<std::int64_t, 1> shape{6};
};

template <class Value, class Element>
constexpr std::size_t element_count = sizeof(std::array<Value, 1>) / sizeof(Element);

template <class T>
constexpr ElementType stored_type() {
  if (std::is_same_v<T, float>) return ElementType::float32;
  if (std::is_same_v<T, double>) return ElementType::float64;
  if (std::is_same_v<T, std::int64_t>) return ElementType::int64;
  return std::is_same_v<T, std::int32_t> ? ElementType::int32 : ElementType::uint8;
}

/// Channels whose rows have the same items.
struct ChannelGroup {
  std::string_view path;
  std::string_view member;  ///< A part of the path after that, if any.
  Cadence cadence;
  std::int64_t items;  ///< In a row; for events, the rows.
  std::string_view names = {};
  std::span<const std::int64_t> inner = {};  ///< Further axes, which items count along fastest.
};

class LayoutLister {
 public:
  template <class Item>
  void add(const ChannelGroup& group, std::string_view name, std::string_view units,
           Item /*item*/) {
    using Value = decltype(std::declval<Item>()(0));
    Channel& channel = layout.channels.emplace_back();
    channel.path = std::string(group.path) + "/";
    if (!group.member.empty()) channel.path += std::string(group.member) + "/";
    channel.path += name;
    channel.cadence = group.cadence;
    channel.type = stored_type<typename Stored<Value>::Element>();
    if (group.cadence != Cadence::event) channel.shape.push_back(group.items);
    for (const std::int64_t extent : group.inner) {
      channel.shape.front() /= extent;
      channel.shape.push_back(extent);
    }
    for (const std::int64_t extent : Stored<Value>::shape) channel.shape.push_back(extent);
    channel.units = units;
    if (std::is_same_v<Value, Quatf>) channel.meaning = Meaning::orientation;
    if (std::is_same_v<Value, Column> || std::is_same_v<Value, ColumnPair>) {
      channel.meaning = Meaning::body_column;
    }
    channel.names = group.names;
  }

  Layout layout;
};

class ChannelFiller {
 public:
  ChannelFiller(Cadence cadence, ChannelData& data) : cadence_(cadence), data_(data) {}

  template <class Item>
  void add(const ChannelGroup& group, std::string_view /*name*/, std::string_view /*units*/,
           Item item) {
    using Value = decltype(item(0));
    using Element = typename Stored<Value>::Element;
    if (next_ == data_.size()) data_.emplace_back();
    std::vector<std::byte>& bytes = data_[next_++];
    if (group.cadence != cadence_) return;
    bytes.resize(static_cast<std::size_t>(group.items) * sizeof(Value));
    std::byte* out = bytes.data();
    for (std::int32_t index = 0; index < group.items; ++index, out += sizeof(Value)) {
      const Value value = item(index);
      std::array<Element, element_count<Value, Element>> elements;
      std::memcpy(elements.data(), &value, sizeof value);
      if constexpr (std::is_floating_point_v<Element>) {
        // The bits of -0 and of NaN could differ between backends.
#pragma GCC unroll 4
        for (Element& x : elements) x = is_finite(x) ? x + 0 : 0;
      }
      std::memcpy(out, elements.data(), sizeof value);
    }
  }

 private:
  Cadence cadence_;
  ChannelData& data_;
  std::size_t next_ = 0;
};

}  // namespace kiln::channel_walk
