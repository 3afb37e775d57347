// Each function is held to the shape's surface mesh, within what a mesh can show. Where the plug-in
// gives contacts, its queries are held to those as well, ten times more tightly.
#include "simulate/geometry/custom_shape_check.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>

#include "cook/adjacency.h"
#include "cook/mass.h"
#include "core/random.h"
#include "simulate/geometry/contact.h"
#include "simulate/geometry/custom_partner.h"
#include "simulate/geometry/queries.h"

namespace kiln {
namespace {

constexpr int geometry_trials = 2000;
/// Shares of the bounds' diagonal.
constexpr double surface_tolerance = 0.01;
constexpr double exact_tolerance = 0.001;
constexpr double mass_tolerance = 0.05;

std::string point_text(const Vec3d& p) {
  return fmt::format("({:.4g}, {:.4g}, {:.4g})", p.x, p.y, p.z);
}

class Findings {
 public:
  void add(const std::string& function, const std::string& text) {
    first_.try_emplace(function, text);
  }

  std::vector<std::string> sentences() const {
    std::vector<std::string> all;
    all.reserve(first_.size());
    for (const auto& [function, text] : first_)
      all.push_back(fmt::format("{}: {}", function, text));
    return all;
  }

 private:
  std::map<std::string, std::string> first_;
};

void check_mass_against(const ShapeMass& given, const MassProperties& found, double size,
                        Findings& findings) {
  const Mat3d off = given.inertia - found.inertia;
  if (!(abs(given.volume - found.volume) <= mass_tolerance * given.volume)) {
    findings.add("mass", fmt::format("the volume is {:.4g}, and the surface encloses {:.4g}",
                                     given.volume, found.volume));
  } else if (!(length(given.center - found.center) <= surface_tolerance * size)) {
    findings.add("mass", fmt::format("the centre is {}, and the surface's is {}",
                                     point_text(given.center), point_text(found.center)));
  } else if (!(length(off.x) + length(off.y) + length(off.z) <=
               mass_tolerance * trace(found.inertia))) {
    const auto moments = [](const Mat3d& m) { return point_text({m.x.x, m.y.y, m.z.z}); };
    findings.add("mass", fmt::format("the inertia has the moments {}, and the surface's has {}",
                                     moments(given.inertia), moments(found.inertia)));
  }
}

void check_support(const CustomShape& shape, Findings& findings) {
  const Meshd hull = support_hull(*shape.convex, fine_support_cells);
  const double size = length(bounds_of(hull).size());
  check_mass_against(shape.mass, mass_properties(hull), size, findings);
  for (const Vec3d& d : spread_directions(fine_support_cells / 2)) {
    const Vec3d point = from_public(shape.convex->support(to_public(d)));
    for (const Vec3d& other : hull.vertices) {
      if (dot(other - point, d) <= 1e-6 * size) continue;
      findings.add("support", fmt::format("along {} it gives {}, but {} lies farther",
                                          point_text(d), point_text(point), point_text(other)));
      return;
    }
  }
}

class GeometryCheck {
 public:
  GeometryCheck(const CustomShape& shape, Findings& findings)
      : shape_(shape),
        code_(*shape.general),
        findings_(findings),
        mesh_{ShapeType::mesh, store_.add_mesh(shape.surface), {1, 1, 1}},
        view_(store_.view()),
        box_{to_double(bounds_of(shape.surface).low), to_double(bounds_of(shape.surface).high)},
        size_(length(box_.size())) {}

  void run() {
    const auto& triangles = shape_.surface.triangles;
    const MassProperties enclosed = mass_properties(shape_.surface);
    if (!find_edge_faults(triangles, edge_rings(triangles)).balanced || !(enclosed.volume > 0)) {
      findings_.add("surface", "it is not closed, or its triangles face inwards");
      return;
    }
    check_mass_against(shape_.mass, enclosed, size_, findings_);
    check_bounds();
    for (int trial = 0; trial < geometry_trials; ++trial) {
      const Shape probe = random_probe(trial % 2 == 0);
      const Posed pose{random_point(), random_turn()};
      const Vec3d path = random_point() - pose.position;
      check_contacts(probe, pose);
      check_overlap(probe, pose);
      check_cast("sweep", probe, pose, path);
      check_cast("raycast", {}, pose, path);
      check_plane(pose.orientation);
    }
  }

 private:
  Vec3d random_vector() {
    return {random_.uniform(-1, 1), random_.uniform(-1, 1), random_.uniform(-1, 1)};
  }
  Vec3d random_point() {
    return box_.center() + scaled(random_vector(), inflated(box_, 0.1 * size_).size() / 2);
  }
  Quatd random_turn() {
    const Vec3d v = random_vector();
    return normalized(Quatd{v.x, v.y, v.z, random_.uniform(-1, 1)});
  }
  Shape random_probe(bool is_ball) {
    const Vec3f half = to_float((random_vector() * 0.03 + Vec3d{0.05, 0.05, 0.05}) * size_);
    return is_ball ? Shape{.margin = half.x} : Shape{.type = ShapeType::box, .size = half};
  }

  static std::string probe_text(const Shape& probe, const Vec3d& at) {
    if (probe.type == ShapeType::box) return "a box at " + point_text(at);
    if (probe.margin == 0) return "a point at " + point_text(at);
    return fmt::format("a sphere of radius {:.4g} at {}", probe.margin, point_text(at));
  }
  static Posef single_pose(const Posed& pose) {
    return {to_float(pose.position), to_float(pose.orientation)};
  }

  /// The first triangle on a way out of a solid faces along it.
  bool is_inside(const Vec3d& point) const {
    const Vec3f way = to_float(Vec3d{0.53, 0.71, 0.46} * (4 * size_));
    Hit hit{};
    if (!raycast(view_, mesh_, to_float(point), way, hit)) return false;
    const auto corner = [&](int k) {
      return shape_.surface.vertices[shape_.surface.triangles[hit.triangle][k]];
    };
    return dot(cross(corner(1) - corner(0), corner(2) - corner(0)), way) > 0;
  }

  /// The distance from the triangles. Where it is negative, only its sign and least size hold.
  Distance surface_gap(const Shape& probe, const Posed& pose) const {
    Distance gap{};
    // A point has no thickness for the search to take its tolerances from.
    const auto pad = static_cast<float>(1e-4 * size_);
    Shape padded = probe;
    padded.margin += pad;
    distance(view_, mesh_, padded, single_pose(pose), static_cast<float>(4 * size_), gap);
    gap.separation += pad;
    if (is_inside(pose.position)) gap.separation = -abs(gap.separation);
    return gap;
  }

  /// The plug-in's deepest contact, or a far one if it has none.
  std::optional<api::ContactPoint> own_contact(const Shape& probe, const Posed& pose) const {
    std::vector<api::ContactPoint> points{{.separation = 4 * size_}};
    if (code_.contacts(PlacedPartner(view_, probe, pose).partner(), 2 * size_, points) ==
        api::Answer::unknown) {
      return std::nullopt;
    }
    return std::ranges::min(points, {}, &api::ContactPoint::separation);
  }

  /// Whether the probe is surely clear (1), surely overlaps (-1), or is too near to tell (0).
  int side_of(const Shape& probe, const Posed& pose) const {
    const auto side = [](double gap, double tolerance) {
      return int{gap > tolerance} - int{gap < -tolerance};
    };
    const int by_surface = side(surface_gap(probe, pose).separation, surface_tolerance * size_);
    if (by_surface != 0) return by_surface;
    const auto own = own_contact(probe, pose);
    return own ? side(own->separation, exact_tolerance * size_) : 0;
  }

  void check_bounds() {
    const api::Bounds given = code_.bounds();
    const Boundsd box{from_public(given.low), from_public(given.high)};
    if (contains(inflated(box, 1e-6 * size_), box_)) return;
    findings_.add("bounds", fmt::format("they run from {} to {}, and the surface from {} to {}",
                                        point_text(box.low), point_text(box.high),
                                        point_text(box_.low), point_text(box_.high)));
  }

  void check_contacts(const Shape& probe, const Posed& pose) {
    const auto own = own_contact(probe, pose);
    if (!own) return;
    const double tolerance = surface_tolerance * size_;
    const double gap = surface_gap(probe, pose).separation;
    const std::string where = probe_text(probe, pose.position);
    if (!(gap > 0 ? abs(own->separation - gap) <= tolerance : own->separation <= tolerance)) {
      findings_.add("contacts",
                    fmt::format("{} has a separation of {:.4g}, and {:.4g} from the surface", where,
                                own->separation, gap));
      return;
    }
    if (gap <= 0) return;
    const Vec3d normal = from_public(own->normal);
    const Vec3d foot = from_public(own->position) - normal * own->separation;
    const Vec3d nearest = from_public(PlacedPartner(view_, probe, pose).support(-own->normal));
    if (!(abs(length(normal) - 1) < 1e-6 &&
          abs(dot(nearest - from_public(own->position), normal)) <= exact_tolerance * size_ &&
          is_on_surface(foot))) {
      findings_.add("contacts", fmt::format("for {}, the unit normal does not lead from the "
                                            "surface to the partner's nearest point",
                                            where));
    }
  }

  void check_plane(const Quatd& turn) {
    const Vec3d up = rotate(turn, {0, 0, 1});
    const auto own = own_contact({ShapeType::plane}, {box_.center() - up * (size_ / 2), turn});
    double gap = size_;
    for (const Vec3f& vertex : shape_.surface.vertices)
      gap = min(gap, dot(to_double(vertex) - box_.center(), up) + size_ / 2);
    if (!own || (abs(own->separation - gap) <= surface_tolerance * size_ &&
                 dot(from_public(own->normal), up) < -0.999))
      return;
    findings_.add("contacts", fmt::format("a plane that faces {} gets the normal {} and a "
                                          "separation of {:.4g}, and is {:.4g} from the surface",
                                          point_text(up), point_text(from_public(own->normal)),
                                          own->separation, gap));
  }

  void check_overlap(const Shape& probe, const Posed& pose) {
    const api::Answer answer = code_.overlap(PlacedPartner(view_, probe, pose).partner());
    if (answer == api::Answer::unknown ||
        side_of(probe, pose) != (answer == api::Answer::yes ? 1 : -1))
      return;
    findings_.add("overlap",
                  fmt::format("it answers {} for {}", answer == api::Answer::yes ? "yes" : "no",
                              probe_text(probe, pose.position)));
  }

  bool is_on_surface(const Vec3d& point) const {
    return abs(surface_gap({}, {point, Quatd::identity()}).separation) <= surface_tolerance * size_;
  }

  /// A probe with no size is a ray.
  void check_cast(const std::string& function, const Shape& probe, const Posed& start,
                  const Vec3d& path) {
    api::Hit hit;
    const api::Answer answer =
        function == "raycast"
            ? code_.raycast(to_public(start.position), to_public(path), hit)
            : code_.sweep(PlacedPartner(view_, probe, start).partner(), to_public(path), hit);
    if (answer == api::Answer::unknown) return;
    const bool hits = answer == api::Answer::yes;
    const auto at = [&](double fraction) {
      return Posed{start.position + path * fraction, start.orientation};
    };
    const auto refuse = [&](const std::string& what) {
      findings_.add(function,
                    fmt::format("{} that moves by {} {}", probe_text(probe, start.position),
                                point_text(path), what));
    };
    if (hits &&
        !(hit.fraction >= 0 && hit.fraction <= 1 && side_of(probe, at(hit.fraction)) <= 0)) {
      return refuse(fmt::format("hits at {:.4g} of its path, where it is clear", hit.fraction));
    }
    if (hits && hit.fraction == 0) return;
    constexpr int samples = 8;
    for (int i = 0; i <= samples; ++i) {
      const double fraction = (hits ? hit.fraction : 1) * i / samples;
      if (side_of(probe, at(fraction)) < 0)
        return refuse(fmt::format("is inside at {:.4g} of its path, before any hit", fraction));
    }
    if (hits && !(is_on_surface(from_public(hit.position)) &&
                  dot(from_public(hit.normal), path) <= 1e-3 * length(path))) {
      refuse("hits off the surface, or with a normal that does not oppose it");
    }
  }

  const CustomShape& shape_;
  const api::Geometry& code_;
  Findings& findings_;
  GeometryStore store_;
  Shape mesh_;
  GeometryView view_;
  Boundsd box_;
  double size_;
  RandomStream random_{0, 0, 0};
};

}  // namespace

std::vector<std::string> check_custom_shape(const CustomShape& shape) {
  Findings findings;
  if (shape.convex) check_support(shape, findings);
  if (shape.general) GeometryCheck(shape, findings).run();
  return findings.sentences();
}

}  // namespace kiln
