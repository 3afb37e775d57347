#include "io/actions/npy_array.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "io/text/yaml_reader.h"
#include "simulate/schema/scalar_text.h"

namespace kiln {
namespace {

std::uint64_t npy_bits(std::string_view bytes, bool is_big_endian) {
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i)
    bits = bits << 8U | static_cast<unsigned char>(bytes[is_big_endian ? i : bytes.size() - 1 - i]);
  return bits;
}

float from_half_precision(std::uint64_t bits) {
  const auto exponent = static_cast<int>(bits >> 10U & 31U);
  const auto fraction = static_cast<float>(bits & 1023U);
  if (exponent == 31) return std::numeric_limits<float>::quiet_NaN();
  const float size = std::ldexp(exponent > 0 ? 1024 + fraction : 2 * fraction, exponent - 25);
  return bits >> 15U != 0 ? -size : size;
}

class NpyArray final : public NumberArray {
 public:
  explicit NpyArray(Input input) : input_(std::move(input)), data_(input_.bytes()) {
    const std::string_view version = take(npy_signature.size() + 2).substr(npy_signature.size());
    read_header(std::string(take(npy_bits(take(version[0] == 1 ? 2 : 4), false))));
  }

  const Extents& extents() const override { return extents_; }

  void read(const Extents& start, const Extents& size, float* block) const override {
    std::int64_t count = 1;
    for (const std::int64_t extent : size) count *= extent;
    for (std::int64_t item = 0; item < count; ++item) {
      std::int64_t at = 0;
      for (std::int64_t axis = std::ssize(size) - 1, rest = item; axis >= 0; rest /= size[axis--])
        at += (start[axis] + rest % size[axis]) * strides_[axis];
      block[item] = number(npy_bits(data_.substr(at, item_size_), is_big_endian_));
    }
  }

 private:
  [[noreturn]] void refuse_damage(const std::string& cause) const {
    throw InputError({input_.name()}, cause, "save or copy it again");
  }

  std::string_view take(std::size_t count) {
    if (count > data_.size()) refuse_damage("the file is truncated within its header");
    const std::string_view taken = data_.substr(0, count);
    data_.remove_prefix(count);
    return taken;
  }

  /// The header is a Python dictionary, which is YAML once its tuples are lists.
  void read_header(std::string text) {
    std::ranges::replace(text, '(', '[');
    std::ranges::replace(text, ')', ']');
    std::string type;
    bool is_column_major = false;
    try {
      const Value header = read_yaml(text, "", {.bytes = std::size_t{1} << 20});
      const auto member = [&](std::string_view key) -> const Value& {
        if (const Value* value = header.find(key)) return *value;
        throw InputError({}, "", "");
      };
      type = member("descr").text();
      is_column_major = read_flag(member("fortran_order"), "");
      for (const Value& extent : member("shape").items()) {
        extents_.push_back(static_cast<std::int64_t>(
            std::min<std::uint64_t>(read_unsigned(extent, ""), INT64_MAX)));
      }
    } catch (const InputError&) {
      refuse_damage("its .npy header is damaged");
    }
    read_type(type);

    strides_.resize(extents_.size());
    auto stride = static_cast<std::int64_t>(item_size_);
    for (std::size_t i = 0; i < extents_.size(); ++i) {
      const std::size_t axis = is_column_major ? i : extents_.size() - 1 - i;
      if (stride > 0 && extents_[axis] > std::ssize(data_) / stride)
        refuse_damage("the file is truncated: it holds less data than its shape says");
      strides_[axis] = stride;
      stride *= extents_[axis];
    }
  }

  void read_type(const std::string& type) {
    const std::vector<std::string_view> known = split_words("f2 f4 f8 i1 i2 i4 i8 u1 u2 u4 u8 b1");
    if (type.size() != 3 || std::ranges::count(known, type.substr(1)) == 0) {
      throw InputError({input_.name()},
                       type.empty() ? "it holds records with named fields, not plain numbers"
                                    : fmt::format("it holds '{}', not plain numbers", type),
                       "save an array of float32 or float64");
    }
    is_big_endian_ = type[0] == '>';
    kind_ = type[1];
    item_size_ = static_cast<std::size_t>(type[2] - '0');
  }

  float number(std::uint64_t bits) const {
    if (kind_ == 'i') {
      const std::size_t spare = 64 - 8 * item_size_;
      return static_cast<float>(static_cast<std::int64_t>(bits << spare) >> spare);
    }
    if (kind_ != 'f') return static_cast<float>(bits);
    if (item_size_ == 2) return from_half_precision(bits);
    if (item_size_ == 4) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    return static_cast<float>(std::bit_cast<double>(bits));
  }

  Input input_;
  std::string_view data_;
  Extents extents_;
  Extents strides_;  ///< In bytes.
  char kind_ = 'f';
  std::size_t item_size_ = 4;
  bool is_big_endian_ = false;
};

}  // namespace

std::unique_ptr<NumberArray> open_npy_array(const Input& input) {
  return std::make_unique<NpyArray>(input);
}

}  // namespace kiln
