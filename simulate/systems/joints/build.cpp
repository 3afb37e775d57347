// Each type of joint as limits and drives on the coordinates of JointParams.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "simulate/scene/bodies.h"
#include "simulate/systems/joints/build.h"
#include "simulate/systems/joints/keys.h"

namespace kiln::joints {
namespace {

constexpr JointAxis locked_axis{.low = 0, .high = 0};

/// The column of the body that a copy of the joint holds.
std::int32_t joined_column(Planner& planner, const SampledEntry& joint, int end,
                           const GridCell& cell) {
  const TextsKey key = keys_of<JointKeys>().bodies;
  const std::string& name = joint[key][end];
  if (name == "world") return world_body;
  const std::int32_t column = planner.find_body(name, joint.where(key));
  if (planner.plan.bodies.empty() || column >= planner.plan.bodies.back().columns.end()) {
    return column;
  }
  const BodyPlan& body = *std::ranges::partition_point(
      planner.plan.bodies, [&](const BodyPlan& other) { return other.columns.end() <= column; });
  if (body.grid == GridCell{1, 1, 1}) return column;
  for (int axis = 0; axis < 3; ++axis) {
    if (body.cell[axis] + cell[axis] < body.grid[axis]) continue;
    throw InputError(joint.where(keys_of<JointKeys>().repeat),
                     fmt::format("the joint repeats past the last copy of '{}' along {}",
                                 body.entry->name, "xyz"[axis]),
                     "lower its count");
  }
  return column +
         body.columns.count * (cell[0] + body.grid[0] * (cell[1] + body.grid[1] * cell[2]));
}

/// The shortest-arc rotation between unit vectors; half a turn about `fallback` if they are
/// opposite.
Quatd shortest_arc(const Vec3d& from, const Vec3d& to, const Vec3d& fallback) {
  const Vec3d halfway = from + to;
  if (length(halfway) < 1e-8) return {fallback.x, fallback.y, fallback.z, 0};
  const Vec3d axis = cross(from, halfway);
  return normalized(Quatd{axis.x, axis.y, axis.z, length_squared(halfway) / 2});
}

Quatd read_joint_orientation(const SampledEntry& joint) {
  const auto& keys = keys_of<JointKeys>();
  const Vec3d axis = joint.direction(keys.axis);
  const Quatd onto_axis = shortest_arc({1, 0, 0}, axis, {0, 0, 1});
  if (!joint.has(keys.normal)) return onto_axis;
  const Vec3d third = cross(axis, joint.direction(keys.normal));
  if (length(third) < 1e-6) {
    throw InputError(joint.where(keys.normal), "normal is parallel to axis",
                     "turn it across the axis");
  }
  return shortest_arc(rotate(onto_axis, {0, 1, 0}), normalized(cross(third, axis)), axis) *
         onto_axis;
}

Posed joined_pose(const EpisodeDraft& draft, const SampledEntry& joint, std::int32_t column) {
  if (column == world_body) return Posed::identity();
  const BodyParams& body = draft.episode.params.bodies[column];
  if (body.type != BodyType::absent)
    return {body.position, normalized(to_double(body.orientation))};
  throw InputError(joint.where(),
                   fmt::format("the asset that episode {} drew has no chunk '{}'", draft.number,
                               draft.model.body_names[column]),
                   "join a chunk that every asset has");
}

/// Sets the two frames, and returns the distance between them at step 0.
double place_joint(const EpisodeDraft& draft, const JointPlan& plan, JointParams& params) {
  const auto& keys = keys_of<JointKeys>();
  const SampledEntry joint = draft.sampled(plan);
  const Posed a = joined_pose(draft, joint, params.body_a);
  const Posed b = joined_pose(draft, joint, params.body_b);
  const Posed frames[] = {{plan.shift, Quatd::identity()}, a, b};
  const Posed& frame = frames[joint.option<int>(keys.frame)];

  const bool apart = joint.option<JointWord>(keys.type) == JointWord::distance || params.by_plugin;
  const bool b_is_body = params.body_b != world_body;
  Vec3d first = apart || !b_is_body ? a.position : b.position;
  if (joint.has(keys.anchor)) first = transform(frame, joint[keys.anchor]);
  Vec3d second = apart ? b.position : first;
  if (joint.has(keys.second_anchor)) {
    second = transform(frame, joint[keys.second_anchor]);
  } else if (apart && !b_is_body && joint.has(keys.anchor)) {
    second =
        std::exchange(first, a.position);  // The lone anchor is the world's, as with [world, B].
  }

  const Quatd orientation = frame.orientation * read_joint_orientation(joint);
  params.frame_a = {untransform(a, first), conjugate(a.orientation) * orientation};
  params.frame_b = {untransform(b, second), conjugate(b.orientation) * orientation};
  return length(second - first);
}

float read_bound(const SampledEntry& entry, NumberKey key) {
  return entry.has(key) ? min(entry.single(key), unlimited) : unlimited;
}

void read_axis_limits(const SampledEntry& entry, PairKey key, JointAxis& axis) {
  if (!entry.has(key)) return;
  axis.low = max(static_cast<float>(entry.component(key, 0)), -unlimited);
  axis.high = min(static_cast<float>(entry.component(key, 1)), unlimited);
  if (axis.low <= axis.high) return;
  throw InputError(
      entry.where(key),
      fmt::format("{} is [{:g}, {:g}], in the wrong order", key.key->name, axis.low, axis.high),
      "write the lower one first");
}

Drive read_drive(const SampledEntry& drive) {
  const auto& keys = keys_of<DriveKeys>();
  if (!(drive[keys.stiffness] > 0 || drive[keys.damping] > 0) &&
      (drive[keys.target] != 0 || drive[keys.target_velocity] != 0)) {
    throw InputError(drive.where(), "this drive has a target, but no gain to reach it with",
                     "add 'stiffness' for a position, or 'damping' for a velocity");
  }
  return {.stiffness = drive.single(keys.stiffness),
          .damping = drive.single(keys.damping),
          .target = drive.single(keys.target),
          .target_velocity = drive.single(keys.target_velocity),
          .max_force = read_bound(drive, keys.max_force),
          .acceleration = drive[keys.acceleration]};
}

/// `axis` holds the limits that apply when the entry gives none.
JointAxis read_coordinate(const SampledEntry& entry, const CoordinateKeys& keys,
                          JointAxis axis = {}) {
  read_axis_limits(entry, keys.limits, axis);
  if (entry.has(keys.spring)) {
    axis.limit_stiffness = entry[keys.spring].single(keys_of<SpringKeys>().stiffness);
    axis.limit_damping = entry[keys.spring].single(keys_of<SpringKeys>().damping);
    const bool acts = axis.limit_stiffness > 0 || axis.limit_damping > 0;
    if (acts && axis.low == -unlimited && axis.high == unlimited) axis.low = axis.high = 0;
  }
  if (entry.has(keys.drive)) axis.drive = read_drive(entry[keys.drive]);
  return axis;
}

JointAxis read_distance(const SampledEntry& joint, double at_start) {
  const auto& keys = keys_of<JointKeys>();
  double low = joint.has(keys.length) ? joint[keys.length] : at_start;
  double high = low;
  // A drive alone leaves the distance free for it to set.
  if (joint.has(keys.min) || joint.has(keys.max) ||
      (joint.has(keys.coordinate.drive) && !joint.has(keys.length))) {
    low = joint.has(keys.min) ? joint[keys.min] : 0;
    high = joint.has(keys.max) ? joint[keys.max] : unlimited;
  }
  if (low > high) {
    throw InputError(joint.where(keys.min), fmt::format("min is {:g}, above max, {:g}", low, high),
                     "");
  }
  low -= joint[keys.tolerance];
  high += joint[keys.tolerance];
  return read_coordinate(joint, keys.coordinate,
                         {.low = low > 0 || low == high ? static_cast<float>(low) : -unlimited,
                          .high = min(static_cast<float>(high), unlimited)});
}

JointAxis read_d6_axis(const SampledEntry& entry) {
  const auto& keys = keys_of<AxisKeys>();
  const auto motion =
      entry.has(keys.motion) ? entry.option<AxisMotion>(keys.motion) : AxisMotion::free;
  if (motion == AxisMotion::limited && !entry.has(keys.coordinate.limits)) {
    throw InputError(entry.where(), "a limited axis needs its limits",
                     "write {limits: [low, high]}");
  }
  return read_coordinate(entry, keys.coordinate,
                         motion == AxisMotion::locked ? locked_axis : JointAxis{});
}

void read_axes(const SampledEntry& joint, double distance, JointParams& params) {
  const auto& keys = keys_of<JointKeys>();
  JointAxis* axes = params.axes;
  std::fill(axes, axes + joint_swing, locked_axis);
  if (joint.has(keys.swing_limit)) {
    axes[joint_swing].high = joint.single(keys.swing_limit);
    axes[joint_swing_y] = axes[joint_swing_z] = {};
  }
  switch (joint.option<JointWord>(keys.type)) {
    case JointWord::fixed:
      break;
    case JointWord::ball:
      std::fill(axes + joint_twist, axes + joint_swing, JointAxis{});
      read_axis_limits(joint, keys.twist_limits, axes[joint_twist]);
      break;
    case JointWord::hinge:
      axes[joint_twist] = read_coordinate(joint, keys.coordinate);
      break;
    case JointWord::slider:
      axes[joint_x] = read_coordinate(joint, keys.coordinate);
      break;
    case JointWord::distance:
      std::fill(axes, axes + joint_swing, JointAxis{});
      axes[joint_distance] = read_distance(joint, distance);
      break;
    case JointWord::added:
      std::fill(axes, axes + joint_swing, JointAxis{});
      break;
    case JointWord::d6:
      for (const SectionKey key :
           {keys.x, keys.y, keys.z, keys.twist, keys.swing_y, keys.swing_z}) {
        if (joint.has(key)) *axes = read_d6_axis(joint[key]);
        ++axes;
      }
      break;
  }
}

}  // namespace

void plan_joint(Planner& planner, const Entry& entry) {
  const auto& keys = keys_of<JointKeys>();
  const SampledEntry joint(entry);
  const Copies copies(entry, keys.repeat);
  Planner::check_count(std::ssize(plans_of(planner.plan).all) + copies.count(), entry, "joints");
  for (std::int32_t copy = 0; copy < copies.count(); ++copy) {
    const std::string name = copies.name(entry, copy);
    JointPlan plan{planner.add_instance(entry, "joints." + name)};
    copies.place(copy, plan);
    for (const int end : {0, 1}) plan.bodies[end] = joined_column(planner, joint, end, plan.cell);
    if (plan.bodies[0] == plan.bodies[1]) {
      throw InputError(joint.where(keys.bodies),
                       fmt::format("joint '{}' joins a body to itself", name),
                       "name two different bodies");
    }
    plans_of(planner.plan).all.push_back(plan);
    model_of(planner.model).names.push_back(name);
    ++planner.model.pair_filter_count;
  }
}

/// A drive can close a gap within a step, although its bodies begin that step at rest.
void note_linear_drives(const JointParams& joint, std::vector<BodyParams>& bodies) {
  for (const int coordinate : {joint_x, joint_y, joint_z, joint_distance}) {
    const auto& drive = joint.axes[coordinate].drive;
    for (const std::int32_t end : {joint.body_a, joint.body_b}) {
      if (end == world_body || !(bodies[end].mass > 0 && drive.stiffness + drive.damping > 0))
        continue;
      bodies[end].drive_acceleration += min(drive.max_force, 1e12F) / bodies[end].mass;
    }
  }
}

void build_joint(EpisodeDraft& draft, const JointPlan& plan) {
  const auto& keys = keys_of<JointKeys>();
  const SampledEntry joint = draft.sampled(plan);
  JointParams params{.body_a = plan.bodies[0],
                     .body_b = plan.bodies[1],
                     .break_force = read_bound(joint, keys.break_force),
                     .break_torque = read_bound(joint, keys.break_torque),
                     .collide = joint[keys.collide],
                     .by_plugin = plan.entry->added_type != nullptr};
  read_axes(joint, place_joint(draft, plan, params), params);
  note_linear_drives(params, draft.episode.params.bodies);
  params_of(draft.episode.params).all.push_back(params);
  draft.episode.params.filtered_pairs.push_back(
      params.collide ? UINT64_MAX : column_pair(params.body_a, params.body_b));
}

Range find_joints(Planner& planner, const std::string& name, const Location& where) {
  return plans_of(planner.plan).by_name.find(model_of(planner.model).names, name, where, "joint");
}

}  // namespace kiln::joints
