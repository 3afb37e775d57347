#include "io/fracture/svg.h"

#include <fmt/core.h>
#include <tinyxml2.h>

#include <map>

#include "core/elementary.h"
#include "core/matrix.h"
#include "io/text/text_cursor.h"
#include "io/text/xml_document.h"

namespace kiln {
namespace {

/// SVG's matrix(a b c d e f), on points (x, y, 1).
Mat3d svg_matrix(double a, double b, double c, double d, double e, double f) {
  return outer(Vec3d{a, b, 0}, Vec3d{1, 0, 0}) + outer(Vec3d{c, d, 0}, Vec3d{0, 1, 0}) +
         outer(Vec3d{e, f, 1}, Vec3d{0, 0, 1});
}

Mat3d svg_shift(double x, double y) { return svg_matrix(1, 0, 0, 1, x, y); }

Mat3d svg_step(std::string_view name, std::vector<double> n) {
  const std::size_t count = n.size();
  n.resize(6);
  const double c = kiln::cos(n[0] * pi / 180);
  const double s = kiln::sin(n[0] * pi / 180);
  if (name == "matrix" && count == 6) return svg_matrix(n[0], n[1], n[2], n[3], n[4], n[5]);
  if (name == "translate") return svg_shift(n[0], n[1]);
  if (name == "scale") return svg_matrix(n[0], 0, 0, n[count > 1 ? 1 : 0], 0, 0);
  if (name == "rotate") return svg_matrix(c, s, -s, c, n[1], n[2]) * svg_shift(-n[1], -n[2]);
  if (name == "skewX") return svg_matrix(1, 0, s / c, 1, 0, 0);
  if (name == "skewY") return svg_matrix(1, s / c, 0, 1, 0, 0);
  throw InputError({}, fmt::format("{} is not a transform", quoted_word(name)),
                   "use matrix, translate, scale, rotate, skewX or skewY");
}

Mat3d svg_transform(std::string_view text) {
  Mat3d result = svg_shift(0, 0);
  for (SvgScanner scanner(text); scanner.peek() != 0;) {
    std::string name;
    for (char c = scanner.letter(); c != '(' && c != 0; c = scanner.letter()) name += c;
    std::vector<double> numbers{scanner.number()};
    while (scanner.has_number()) numbers.push_back(scanner.number());
    scanner.letter();
    result = result * svg_step(name, std::move(numbers));
  }
  return result;
}

class SvgElement {
 public:
  explicit SvgElement(const tinyxml2::XMLElement& element)
      : name(element.Name()), element_(element) {
    if (name.starts_with("svg:")) name.remove_prefix(4);
  }

  [[nodiscard]] std::string_view text(const char* key) const {
    const char* value = element_.Attribute(key);
    return value == nullptr ? "" : value;
  }

  /// In user units, where 100% is `whole`.
  [[nodiscard]] double length(const char* key, double whole) const {
    if (text(key).empty()) return 0;
    SvgScanner scanner(text(key));
    const double number = scanner.number();
    const std::map<std::string_view, double> pixels{{"%", whole / 100}, {"in", 96},
                                                    {"cm", 96 / 2.54},  {"mm", 96 / 25.4},
                                                    {"pt", 96 / 72.0},  {"pc", 16}};
    const auto unit = pixels.find(scanner.rest());
    return unit == pixels.end() ? number : number * unit->second;
  }

  [[nodiscard]] bool is_hidden() const {
    std::string style(text("style"));
    std::erase(style, ' ');
    return text("display") == "none" || style.find("display:none") != std::string::npos;
  }

  /// The outline as path data; empty if it is no shape.
  [[nodiscard]] std::string path_data(double page_width, double page_height) const {
    const auto x = [&](const char* key) { return length(key, page_width); };
    const auto y = [&](const char* key) { return length(key, page_height); };
    if (name == "path") return std::string(text("d"));
    if (name == "line") return fmt::format("M{} {} {} {}", x("x1"), y("y1"), x("x2"), y("y2"));
    if ((name == "polyline" || name == "polygon") && !text("points").empty()) {
      return fmt::format("M{}{}", text("points"), name == "polygon" ? "Z" : "");
    }
    if (name == "circle") return rounded_box(x("cx"), y("cy"), 0, 0, x("r"), x("r"));
    if (name == "ellipse") return rounded_box(x("cx"), y("cy"), 0, 0, x("rx"), y("ry"));
    if (name != "rect") return "";
    const double rx = min(x(text("rx").empty() ? "ry" : "rx"), x("width") / 2);
    const double ry = min(y(text("ry").empty() ? "rx" : "ry"), y("height") / 2);
    return rounded_box(x("x") + rx, y("y") + ry, x("width") - 2 * rx, y("height") - 2 * ry, rx, ry);
  }

  std::string_view name;

 private:
  /// The box holds the centres of the four corners' arcs.
  static std::string rounded_box(double x, double y, double width, double height, double rx,
                                 double ry) {
    const auto corner = [&](double dx, double dy) {
      return fmt::format("a{} {} 0 0 1 {} {}", rx, ry, dx, dy);
    };
    return fmt::format("M{} {}h{}{}v{}{}h{}{}v{}{}", x, y - ry, width, corner(rx, ry), height,
                       corner(-rx, ry), -width, corner(-rx, -ry), -height, corner(rx, -ry));
  }

  const tinyxml2::XMLElement& element_;
};

class SvgReader {
 public:
  explicit SvgReader(std::string file) : where_{std::move(file)} {}

  Drawing read(const tinyxml2::XMLElement& root) && {
    try {
      where_.line = root.GetLineNum();
      add_children(root, page_to_square(SvgElement(root)));
    } catch (const InputError& error) {
      throw InputError(where_, error.cause, error.remedy);
    }
    if (drawing_.empty()) {
      throw InputError({where_.file}, "the drawing has no shapes",
                       "draw paths, lines, polygons, rectangles, circles or ellipses");
    }
    return std::move(drawing_);
  }

 private:
  Mat3d page_to_square(const SvgElement& root) {
    SvgScanner view(root.text("viewBox"));
    const bool has_view = view.peek() != 0;
    const double left = has_view ? view.number() : 0;
    const double top = has_view ? view.number() : 0;
    width_ = has_view ? view.number() : root.length("width", 0);
    height_ = has_view ? view.number() : root.length("height", 0);
    if (root.name != "svg" || !(min(width_, height_) > 0)) {
      throw InputError({}, "the drawing has no page",
                       "start it with <svg viewBox=\"0 0 WIDTH HEIGHT\">");
    }
    return svg_matrix(1 / width_, 0, 0, -1 / height_, 0, 1) * svg_shift(-left, -top);
  }

  /// Definitions, masks and the like are not drawn, so only groups are entered.
  void add_children(const tinyxml2::XMLElement& group, const Mat3d& group_frame) {
    for (const auto* child = group.FirstChildElement(); child != nullptr;
         child = child->NextSiblingElement()) {
      where_.line = child->GetLineNum();
      const SvgElement element(*child);
      if (element.is_hidden()) continue;
      if (element.name == "use" || element.name == "text" || element.name == "svg") {
        throw InputError({}, fmt::format("<{}> cannot be read as lines here", element.name),
                         "unlink clones and convert text to paths, or hide it");
      }
      const Mat3d frame = group_frame * svg_transform(element.text("transform"));
      for (DrawnStroke& stroke : svg_path_strokes(element.path_data(width_, height_))) {
        add_stroke(std::move(stroke), frame);
      }
      if (element.name == "g" || element.name == "a" || element.name == "switch") {
        add_children(*child, frame);
      }
    }
  }

  void add_stroke(DrawnStroke stroke, const Mat3d& frame) {
    for (std::array<double, 2>& point : stroke) {
      const Vec3d placed = frame * Vec3d{point[0], point[1], 1};
      if (!(length(placed) < 1e9)) {
        throw InputError({}, "the shape lies far off the page", "check its transforms");
      }
      point = {placed.x, placed.y};
    }
    drawing_.push_back(std::move(stroke));
  }

  Location where_;
  double width_ = 0;
  double height_ = 0;
  Drawing drawing_;
};

}  // namespace

Drawing read_svg(std::string_view text, const std::string& file) {
  tinyxml2::XMLDocument document;
  if (!parse_xml(text, file, document)) {
    throw InputError({file, document.ErrorLineNum()},
                     "bad XML: an element is malformed, or is not closed",
                     "correct it, or save the drawing again");
  }
  return SvgReader(file).read(*document.RootElement());
}

}  // namespace kiln
