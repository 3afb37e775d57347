// Contacts and queries of a plug-in's shapes that are not convex.
#include <vector>

#include "simulate/geometry/contact.h"
#include "simulate/geometry/custom_partner.h"
#include "simulate/geometry/custom_shape.h"
#include "simulate/geometry/queries.h"

namespace kiln {
namespace {

using api::Answer;

const CustomShape& custom_of(const GeometryView& view, const Shape& mesh) {
  return *view.customs[view.meshes[mesh.geometry].custom];
}

/// Null unless the plug-in can answer: stretched or mirrored, a sphere would be none to it.
const api::Geometry* code_of(const GeometryView& view, const Shape& shape) {
  const Vec3f& s = shape.size;
  const bool is_similar = s.x > 0 && s.x == s.y && s.x == s.z;
  return is_similar && is_custom_mesh(view, shape) ? custom_of(view, shape).general.get() : nullptr;
}

Posed exact_pose(const Posef& pose) {
  return {to_double(pose.position), normalized(to_double(pose.orientation))};
}

/// Calls `visit(position, normal, separation)` for each point that the plug-in gives, in the frame
/// of `custom`. Returns false if it has no answer.
template <class Visit>
bool for_custom_contacts(const GeometryView& view, const Shape& custom, const Shape& other,
                         const Posed& pose, float reach, Visit visit) {
  const api::Geometry* code = code_of(view, custom);
  if (code == nullptr) return false;
  const double scale = custom.size.x;
  thread_local std::vector<api::ContactPoint> points;
  points.clear();
  const PlacedPartner placed(view, other, pose, scale);
  if (code->contacts(placed.partner(), reach / scale, points) == Answer::unknown) return false;
  for (const api::ContactPoint& point : points) {
    const Vec3d position = from_public(point.position) * scale;
    const Vec3d normal = normalized(from_public(point.normal));
    const double separation = point.separation * scale;
    if (separation <= reach && is_finite(position + normal * separation)) {
      visit(position, normal, separation);
    }
  }
  return true;
}

/// Sorts points, in the frame of B, into manifolds.
class GatheredContacts {
 public:
  explicit GatheredContacts(float size) : clusters_(collide::contact_slop(size, size)) {}

  void add(const Vec3f& position, const Vec3f& normal, float separation) {
    collide::Candidates point;
    point.add(position, separation, separation);
    clusters_.add(normal, point).visible = true;
  }
  void add(const Manifold& manifold) {
    for (int i = 0; i < manifold.count; ++i) {
      add(manifold.points[i].position, manifold.normal, manifold.points[i].separation);
    }
  }
  int finish(Manifold (&out)[max_mesh_manifolds]) { return clusters_.finish(out); }

 private:
  collide::ContactClusters clusters_;
};

void gather_convex_contacts(const GeometryView& view, const Shape& a, const Shape& b,
                            const Posef& b_in_a, float reach, GatheredContacts& gathered) {
  const Posed pose = exact_pose(b_in_a);
  const auto add = [&](const Vec3d& position, const Vec3d& normal, double separation) {
    gathered.add(to_float(untransform(pose, position)),
                 to_float(unrotate(pose.orientation, normal)), static_cast<float>(separation));
  };
  if (for_custom_contacts(view, a, b, pose, reach, add)) return;
  Manifold manifolds[max_mesh_manifolds];
  const int count = collide_mesh(view, a, b, b_in_a, reach, manifolds);
  for (int i = 0; i < count; ++i) gathered.add(manifolds[i]);
}

void gather_plane_contacts(const GeometryView& view, const Shape& plane, const Shape& b,
                           const Posef& b_in_a, float reach, GatheredContacts& gathered) {
  const Vec3d up = to_matrix(exact_pose(b_in_a).orientation).z;
  const double height = b_in_a.position.z;
  const auto add = [&](const Vec3d& on_plane, const Vec3d& normal, double separation) {
    gathered.add(to_float(on_plane - normal * separation), to_float(-normal),
                 static_cast<float>(separation));
  };
  const Posed under_b{up * -height, conjugate(exact_pose(b_in_a).orientation)};
  if (for_custom_contacts(view, b, plane, under_b, reach, add)) return;
  for (const Vec3f& vertex : custom_of(view, b).surface.vertices) {
    const Vec3f point = scaled(vertex, b.size);
    const double separation = height + dot(up, to_double(point));
    if (separation <= reach) gathered.add(point, to_float(up), static_cast<float>(separation));
  }
}

/// Two surfaces do not say which way is out, so B meets a mesh as convex pieces.
void gather_piece_contacts(const GeometryView& view, const Shape& a, const Shape& b,
                           const Posef& b_in_a, float reach, GatheredContacts& gathered) {
  GeometryView both = custom_of(view, b).pieces();
  both.meshes = view.meshes;
  both.mesh_vertices = view.mesh_vertices;
  both.mesh_triangles = view.mesh_triangles;
  both.mesh_nodes = view.mesh_nodes;
  both.customs = view.customs;
  for (std::int32_t hull = 0; hull < both.hulls.size; ++hull) {
    gather_convex_contacts(both, a, {ShapeType::hull, hull, b.size}, b_in_a, reach, gathered);
  }
}

Answer take_hit(Answer answer, const api::Hit& found, double scale, Hit& hit) {
  if (answer != Answer::yes) return answer;
  const Hit taken{static_cast<float>(found.fraction), single(found.position * scale),
                  single(api::normalized(found.normal)), -1};
  if (!(taken.fraction >= 0 && taken.fraction <= 1 && is_finite(taken.point + taken.normal))) {
    return Answer::no;
  }
  hit = taken;
  return answer;
}

}  // namespace

int collide_custom(const GeometryView& view, const Shape& a, const Shape& b, const Posef& b_in_a,
                   float max_distance, Manifold (&out)[max_mesh_manifolds]) {
  GatheredContacts gathered(max(inner_radius(view, b), 0.1F * outer_radius(view, b)));
  if (is_convex(b)) {
    gather_convex_contacts(view, a, b, b_in_a, max_distance, gathered);
  } else if (a.type == ShapeType::plane) {
    gather_plane_contacts(view, a, b, b_in_a, max_distance, gathered);
  } else {
    gather_piece_contacts(view, a, b, b_in_a, max_distance, gathered);
  }
  return gathered.finish(out);
}

Answer raycast_custom(const GeometryView& view, const Shape& target, const Vec3f& origin,
                      const Vec3f& translation, Hit& hit) {
  const api::Geometry* code = code_of(view, target);
  if (code == nullptr) return Answer::unknown;
  const double scale = target.size.x;
  api::Hit found;
  const Answer answer =
      code->raycast(to_public(origin) / scale, to_public(translation) / scale, found);
  return take_hit(answer, found, scale, hit);
}

Answer sweep_custom(const GeometryView& view, const Shape& target, const Shape& shape,
                    const Posef& start, const Vec3f& translation, Hit& hit) {
  const api::Geometry* code = code_of(view, target);
  if (code == nullptr) return Answer::unknown;
  const double scale = target.size.x;
  const PlacedPartner placed(view, shape, exact_pose(start), scale);
  api::Hit found;
  const Answer answer = code->sweep(placed.partner(), to_public(translation) / scale, found);
  return take_hit(answer, found, scale, hit);
}

Answer distance_custom(const GeometryView& view, const Shape& target, const Shape& shape,
                       const Posef& pose, float max_distance, Distance& out) {
  if (max_distance <= 0 && overlap_custom(view, target, shape, pose) == Answer::no) {
    return Answer::no;
  }
  Answer answer = Answer::no;
  const auto keep_deepest = [&](const Vec3d& position, const Vec3d& normal, double separation) {
    if (answer == Answer::yes && separation >= out.separation) return;
    answer = Answer::yes;
    out = {static_cast<float>(separation), to_float(position - normal * separation),
           to_float(normal), -1};
  };
  const bool is_known =
      for_custom_contacts(view, target, shape, exact_pose(pose), max_distance, keep_deepest);
  return is_known ? answer : Answer::unknown;
}

Answer overlap_custom(const GeometryView& view, const Shape& target, const Shape& shape,
                      const Posef& pose) {
  const api::Geometry* code = code_of(view, target);
  if (code == nullptr) return Answer::unknown;
  return code->overlap(PlacedPartner(view, shape, exact_pose(pose), target.size.x).partner());
}

}  // namespace kiln
