// Shapes of your own. All points and directions are in the shape's frame.
//
// Many threads call one object at once, so its functions must change nothing.
#pragma once

#include <kiln/math.h>

#include <cstdint>
#include <optional>
#include <vector>

namespace kiln::api {

/// A convex solid. kiln derives its bounds, contacts, queries and looks from the support function.
class ConvexGeometry {
 public:
  virtual ~ConvexGeometry() = default;

  /// A point of the solid that lies farthest along a unit vector.
  virtual Vec3 support(const Vec3& direction) const noexcept = 0;

  /// If none is given, it is that of the hull of 6,146 support points.
  virtual std::optional<Mass> mass() const { return std::nullopt; }
};

/// The shape that a Geometry meets.
struct Partner {
  enum class Kind : std::uint8_t { sphere, convex, plane };

  Kind kind = Kind::sphere;
  Vec3 center;        ///< Of a sphere, or of a ball around a convex shape; a point of a plane.
  double radius = 0;  ///< Of that sphere or ball.
  Vec3 normal;        ///< Out of a plane.
  const ConvexGeometry* convex = nullptr;  ///< Null for a plane.
};

struct ContactPoint {
  Vec3 position;          ///< On the partner's surface.
  Vec3 normal;            ///< A unit vector from the geometry to the partner.
  double separation = 0;  ///< Along the normal; negative when they overlap [m].
};

struct Hit {
  double fraction = 0;  ///< Of the path; 0 if it starts inside.
  Vec3 position;        ///< On the geometry.
  Vec3 normal;          ///< A unit vector out of it.
};

/// With `unknown`, kiln answers from the triangles of Geometry::surface().
enum class Answer : std::uint8_t { unknown, no, yes };

/// Any solid, convex or not. Give exact answers for the partners that matter to you.
class Geometry {
 public:
  virtual ~Geometry() = default;

  virtual Bounds bounds() const = 0;
  virtual Mass mass() const = 0;
  /// A closed mesh within 1% of the bounds' diagonal of the true surface.
  virtual Mesh surface() const = 0;

  /// Appends the points whose separation is at most `reach`, and answers `yes` or `no` alike.
  /// kiln keeps up to four points for each of four normals.
  virtual Answer contacts(const Partner& /*partner*/, double /*reach*/,
                          std::vector<ContactPoint>& /*points*/) const noexcept {
    return Answer::unknown;
  }

  /// Whether the solid lies between `origin` and `origin + path`. Sets `hit` if so.
  virtual Answer raycast(const Vec3& /*origin*/, const Vec3& /*path*/,
                         Hit& /*hit*/) const noexcept {
    return Answer::unknown;
  }

  /// Whether a sphere or convex shape meets the solid as it moves by `path`. Sets `hit` if so.
  virtual Answer sweep(const Partner& /*partner*/, const Vec3& /*path*/,
                       Hit& /*hit*/) const noexcept {
    return Answer::unknown;
  }

  /// Whether a sphere or convex shape touches or overlaps the solid.
  virtual Answer overlap(const Partner& /*partner*/) const noexcept { return Answer::unknown; }
};

}  // namespace kiln::api
