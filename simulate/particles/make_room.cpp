#include "simulate/particles/make_room.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "cook/triangle_tree.h"
#include "simulate/collide/queries.h"

namespace kiln {
namespace {

/// A particle that starts nearer to something than this share of its offset is left out.
constexpr double least_room = 0.9;

class ParticleRoom {
 public:
  explicit ParticleRoom(EpisodeDraft& draft)
      : draft_(draft), model_(draft.model.deformables), draws_(draft.episode.params.deformables) {}

  void clear_of_collider(const ColliderParams& collider) const {
    const BodyParams& body = draft_.episode.params.bodies[collider.body];
    const Posed pose =
        Posed{body.position, to_double(body.orientation)} *
        Posed{to_double(collider.pose.position), to_double(collider.pose.orientation)};
    const GeometryView geometry = draft_.model.geometry.view();
    const Boundsd box = [&] {
      const Boundsf own = shape_bounds(geometry, collider.shape, to_float(pose.orientation));
      return Boundsd{pose.position + to_double(own.low), pose.position + to_double(own.high)};
    }();
    leave_out(collider.group, collider.mask, 0, [&](const Vec3d& place, double room) {
      return contains(inflated(box, room), {place, place}) &&
             overlap(geometry, collider.shape, {.margin = static_cast<float>(room)},
                     {to_float(untransform(pose, place)), Quatf::identity()});
    });
  }

  void clear_of_surface(std::int32_t owner) const {
    const Deformable& own = model_.all[owner];
    Mesh mesh{.triangles = model_.layouts[owner].triangles};
    for (std::int32_t point = own.points.first; point < own.points.end(); ++point) {
      Vec3d place = point < model_.sizes.nodes ? from_center(point) : Vec3d{};
      for (int k = 0; k < 4 && point >= model_.sizes.nodes; ++k) {
        const Embedding& embedding = model_.embeddings[point - model_.sizes.nodes];
        place += from_center(embedding.nodes[k]) * embedding.weights[k];
      }
      mesh.vertices.push_back(to_float(place));
    }
    const TriangleTree surface(mesh);
    const DeformableParams& params = draws_.all[owner];
    leave_out(params.group, params.mask, 0, [&](const Vec3d& place, double room) {
      return surface.nearest(place - draws_.space.center, room + least_room * params.rest_offset) ||
             (!is_cloth(own.method) && surface.winding_number(place - draws_.space.center) > 0.5);
    });
  }

  void clear_of_particles(std::int32_t owner) const {
    const double size = draws_.space.kernel_radius / 2;
    const auto cell_of = [&](const Vec3d& place) {
      return std::array{std::floor(place.x / size), std::floor(place.y / size),
                        std::floor(place.z / size)};
    };
    std::multimap<std::array<double, 3>, Vec3d> cells;
    for_present(owner, [&](std::int32_t node) {
      cells.emplace(cell_of(draws_.first_states[node].position),
                    draws_.first_states[node].position);
    });
    leave_out(~0U, ~0U, owner + 1, [&](const Vec3d& place, double room) {
      const double apart = room + least_room * draws_.all[owner].particles.spacing / 2;
      const auto [x, y, z] = cell_of(place);
      for (int row = 0; row < 9; ++row) {
        const Vec3<int> step{row % 3 - 1, row / 3 - 1, 1};
        const auto end = cells.upper_bound({x + step.x, y + step.y, z + step.z});
        for (auto at = cells.lower_bound({x + step.x, y + step.y, z - step.z}); at != end; ++at) {
          if (length(at->second - place) < apart) return true;
        }
      }
      return false;
    });
  }

 private:
  Vec3d from_center(std::int32_t node) const {
    return draws_.first_states[node].position - draws_.space.center;
  }

  template <class Visit>
  void for_present(std::int32_t owner, Visit visit) const {
    const Range nodes = model_.all[owner].nodes;
    for (std::int32_t node = nodes.first; node < nodes.end(); ++node) {
      if (draws_.nodes[node].birth < 0) visit(node);
    }
  }

  template <class IsBuried>
  void leave_out(std::uint32_t group, std::uint32_t mask, std::int32_t first,
                 IsBuried is_buried) const {
    for (std::int32_t owner = first; owner < model_.sizes.count; ++owner) {
      const DeformableParams& params = draws_.all[owner];
      if (!is_particles(model_.all[owner].method) || (group & params.mask) == 0 ||
          (params.group & mask) == 0) {
        continue;
      }
      for_present(owner, [&](std::int32_t node) {
        if (is_buried(draws_.first_states[node].position, least_room * params.rest_offset)) {
          draws_.nodes[node] = {0, 0, never_born};
        }
      });
    }
  }

  const EpisodeDraft& draft_;
  const DeformableModel& model_;
  DeformableDraws& draws_;
};

}  // namespace

void leave_out_buried_particles(EpisodeDraft& draft) {
  const ParticleRoom room(draft);
  for (const ColliderParams& collider : draft.episode.params.colliders) {
    if (!collider.trigger) room.clear_of_collider(collider);
  }
  const std::vector<Deformable>& all = draft.model.deformables.all;
  for (std::int32_t owner = 0; owner + 1 < std::ssize(all); ++owner) {
    if (is_particles(all[owner].method)) {
      room.clear_of_particles(owner);
    } else {
      room.clear_of_surface(owner);
    }
  }
}

void warn_of_buried_particles(const DeformableDraws& draws, SceneModel& built) {
  for (std::size_t owner = 0; owner < draws.all.size(); ++owner) {
    const Range range = built.model.deformables.all[owner].nodes;
    const auto nodes = std::span(draws.nodes).subspan(range.first, range.count);
    if (std::ranges::count(nodes, never_born, &NodeParams::birth) < range.count) continue;
    const DeformablePlan& plan = built.plan->deformables->all[owner];
    built.warnings.push_back(
        {plan.entry->mark.location(),
         "every particle of '" + plan.name + "' would start inside something else, and is left out",
         "move them, or lower their spacing"});
  }
}

}  // namespace kiln
