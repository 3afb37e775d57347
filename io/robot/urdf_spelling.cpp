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

constexpr std::array<UrdfVocabulary, 12> urdf_vocabulary{{
    {"link", "", "inertial collision"},
    {"inertial", "", "origin mass inertia"},
    {"inertia", "ixx ixy ixz iyy iyz izz", ""},
    {"collision", "", "origin geometry"},
    {"geometry", "", "box sphere cylinder capsule mesh"},
    {"mesh", "filename scale", ""},
    {"joint", "", "origin axis limit dynamics mimic"},
    {"origin", "xyz rpy quat_xyzw", ""},
    {"axis", "xyz", ""},
    {"limit", "lower upper effort", ""},
    {"dynamics", "damping friction", ""},
    {"mimic", "joint multiplier offset", ""},
}};

class SpellingCheck {
 public:
  SpellingCheck(const XmlElement& owner, UrdfWarnings& warnings)
      : thing_(owner.name() == "link" ? "link" : "joint"),
        name_(owner.text("name")),
        warnings_(warnings) {}

  void check(const XmlElement& element) const {
    const auto* words =
        std::ranges::find(urdf_vocabulary, element.name(), &UrdfVocabulary::element);
    if (words == urdf_vocabulary.end()) return;
    check_attributes(element, split_words(words->attributes));
    check_children(element, split_words(words->children));
  }

 private:
  void check_attributes(const XmlElement& element,
                        const std::vector<std::string_view>& known) const {
    const std::vector<std::string_view> given = element.attribute_names();
    std::vector<std::string_view> missing = known;
    std::erase_if(missing, [&](std::string_view name) { return is_among(name, given); });
    for (const std::string_view name : given) {
      if (is_among(name, known) || name.find(':') != std::string_view::npos) continue;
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
        const std::string_view meant = nearest_name(name, known);
        if (meant.empty()) continue;
        warn(child, fmt::format("<{:.40}> is skipped; did you mean <{}>?", name, meant));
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

void check_urdf_spelling(const XmlElement& link_or_joint, UrdfWarnings& warnings) {
  SpellingCheck(link_or_joint, warnings).check(link_or_joint);
}

}  // namespace kiln
