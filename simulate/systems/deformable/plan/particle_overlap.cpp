#include "simulate/systems/deformable/plan/particle_overlap.h"

#include <algorithm>
#include <cmath>

#include "simulate/geometry/queries.h"

namespace kiln::deformable {
namespace {

class OverlapRemover {
 public:
  explicit OverlapRemover(EpisodeDraft& draft)
      : draft_(draft), model_(model_of(draft.model)), sampled_(params_of(draft.episode.params)) {}

  void remove_in_collider(const ColliderParams& collider) const {
    remove_where(collider.group, collider.mask, 0, ColliderOverlap(draft_, collider));
  }

  void remove_in_surface(std::int32_t owner) const {
    const Deformable& own = model_.all[owner];
    Mesh mesh{.triangles = model_.layouts[owner].triangles};
    for (std::int32_t point = own.points.first; point < own.points.end(); ++point) {
      Vec3d position = point < model_.sizes.nodes ? from_center(point) : Vec3d{};
      for (int k = 0; k < 4 && point >= model_.sizes.nodes; ++k) {
        const Embedding& embedding = model_.embeddings[point - model_.sizes.nodes];
        position += from_center(embedding.nodes[k]) * embedding.weights[k];
      }
      mesh.vertices.push_back(to_float(position));
    }
    const SurfaceOverlap overlaps(std::move(mesh), sampled_.space.center, !is_cloth(own.method));
    const DeformableParams& params = sampled_.all[owner];
    remove_where(params.group, params.mask, 0, [&](const Vec3d& position, double clearance) {
      return overlaps(position, clearance + least_clearance * params.rest_offset);
    });
  }

  void remove_near_particles(std::int32_t owner) const {
    const DeformableParams& params = sampled_.all[owner];
    ParticleOverlap earlier(params.particles.spacing, sampled_.space.kernel_radius / 2);
    for_present(owner,
                [&](std::int32_t node) { earlier.add(sampled_.first_states[node].position); });
    remove_where(params.group, params.mask, owner + 1, earlier);
  }

 private:
  Vec3d from_center(std::int32_t node) const {
    return sampled_.first_states[node].position - sampled_.space.center;
  }

  template <class Visit>
  void for_present(std::int32_t owner, Visit visit) const {
    const Range nodes = model_.all[owner].nodes;
    for (std::int32_t node = nodes.first; node < nodes.end(); ++node) {
      if (sampled_.nodes[node].birth < 0) visit(node);
    }
  }

  template <class Overlaps>
  void remove_where(std::uint32_t group, std::uint32_t mask, std::int32_t first,
                    const Overlaps& overlaps) const {
    for (std::int32_t owner = first; owner < model_.sizes.count; ++owner) {
      const DeformableParams& params = sampled_.all[owner];
      if (!is_particles(model_.all[owner].method) || (group & params.mask) == 0 ||
          (params.group & mask) == 0) {
        continue;
      }
      for_present(owner, [&](std::int32_t node) {
        if (overlaps(sampled_.first_states[node].position, least_clearance * params.rest_offset)) {
          sampled_.nodes[node] = {0, 0, never_born};
        }
      });
    }
  }

  const EpisodeDraft& draft_;
  const DeformableModel& model_;
  DeformableEpisodeParams& sampled_;
};

}  // namespace

ColliderOverlap::ColliderOverlap(const EpisodeDraft& draft, const ColliderParams& collider)
    : geometry_(draft.model.geometry.view()), shape_(collider.shape) {
  const BodyParams& body = draft.episode.params.bodies[collider.body];
  pose_ = Posed{body.position, to_double(body.orientation)} *
          Posed{to_double(collider.pose.position), to_double(collider.pose.orientation)};
  const Boundsf own = shape_bounds(geometry_, shape_, to_float(pose_.orientation));
  box_ = {pose_.position + to_double(own.low), pose_.position + to_double(own.high)};
}

bool ColliderOverlap::operator()(const Vec3d& position, double clearance) const {
  return contains(inflated(box_, clearance), {position, position}) &&
         overlap(geometry_, shape_, {.margin = static_cast<float>(clearance)},
                 {to_float(untransform(pose_, position)), Quatf::identity()});
}

std::array<double, 3> ParticleOverlap::cell_of(const Vec3d& position) const {
  return {std::floor(position.x / cell_), std::floor(position.y / cell_),
          std::floor(position.z / cell_)};
}

bool ParticleOverlap::operator()(const Vec3d& position, double clearance) const {
  const double apart = clearance + least_clearance * spacing_ / 2;
  const auto [x, y, z] = cell_of(position);
  for (int row = 0; row < 9; ++row) {
    const Vec3<int> step{row % 3 - 1, row / 3 - 1, 1};
    const auto end = cells_.upper_bound({x + step.x, y + step.y, z + step.z});
    for (auto at = cells_.lower_bound({x + step.x, y + step.y, z - step.z}); at != end; ++at) {
      if (length(at->second - position) < apart) return true;
    }
  }
  return false;
}

SceneWarning buried_particles_warning(const DeformablePlan& plan) {
  return {
      plan.entry->mark.location(),
      "every particle of '" + plan.name + "' would start inside something else, and is left out",
      "move them, or lower their spacing"};
}

void remove_overlapping_particles(EpisodeDraft& draft) {
  const OverlapRemover remover(draft);
  for (const ColliderParams& collider : draft.episode.params.colliders) {
    if (!collider.trigger) remover.remove_in_collider(collider);
  }
  const std::vector<Deformable>& all = model_of(draft.model).all;
  for (std::int32_t owner = 0; owner + 1 < std::ssize(all); ++owner) {
    if (is_particles(all[owner].method)) {
      remover.remove_near_particles(owner);
    } else {
      remover.remove_in_surface(owner);
    }
  }
}

void warn_of_removed_particles(const DeformableEpisodeParams& sampled, SceneModel& built) {
  for (std::size_t owner = 0; owner < sampled.all.size(); ++owner) {
    const Range range = model_of(built.model).all[owner].nodes;
    const auto nodes = std::span(sampled.nodes).subspan(range.first, range.count);
    if (std::ranges::count(nodes, never_born, &NodeParams::birth) < range.count) continue;
    built.warnings.push_back(buried_particles_warning(plans_of(*built.plan).all[owner]));
  }
}

}  // namespace kiln::deformable
