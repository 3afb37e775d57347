#pragma once

#include "simulate/geometry/convex_core.h"
#include "simulate/geometry/public_values.h"

namespace kiln {

/// One of the engine's convex shapes or planes, as a plug-in's geometry sees it.
class PlacedPartner final : public api::ConvexGeometry {
 public:
  /// `pose` is in the frame of the geometry's shape, which is `scale` times its own size.
  PlacedPartner(const GeometryView& view, const Shape& shape, const Posed& pose, double scale = 1)
      : pose_(pose), shrink_(1 / scale) {
    if (shape.type == ShapeType::plane) {
      partner_ = {.kind = api::Partner::Kind::plane,
                  .center = to_public(pose.position * shrink_),
                  .normal = to_public(normalized(rotate(pose.orientation, {0, 0, 1})))};
      return;
    }
    core_ = collide::make_core(view, shape);
    partner_ = {.kind = shape.type == ShapeType::sphere ? api::Partner::Kind::sphere
                                                        : api::Partner::Kind::convex,
                .center = to_public(transform(pose, to_double(core_.center)) * shrink_),
                .radius = core_.outer_radius * shrink_,
                .convex = this};
  }
  PlacedPartner(const PlacedPartner&) = delete;
  PlacedPartner& operator=(const PlacedPartner&) = delete;

  const api::Partner& partner() const { return partner_; }

  api::Vec3 support(const api::Vec3& direction) const noexcept override {
    const Vec3d d = unrotate(pose_.orientation, from_public(api::normalized(direction)));
    int vertex = 0;
    const Vec3d point = collide::support_point(core_, d, vertex) + d * core_.margin;
    return to_public(transform(pose_, point) * shrink_);
  }

 private:
  Posed pose_;
  double shrink_;
  collide::ConvexCore core_{};
  api::Partner partner_;
};

}  // namespace kiln
