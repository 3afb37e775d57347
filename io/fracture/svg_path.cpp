#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "core/elementary.h"
#include "io/fracture/svg.h"
#include "io/text/text_cursor.h"

namespace kiln {
namespace {

constexpr const char* svg_remedy = "correct it, or save the drawing again as plain SVG";

/// Points lie in the plane z = 0.
class SvgPen {
 public:
  explicit SvgPen(std::string_view data) : scanner_(data) {}

  Drawing run() && {
    while (scanner_.peek() != 0) {
      char command = scanner_.letter();
      is_relative_ = command >= 'a';
      command = static_cast<char>(is_relative_ ? command - 'a' + 'A' : command);
      do {
        obey(command);
        if (command == 'M') command = 'L';
      } while (command != 'Z' && scanner_.has_number());
    }
    return std::move(strokes_);
  }

 private:
  Vec3d point() {
    const Vec3d given{scanner_.number(), scanner_.number(), 0};
    return is_relative_ ? at_ + given : given;
  }

  void line_to(const Vec3d& to) {
    if (strokes_.empty()) strokes_.emplace_back();
    strokes_.back().push_back({to.x, to.y});
    at_ = to;
  }

  void obey(char command) {
    const bool is_smooth = command == 'S' || command == 'T';
    const bool is_cubic = command == 'C' || command == 'S';
    const bool follows_its_kind = std::string_view(is_cubic ? "CS" : "QT").find(last_) < 2;
    last_ = command;
    if (command == 'M') {
      strokes_.emplace_back();
      line_to(start_ = point());
    } else if (command == 'L' || command == 'Z') {
      line_to(command == 'L' ? point() : start_);
    } else if (command == 'H' || command == 'V') {
      Vec3d to = at_;
      double& moved = to[command == 'H' ? 0 : 1];
      moved = scanner_.number() + (is_relative_ ? moved : 0);
      line_to(to);
    } else if (command == 'A') {
      arc();
    } else if (is_cubic || is_smooth || command == 'Q') {
      const Vec3d mirrored = follows_its_kind ? at_ * 2 - control_ : at_;
      const Vec3d first = is_smooth ? mirrored : point();
      control_ = is_cubic ? point() : first;
      curve(first, control_, point(), is_cubic ? 1 : 2.0 / 3);
    } else {
      throw InputError({}, fmt::format("{} is not a path command", quoted_word({&command, 1})),
                       svg_remedy);
    }
  }

  /// A quadratic curve is the cubic whose handles reach two thirds of the way to its control point.
  void curve(const Vec3d& first, const Vec3d& second, const Vec3d& to, double reach) {
    constexpr int steps = 8;
    const Vec3d from = at_;
    const Vec3d a = from + (first - from) * reach;
    const Vec3d b = to + (second - to) * reach;
    for (int step = 1; step <= steps; ++step) {
      const double t = static_cast<double>(step) / steps;
      const double s = 1 - t;
      line_to(from * (s * s * s) + a * (3 * s * s * t) + b * (3 * s * t * t) + to * (t * t * t));
    }
  }

  /// Works where the ellipse is a unit circle.
  void arc() {
    constexpr double longest_step = pi / 12;
    Vec3d radii{abs(scanner_.number()), abs(scanner_.number()), 1};
    const double tilt = scanner_.number() * pi / 180;
    const bool is_large = scanner_.letter() != '0';
    const bool is_positive = scanner_.letter() != '0';
    const Vec3d to = point();
    const Vec3d u{kiln::cos(tilt), kiln::sin(tilt), 0};
    const Vec3d v{-u.y, u.x, 0};
    Vec3d half{dot(at_ - to, u) / (2 * radii.x), dot(at_ - to, v) / (2 * radii.y), 0};
    if (is_finite(length(half)) && length(half) > 0) {
      radii = radii * max(length(half), 1.0);
      half = half / max(length(half), 1.0);
      const double rise = sqrt(max(1 / length_squared(half) - 1, 0.0));
      const Vec3d center = Vec3d{half.y, -half.x, 0} * (is_large != is_positive ? rise : -rise);
      const double start = kiln::atan2(half.y - center.y, half.x - center.x);
      double sweep = kiln::atan2(-half.y - center.y, -half.x - center.x) - start;
      if ((sweep > 0) != is_positive) sweep += is_positive ? 2 * pi : -2 * pi;
      const Vec3d middle = (at_ + to) / 2;
      const double steps = std::ceil(abs(sweep) / longest_step - 1e-6);
      for (int step = 1; step < steps; ++step) {
        const double angle = start + sweep * step / steps;
        line_to(middle + u * (radii.x * (center.x + kiln::cos(angle))) +
                v * (radii.y * (center.y + kiln::sin(angle))));
      }
    }
    line_to(to);
  }

  SvgScanner scanner_;
  Drawing strokes_;
  Vec3d at_{}, start_{}, control_{};
  bool is_relative_ = false;
  char last_ = 'M';
};

}  // namespace

char SvgScanner::peek() {
  text_.remove_prefix(std::min(text_.find_first_not_of(" \t\n\r,"), text_.size()));
  return text_.empty() ? '\0' : text_[0];
}

char SvgScanner::letter() {
  const char next = peek();
  if (next != 0) text_.remove_prefix(1);
  return next;
}

bool SvgScanner::has_number() {
  return std::string_view("0123456789+-.").find(peek()) != std::string_view::npos;
}

double SvgScanner::number() {
  if (peek() == '+') letter();
  double value = 0;
  const auto [stop, error] = std::from_chars(text_.data(), text_.data() + text_.size(), value);
  if (error != std::errc{} || !(abs(value) < 1e9)) {
    throw InputError({}, fmt::format("a number is needed at {}", quoted_word(text_)), svg_remedy);
  }
  text_.remove_prefix(stop - text_.data());
  return value;
}

Drawing svg_path_strokes(std::string_view data) { return SvgPen(data).run(); }

}  // namespace kiln
