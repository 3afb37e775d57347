#include "io/urdf/urdf_elements.h"

#include <fmt/core.h>

#include <algorithm>

#include "simulate/scene/pose_keys.h"
#include "simulate/scene/scalar_text.h"

namespace kiln {
namespace {

std::string located_warning(const XmlElement& element, const std::string& text) {
  return fmt::format("{}:{}: {}", element.where().file, element.where().line, text);
}

Posed read_urdf_origin(const XmlElement& owner) {
  const XmlElement origin = owner.child("origin");
  return {origin.vector("xyz", Vec3d{}), from_euler_angles(origin.vector("rpy", Vec3d{}))};
}

double read_non_negative(const XmlElement& element, const char* attribute,
                         std::optional<double> otherwise = {}) {
  const double number = element.number(attribute, otherwise);
  if (number >= 0) return number;
  element.refuse(fmt::format("the {} of <{}> is {:g}", attribute, element.name(), number),
                 "write a number that is not negative");
}

Vec3d read_mesh_scale(const XmlElement& mesh) {
  const bool is_one = mesh.has("scale") && mesh.numbers("scale").size() == 1;
  const Vec3d scale =
      is_one ? Vec3d{1, 1, 1} * mesh.number("scale") : mesh.vector("scale", Vec3d{1, 1, 1});
  if (min_component(abs(scale)) < 1e-9 || max_component(abs(scale)) > 1e6) {
    mesh.refuse("the mesh's scale is zero or out of range", "0.001 turns millimetres into metres");
  }
  return scale;
}

/// Returns nothing for a shape of no size, which files use as a placeholder.
std::optional<DescribedShape> read_urdf_shape(const XmlElement& collision) {
  const XmlElement geometry = collision.required_child("geometry");
  const XmlElement shape = geometry.child(nullptr);
  if (!shape) geometry.refuse("this <geometry> is empty", "add a shape, or drop the <collision>");
  DescribedShape part{.pose = read_urdf_origin(collision), .where = shape.where()};
  const auto size = [&](const char* attribute) {
    return static_cast<float>(read_non_negative(shape, attribute));
  };
  if (shape.name() == "mesh") {
    part.mesh = shape.text("filename");
    part.shape = {ShapeType::hull, -1, to_float(read_mesh_scale(shape))};
    return part;
  }
  if (shape.name() == "box") {
    part.shape = {ShapeType::box, -1, to_float(shape.vector("size") * 0.5)};
    if (min_component(part.shape.size) < 0) shape.refuse("the box's size is negative", "");
  } else if (shape.name() == "sphere") {
    part.shape = {ShapeType::sphere, -1, {}, size("radius")};
  } else if (shape.name() == "cylinder") {
    part.shape = {ShapeType::cylinder, -1, {size("radius"), size("radius"), size("length") / 2}};
  } else if (shape.name() == "capsule") {
    part.shape = {ShapeType::capsule, -1, {0, 0, size("length") / 2}, size("radius")};
  } else {
    shape.refuse(fmt::format("<{}> is no shape", shape.name()),
                 suggest_name(shape.name(), {"box", "sphere", "cylinder", "capsule", "mesh"}));
  }
  if (max_component(part.shape.size) + part.shape.margin > 1e6F) {
    shape.refuse("this shape is over 1,000 km long", "lengths are in metres");
  }
  if (min_component(part.shape.size) + part.shape.margin < 1e-9F) return std::nullopt;
  return part;
}

/// A real body has no negative second moment, so no principal moment passes the other two together.
/// The slack forgives the rounding of a thin plate's figures.
bool is_possible_inertia(const Mat3d& inertia) {
  if (!(trace(inertia) > 0)) return inertia.x == Vec3d{} && inertia.y == Vec3d{};
  const Mat3d m = Mat3d::identity() * 0.501 - inertia * (1 / trace(inertia));
  const Mat3d own = inertia * (1 / trace(inertia)) + Mat3d::identity() * 1e-6;
  const auto is_positive = [](const Mat3d& a) {
    return a.x.x > 0 && a.x.x * a.y.y > a.x.y * a.x.y && determinant(a) > 0;
  };
  return is_positive(m) && is_positive(own);
}

void read_urdf_inertial(const XmlElement& inertial, bool repairs, DescribedLink& link,
                        std::vector<std::string>& warnings) {
  const XmlElement mass = inertial.child("mass");
  if (!mass) return;
  link.mass = read_non_negative(mass, "value");
  const Posed frame = read_urdf_origin(inertial);
  const XmlElement tensor = inertial.child("inertia");
  if (tensor || inertial.child("origin")) link.center = frame.position;
  if (!tensor || *link.mass == 0) return;
  const auto at = [&](const char* name) { return tensor.number(name, 0); };
  const Mat3d inertia{{at("ixx"), at("ixy"), at("ixz")},
                      {at("ixy"), at("iyy"), at("iyz")},
                      {at("ixz"), at("iyz"), at("izz")}};
  if (inertia.x == Vec3d{} && inertia.y == Vec3d{} && inertia.z == Vec3d{}) {
    if (repairs) return;
    warnings.push_back(located_warning(
        tensor, fmt::format("link '{}' is a point mass, so a joint that turns nothing else about "
                            "it cannot move; 'repair_inertia: true' uses its shapes' inertia",
                            link.name)));
  }
  if (is_possible_inertia(inertia) && inertia.z.z >= 0) {
    const Mat3d turn = to_matrix(frame.orientation);
    link.inertia = turn * inertia * transposed(turn);
    return;
  }
  const std::string cause = fmt::format(
      "link '{}' has an impossible inertia: a principal moment is negative, or above the sum of "
      "the other two",
      link.name);
  if (!repairs) {
    tensor.refuse(cause,
                  "correct it, or add 'repair_inertia: true' to the robot to use its shapes' own");
  }
  warnings.push_back(located_warning(tensor, cause + "; that of its shapes is used"));
}

JointKind read_joint_kind(const XmlElement& element) {
  const std::vector<std::string_view> kinds{"fixed",     "revolute", "continuous", "prismatic",
                                            "spherical", "planar",   "floating"};
  const std::string type = element.text("type");
  const auto found = std::ranges::find(kinds, type == "ball" ? "spherical" : type.c_str());
  if (found != kinds.end()) return static_cast<JointKind>(found - kinds.begin());
  element.refuse(fmt::format("'{}' is no type of joint", type), suggest_name(type, kinds));
}

/// Exporters write zeros for what was never filled in, and some files swap the ends to mean none.
void read_urdf_limit(const XmlElement& limit, DescribedJoint& joint,
                     std::vector<std::string>& warnings) {
  if (const double effort = limit.number("effort", 0); effort > 0) joint.max_effort = effort;
  const bool has_ends = joint.kind == JointKind::revolute || joint.kind == JointKind::prismatic;
  if (!has_ends || (!limit.has("lower") && !limit.has("upper"))) return;
  const double low = limit.number("lower", 0);
  const double high = limit.number("upper", 0);
  if (low > high || (low == 0 && high == 0)) {
    warnings.push_back(located_warning(
        limit, fmt::format("joint '{}' has limits from {:g} to {:g}, which are taken as none",
                           joint.name, low, high)));
    return;
  }
  joint.low = low;
  joint.high = high;
}

}  // namespace

DescribedLink read_urdf_link(const XmlElement& element, bool repairs_inertia,
                             std::vector<std::string>& warnings) {
  DescribedLink link{.name = element.text("name")};
  read_urdf_inertial(element.child("inertial"), repairs_inertia, link, warnings);
  for (const XmlElement& collision : element.children("collision")) {
    if (auto part = read_urdf_shape(collision)) {
      link.shapes.push_back(std::move(*part));
    } else {
      warnings.push_back(located_warning(collision, "this shape has no volume, and is left out"));
    }
  }
  return link;
}

DescribedJoint read_urdf_joint(const XmlElement& element, std::vector<std::string>& warnings) {
  DescribedJoint joint{.name = element.text("name"),
                       .kind = read_joint_kind(element),
                       .origin = read_urdf_origin(element),
                       .where = element.where()};
  if (joint.kind == JointKind::fixed) return joint;
  if (joint.kind != JointKind::spherical && joint.kind != JointKind::floating) {
    const Vec3d axis = element.child("axis").vector("xyz", joint.axis);
    if (length(axis) < 1e-12) element.child("axis").refuse("the axis is zero", "give a direction");
    joint.axis = normalized(axis);
  }
  read_urdf_limit(element.child("limit"), joint, warnings);
  joint.damping = read_non_negative(element.child("dynamics"), "damping", 0);
  joint.friction = read_non_negative(element.child("dynamics"), "friction", 0);
  return joint;
}

}  // namespace kiln
