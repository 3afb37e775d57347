#include "io/robot/urdf_elements.h"

#include <fmt/core.h>

#include <algorithm>

#include "io/robot/inertia_repair.h"
#include "io/robot/urdf_spelling.h"
#include "simulate/schema/pose_keys.h"
#include "simulate/schema/scalar_text.h"

namespace kiln {
namespace {

/// A repaired inertia within this radius of gyration is the rounding noise of a point mass [m].
constexpr double point_mass_radius = 1e-7;

/// The rotation of URDF 1.1. `from_rpy` is that of the same <origin>.
Quatd read_urdf_quaternion(const XmlElement& origin, const Quatd& from_rpy) {
  const std::vector<double> xyzw = origin.numbers("quat_xyzw");
  const Quatd given = xyzw.size() == 4 ? Quatd{xyzw[0], xyzw[1], xyzw[2], xyzw[3]} : Quatd{};
  if (dot(given, given) < 1e-12) {
    origin.refuse("quat_xyzw is no rotation", "write four numbers; 0 0 0 1 turns nothing");
  }
  const Quatd turn = normalized(given);
  if (origin.has("rpy") && abs(dot(turn, from_rpy)) < 1 - 1e-6) {
    origin.refuse("rpy and quat_xyzw give different rotations", "keep one of them");
  }
  return turn;
}

Posed read_urdf_origin(const XmlElement& owner, const UrdfOptions& options) {
  const XmlElement origin = owner.child("origin");
  Posed pose{origin.vector("xyz", Vec3d{}), from_euler_angles(origin.vector("rpy", Vec3d{}))};
  try {
    if (origin.has("quat_xyzw")) pose.orientation = read_urdf_quaternion(origin, pose.orientation);
  } catch (const InputError&) {
    if (!options.is_stored) throw;
  }
  return pose;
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
std::optional<DescribedShape> read_urdf_shape(const XmlElement& collision,
                                              const UrdfOptions& options) {
  const XmlElement geometry = collision.required_child("geometry");
  const XmlElement shape = geometry.child(nullptr);
  if (!shape) geometry.refuse("this <geometry> is empty", "add a shape, or drop the <collision>");
  DescribedShape part{.pose = read_urdf_origin(collision, options), .where = shape.where()};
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

void read_urdf_inertial(const XmlElement& inertial, const UrdfOptions& options, DescribedLink& link,
                        UrdfWarnings& warnings) {
  const XmlElement mass = inertial.child("mass");
  if (!mass) {
    if (inertial.child("inertia") || inertial.child("origin")) {
      warnings.add(inertial.where(), "link", link.name,
                   "<inertial> has no <mass>, so its centre and inertia are skipped; add "
                   "<mass value=\"...\"/>");
    }
    return;
  }
  link.mass = read_non_negative(mass, "value");
  const Posed frame = read_urdf_origin(inertial, options);
  const XmlElement tensor = inertial.child("inertia");
  if (tensor || inertial.child("origin")) link.center = frame.position;
  if (!tensor || *link.mass == 0) return;
  const auto at = [&](const char* name) { return tensor.number(name, 0); };
  Mat3d inertia{{at("ixx"), at("ixy"), at("ixz")},
                {at("ixy"), at("iyy"), at("iyz")},
                {at("ixz"), at("iyz"), at("izz")}};
  const auto warn = [&](const std::string& fault) {
    warnings.add(tensor.where(), "link", link.name, fault);
  };
  for (const char* moment : {"ixx", "iyy", "izz"}) {
    if (tensor.has(moment)) continue;
    warn(fmt::format("<inertia> has no {0}, which is taken as 0; add {0}=\"...\"", moment));
  }
  if (!is_possible_inertia(inertia)) {
    warn(fmt::format(
        "impossible inertia (a principal moment is negative, or above the sum of the "
        "other two); {} is used",
        options.repairs_from_shapes ? "that of the shapes" : "the nearest possible one"));
    if (options.repairs_from_shapes) return;
    inertia = nearest_possible_inertia(inertia);
    if (trace(inertia) < *link.mass * point_mass_radius * point_mass_radius) inertia = {};
  }
  if (trace(inertia) == 0) {
    if (options.repairs_from_shapes) return;
    warn(
        "a point mass, so a joint that turns nothing else about it cannot move; "
        "'repair_inertia: true' uses the shapes' inertia");
  }
  const Mat3d turn = to_matrix(frame.orientation);
  link.inertia = turn * inertia * transposed(turn);
}

JointKind read_joint_kind(const XmlElement& element) {
  const std::vector<std::string_view> kinds{"fixed",     "revolute", "continuous", "prismatic",
                                            "spherical", "planar",   "floating"};
  const std::string type = element.text("type");
  const auto found = std::ranges::find(kinds, type == "ball" ? "spherical" : type.c_str());
  if (found != kinds.end()) return static_cast<JointKind>(found - kinds.begin());
  element.refuse(fmt::format("'{}' is no type of joint", type), suggest_name(type, kinds));
}

/// Returns what is doubtful about them, if anything. Exporters write zeros for what was never
/// filled in, and some files swap the ends to mean none.
std::string read_urdf_ends(const XmlElement& limit, DescribedJoint& joint) {
  if (!limit.has("lower") && !limit.has("upper")) {
    return "no <limit> with lower and upper, so the motion is unlimited";
  }
  const double low = limit.number("lower", 0);
  const double high = limit.number("upper", 0);
  std::string lacks = limit.has("lower") && limit.has("upper")
                          ? ""
                          : fmt::format("<limit> has no {}, which is taken as 0",
                                        limit.has("lower") ? "upper" : "lower");
  if (low > high || (low == 0 && high == 0)) {
    return fmt::format("{}{}limits from {:g} to {:g} are taken as none", lacks,
                       lacks.empty() ? "" : ", and ", low, high);
  }
  joint.low = low;
  joint.high = high;
  return lacks;
}

void read_urdf_limit(const XmlElement& element, const UrdfOptions& options, DescribedJoint& joint,
                     UrdfWarnings& warnings) {
  const XmlElement limit = element.child("limit");
  if (const double effort = limit.number("effort", 0); effort > 0) joint.max_effort = effort;
  if (const double speed = limit.number("velocity", 0); speed > 0) joint.max_velocity = speed;
  if (joint.kind != JointKind::revolute && joint.kind != JointKind::prismatic) return;
  const std::string doubt = read_urdf_ends(limit, joint);
  const bool is_held_by_leader = options.mimics && element.child("mimic") && !joint.low;
  if (doubt.empty() || is_held_by_leader || options.has_scene_limits(joint.name)) return;
  warnings.add((limit ? limit : element).where(), "joint", joint.name,
               doubt + "; give both ends, there or as the joint's 'limits' in the scene");
}

}  // namespace

DescribedLink read_urdf_link(const XmlElement& element, const UrdfOptions& options,
                             UrdfWarnings& warnings) {
  DescribedLink link{.name = element.text("name")};
  check_urdf_spelling(element, warnings);
  read_urdf_inertial(element.child("inertial"), options, link, warnings);
  for (const XmlElement& collision : element.children("collision")) {
    if (auto part = read_urdf_shape(collision, options)) {
      link.shapes.push_back(std::move(*part));
    } else {
      warnings.add(collision.where(), "link", link.name, "a shape has no volume, and is left out");
    }
  }
  return link;
}

DescribedJoint read_urdf_joint(const XmlElement& element, const UrdfOptions& options,
                               UrdfWarnings& warnings) {
  DescribedJoint joint{.name = element.text("name"),
                       .kind = read_joint_kind(element),
                       .origin = read_urdf_origin(element, options),
                       .where = element.where()};
  check_urdf_spelling(element, warnings);
  if (joint.kind == JointKind::fixed) return joint;
  if (joint.kind != JointKind::spherical && joint.kind != JointKind::floating) {
    const Vec3d axis = element.child("axis").vector("xyz", joint.axis);
    if (length(axis) < 1e-12) element.child("axis").refuse("the axis is zero", "give a direction");
    joint.axis = normalized(axis);
  }
  read_urdf_limit(element, options, joint, warnings);
  joint.damping = read_non_negative(element.child("dynamics"), "damping", 0);
  joint.friction = read_non_negative(element.child("dynamics"), "friction", 0);
  return joint;
}

}  // namespace kiln
