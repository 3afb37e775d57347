#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/error.h"
#include "core/vector.h"

namespace tinyxml2 {
class XMLElement;
}

namespace kiln {

/// An element that may be missing, in which case it has no children and no attributes. What is
/// required or malformed throws InputError with the element's line.
class XmlElement {
 public:
  XmlElement(const tinyxml2::XMLElement* element, const std::string& file)
      : element_(element), file_(&file) {}

  explicit operator bool() const { return element_ != nullptr; }
  std::string_view name() const;
  Location where() const;
  [[noreturn]] void refuse(const std::string& cause, const std::string& remedy) const;

  XmlElement child(const char* name) const;
  XmlElement required_child(const char* wanted) const;
  /// The children of that name, or all children if `name` is null.
  std::vector<XmlElement> children(const char* name = nullptr) const;
  /// The pieces of text between its children, each with its place.
  std::vector<std::pair<Location, std::string_view>> texts() const;

  bool has(const char* attribute) const;
  std::vector<std::string_view> attribute_names() const;
  /// An attribute's value, without the spaces around it.
  std::string text(const char* attribute) const;
  /// Required unless there is an `otherwise`.
  double number(const char* attribute, std::optional<double> otherwise = {}) const;
  Vec3d vector(const char* attribute, std::optional<Vec3d> otherwise = {}) const;
  std::vector<double> numbers(const char* attribute) const;

  /// Throws if it, or anything in it, still needs xacro.
  void refuse_xacro() const;

 private:
  const tinyxml2::XMLElement* element_;
  const std::string* file_;
};

}  // namespace kiln
