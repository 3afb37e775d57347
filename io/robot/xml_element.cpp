#include "io/robot/xml_element.h"

#include <fmt/core.h>
#include <tinyxml2.h>

#include <charconv>

#include "simulate/schema/key.h"

namespace kiln {
namespace {

constexpr std::string_view xml_spaces = " \t\n\r";
/// Sums of such numbers still fit in float32.
constexpr double largest_xml_number = 1e30;

}  // namespace

std::string_view XmlElement::name() const { return element_->Name(); }

Location XmlElement::where() const { return {*file_, element_->GetLineNum()}; }

void XmlElement::refuse(const std::string& cause, const std::string& remedy) const {
  throw InputError(where(), cause, remedy);
}

XmlElement XmlElement::child(const char* name) const {
  return {element_ != nullptr ? element_->FirstChildElement(name) : nullptr, *file_};
}

XmlElement XmlElement::required_child(const char* wanted) const {
  const XmlElement found = child(wanted);
  if (!found) refuse(fmt::format("this <{}> has no <{}>", name(), wanted), "add one");
  return found;
}

std::vector<XmlElement> XmlElement::children(const char* name) const {
  std::vector<XmlElement> found;
  for (const auto* next = child(name).element_; next != nullptr;
       next = next->NextSiblingElement(name)) {
    found.emplace_back(next, *file_);
  }
  return found;
}

std::vector<std::pair<Location, std::string_view>> XmlElement::texts() const {
  std::vector<std::pair<Location, std::string_view>> found;
  for (const auto* node = element_->FirstChild(); node != nullptr; node = node->NextSibling()) {
    if (node->ToText() != nullptr)
      found.emplace_back(Location{*file_, node->GetLineNum()}, node->Value());
  }
  return found;
}

bool XmlElement::has(const char* attribute) const {
  return element_ != nullptr && element_->Attribute(attribute) != nullptr;
}

std::vector<std::string_view> XmlElement::attribute_names() const {
  std::vector<std::string_view> names;
  for (const auto* next = element_->FirstAttribute(); next != nullptr; next = next->Next()) {
    names.emplace_back(next->Name());
  }
  return names;
}

std::string XmlElement::text(const char* attribute) const {
  const std::string_view value = has(attribute) ? element_->Attribute(attribute) : "";
  const std::size_t first = value.find_first_not_of(xml_spaces);
  if (first == std::string_view::npos) {
    refuse(fmt::format("this <{}> has no {}", name(), attribute),
           fmt::format("add {}=\"...\"", attribute));
  }
  return std::string(value.substr(first, value.find_last_not_of(xml_spaces) + 1 - first));
}

std::vector<double> XmlElement::numbers(const char* attribute) const {
  const std::string value = text(attribute);
  std::vector<double> found;
  for (std::string_view word : split_words(value, xml_spaces)) {
    if (word.starts_with('+')) word.remove_prefix(1);
    if (word.ends_with(',')) word.remove_suffix(1);
    double number = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
    const bool is_bound = name() == "limit";  // People write "inf" for none.
    if (error != std::errc() || end != word.data() + word.size() ||
        !(is_bound ? number == number : abs(number) <= largest_xml_number)) {
      refuse(fmt::format("{} holds '{:.40}', which is not a usable number", attribute, word),
             "write finite numbers, with a decimal point and with spaces between them");
    }
    found.push_back(clamp(number, -largest_xml_number, largest_xml_number));
  }
  return found;
}

double XmlElement::number(const char* attribute, std::optional<double> otherwise) const {
  if (otherwise && !has(attribute)) return *otherwise;
  const std::vector<double> found = numbers(attribute);
  if (found.size() != 1) refuse(fmt::format("{} has several numbers", attribute), "write one");
  return found[0];
}

Vec3d XmlElement::vector(const char* attribute, std::optional<Vec3d> otherwise) const {
  if (otherwise && !has(attribute)) return *otherwise;
  const std::vector<double> found = numbers(attribute);
  if (found.size() == 3) return {found[0], found[1], found[2]};
  refuse(fmt::format("{} has {} numbers", attribute, found.size()), "write three");
}

void XmlElement::refuse_xacro() const {
  // Simulators' own blocks keep such text even after expansion, and are not read.
  if (name() == "gazebo" || name() == "ros2_control") return;
  bool is_macro = name().starts_with("xacro:");
  for (const auto* attribute = element_->FirstAttribute(); attribute != nullptr;
       attribute = attribute->Next()) {
    const std::string_view value = attribute->Value();
    is_macro = is_macro || value.find("${") != std::string_view::npos ||
               value.find("$(") != std::string_view::npos;
  }
  if (is_macro) {
    refuse("this is a xacro file, whose macros kiln does not expand",
           fmt::format("run 'xacro {} > robot.urdf' (ROS, or 'pip install xacro'), and use that",
                       *file_));
  }
  for (const XmlElement& inner : children()) inner.refuse_xacro();
}

}  // namespace kiln
