#include "simulate/world/immediate.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.h"
#include "simulate/engine/column_state.h"
#include "simulate/engine/contact_graph.h"
#include "simulate/engine/public_state.h"
#include "simulate/geometry/public_values.h"
#include "simulate/systems/joints/model.h"
#include "simulate/systems/plugin/arrays.h"
#include "simulate/world/world_arrays.h"

namespace kiln {
namespace {

/// Tells a caller's joint the caller's time, and starts it only once.
class ConnectedJoint final : public api::Joint {
 public:
  ConnectedJoint(const api::Connection& connection, double time)
      : connection_(connection), time_(time) {}

  void start(const api::JointState& state, std::span<double> memory) const noexcept override {
    if (!connection_.started) connection_.joint->start(timed(state), memory);
  }
  std::size_t rows(const api::JointState& state, std::span<const double> memory,
                   std::span<api::Row, api::max_joint_rows> rows) const noexcept override {
    return connection_.joint->rows(timed(state), memory, rows);
  }
  bool finish(const api::JointState& state, std::span<const double> forces,
              std::span<double> memory) const noexcept override {
    return connection_.joint->finish(timed(state), forces, memory);
  }

 private:
  api::JointState timed(api::JointState state) const {
    state.time = time_;
    return state;
  }

  const api::Connection& connection_;
  double time_;
};

void require_argument(bool holds, std::string_view things, std::size_t index,
                      std::string_view what) {
  if (!holds) throw InputError({}, fmt::format("{}[{}] {}", things, index, what), "");
}

BodyParams given_body(const api::RigidBody& body, std::size_t index) {
  const Posed pose = from_public(body.state.pose);
  const Mat3d inertia = from_public(body.inertia);
  const bool is_dynamic = body.mass != 0;
  require_argument(!is_dynamic || (body.mass > 0 && inertia.x.x > 0 && determinant(inertia) > 0),
                   "bodies", index, "needs a positive mass and inertia, or a mass of 0");
  return {.type = is_dynamic ? BodyType::dynamic : BodyType::kinematic,
          .position = pose.position,
          .orientation = to_float(normalized(pose.orientation)),
          .velocity = single(body.state.velocity),
          .angular_velocity = single(body.state.angular_velocity),
          .mass = static_cast<float>(body.mass),
          .center_of_mass = single(body.center_of_mass),
          .inertia = to_float(inertia)};
}

class ImmediateStep {
  using Arrays = plugin::View;

 public:
  ImmediateStep(std::span<api::RigidBody> bodies, std::span<api::Manifold> manifolds,
                std::span<api::Connection> connections)
      : bodies_(bodies), manifolds_(manifolds), connections_(connections) {}

  void run(const api::SolverOptions& options) {
    describe(options);
    WorldArrays world(model_, {});
    world.start(0, params_);
    world.reserve_contacts(static_cast<std::int32_t>(manifolds_.size()) + 1);
    const Arrays w(world.device().arrays());
    for (std::int32_t i = 0; i < w.sizes.bodies; ++i) {
      w.bodies[i].motion.force = single(bodies_[i].force);
      w.bodies[i].motion.torque = single(bodies_[i].torque);
    }
    for (std::int32_t i = 0; i < std::ssize(manifolds_); ++i) load_manifold(w, i);
    for (std::int32_t i = 0; i < w.joint_count; ++i) load_connection(w, i);
    w.counters[Counter::contact_slots] = static_cast<std::int32_t>(manifolds_.size());
    const Modules& modules = world.modules();
    world.backend().run(WorldArrays::finish_graph, modules.systems(), [&](const Stages& stages) {
      for (const Phase phase : {Phase::constraints, Phase::islands, Phase::prepare, Phase::solve,
                                Phase::publish, Phase::after_solve, Phase::commit}) {
        if (phase != Phase::prepare || !modules.is_adaptive()) modules.run(stages, {phase});
      }
    });
    // A missed tolerance has a negative code. The caller's next manifolds show it.
    const std::int32_t fault = w.envs[0].fault;
    require_argument(fault == no_fault || fault < 0, "bodies", fault,
                     "would have a state that is not finite");
    keep_results(w);
  }

 private:
  template <class Constraint>
  void check_ends(const Constraint& constraint, std::string_view things, std::size_t index) const {
    for (const int body : {constraint.body_a, constraint.body_b}) {
      require_argument(body >= api::no_body && body < std::ssize(bodies_), things, index,
                       "names no body");
    }
  }

  void describe(const api::SolverOptions& options) {
    model_.dt = options.dt;
    const bool is_auto = options.type == api::SolverType::automatic;
    model_.solver = {.type = is_auto ? SolverType::adaptive : SolverType::tgs,
                     .substeps = options.substeps,
                     .least_substeps = options.substeps,
                     .sleep = false};
    model_.joint_constraints = static_cast<std::int32_t>(connections_.size());
    model_.axis_constraints = model_.joint_constraints * joint_coordinate_count;
    model_.body_names.resize(bodies_.size());
    joints::model_of(model_).names.resize(connections_.size());
    model_.pair_filter_count = static_cast<std::int32_t>(connections_.size());
    model_.features = {.reads_impulses = true,
                       .lists_islands = is_auto,
                       .adaptive = is_auto,
                       .has_plugins = true,
                       .host_only = true};
    model_.max_colliders = 2 * static_cast<std::int32_t>(manifolds_.size()) + 1;
    params_.gravity = single(options.gravity);
    for (const api::RigidBody& body : bodies_)
      params_.bodies.push_back(given_body(body, params_.bodies.size()));
    for (std::size_t i = 0; i < manifolds_.size(); ++i) {
      check_ends(manifolds_[i], "manifolds", i);
      require_argument(manifolds_[i].count <= max_manifold_points, "manifolds", i,
                       "has too many points");
    }
    for (std::int32_t i = 0; i < std::ssize(connections_); ++i) {
      const api::Connection& connection = connections_[i];
      check_ends(connection, "connections", i);
      require_argument(connection.joint != nullptr, "connections", i, "has no joint");
      const Range memory{plugin::model_of(model_).memory,
                         static_cast<std::int32_t>(connection.memory.size())};
      plugin::model_of(model_).joints.push_back({i, memory});
      plugin::model_of(model_).memory = memory.end();
      plugin::params_of(params_).joints.push_back(
          std::make_shared<ConnectedJoint>(connection, options.time));
      params_.filtered_pairs.push_back(UINT64_MAX);
      joints::params_of(params_).all.push_back({.body_a = connection.body_a,
                                                .body_b = connection.body_b,
                                                .frame_a = from_public(connection.anchor_a),
                                                .frame_b = from_public(connection.anchor_b),
                                                .by_plugin = true});
    }
  }

  /// A manifold's two colliders are points at the bodies' centres of mass. That of the world stands
  /// at the other body's.
  void load_manifold(const Arrays& w, std::int32_t slot) const {
    const api::Manifold& given = manifolds_[slot];
    ContactEdge& edge =
        w.contact_edges[slot] = {end_of(w, owner_slot(w, 0, given.body_a)),
                                 end_of(w, owner_slot(w, 0, given.body_b)), no_colour, 0};
    if (given.count == 0 || edge.body_a == edge.body_b ||
        !is_writable(max(edge.body_a, edge.body_b)))
      return;
    edge.points = static_cast<std::int16_t>(given.count);
    edge.may_touch = 1;
    if (!w.sizes.features.adaptive) request_colour(w, slot);

    const Vec3d center_a = load_collider(w, given, 2 * slot, edge.body_a, edge.body_b);
    const Vec3d center_b = load_collider(w, given, 2 * slot + 1, edge.body_b, edge.body_a);
    Contact& contact =
        w.contacts[slot] = {.collider_a = 2 * slot,
                            .collider_b = 2 * slot + 1,
                            .next_part = -1,
                            .filter = -1,
                            .flags = Contact::held,
                            .radius_b = w.colliders[2 * slot + 1].outer_radius,
                            .range = unlimited,
                            .orientation_a = w.bodies[slot_of(edge.body_a)].motion.orientation,
                            .orientation_b = w.bodies[slot_of(edge.body_b)].motion.orientation};
    Patch<float>& patch = contact.patch = {.offset = to_float(center_b - center_a),
                                           .count = static_cast<float>(given.count),
                                           .normal = single(api::normalized(given.normal)),
                                           .nearest = unlimited};
    const float share = 1.0F / static_cast<float>(w.settings.substeps);
    contact.impulses.friction = single(given.friction_impulse) * share;
    for (std::size_t i = 0; i < given.count; ++i) {
      const api::Manifold::Point& point = given.points[i];
      patch.points[i] = {to_float(from_public(point.position) - center_b),
                         static_cast<float>(point.separation)};
      patch.nearest = min(patch.nearest, patch.points[i].separation);
      contact.impulses.normal[i] = static_cast<float>(point.impulse) * share;
    }
  }

  /// Returns its centre.
  static Vec3d load_collider(const Arrays& w, const api::Manifold& given, std::int32_t index,
                             BodyEnd end, BodyEnd other) {
    const Body& body = w.bodies[slot_of(end)];
    const bool is_world = slot_of(end) == w.sizes.world_slot();
    const Vec3f local = is_world ? to_float(w.bodies[other].center) : body.local_center;
    const Vec3d center = is_world ? to_double(local) : body.center;
    Collider& collider = w.colliders[index] = {.pose = {local, Quatf::identity()}, .column = -1};
    for (std::size_t i = 0; i < given.count; ++i) {
      collider.outer_radius = max(collider.outer_radius,
                                  length(to_float(from_public(given.points[i].position) - center)));
    }
    w.placed[index].position = center;
    const auto friction = static_cast<float>(given.friction);
    w.collider_frames[index] = {.static_friction = friction,
                                .dynamic_friction = friction,
                                .restitution = static_cast<float>(given.restitution)};
    return center;
  }

  /// Gives each of a result's impulses to the nearest of the manifold's points.
  static void keep_point_impulses(const Arrays& w, const ContactImpulse& result,
                                  api::Manifold& manifold) {
    const Vec3d origin = w.placed[w.contacts[result.contact].collider_b].position;
    for (int i = 0; i < result.count; ++i) {
      const Vec3f lever = result.lever(i);
      const Vec3d place = origin + to_double(result.frame.arm_b + result.frame.tangent_2 * lever.y -
                                             result.frame.tangent_1 * lever.z);
      const auto distance = [&](const api::Manifold::Point& point) {
        return length_squared(from_public(point.position) - place);
      };
      std::ranges::min_element(std::span(manifold.points).first(manifold.count), {}, distance)
          ->impulse += result.points[i].impulse;
    }
  }

  /// What the rows gave the bodies is left at 0, so the first pass applies their impulses.
  void load_connection(const Arrays& w, std::int32_t joint) const {
    const api::Connection& given = connections_[joint];
    w.joint_loads[joint].broken = given.broken ? 1 : 0;
    std::ranges::copy(given.memory,
                      w.plugin_memory.data + plugin::model_of(model_).joints[joint].memory.first);
    for (std::size_t k = 0; k < api::max_joint_rows; ++k) {
      w.plugin_joints[joint].impulses[k] = static_cast<float>(given.row_forces[k]) * w.settings.h;
    }
  }

  void keep_results(const Arrays& w) const {
    for (std::int32_t i = 0; i < w.sizes.bodies; ++i)
      bodies_[i].state = to_public(column_state(w, 0, i));
    for (api::Manifold& manifold : manifolds_) {
      manifold.friction_impulse = {};
      for (api::Manifold::Point& point : manifold.points) point.impulse = 0;
    }
    for (std::int32_t item = 0; item < w.counters[Counter::solved_contacts]; ++item) {
      const ContactImpulse& result = w.contact_impulses[item];
      if (result.contact < 0) continue;
      api::Manifold& manifold = manifolds_[result.contact];
      manifold.friction_impulse = to_public(result.friction_impulse());
      keep_point_impulses(w, result, manifold);
    }
    for (std::int32_t i = 0; i < w.joint_count; ++i) {
      api::Connection& connection = connections_[i];
      const joints::JointLoad& load = w.joint_loads[i];
      connection.started = true;
      connection.broken = load.broken != 0;
      connection.force = to_public(load.force);
      connection.torque = to_public(load.torque);
      std::copy_n(w.plugin_memory.data + plugin::model_of(model_).joints[i].memory.first,
                  connection.memory.size(), connection.memory.begin());
      for (std::size_t k = 0; k < api::max_joint_rows; ++k) {
        connection.row_forces[k] = w.plugin_joints[i].totals[k] / w.settings.dt + 0.0;
      }
    }
  }

  std::span<api::RigidBody> bodies_;
  std::span<api::Manifold> manifolds_;
  std::span<api::Connection> connections_;
  Model model_;
  Params params_;
};

}  // namespace

void solve_immediately(std::span<api::RigidBody> bodies, std::span<api::Manifold> manifolds,
                       std::span<api::Connection> connections, const api::SolverOptions& options) {
  if (!(options.dt > 0 && is_finite(options.dt) && options.substeps >= 1)) {
    throw InputError({}, "dt and substeps must be above 0", "");
  }
  if (!bodies.empty()) ImmediateStep(bodies, manifolds, connections).run(options);
}

}  // namespace kiln
