#include "io/mesh/3mf/model.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "core/elementary.h"
#include "core/error.h"
#include "io/text/text_cursor.h"

namespace kiln {
namespace {

[[noreturn]] void throw_3mf_error(const std::string& cause,
                                  const std::string& remedy = "export the model again") {
  throw InputError({}, cause, remedy);
}

double read_3mf_unit(std::string_view name) {
  constexpr std::array<std::pair<std::string_view, double>, 6> units{{{"micron", 1e-6},
                                                                      {"millimeter", 1e-3},
                                                                      {"centimeter", 1e-2},
                                                                      {"inch", 0.0254},
                                                                      {"foot", 0.3048},
                                                                      {"meter", 1}}};
  for (const auto& [word, metres] : units) {
    if (is_keyword(name, word)) return metres;
  }
  throw_3mf_error(fmt::format("{} is not a unit of 3MF", quoted_word(name)),
                  "write micron, millimeter, centimeter, inch, foot or meter");
}

void check_3mf_extensions(const XmlTag& model) {
  TextCursor prefixes(model.text("requiredextensions"), "");
  for (auto prefix = prefixes.word(); !prefix.empty(); prefix = prefixes.word()) {
    const std::string uri(model.resolve_prefix(prefix));
    const auto is = [&](const char* name) { return uri.find(name) != std::string::npos; };
    if (is("/production/2015/") || is("/material/") || is("/trianglesets/")) continue;
    const std::string path = uri.substr(uri.find('/', std::size("https://")) + 1);
    throw_3mf_error(fmt::format("the file needs the 3MF extension {}, which is not read",
                                quoted_word(uri.empty() ? std::string(prefix) : path)),
                    "export the model again as plain triangles");
  }
}

/// The format multiplies row vectors, so its rows are our columns.
AffineTransform read_3mf_transform(std::string_view text) {
  TextCursor cursor(text, "");
  if (!cursor.has_word()) return {};
  std::array<double, 12> m{};
  for (double& value : m) value = parse_mesh_number(cursor.word()).value_or(HUGE_VAL);
  if (cursor.has_word() || !std::ranges::all_of(m, [](double x) { return is_finite(x); }))
    throw_3mf_error(fmt::format("the transform {} is not 12 numbers", quoted_word(text)));
  return {{{m[0], m[3], m[6]}, {m[1], m[4], m[7]}, {m[2], m[5], m[8]}}, {m[9], m[10], m[11]}};
}

Reference3mf read_3mf_reference(const XmlTag& tag) {
  return {std::string(tag.text("path")), tag.index("objectid"),
          read_3mf_transform(tag.text("transform"))};
}

/// From sRGB as #RRGGBB or #RRGGBBAA. Anything else is white.
SurfaceMaterial read_3mf_color(std::string_view name, std::string_view hex) {
  SurfaceMaterial material{.name = std::string(name)};
  for (std::size_t k = 0; k < 4 && hex.starts_with('#') && 2 * k + 3 <= hex.size(); ++k) {
    unsigned char level = UINT8_MAX;
    std::from_chars(hex.data() + 2 * k + 1, hex.data() + 2 * k + 3, level, 16);
    const double x = level / 255.0;
    const double linear = x <= 0.04045 ? x / 12.92 : kiln::pow((x + 0.055) / 1.055, 2.4);
    material.base_color[k] = static_cast<float>(k == 3 ? x : linear);
  }
  return material;
}

/// Each tag belongs to the last object or group that began.
class ModelReader3mf {
 public:
  void read(const XmlTag& tag) {
    if (model.unit == 0) {
      if (tag.name != "model") throw_3mf_error("this part is not a 3D model");
      core_space_ = tag.space;
      model.unit = read_3mf_unit(tag.find("unit").value_or("millimeter"));
      check_3mf_extensions(tag);
    } else if (tag.space == core_space_) {
      read_core(tag);
    } else if (tag.space.find("/material/") != std::string_view::npos) {
      read_material(tag);
    }
  }

  Model3mf model;

 private:
  void read_core(const XmlTag& tag) {
    if (tag.name == "vertex") {
      object(tag).vertices.push_back({tag.number("x"), tag.number("y"), tag.number("z")});
    } else if (tag.name == "triangle") {
      read_triangle(tag);
    } else if (tag.name == "component") {
      object(tag).components.push_back(read_3mf_reference(tag));
    } else if (tag.name == "item") {
      model.build.push_back(read_3mf_reference(tag));
    } else if (tag.name == "object") {
      const auto [entry, is_new] = model.objects.try_emplace(tag.index("id"));
      if (!is_new) throw_3mf_error(fmt::format("two objects have the id {}", entry->first));
      if (tag.text("meshresolution") == "lowres") {
        throw_3mf_error("the model is stored as slices, and its mesh is only a stand-in",
                        "export the model again as plain triangles");
      }
      object_ = &entry->second;
      object_->is_support = tag.text("type").ends_with("support");
      object_->has_slices = tag.find("slicestackid").has_value();
      object_group_ = tag.index("pid", -1);
      object_property_ = tag.index("pindex", 0);
    } else if (tag.name == "basematerials") {
      group_ = &model.groups[tag.index("id")];
    } else if (tag.name == "base" && group_ != nullptr) {
      group_->colors.push_back(read_3mf_color(tag.text("name"), tag.text("displaycolor")));
    }
  }

  void read_material(const XmlTag& tag) {
    if (tag.name == "colorgroup" || tag.name == "texture2dgroup") {
      group_ = &model.groups[tag.index("id")];
      group_->texture = tag.index("texid", -1);
    } else if (tag.name == "texture2d") {
      model.texture_parts[tag.index("id")] = tag.text("path");
    } else if (tag.name == "color" && group_ != nullptr) {
      group_->colors.push_back(read_3mf_color(tag.text("color"), tag.text("color")));
    } else if (tag.name == "tex2coord" && group_ != nullptr) {
      group_->uvs.push_back(
          {static_cast<float>(tag.number("u")), static_cast<float>(tag.number("v"))});
    }
  }

  void read_triangle(const XmlTag& tag) {
    Object3mf& owner = object(tag);
    const Triangle corners{tag.index("v1"), tag.index("v2"), tag.index("v3")};
    if (const std::int32_t last = std::ranges::max(corners); last >= std::ssize(owner.vertices))
      throw_3mf_error(fmt::format("a face names vertex {} of {}", last, owner.vertices.size()));
    const bool has_own = tag.find("p1").has_value();
    const std::int32_t first = tag.index("p1", object_property_);
    owner.triangles.push_back({corners,
                               has_own ? tag.index("pid", object_group_) : object_group_,
                               {first, tag.index("p2", first), tag.index("p3", first)}});
  }

  Object3mf& object(const XmlTag& tag) {
    if (object_ == nullptr) throw_3mf_error(fmt::format("<{}> is in no object", tag.name));
    return *object_;
  }

  std::string core_space_;
  Object3mf* object_ = nullptr;
  std::int32_t object_group_ = -1;
  std::int32_t object_property_ = 0;
  PropertyGroup3mf* group_ = nullptr;
};

}  // namespace

Model3mf read_3mf_model(Package3mf& package, std::string_view part) {
  ModelReader3mf reader;
  package.read_xml(part, [&](const XmlTag& tag) { reader.read(tag); });
  return std::move(reader.model);
}

}  // namespace kiln
