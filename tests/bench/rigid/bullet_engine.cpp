// Bullet at its defaults (sequential impulses, 10 iterations, split impulse), with sleep off.
#include <LinearMath/btConvexHullComputer.h>
#include <btBulletDynamicsCommon.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "core/error.h"
#include "simulate/geometry/shape_mesh.h"
#include "simulate/systems/event/build.h"
#include "simulate/systems/joints/model.h"
#include "tests/bench/rigid/engine.h"

namespace kiln::bench {
namespace {

template <class T>
btVector3 to_bullet(const Vec3<T>& v) {
  const Vec3f single = to_float(v);
  return {single.x, single.y, single.z};
}

Vec3d from_bullet(const btVector3& v) { return {v.x(), v.y(), v.z()}; }

[[noreturn]] void refuse_for_bullet(const std::string& what) {
  throw InputError({}, "the Bullet side of the benchmark has no " + what, "add --no-peer");
}

/// Bodies of one shape share it, as Bullet's manual advises.
class BulletShapes {
 public:
  explicit BulletShapes(const GeometryView& view) : view_(view) {}

  btCollisionShape* get(const Shape& s) {
    auto& made = shapes_[{s.type, s.geometry, s.size.x, s.size.y, s.size.z, s.margin}];
    if (!made) made = make(s);
    return made.get();
  }

 private:
  std::unique_ptr<btCollisionShape> make(const Shape& shape) const {
    if (shape.type == ShapeType::sphere) return std::make_unique<btSphereShape>(shape.margin);
    if (shape.type == ShapeType::capsule)
      return std::make_unique<btCapsuleShapeZ>(shape.margin, 2 * shape.size.z);
    if (shape.margin > 0) refuse_for_bullet("rounded shapes");
    if (shape.type == ShapeType::box) return std::make_unique<btBoxShape>(to_bullet(shape.size));
    if (shape.type == ShapeType::plane)
      return std::make_unique<btStaticPlaneShape>(btVector3(0, 0, 1), 0);
    if (shape.type != ShapeType::hull) refuse_for_bullet("such shape");

    // Bullet adds its margin outside a hull, so shrink the hull by as much.
    const std::vector<Vec3f> points = shape_mesh(view_, shape).vertices;
    btConvexHullComputer shrunk;
    shrunk.compute(&points[0].x, sizeof(Vec3f), static_cast<int>(points.size()),
                   CONVEX_DISTANCE_MARGIN, 0);
    if (shrunk.vertices.size() == 0) refuse_for_bullet("hulls thinner than its margin");
    return std::make_unique<btConvexHullShape>(&shrunk.vertices[0].x(), shrunk.vertices.size());
  }

  GeometryView view_;
  std::map<std::tuple<ShapeType, int, float, float, float, float>,
           std::unique_ptr<btCollisionShape>>
      shapes_;
};

/// The default pools take 4 MB, which a thousand small worlds would only waste.
btDefaultCollisionConstructionInfo pools_for(const Params& params) {
  btDefaultCollisionConstructionInfo pools;
  const int size = std::min(pools.m_defaultMaxPersistentManifoldPoolSize,
                            8 * static_cast<int>(params.bodies.size()));
  pools.m_defaultMaxPersistentManifoldPoolSize = pools.m_defaultMaxCollisionAlgorithmPoolSize =
      size;
  return pools;
}

class BulletWorld {
 public:
  BulletWorld(const Params& params, BulletShapes& shapes) : configuration_(pools_for(params)) {
    if (!event::params_of(params).all.empty()) refuse_for_bullet("events");
    world_.setGravity(to_bullet(params.gravity));
    for (const BodyParams& body : params.bodies) {
      if (body.colliders.count != 1 || body.type == BodyType::kinematic)
        refuse_for_bullet("compound or kinematic bodies");
      add_body(body, params.colliders[body.colliders.first], shapes);
    }
    // Bullet solves joints in the order given, and converges best from a chain's root to its tip.
    std::vector<joints::JointParams> joints = joints::params_of(params).all;
    std::ranges::sort(joints, {},
                      [](const joints::JointParams& j) { return std::pair(j.body_b, j.body_a); });
    for (const joints::JointParams& joint : joints) add_joint(joint);
  }

  void step(double dt) { world_.stepSimulation(static_cast<btScalar>(dt), 0); }

  std::vector<BodyState> states() const {
    std::vector<BodyState> result;
    result.reserve(bodies_.size());
    for (const auto& body : bodies_) {
      const btQuaternion q = body->getOrientation();
      result.push_back(
          {{from_bullet(body->getCenterOfMassPosition()), {q.x(), q.y(), q.z(), q.w()}},
           from_bullet(body->getLinearVelocity()),
           from_bullet(body->getAngularVelocity())});
    }
    return result;
  }

 private:
  void add_body(const BodyParams& params, const ColliderParams& collider, BulletShapes& shapes) {
    const Mat3f& inertia = params.inertia;
    if (length(params.center_of_mass) > 1e-5F ||
        abs(inertia.x.y) + abs(inertia.x.z) + abs(inertia.y.z) > 1e-4F * trace(inertia)) {
      refuse_for_bullet("bodies off their principal axes");
    }
    btRigidBody::btRigidBodyConstructionInfo info(params.mass, nullptr, shapes.get(collider.shape),
                                                  {inertia.x.x, inertia.y.y, inertia.z.z});
    const Quatf& q = params.orientation;
    info.m_startWorldTransform =
        btTransform(btQuaternion(q.x, q.y, q.z, q.w), to_bullet(params.position));
    info.m_friction = std::sqrt(collider.dynamic_friction);  // Bullet multiplies a pair's.
    info.m_restitution = std::sqrt(collider.restitution);
    btRigidBody& body = *bodies_.emplace_back(std::make_unique<btRigidBody>(info));
    body.setLinearVelocity(to_bullet(params.velocity));
    body.setAngularVelocity(to_bullet(params.angular_velocity));
    if (params.type == BodyType::dynamic) body.setActivationState(DISABLE_DEACTIVATION);
    world_.addRigidBody(&body);
  }

  void add_joint(const joints::JointParams& joint) {
    for (int i = 0; i < joint_coordinate_count; ++i) {
      const bool as_in_a_ball = joint.axes[i].high == (i < joint_twist ? 0 : unlimited);
      if (!as_in_a_ball || joint.body_b == world_body) refuse_for_bullet("joints but ball joints");
    }
    btRigidBody& b = *bodies_[joint.body_b];
    const btVector3 on_b = to_bullet(joint.frame_b.position);
    joints_.push_back(
        joint.body_a == world_body
            ? std::make_unique<btPoint2PointConstraint>(b, on_b)
            : std::make_unique<btPoint2PointConstraint>(*bodies_[joint.body_a], b,
                                                        to_bullet(joint.frame_a.position), on_b));
    world_.addConstraint(joints_.back().get(), !joint.collide);
  }

  // The world goes first, while what it points to is still there.
  std::vector<std::unique_ptr<btPoint2PointConstraint>> joints_;
  std::vector<std::unique_ptr<btRigidBody>> bodies_;
  btDefaultCollisionConfiguration configuration_;
  btCollisionDispatcher dispatcher_{&configuration_};
  btDbvtBroadphase broad_phase_;
  btSequentialImpulseConstraintSolver solver_;
  btDiscreteDynamicsWorld world_{&dispatcher_, &broad_phase_, &solver_, &configuration_};
};

class BulletEngine final : public Engine {
 public:
  explicit BulletEngine(const Model& model) : dt_(model.dt), shapes_(model.geometry.view()) {}

  void start(std::span<const Params> episodes) override {
    worlds_.clear();
    for (const Params& params : episodes)
      worlds_.push_back(std::make_unique<BulletWorld>(params, shapes_));
  }
  void step() override {
    for (const auto& world : worlds_) world->step(dt_);
  }
  std::vector<BodyState> bodies(int episode) override { return worlds_[episode]->states(); }

 private:
  double dt_;
  BulletShapes shapes_;
  std::vector<std::unique_ptr<BulletWorld>> worlds_;
};

}  // namespace

std::unique_ptr<Engine> make_bullet_engine(const Model& model) {
  return std::make_unique<BulletEngine>(model);
}

}  // namespace kiln::bench
