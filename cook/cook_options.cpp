#include <fmt/core.h>

#include <array>
#include <charconv>
#include <utility>

#include "cook/cook.h"
#include "core/error.h"

namespace kiln {

double parse_unit(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, double>, 8> units{{{"um", 1e-6},
                                                                      {"mm", 1e-3},
                                                                      {"cm", 1e-2},
                                                                      {"dm", 0.1},
                                                                      {"m", 1},
                                                                      {"km", 1e3},
                                                                      {"in", 0.0254},
                                                                      {"ft", 0.3048}}};
  for (const auto& [name, metres] : units) {
    if (text == name) return metres;
  }
  double metres = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), text.data() + text.size(), metres).ptr == end && metres > 0 &&
      is_finite(metres)) {
    return metres;
  }
  throw InputError({}, fmt::format("the unit \"{}\" is not known", text),
                   "use um, mm, cm, dm, m, km, in, ft, or a positive number of metres per unit");
}

UpAxis parse_up_axis(std::string_view text) {
  if (text == "x" || text == "X") return UpAxis::x;
  if (text == "y" || text == "Y") return UpAxis::y;
  if (text == "z" || text == "Z") return UpAxis::z;
  throw InputError({}, fmt::format("the up axis \"{}\" is not known", text), "use x, y or z");
}

void check_cook_options(const CookOptions& options) {
  const auto require = [](bool holds, std::string_view name, std::string_view expected) {
    if (!holds) throw InputError({}, fmt::format("{} must be {}", name, expected), "");
  };
  const auto is_positive = [](double x) { return x > 0 && is_finite(x); };
  require(is_positive(options.unit.value_or(1)), "unit", "above 0");
  require(is_positive(options.scale), "scale", "above 0");
  require(is_positive(options.fit.value_or(1)), "fit", "above 0");
  require(is_finite(options.translate), "translate", "finite");
  require(options.weld == 0 || is_positive(options.weld), "weld", "0 or more");
  require(options.simplify == 0 || options.simplify >= 4, "simplify", "4 or more triangles");
  require(options.hulls >= 0, "hulls", "0 or more");
  require(options.hull_vertices == 0 || options.hull_vertices >= 4, "the limit on hull vertices",
          "4 or more, or 0 for none");
  require(is_positive(options.tets.value_or(1)), "tets", "above 0");
}

}  // namespace kiln
