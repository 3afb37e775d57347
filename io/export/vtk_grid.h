// Writes one VTK XML unstructured grid.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "core/vector.h"

namespace tinyxml2 {
class XMLPrinter;
}

namespace kiln {

/// Named arrays, each of which grows by one value at a time.
class VtkArrays {
 public:
  void add(const char* name, std::uint8_t value) { append(name, "UInt8", 1, &value, 1); }
  void add(const char* name, std::int32_t value) { append(name, "Int32", 1, &value, 4); }
  void add(const char* name, std::span<const float> value) {
    append(name, "Float32", value.size(), value.data(), value.size_bytes());
  }
  void add(const char* name, double value) { add(name, std::array{static_cast<float>(value)}); }
  void add(const char* name, const Vec3d& value) {
    const auto [x, y, z] = to_float(value);
    add(name, std::array{x, y, z});
  }

  /// Makes an array exist though it may stay empty, so that every frame has the same ones.
  void declare(const char* name, const char* type, std::size_t width = 1);
  void append(const char* name, const char* type, std::size_t width, const void* value,
              std::size_t size);

  /// Adds an element of that name, which holds the arrays.
  void print(const char* element, tinyxml2::XMLPrinter& xml) const;

 private:
  struct Array {
    const char* type = nullptr;
    std::size_t width = 1;
    std::string bytes;
  };

  std::map<std::string_view, Array> arrays_;  ///< The names are literals.
};

class VtkGrid {
 public:
  VtkGrid();

  /// Returns the point's number.
  std::int32_t add_point(const Vec3d& position);
  std::int32_t point_count() const { return point_count_; }
  /// A vertex, a line, a triangle or a tetrahedron. Its corners count from the point `first`.
  void add_cell(std::span<const std::int32_t> corners, std::int32_t first = 0);

  std::string xml() const;

  VtkArrays point_data;
  VtkArrays cell_data;

 private:
  std::int32_t point_count_ = 0;
  std::int32_t cell_count_ = 0;
  std::int32_t corner_count_ = 0;
  VtkArrays points_;
  VtkArrays cells_;
};

}  // namespace kiln
