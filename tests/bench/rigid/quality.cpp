#include "tests/bench/rigid/quality.h"

#include <algorithm>
#include <cmath>

#include "simulate/geometry/queries.h"
#include "simulate/systems/joints/model.h"

namespace kiln::bench {
namespace {

constexpr double millimetres = 1000;

/// A stack has fallen once its top is this far from where it began [m].
constexpr double fallen_distance = 0.5;

struct PlacedCollider {
  const ColliderParams* params;
  Posed pose;
  Boundsd bounds;
};

Vec3d joint_anchor(const std::vector<BodyState>& bodies, std::int32_t body, const Posed& frame) {
  return body == world_body ? frame.position : transform(bodies[body].pose, frame.position);
}

double joint_separation(const joints::JointParams& joint, const std::vector<BodyState>& bodies) {
  return length(joint_anchor(bodies, joint.body_a, joint.frame_a) -
                joint_anchor(bodies, joint.body_b, joint.frame_b));
}

double overlap_depth(const GeometryView& view, const PlacedCollider& a, const PlacedCollider& b) {
  if (!is_convex(b.params->shape))
    return is_convex(a.params->shape) ? overlap_depth(view, b, a) : 0;
  const Posed pose = inverse(a.pose) * b.pose;
  Distance found{};
  const bool touch = distance(view, a.params->shape, b.params->shape,
                              {to_float(pose.position), to_float(pose.orientation)}, 0, found);
  return touch ? -found.separation : 0;
}

}  // namespace

void Quality::Tally::add(double value) {
  largest = std::max(largest, value);
  sum += value;
  ++count;
}

int Quality::top_body(const Params& params) {
  const auto height = [](const BodyParams& body) {
    return body.type == BodyType::dynamic ? body.position.z : -HUGE_VAL;
  };
  const auto top = std::ranges::max_element(params.bodies, {}, height);
  const bool is_upright = top != params.bodies.end() && top->orientation.w == 1;
  if (!is_upright || std::ranges::count(params.bodies, height(*top), height) > 1) return -1;
  return static_cast<int>(top - params.bodies.begin());
}

bool Quality::watches_steps(const Params& params) const {
  return !joints::model_of(model_).names.empty() || top_body(params) >= 0;
}

void Quality::observe_step(const Params& params, const std::vector<BodyState>& bodies,
                           double time) {
  for (const joints::JointParams& joint : joints::params_of(params).all)
    separation_.add(joint_separation(joint, bodies));
  const int top = top_body(params);
  if (top < 0 || fall_time_ > 0) return;
  if (length(bodies[top].pose.position - params.bodies[top].position) > fallen_distance)
    fall_time_ = time;
}

void Quality::observe_end(const Params& params, const std::vector<BodyState>& bodies) {
  const auto east = std::ranges::find(model_.body_names, "east") - model_.body_names.begin();
  const bool has_walls = east < std::ssize(bodies);
  const double inside = has_walls ? params.bodies[east].position.x - 0.5 : 0;
  if (has_walls) escaped_ = std::max(escaped_, 0.0);
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const BodyParams& body = params.bodies[i];
    if (body.type != BodyType::dynamic) continue;
    const Vec3d spin = unrotate(bodies[i].pose.orientation, bodies[i].angular_velocity);
    const Vec3d place = bodies[i].pose.position;
    energy_ += (body.mass * length_squared(bodies[i].velocity) +
                dot(spin, to_double(body.inertia) * spin)) /
               2;
    mass_ += body.mass;
    height_.add(place.z);
    if (has_walls && (place.z <= 0 || abs(place.x) > inside || abs(place.y) > inside)) ++escaped_;
  }
  for (const joints::JointParams& joint : joints::params_of(params).all)
    last_separation_.add(joint_separation(joint, bodies));
  if (const int top = top_body(params); top >= 0) {
    top_moves_.push_back(bodies[top].pose.position - params.bodies[top].position);
  }
  if (joints::params_of(params).all.empty()) observe_penetration(params, bodies);
}

void Quality::observe_penetration(const Params& params, const std::vector<BodyState>& bodies) {
  const GeometryView view = model_.geometry.view();
  std::vector<PlacedCollider> placed;
  for (const ColliderParams& collider : params.colliders) {
    const Posed pose = bodies[collider.body].pose * Posed{to_double(collider.pose.position),
                                                          to_double(collider.pose.orientation)};
    const Boundsf box = shape_bounds(view, collider.shape, to_float(pose.orientation));
    placed.push_back({&collider,
                      pose,
                      {to_double(box.low) + pose.position, to_double(box.high) + pose.position}});
  }
  std::ranges::sort(placed, {},
                    [](const PlacedCollider& c) { return std::pair(c.bounds.low.x, c.params); });
  const auto moves = [&](const PlacedCollider& c) {
    return params.bodies[c.params->body].mass > 0;
  };
  for (auto a = placed.begin(); a != placed.end(); ++a) {
    for (auto b = a + 1; b != placed.end() && b->bounds.low.x <= a->bounds.high.x; ++b) {
      if (!overlaps(a->bounds, b->bounds) || a->params->body == b->params->body) continue;
      const double depth = moves(*a) || moves(*b) ? overlap_depth(view, *a, *b) : 0;
      if (depth > 0) penetration_.add(depth);
    }
  }
}

std::vector<Figure> Quality::figures() const {
  if (!joints::model_of(model_).names.empty()) {
    return {{"joint separation, run max, mm", separation_.largest * millimetres},
            {"joint separation, run mean, mm", separation_.mean() * millimetres},
            {"joint separation, last max, mm", last_separation_.largest * millimetres}};
  }
  std::vector<Figure> result{{"max penetration, mm", penetration_.largest * millimetres},
                             {"mean penetration, mm", penetration_.mean() * millimetres},
                             {"kinetic energy, J/kg", energy_ / mass_},
                             {"mean body height, m", height_.mean()}};
  if (escaped_ >= 0) result.push_back({"escaped", escaped_});
  if (top_moves_.size() == 1) {
    const Vec3d move = top_moves_.front() * millimetres;
    result.insert(result.end(), {{"top body moves, mm", length(move)},
                                 {"top body sinks, mm", -move.z},
                                 {"top body drifts, mm", std::hypot(move.x, move.y)},
                                 {"falls at, s (0: stands)", fall_time_}});
  }
  return result;
}

}  // namespace kiln::bench
