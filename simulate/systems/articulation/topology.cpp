#include <algorithm>
#include <cassert>
#include <set>

#include "simulate/systems/articulation/build.h"
#include "simulate/systems/articulation/joint_axes.h"

namespace kiln::articulation {
namespace {

/// The last axis on the way from the root to a link, or -1.
std::int32_t last_axis_above(const RobotModel& model, std::int32_t link) {
  for (; link >= 0; link = model.links[link].parent) {
    const RobotLink& own = model.links[link];
    if (own.turns.end() > own.slides.first) return own.turns.end() - 1;
  }
  return -1;
}

void add_link_topology(const DescribedLink& described, RobotLayout& layout, RobotModel& model) {
  const bool is_root = described.parent < 0;
  const DescribedJoint& joint = described.joint;
  const auto first = static_cast<std::int32_t>(model.axes.size());
  RobotLink link{.parent = is_root ? -1 : layout.links.first + described.parent,
                 .root = layout.links.first,
                 .origin = {to_float(joint.origin.position), to_float(joint.origin.orientation)},
                 .slides = {first, 0}};
  std::int32_t above = last_axis_above(model, link.parent);
  const JointKind kind = is_root && layout.floats ? JointKind::floating : joint.kind;
  for (const NamedAxis& axis : axes_of_joint(kind, joint.axis)) {
    model.axes.push_back({.direction = to_float(axis.direction),
                          .link = static_cast<std::int32_t>(model.links.size()),
                          .parent = above,
                          .slides = axis.slides});
    above = static_cast<std::int32_t>(model.axes.size()) - 1;
    ++(axis.slides ? link.slides : link.turns).count;
    if (!is_root) layout.joint_names.push_back(joint.name + axis.suffix);
  }
  link.turns.first = link.slides.end();
  assert(link.parent < std::ssize(model.links));
  assert(link.turns.count <= 1 || link.turns.count == 3);
  model.links.push_back(link);
  layout.link_names.push_back(described.name);
}

/// A degree of freedom is numbered where the first of its axes comes.
void add_dofs(const RobotDescription& robot, bool mimics, const RobotLayout& layout,
              RobotModel& model) {
  const std::int32_t first = model.links[layout.links.first].slides.first;
  std::vector<std::int32_t> dof_of_leader(model.axes.size() - first, -1);
  for (std::int32_t index = first; index < std::ssize(model.axes); ++index) {
    RobotAxis& axis = model.axes[index];
    const Mimic& mimic = robot.links[axis.link - layout.links.first].joint.mimic;
    std::int32_t leader = index;
    if (mimics && mimic.leader >= 0) {
      leader = model.links[layout.links.first + mimic.leader].slides.first;
      axis.ratio = static_cast<float>(mimic.multiplier);
      axis.offset = mimic.offset;
      axis.next_mimic = model.axes[leader].next_mimic;
      model.axes[leader].next_mimic = index;
    }
    std::int32_t& dof = dof_of_leader[leader - first];
    if (dof < 0) {
      dof = static_cast<std::int32_t>(model.dofs.size());
      model.dofs.push_back({.axis = leader});
    }
    axis.dof = dof;
  }
}

/// For each degree of freedom, the lower ones that its row of the factor has: those that share a
/// chain with it, and those that elimination fills in.
std::vector<std::set<std::int32_t>> factor_pattern(const RobotModel& model) {
  std::vector<std::set<std::int32_t>> rows(model.dofs.size());
  for (const RobotAxis& axis : model.axes) {
    for (std::int32_t above = axis.parent; above >= 0; above = model.axes[above].parent) {
      const std::int32_t other = model.axes[above].dof;
      if (other != axis.dof) rows[std::max(axis.dof, other)].insert(std::min(axis.dof, other));
    }
  }
  for (auto row = rows.rbegin(); row != rows.rend(); ++row) {
    if (!row->empty()) rows[*row->rbegin()].insert(row->begin(), std::prev(row->end()));
  }
  return rows;
}

}  // namespace

void add_robot_topology(const RobotDescription& robot, bool mimics, RobotLayout& layout,
                        RobotModel& model) {
  layout.links = {static_cast<std::int32_t>(model.links.size()),
                  static_cast<std::int32_t>(robot.links.size())};
  for (const DescribedLink& link : robot.links) add_link_topology(link, layout, model);
  layout.axes = {model.links[layout.links.first].turns.end(),
                 static_cast<std::int32_t>(layout.joint_names.size())};
  const auto first_dof = static_cast<std::int32_t>(model.dofs.size());
  add_dofs(robot, mimics, layout, model);
  const Range dofs{first_dof, static_cast<std::int32_t>(model.dofs.size()) - first_dof};
  model.trees.push_back({layout.links, layout.axes, dofs, layout.floats});
}

void lay_out_robots(RobotModel& model) {
  const std::vector<std::set<std::int32_t>> pattern = factor_pattern(model);
  for (std::int32_t index = 0; index < std::ssize(model.dofs); ++index) {
    RobotDof& dof = model.dofs[index];
    dof.row = static_cast<std::int32_t>(model.columns.size());
    if (!pattern[index].empty()) {
      const RobotDof& parent = model.dofs[*pattern[index].rbegin()];
      dof.depth = parent.depth + 1;
      for (std::int32_t i = 0; i < dof.depth; ++i) {
        model.columns.push_back(std::int32_t{model.columns[parent.row + i]});
      }
    }
    model.columns.push_back(index);
  }
  RobotSizes& sizes = model.sizes;
  for (RobotLink& link : model.links) {
    if (link.parent >= 0) link.last_dof = model.links[link.parent].last_dof;
    for (std::int32_t axis = link.slides.first; axis < link.turns.end(); ++axis) {
      link.last_dof = std::max(link.last_dof, model.axes[axis].dof);
    }
    link.basis = sizes.bases;
    if (link.last_dof >= 0) sizes.bases += model.dofs[link.last_dof].depth + 1;
  }
  sizes.trees = static_cast<std::int32_t>(model.trees.size());
  sizes.links = static_cast<std::int32_t>(model.links.size());
  sizes.axes = static_cast<std::int32_t>(model.axes.size());
  sizes.dofs = static_cast<std::int32_t>(model.dofs.size());
  sizes.entries = static_cast<std::int32_t>(model.columns.size());
}

}  // namespace kiln::articulation
