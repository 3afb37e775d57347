#include "io/export/vtk_grid.h"

#include <tinyxml2.h>

#include <algorithm>

#include "io/export/writers.h"

namespace kiln {
namespace {

void append_base64(std::string& text, std::string_view bytes) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::size_t count = std::min<std::size_t>(3, bytes.size() - at);
    std::uint32_t word = 0;
    for (std::size_t k = 0; k < count; ++k)
      word |= std::uint32_t{static_cast<std::uint8_t>(bytes[at + k])} << (16 - (8 * k));
    for (std::size_t k = 0; k < 4; ++k)
      text += k <= count ? digits[(word >> (18 - (6 * k))) & 63U] : '=';
  }
}

}  // namespace

void VtkArrays::declare(const char* name, const char* type, std::size_t width) {
  arrays_.try_emplace(name, Array{type, width});
}

void VtkArrays::append(const char* name, const char* type, std::size_t width, const void* value,
                       std::size_t size) {
  Array& array = arrays_.try_emplace(name, Array{type, width}).first->second;
  array.bytes.append(static_cast<const char*>(value), size);
}

void VtkArrays::print(const char* element, tinyxml2::XMLPrinter& xml) const {
  xml.OpenElement(element);
  for (const auto& [name, array] : arrays_) {
    xml.OpenElement("DataArray");
    xml.PushAttribute("Name", std::string(name).c_str());
    xml.PushAttribute("type", array.type);
    if (array.width > 1) xml.PushAttribute("NumberOfComponents", std::uint64_t{array.width});
    xml.PushAttribute("format", "binary");
    std::string counted;  // The bytes begin with their own count.
    append_binary(counted, std::uint64_t{array.bytes.size()});
    std::string text;
    append_base64(text, counted + array.bytes);
    xml.PushText(text.c_str());
    xml.CloseElement();
  }
  xml.CloseElement();
}

VtkGrid::VtkGrid() {
  points_.declare("position", "Float64", 3);
  cells_.declare("connectivity", "Int32");
  cells_.declare("offsets", "Int32");
  cells_.declare("types", "UInt8");
}

std::int32_t VtkGrid::add_point(const Vec3d& position) {
  points_.append("position", "Float64", 3, &position, sizeof position);
  return point_count_++;
}

void VtkGrid::add_cell(std::span<const std::int32_t> corners, std::int32_t first) {
  constexpr std::array<std::uint8_t, 4> type_by_corners{1, 3, 5, 10};
  for (const std::int32_t corner : corners) cells_.add("connectivity", first + corner);
  cells_.add("offsets", corner_count_ += static_cast<std::int32_t>(corners.size()));
  cells_.add("types", type_by_corners.at(corners.size() - 1));
  ++cell_count_;
}

std::string VtkGrid::xml() const {
  tinyxml2::XMLPrinter xml;
  xml.PushHeader(false, true);
  xml.OpenElement("VTKFile");
  xml.PushAttribute("type", "UnstructuredGrid");
  xml.PushAttribute("version", "1.0");
  xml.PushAttribute("byte_order", "LittleEndian");
  xml.PushAttribute("header_type", "UInt64");
  xml.OpenElement("UnstructuredGrid");
  xml.OpenElement("Piece");
  xml.PushAttribute("NumberOfPoints", point_count_);
  xml.PushAttribute("NumberOfCells", cell_count_);
  points_.print("Points", xml);
  cells_.print("Cells", xml);
  point_data.print("PointData", xml);
  cell_data.print("CellData", xml);
  for (int open = 3; open > 0; --open) xml.CloseElement();
  return xml.CStr();
}

}  // namespace kiln
