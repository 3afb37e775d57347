// A convex shape needs only a support function. This is a ball with its top and bottom cut off.
#include <kiln/plugin.h>

#include <algorithm>

namespace {

using namespace kiln::api;

class Barrel final : public ConvexGeometry {
 public:
  explicit Barrel(const Values& values)
      : radius_(values.number("radius")), half_(std::min(values.number("length") / 2, radius_)) {}

  Vec3 support(const Vec3& direction) const noexcept override {
    const double z = std::clamp(direction.z * radius_, -half_, half_);
    const Vec3 out = normalized({direction.x, direction.y, 0});
    return out * std::sqrt(radius_ * radius_ - z * z) + Vec3{0, 0, z};
  }

 private:
  double radius_, half_;
};

}  // namespace

KILN_PLUGIN(plugin) {
  plugin.name = "barrel";
  plugin.convex_shapes.push_back(
      {.name = "barrel",
       .doc = "A ball between two flat ends, along z.",
       .keys = {{.name = "radius", .unit = "m", .min = 1e-6, .doc = "At its belly."},
                {.name = "length", .unit = "m", .min = 1e-6, .doc = "From end to end."}},
       .make = [](const Values& values) { return std::make_unique<Barrel>(values); }});
}
