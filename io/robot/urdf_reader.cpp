#include "io/robot/urdf_reader.h"

#include <fmt/core.h>
#include <tinyxml2.h>

#include <algorithm>
#include <map>

#include "io/robot/urdf_elements.h"
#include "io/robot/urdf_spelling.h"
#include "io/text/xml_document.h"
#include "simulate/schema/scalar_text.h"

namespace kiln {
namespace {

/// The factors grow with the square of a chain's length, and float32 gives out long before this.
constexpr std::size_t most_urdf_links = 1000;

/// The links in the file's order, while the joints tie them together.
class UrdfTree {
 public:
  void add_link(const XmlElement& element, DescribedLink link) {
    if (!by_name_.try_emplace(link.name, links_.size()).second) {
      element.refuse(fmt::format("there are two links called '{}'", link.name), "rename one");
    }
    if (links_.size() == most_urdf_links) {
      element.refuse(fmt::format("the robot has more than {} links", most_urdf_links),
                     "build a rope or a chain from bodies and joints");
    }
    links_.push_back({std::move(link), element.where()});
  }

  void add_joint(const XmlElement& element, DescribedJoint joint, bool mimics) {
    const std::size_t parent = find_link(element.required_child("parent"));
    const std::size_t child = find_link(element.required_child("child"));
    if (!child_of_joint_.try_emplace(joint.name, child).second) {
      element.refuse(fmt::format("there are two joints called '{}'", joint.name), "rename one");
    }
    Node& node = links_[child];
    if (node.has_parent || parent == child) refuse_loop(element.where(), node.link.name);
    node.has_parent = true;
    node.link.joint = std::move(joint);
    if (const XmlElement mimic = element.child("mimic"); mimics && mimic && has_one_axis(node)) {
      node.leader = mimic.text("joint");
      node.link.joint.mimic = {-1, mimic.number("multiplier", 1), mimic.number("offset", 0)};
    }
    links_[parent].children.push_back(child);
  }

  RobotDescription depth_first() {
    RobotDescription robot;
    for (std::size_t index = 0; index < links_.size(); ++index) {
      if (links_[index].has_parent) continue;
      if (!robot.links.empty()) {
        throw InputError(links_[index].where,
                         fmt::format("no joint ties link '{}' to '{}'", links_[index].link.name,
                                     robot.links.front().name),
                         "add a <joint>, or remove the link");
      }
      visit(index, -1, robot);
    }
    for (const Node& node : links_) {
      if (node.place < 0) refuse_loop(node.link.joint.where, node.link.name);
    }
    for (const Node& node : links_) {
      if (!node.leader.empty()) robot.links[node.place].joint.mimic = resolve_mimic(node);
    }
    return robot;
  }

 private:
  struct Node {
    DescribedLink link;
    Location where;
    bool has_parent = false;
    std::vector<std::size_t> children;
    std::string leader;  ///< The joint that its joint mimics.
    std::int32_t place = -1;
  };

  static bool has_one_axis(const Node& node) {
    const JointKind kind = node.link.joint.kind;
    return kind > JointKind::fixed && kind <= JointKind::prismatic;
  }

  [[noreturn]] static void refuse_loop(const Location& where, const std::string& link) {
    throw InputError(where, fmt::format("the joints form a loop through link '{}'", link),
                     "leave one joint out of the URDF, and add it under the scene's 'joints:'");
  }

  static std::size_t find_in(const std::map<std::string, std::size_t>& index,
                             const std::string& name, const Location& where, const char* thing,
                             const std::string& first_remedy = "") {
    if (const auto found = index.find(name); found != index.end()) return found->second;
    std::vector<std::string_view> known;
    known.reserve(index.size());
    for (const auto& entry : index) known.emplace_back(entry.first);
    throw InputError(where, fmt::format("there is no {} '{}'", thing, name),
                     first_remedy + suggest_name(name, known));
  }

  std::size_t find_link(const XmlElement& end) const {
    return find_in(by_name_, end.text("link"), end.where(), "link");
  }

  void visit(std::size_t index, std::int32_t parent, RobotDescription& robot) {
    Node& node = links_[index];
    node.place = static_cast<std::int32_t>(robot.links.size());
    robot.links.push_back(node.link);
    robot.links.back().parent = parent;
    for (const std::size_t child : node.children) visit(child, node.place, robot);
  }

  /// Follows a mimic of a mimic to the joint that leads them.
  Mimic resolve_mimic(const Node& follower) const {
    const DescribedJoint& joint = follower.link.joint;
    const std::string or_free = "add 'mimic: false' to the robot to free its mimic joints, or ";
    Mimic whole;
    const Node* node = &follower;
    for (std::size_t steps = 0; !node->leader.empty(); ++steps) {
      whole.offset += whole.multiplier * node->link.joint.mimic.offset;
      whole.multiplier *= node->link.joint.mimic.multiplier;
      node = &links_[find_in(child_of_joint_, node->leader, node->link.joint.where, "joint",
                             or_free + "correct the <mimic>: ")];
      if (steps < links_.size() && has_one_axis(*node)) continue;
      throw InputError(
          joint.where, fmt::format("joint '{}' has no joint to follow", joint.name),
          or_free + "let the <mimic> lead to a revolute or prismatic joint that mimics none");
    }
    whole.leader = node->place;
    return whole;
  }

  std::vector<Node> links_;
  std::map<std::string, std::size_t> by_name_;
  std::map<std::string, std::size_t> child_of_joint_;
};

/// Files often put the mass of links that are welded together on one of them, and shapes on the
/// others. Weighing those shapes would count them twice.
void leave_welded_links_massless(std::vector<DescribedLink>& links) {
  std::vector<std::size_t> piece(links.size());
  std::vector<bool> is_weighed(links.size());
  for (std::size_t i = 0; i < links.size(); ++i) {
    piece[i] = i > 0 && links[i].joint.kind == JointKind::fixed ? piece[links[i].parent] : i;
    if (links[i].mass.value_or(0) > 0) is_weighed[piece[i]] = true;
  }
  for (std::size_t i = 0; i < links.size(); ++i) {
    if (!links[i].mass && is_weighed[piece[i]]) links[i].mass = 0;
  }
}

}  // namespace

RobotDescription read_urdf(const std::string& text, const std::string& file,
                           const UrdfOptions& options, UrdfWarnings& warnings) {
  if (text.size() > largest_urdf_bytes) {
    throw InputError({file},
                     fmt::format("the URDF is larger than {} MiB", largest_urdf_bytes >> 20),
                     "keep meshes in files of their own");
  }
  // tinyxml2 refuses a declaration that follows a comment, as licence headers make it.
  std::string xml = text;
  if (const std::size_t at = xml.find("<?xml "); at < xml.find("<robot") && at != 0) {
    const std::size_t end = xml.find("?>", at);
    if (end != std::string::npos) xml.replace(at, end + 2 - at, "");
  }
  tinyxml2::XMLDocument document;
  if (!parse_xml(xml, file, document)) {
    throw InputError({file, std::max(document.ErrorLineNum(), 1)}, "this is not well-formed XML",
                     "look for a tag or a quote that is not closed, here or just below");
  }
  const XmlElement robot(document.RootElement(), file);
  if (robot.name() != "robot") {
    robot.refuse(fmt::format("this file begins with <{}>, so it is not a URDF", robot.name()),
                 "kiln reads files that begin with <robot>; convert MJCF or SDF to URDF first");
  }
  robot.refuse_xacro();
  robot.required_child("link");
  check_urdf_spelling(robot, warnings);
  UrdfTree tree;
  for (const XmlElement& link : robot.children("link")) {
    tree.add_link(link, read_urdf_link(link, options, warnings));
  }
  for (const XmlElement& joint : robot.children("joint")) {
    tree.add_joint(joint, read_urdf_joint(joint, options, warnings), options.mimics);
  }
  RobotDescription description = tree.depth_first();
  leave_welded_links_massless(description.links);
  return description;
}

}  // namespace kiln
