#include "api/data.h"
#include "simulate/scene/shape_keys.h"

namespace kiln {

Shape primitive_shape(const api::Primitive& primitive) {
  using Kind = api::Primitive::Kind;
  const auto checked = [](double length) {
    if (shape_lengths.admit(length)) return static_cast<float>(length);
    throw InputError({}, "a primitive's lengths must be " + shape_lengths.text(), "");
  };
  if (primitive.kind == Kind::box) {
    const api::Vec3& size = primitive.size;
    return {ShapeType::box, -1, Vec3f{checked(size.x), checked(size.y), checked(size.z)} / 2};
  }
  const float radius = checked(primitive.radius);
  if (primitive.kind == Kind::sphere) return {ShapeType::sphere, -1, {}, radius};
  const float half = checked(primitive.length) / 2;
  if (primitive.kind == Kind::capsule) return {ShapeType::capsule, -1, {0, 0, half}, radius};
  return {primitive.kind == Kind::cone ? ShapeType::cone : ShapeType::cylinder,
          -1,
          {radius, radius, half}};
}

}  // namespace kiln
