// kiln's contact generation and solver on the caller's own arrays, with no scene. World frame.
#pragma once

#include <kiln/export.h>
#include <kiln/geometry.h>
#include <kiln/joint.h>
#include <kiln/primitive.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace kiln::api {

/// Stands for the fixed world where a body's index is expected.
inline constexpr int no_body = -1;

/// Where two bodies touch or nearly touch.
struct Manifold {
  struct Point {
    Vec3 position;          ///< On B.
    double separation = 0;  ///< Negative when they overlap [m].
    double impulse = 0;     ///< Along the normal, on B, in the last step [N s].
  };

  int body_a = no_body;
  int body_b = no_body;
  Vec3 normal;  ///< From A to B.
  std::size_t count = 0;
  std::array<Point, 4> points;
  double friction = 0.6;
  double restitution = 0;
  Vec3 friction_impulse;  ///< On B, in the last step [N s].
};

/// A shape of a ShapeSet, where it lies, and the body that it belongs to.
struct Collider {
  int shape = 0;
  Pose pose;
  int body = no_body;
};

/// Each `add` returns the shape's number. Any number of threads may call the const functions.
class KILN_EXPORT ShapeSet {
 public:
  ShapeSet();
  ShapeSet(ShapeSet&&) noexcept;
  ShapeSet& operator=(ShapeSet&&) noexcept;
  ~ShapeSet();

  int add(const Primitive& primitive);
  int add(std::shared_ptr<const ConvexGeometry> geometry);
  int add(std::shared_ptr<const Geometry> geometry);
  int add_hull(std::span<const Vec3> points);
  /// Planes and meshes do not meet each other.
  int add_mesh(const Mesh& mesh);
  /// Solid below z = 0.
  int add_plane();

  Mass mass(int shape) const;
  Bounds bounds(const Collider& collider) const;

  /// Appends the manifolds whose separations are at most `reach`: one for two convex shapes, and
  /// up to four otherwise. To stop tunnelling, reach as far as the two can close in a step.
  void collide(const Collider& a, const Collider& b, double reach,
               std::vector<Manifold>& manifolds) const;

 private:
  struct Data;
  std::unique_ptr<Data> data_;
};

/// Gives new manifolds the impulses of the old ones between the same bodies. Stacks need that.
KILN_EXPORT void carry_impulses(std::span<const Manifold> former, std::span<Manifold> fresh);

struct RigidBody {
  BodyState state;
  double mass = 0;      ///< With 0, nothing pushes it, and it keeps its velocity [kg].
  Vec3 center_of_mass;  ///< In the body's frame.
  Mat3 inertia;         ///< About that, in the body's frame [kg m^2].
  Vec3 force, torque;   ///< At the centre of mass.
};

struct Connection {
  const Joint* joint = nullptr;
  int body_a = no_body;
  int body_b = no_body;
  Pose anchor_a, anchor_b;  ///< In each body's frame.
  std::vector<double> memory;

  // solve() writes these.
  bool started = false;
  bool broken = false;
  std::array<double, max_joint_rows> row_forces{};
  Vec3 force, torque;  ///< On B, about its anchor.
};

/// As a scene's `solver.type`.
enum class SolverType : std::uint8_t { automatic, tgs };

struct SolverOptions {
  double dt = 1.0 / 60;
  int substeps = 4;  ///< The fewest of `automatic`.
  Vec3 gravity{0, 0, -9.81};
  double time = 0;  ///< What joints are told.
  SolverType type = SolverType::automatic;
};

/// Advances the bodies by one step. The impulses and row forces that come in are the first guess,
/// and are replaced by this step's.
KILN_EXPORT void solve(std::span<RigidBody> bodies, std::span<Manifold> manifolds,
                       std::span<Connection> connections = {}, const SolverOptions& options = {});

/// Tests that a geometry's functions agree with each other, and lists the ways that they do not.
KILN_EXPORT std::vector<std::string> check_geometry(const Geometry& geometry);
KILN_EXPORT std::vector<std::string> check_geometry(const ConvexGeometry& geometry);

}  // namespace kiln::api
