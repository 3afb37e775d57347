#include "cook/mass.h"

namespace kiln {
namespace {

/// Sums the signed tetrahedra between each triangle and the middle of the mesh. For corners 0, a,
/// b and c, with s = a + b + c, the integral of r r^T is V (a a^T + b b^T + c c^T + s s^T) / 20:
/// Tonon 2004, "Explicit Exact Formulas for the 3-D Tetrahedron Inertia Tensor".
template <class T>
MassProperties integrate_mass(const BasicMesh<T>& mesh) {
  if (mesh.triangles.empty()) return {};
  const Bounds<T> box = bounds_of(mesh);
  const Vec3d origin = (to_double(box.low) + to_double(box.high)) * 0.5;
  double two_areas = 0;
  double six_volumes = 0;
  Vec3d first{};
  Vec3d squares{};   // xx, yy, zz
  Vec3d products{};  // xy, yz, zx
  const auto times_next = [](const Vec3d& v) { return scaled(v, Vec3d{v.y, v.z, v.x}); };
  for (const Triangle& triangle : mesh.triangles) {
    const Vec3d a = to_double(mesh.vertices[triangle[0]]) - origin;
    const Vec3d b = to_double(mesh.vertices[triangle[1]]) - origin;
    const Vec3d c = to_double(mesh.vertices[triangle[2]]) - origin;
    const Vec3d s = a + b + c;
    const Vec3d normal = cross(b - a, c - a);
    const double weight = dot(a, normal);
    two_areas += length(normal);
    six_volumes += weight;
    first += s * weight;
    squares += (scaled(a, a) + scaled(b, b) + scaled(c, c) + scaled(s, s)) * weight;
    products += (times_next(a) + times_next(b) + times_next(c) + times_next(s)) * weight;
  }

  MassProperties result{.volume = six_volumes / 6, .area = two_areas / 2, .center = origin};
  if (six_volumes == 0) return result;
  const Vec3d center = first / (4 * six_volumes);
  squares = squares / 120 - scaled(center, center) * result.volume;
  products = times_next(center) * result.volume - products / 120;
  result.center = origin + center;
  result.inertia = {{squares.y + squares.z, products.x, products.z},
                    {products.x, squares.z + squares.x, products.y},
                    {products.z, products.y, squares.x + squares.y}};
  return result;
}

}  // namespace

MassProperties mass_properties(const Mesh& mesh) { return integrate_mass(mesh); }
MassProperties mass_properties(const Meshd& mesh) { return integrate_mass(mesh); }

}  // namespace kiln
