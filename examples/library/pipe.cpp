// A hollow pipe along z. It is exact for spheres, planes and rays; other shapes meet its triangles.
#include <kiln/plugin.h>

#include <algorithm>
#include <numbers>
#include <stdexcept>

namespace {

using namespace kiln::api;

Vec3 quarter_turn(const Vec3& v) { return {-v.y, v.x, 0}; }

class Pipe final : public Geometry {
 public:
  explicit Pipe(const Values& values)
      : inner_(values.number("inner_radius")),
        outer_(values.number("radius")),
        half_(values.number("length") / 2) {
    if (inner_ >= outer_) throw std::invalid_argument("inner_radius must be less than radius");
  }

  Bounds bounds() const override { return {{-outer_, -outer_, -half_}, {outer_, outer_, half_}}; }

  Mass mass() const override {
    const double volume = std::numbers::pi * (outer_ * outer_ - inner_ * inner_) * 2 * half_;
    const double axial = volume * (outer_ * outer_ + inner_ * inner_) / 2;
    const double across = axial / 2 + volume * half_ * half_ / 3;
    return {volume, {}, {{{across, 0, 0}, {0, across, 0}, {0, 0, axial}}}};
  }

  Mesh surface() const override {
    constexpr int sides = 64;
    // std::cos may differ between machines, so a side's turn is written out.
    constexpr Quat turn{0, 0, 0.049067674327418015, 0.9987954562051724};
    Mesh mesh;
    Vec3 out{1, 0, 0};
    for (int side = 0; side < sides; ++side, out = rotate(turn, out)) {
      const Vec3 up{0, 0, half_};
      mesh.vertices.insert(mesh.vertices.end(), {out * outer_ - up, out * outer_ + up,
                                                 out * inner_ + up, out * inner_ - up});
      const int here = 4 * side;
      const int next = 4 * ((side + 1) % sides);
      for (int k = 0; k < 4; ++k) {
        mesh.triangles.push_back({here + k, next + k, next + (k + 1) % 4});
        mesh.triangles.push_back({here + k, next + (k + 1) % 4, here + (k + 1) % 4});
      }
    }
    return mesh;
  }

  /// Four ways round the axis, so that a ball can sit in the mouth and the pipe can stand on end.
  Answer contacts(const Partner& partner, double /*reach*/,
                  std::vector<ContactPoint>& points) const noexcept override {
    if (partner.kind == Partner::Kind::convex) return Answer::unknown;
    const bool is_plane = partner.kind == Partner::Kind::plane;
    Vec3 out = away_from_axis(is_plane ? -partner.normal : partner.center);
    for (int quarter = 0; quarter < 4; ++quarter, out = quarter_turn(out)) {
      if (!is_plane) {
        const ContactPoint wall = nearest(partner.center, out);
        points.push_back({partner.center - wall.normal * partner.radius, wall.normal,
                          wall.separation - partner.radius});
        continue;
      }
      for (const double z : {-half_, half_}) {
        const Vec3 rim = out * outer_ + Vec3{0, 0, z};
        const double height = dot(rim - partner.center, partner.normal);
        points.push_back({rim - partner.normal * height, -partner.normal, height});
      }
    }
    return Answer::yes;
  }

  Answer raycast(const Vec3& origin, const Vec3& path, Hit& hit) const noexcept override {
    return sweep({.center = origin}, path, hit);
  }

  /// A sphere can safely advance by its distance from the wall.
  Answer sweep(const Partner& ball, const Vec3& path, Hit& hit) const noexcept override {
    if (ball.kind != Partner::Kind::sphere) return Answer::unknown;
    double fraction = 0;
    for (int step = 0; step < 10000; ++step) {
      const Vec3 center = ball.center + path * fraction;
      const ContactPoint wall = nearest(center, away_from_axis(center));
      const double gap = wall.separation - ball.radius;
      hit = {fraction, wall.position, wall.normal};
      if (gap < 1e-7 * outer_) return Answer::yes;
      fraction += gap / length(path);
      if (fraction > 1) return Answer::no;
    }
    return Answer::unknown;
  }

  Answer overlap(const Partner& ball) const noexcept override {
    if (ball.kind != Partner::Kind::sphere) return Answer::unknown;
    return nearest(ball.center, away_from_axis(ball.center)).separation <= ball.radius ? Answer::yes
                                                                                       : Answer::no;
  }

 private:
  static Vec3 away_from_axis(const Vec3& v) { return normalized({v.x, v.y, 0}); }

  /// The point nearest to `point` on the wall's cross-section, a rectangle, in the direction `out`.
  ContactPoint nearest(const Vec3& point, const Vec3& out) const {
    const double radial = dot(point, out);
    const Vec3 on_wall =
        out * std::clamp(radial, inner_, outer_) + Vec3{0, 0, std::clamp(point.z, -half_, half_)};
    const double apart = length(point - on_wall);
    if (apart > 1e-12) return {on_wall, (point - on_wall) / apart, apart};
    const ContactPoint exit = std::ranges::max(
        {ContactPoint{{}, out, radial - outer_}, ContactPoint{{}, -out, inner_ - radial},
         ContactPoint{{}, {0, 0, point.z < 0 ? -1.0 : 1.0}, std::abs(point.z) - half_}},
        {}, &ContactPoint::separation);
    return {point - exit.normal * exit.separation, exit.normal, exit.separation};
  }

  double inner_, outer_, half_;
};

}  // namespace

KILN_PLUGIN(plugin) {
  plugin.name = "pipe";
  plugin.shapes.push_back(
      {.name = "pipe",
       .doc = "A hollow cylinder along z.",
       .keys = {{.name = "inner_radius", .unit = "m", .min = 1e-6, .doc = "Of the bore."},
                {.name = "radius", .unit = "m", .min = 1e-6, .doc = "Of the outside."},
                {.name = "length", .unit = "m", .min = 1e-6, .doc = "From end to end."}},
       .make = [](const Values& values) { return std::make_unique<Pipe>(values); }});
}
