// Links that are welded together count as one. They pass through their neighbours, and through
// whatever they overlap in the rest pose, since that overlap comes from coarse shapes.
#include "simulate/engine/keyframes.h"
#include "simulate/geometry/queries.h"
#include "simulate/systems/articulation/build.h"

namespace kiln::articulation {
namespace {

/// Shapes that only touch, such as closed fingers, still collide [m].
constexpr float rest_overlap = 1e-4F;

/// The first link of what moves as one piece, and of the piece that carries it.
struct Weld {
  std::int32_t own = 0;
  std::int32_t parent = -1;
};

/// A piece with no shapes, such as the middle of a gimbal, does not come between its neighbours.
std::vector<Weld> find_welds(const std::vector<DescribedLink>& links) {
  std::vector<Weld> welds(links.size());
  std::vector<bool> is_solid(links.size());
  for (std::int32_t link = 0; link < std::ssize(links); ++link) {
    const bool welded = link > 0 && links[link].joint.kind == JointKind::fixed;
    welds[link].own = welded ? welds[links[link].parent].own : link;
    if (!links[link].shapes.empty()) is_solid[welds[link].own] = true;
  }
  for (std::int32_t link = 1; link < std::ssize(links); ++link) {
    const Weld& above = welds[links[link].parent];
    const bool skips = above.own == welds[link].own || !is_solid[above.own];
    welds[link].parent = skips ? above.parent : above.own;
  }
  return welds;
}

struct RestingShape {
  std::int32_t link;
  Shape shape;
  Posed pose;
};

std::vector<RestingShape> resting_shapes(const Planner& planner, const RobotDescription& robot) {
  std::vector<Posed> poses;
  std::vector<RestingShape> shapes;
  for (const DescribedLink& link : robot.links) {
    const DescribedJoint& joint = link.joint;
    const Vec3d moved = joint.axis * clamp(0.0, joint.low.value_or(0), joint.high.value_or(0));
    const Posed motion = joint.kind == JointKind::prismatic
                             ? Posed{moved, Quatd::identity()}
                             : Posed{{}, from_rotation_vector(moved)};
    const auto index = static_cast<std::int32_t>(poses.size());
    poses.push_back(index == 0 ? Posed::identity() : poses[link.parent] * joint.origin * motion);
    for (const DescribedShape& part : link.shapes) {
      RestingShape resting{index, part.shape, poses.back() * part.pose};
      if (part.asset < 0) {
        shapes.push_back(resting);
        continue;
      }
      for (const std::int32_t hull : planner.plan.assets[part.asset].pieces.front().hulls) {
        resting.shape.geometry = hull;
        shapes.push_back(resting);
      }
    }
  }
  return shapes;
}

bool overlap_at_rest(const GeometryView& view, const RestingShape& a, const RestingShape& b) {
  const Posed pose = inverse(a.pose) * b.pose;
  Distance found{};
  return distance(view, a.shape, b.shape, {to_float(pose.position), to_float(pose.orientation)}, 0,
                  found) &&
         found.separation < -rest_overlap;
}

}  // namespace

std::vector<std::uint8_t> ignored_link_pairs(const Planner& planner,
                                             const RobotDescription& robot) {
  const std::size_t count = robot.links.size();
  const std::vector<Weld> welds = find_welds(robot.links);
  std::vector<std::uint8_t> ignored;
  for (const Weld& a : welds) {
    for (const Weld& b : welds) {
      ignored.push_back(a.own == b.own || a.own == b.parent || a.parent == b.own ? 1 : 0);
    }
  }
  const std::vector<RestingShape> shapes = resting_shapes(planner, robot);
  for (const RestingShape& a : shapes) {
    for (const RestingShape& b : shapes) {
      std::uint8_t& pair = ignored[a.link * count + b.link];
      if (a.link < b.link && pair == 0 && overlap_at_rest(planner.model.geometry.view(), a, b)) {
        pair = ignored[b.link * count + a.link] = 1;
      }
    }
  }
  return ignored;
}

}  // namespace kiln::articulation
