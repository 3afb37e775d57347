#include <fmt/core.h>
#include <kiln/immediate.h>

#include <utility>

#include "api/data.h"
#include "api/guard.h"
#include "simulate/geometry/contact.h"
#include "simulate/geometry/custom_shape.h"
#include "simulate/geometry/public_values.h"
#include "simulate/geometry/shape_bounds.h"

namespace kiln {
namespace {

Posed unit_pose(const api::Collider& collider) {
  const Posed pose = from_public(collider.pose);
  const Posed unit{pose.position, normalized(pose.orientation)};
  if (is_finite(transform(unit, {1, 1, 1}))) return unit;
  throw InputError({}, "a collider's pose is not finite", "");
}

int collide_any(const GeometryView& view, const Shape& a, const Shape& b, const Posef& b_in_a,
                float reach, Manifold (&out)[max_mesh_manifolds]) {
  if (is_custom_mesh(view, a) || is_custom_mesh(view, b))
    return collide_custom(view, a, b, b_in_a, reach, out);
  if (!is_convex(b)) return 0;
  if (a.type == ShapeType::mesh) return collide_mesh(view, a, b, b_in_a, reach, out);
  PairCache cache{};
  collide_convex(view, a, b, b_in_a, reach, cache, out[0]);
  return out[0].count > 0 ? 1 : 0;
}

/// Collision wants a plane, a mesh or the larger shape first.
bool goes_first(const GeometryView& view, const Shape& a, const Shape& b) {
  if (is_convex(a) != is_convex(b)) return is_convex(b);
  if (is_custom_mesh(view, a) != is_custom_mesh(view, b)) return is_custom_mesh(view, b);
  return outer_radius(view, a) >= outer_radius(view, b);
}

/// `frame` is that of the engine's B, which is the caller's A if `is_reversed`.
api::Manifold manifold_in_world(const Manifold& found, const Posed& frame, bool is_reversed) {
  const Vec3d normal = rotate(frame.orientation, to_double(found.normal));
  api::Manifold manifold{.normal = to_public(is_reversed ? -normal : normal),
                         .count = static_cast<std::size_t>(found.count)};
  for (int i = 0; i < found.count; ++i) {
    const double separation = found.points[i].separation;
    const Vec3d position = transform(frame, to_double(found.points[i].position));
    manifold.points[i] = {to_public(is_reversed ? position - normal * separation : position),
                          separation};
  }
  return manifold;
}

}  // namespace

namespace api {

struct ShapeSet::Data {
  int add(const Shape& shape) {
    shapes.push_back(shape);
    return static_cast<int>(shapes.size()) - 1;
  }

  template <class Code>
  int add_custom(ShapeType type, std::shared_ptr<const Code> code) {
    if (!code) throw InputError({}, "the geometry is null", "");
    return add(
        {type, store.add_custom(std::make_shared<const CustomShape>(std::move(code))), {1, 1, 1}});
  }

  const Shape& at(int shape) const {
    if (shape >= 0 && shape < std::ssize(shapes)) return shapes[shape];
    throw InputError({}, fmt::format("there is no shape {} in a set of {}", shape, shapes.size()),
                     "");
  }

  GeometryStore store;
  std::vector<Shape> shapes;
};

ShapeSet::ShapeSet() : data_(std::make_unique<Data>()) {}
ShapeSet::ShapeSet(ShapeSet&&) noexcept = default;
ShapeSet& ShapeSet::operator=(ShapeSet&&) noexcept = default;
ShapeSet::~ShapeSet() = default;

int ShapeSet::add(const Primitive& primitive) {
  return guarded([&] { return data_->add(primitive_shape(primitive)); });
}

int ShapeSet::add(std::shared_ptr<const ConvexGeometry> geometry) {
  return guarded([&] { return data_->add_custom(ShapeType::supported, std::move(geometry)); });
}

int ShapeSet::add(std::shared_ptr<const Geometry> geometry) {
  return guarded([&] { return data_->add_custom(ShapeType::mesh, std::move(geometry)); });
}

int ShapeSet::add_hull(std::span<const Vec3> points) {
  return guarded([&] {
    const kiln::Mesh cloud = single_mesh(checked_mesh({{points.begin(), points.end()}}));
    return data_->add({ShapeType::hull, data_->store.add_hull(cloud.vertices), {1, 1, 1}});
  });
}

int ShapeSet::add_mesh(const Mesh& mesh) {
  return guarded([&] {
    return data_->add(
        {ShapeType::mesh, data_->store.add_mesh(single_mesh(checked_mesh(mesh))), {1, 1, 1}});
  });
}

int ShapeSet::add_plane() { return data_->add({ShapeType::plane}); }

Mass ShapeSet::mass(int shape) const {
  return guarded([&] { return to_public(shape_mass(data_->store.view(), data_->at(shape))); });
}

Bounds ShapeSet::bounds(const Collider& collider) const {
  return guarded([&] {
    const Posed pose = unit_pose(collider);
    const Boundsf box =
        shape_bounds(data_->store.view(), data_->at(collider.shape), to_float(pose.orientation));
    return Bounds{to_public(pose.position + to_double(box.low)),
                  to_public(pose.position + to_double(box.high))};
  });
}

void ShapeSet::collide(const Collider& a, const Collider& b, double reach,
                       std::vector<Manifold>& manifolds) const {
  guarded([&] {
    const GeometryView view = data_->store.view();
    const bool is_reversed = !goes_first(view, data_->at(a.shape), data_->at(b.shape));
    const Collider& first = is_reversed ? b : a;
    const Collider& second = is_reversed ? a : b;
    const Posed pose = inverse(unit_pose(first)) * unit_pose(second);
    kiln::Manifold found[max_mesh_manifolds];
    const int count = collide_any(view, data_->at(first.shape), data_->at(second.shape),
                                  {to_float(pose.position), to_float(pose.orientation)},
                                  static_cast<float>(clamp(reach, 0.0, 1e7)), found);
    for (int i = 0; i < count; ++i) {
      Manifold& added =
          manifolds.emplace_back(manifold_in_world(found[i], unit_pose(second), is_reversed));
      added.body_a = a.body;
      added.body_b = b.body;
    }
  });
}

}  // namespace api
}  // namespace kiln
