#include "io/robot/urdf_spelling.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "simulate/schema/scalar_text.h"

namespace kiln {
namespace {

/// What is read of an element. The lists are separated by spaces.
struct UrdfVocabulary {
  std::string_view element, attributes, children;
};

constexpr std::array<UrdfVocabulary, 18> urdf_vocabulary{{
    {"robot", "", "link joint"},
    {"link", "", "inertial collision"},
    {"inertial", "", "origin mass inertia"},
    {"mass", "value", ""},
    {"inertia", "ixx ixy ixz iyy iyz izz", ""},
    {"collision", "", "origin geometry"},
    {"geometry", "", "box sphere cylinder capsule mesh"},
    {"box", "size", ""},
    {"sphere", "radius", ""},
    {"cylinder", "radius length", ""},
    {"capsule", "radius length", ""},
    {"mesh", "filename scale", ""},
    {"joint", "", "origin axis limit dynamics mimic"},
    {"origin", "xyz rpy quat_xyzw", ""},
    {"axis", "xyz", ""},
    {"limit", "lower upper effort", ""},
    {"dynamics", "damping friction", ""},
    {"mimic", "joint multiplier offset", ""},
}};

/// The elements in which that name is read as a child or as an attribute, such as "<a> or <b>".
std::string urdf_places_of(std::string_view name, std::string_view UrdfVocabulary::* list) {
  std::string places;
  for (const UrdfVocabulary& words : urdf_vocabulary) {
    if (std::ranges::count(split_words(words.*list), name) == 0) continue;
    places += fmt::format("{}<{}>", places.empty() ? "" : " or ", words.element);
  }
  return places;
}

/// Where a name that URDF knows belongs. Empty for any other name.
std::string remedy_for_misplaced(std::string_view name) {
  if (const std::string in = urdf_places_of(name, &UrdfVocabulary::children); !in.empty())
    return fmt::format("write it as an element directly in {}", in);
  const std::string of = urdf_places_of(name, &UrdfVocabulary::attributes);
  return of.empty() ? "" : fmt::format("write it as an attribute of {}", of);
}

/// The first reference such as "&arm;" that the parser left in a text.
std::string_view find_xml_entity(std::string_view text) {
  for (std::size_t at = text.find('&'); at < text.size(); at = text.find('&', at + 1)) {
    const std::size_t end = text.find_first_of("; \t\n&", at + 1);
    if (end < text.size() && text[end] == ';') return text.substr(at, end + 1 - at);
  }
  return {};
}

class SpellingCheck {
 public:
  SpellingCheck(const XmlElement& owner, UrdfWarnings& warnings)
      : thing_(std::ranges::find(urdf_vocabulary, owner.name(), &UrdfVocabulary::element)->element),
        name_(thing_ == "robot" ? "" : owner.text("name")),
        warnings_(warnings) {}

  void check(const XmlElement& element) const {
    const auto* words =
        std::ranges::find(urdf_vocabulary, element.name(), &UrdfVocabulary::element);
    if (words == urdf_vocabulary.end()) return;
    check_attributes(element, split_words(words->attributes));
    check_children(element, split_words(words->children));
    check_texts(element, words->attributes);
  }

 private:
  void check_texts(const XmlElement& element, std::string_view attributes) const {
    for (const auto& [where, text] : element.texts()) {
      if (const std::string_view entity = find_xml_entity(text); !entity.empty()) {
        warnings_.add(where, thing_, name_,
                      fmt::format("the entity {:.40} is skipped; write out what it stands for, or "
                                  "expand it with 'xmllint --noent'",
                                  entity));
      } else if (!attributes.empty() && text.find_first_of("0123456789") < text.size()) {
        warnings_.add(where, thing_, name_,
                      fmt::format("the text in <{}> is skipped; write it as an attribute: {}",
                                  element.name(), attributes));
      }
    }
  }

  /// Warns of a child that is not read, if it seems meant to be.
  void check_unknown(const XmlElement& child, const XmlElement& parent,
                     const std::vector<std::string_view>& known) const {
    const std::string_view name = child.name();
    if (const std::string remedy = remedy_for_misplaced(name); !remedy.empty()) {
      warn(child, fmt::format("<{}> in <{}> is skipped; {}", name, parent.name(), remedy));
    } else if (const std::string_view meant = nearest_name(name, known); !meant.empty()) {
      warn(child, fmt::format("<{:.40}> is skipped; did you mean <{}>?", name, meant));
    } else if (name == "visual") {
      for (const XmlElement& inner : child.children()) {
        if (is_among(inner.name(), {"collision", "inertial", "mass", "inertia"}))
          check_unknown(inner, child, {});
      }
    }
  }

  void check_attributes(const XmlElement& element,
                        const std::vector<std::string_view>& known) const {
    const std::vector<std::string_view> given = element.attribute_names();
    std::vector<std::string_view> missing = known;
    std::erase_if(missing, [&](std::string_view name) { return is_among(name, given); });
    for (const std::string_view name : given) {
      if (is_among(name, known) || name.find(':') != std::string_view::npos) continue;
      if (const std::string remedy = remedy_for_misplaced(name);
          !remedy.empty() && nearest_name(name, missing).empty()) {
        warn(element, fmt::format("{} in <{}> is skipped; {}", name, element.name(), remedy));
        continue;
      }
      // No simulator extends <origin>, so anything else there is a pose in another form.
      if (nearest_name(name, missing).empty() && element.name() != "origin") continue;
      warn(element, fmt::format("{:.40} in <{}> is skipped; {}", name, element.name(),
                                suggest_name(name, missing.empty() ? known : missing)));
    }
  }

  void check_children(const XmlElement& element, const std::vector<std::string_view>& known) const {
    std::vector<std::string_view> read;
    for (const XmlElement& child : element.children()) {
      const std::string_view name = child.name();
      if (!is_among(name, known)) {
        check_unknown(child, element, known);
      } else if (element.name() == "robot") {
        continue;  // Each link and joint is checked under its own name.
      } else if (element.name() == "geometry" && !read.empty()) {
        warn(child, "a second shape in a <geometry> is skipped; give it its own <collision>");
      } else if (is_among(name, read)) {
        warn(child, fmt::format("a second <{}> is skipped; keep one", name));
      } else {
        if (name != "collision") read.push_back(name);
        check(child);
      }
    }
  }

  static bool is_among(std::string_view name, const std::vector<std::string_view>& names) {
    return std::ranges::find(names, name) != names.end();
  }

  void warn(const XmlElement& element, const std::string& fault) const {
    warnings_.add(element.where(), thing_, name_, fault);
  }

  std::string_view thing_;
  std::string name_;
  UrdfWarnings& warnings_;
};

}  // namespace

void check_urdf_spelling(const XmlElement& owner, UrdfWarnings& warnings) {
  SpellingCheck(owner, warnings).check(owner);
}

}  // namespace kiln
