// The liquid within the closed surfaces of deformables: a bag holds it, and a solid expels it.
#include <algorithm>

#include "simulate/systems/elastic/forecast.h"
#include "simulate/systems/liquid/pool.h"

namespace kiln::liquid {
namespace {

/// A closed surface's triangles, binned in x and y for rays along z.
class Enclosure {
 public:
  Enclosure(const elastic::Forecast& forecast, Range triangles)
      : side_(static_cast<int>(sqrt(triangles.count / 2.0)) + 1),
        bins_(static_cast<std::size_t>(side_) * side_) {
    for (const auto& [a, b, c] :
         std::span(forecast.triangles).subspan(triangles.first, triangles.count)) {
      triangles_.push_back(
          {forecast.points[a].position, forecast.points[b].position, forecast.points[c].position});
      for (const Vec3d& corner : triangles_.back()) box_ = merged(box_, corner);
    }
    for (const Corners& at : triangles_) {
      const Vec3d low = min(at[0], min(at[1], at[2]));
      const Vec3d high = max(at[0], max(at[1], at[2]));
      for (int y = bin_of(low, 1); y <= bin_of(high, 1); ++y) {
        for (int x = bin_of(low, 0); x <= bin_of(high, 0); ++x) bins_[y * side_ + x].push_back(&at);
      }
    }
  }

  bool holds(Vec3d point) const {
    // No ray of a scene in round numbers should pass exactly through an edge.
    point += Vec3d{1.414e-7, 1.732e-7, 0} * length(box_.high - box_.low);
    if (!overlaps(box_, Boundsd{point, point})) return false;
    bool is_inside = false;
    for (const Corners* at : bins_[bin_of(point, 1) * side_ + bin_of(point, 0)]) {
      const Vec3d a = (*at)[0] - point;
      const Vec3d b = (*at)[1] - point;
      const Vec3d c = (*at)[2] - point;
      const Vec3d areas{cross(b, c).z, cross(c, a).z, cross(a, b).z};
      if (min_component(areas) * max_component(areas) > 0 &&
          dot(areas, Vec3d{a.z, b.z, c.z}) * areas.x > 0)
        is_inside = !is_inside;
    }
    return is_inside;
  }

  Vec3d way_to_surface(const Vec3d& point) const {
    Vec3d shortest = box_.high - box_.low;
    for (const Corners& at : triangles_) {
      const Vec3d way = point_at(at, nearest_weights(at, point)) - point;
      if (length_squared(way) < length_squared(shortest)) shortest = way;
    }
    return shortest;
  }

 private:
  int bin_of(const Vec3d& point, int axis) const {
    const double share =
        (point[axis] - box_.low[axis]) / (box_.high[axis] - box_.low[axis] + 1e-300);
    return min(static_cast<int>(share * side_), side_ - 1);
  }

  int side_;
  Boundsd box_ = Boundsd::empty();
  std::vector<Corners> triangles_;
  std::vector<std::vector<const Corners*>> bins_;
};

}  // namespace

void survey_enclosures(const View& w, std::int32_t env) {
  elastic::Forecast& forecast = w.forecasts[env];
  const Span<Particle> particles = items_of(w.particles, env, w.liquid_sizes.particles);
  for (elastic::Forecast::Part& part : forecast.parts) {
    if (part.volume == 0) continue;
    const Enclosure enclosure(forecast, part.triangles);
    for (const SetParams& set : items_of(w.liquid_sets, env, w.liquid_sizes.sets)) {
      if (!groups_collide(set, *part.own)) continue;
      for (Particle& particle : std::span(&particles[set.particles.first], set.particles.count)) {
        if (particle.life != Life::alive || !enclosure.holds(particle.position)) continue;
        if (part.own->kind == elastic::Kind::cloth) {
          part.liquid_volume += set.volume();
        } else {
          // The forecast of a hard blow can fold a solid's surface through itself.
          const Vec3d out = enclosure.way_to_surface(particle.position);
          particle.position += out * (1 + 0.1 * set.rest_offset / (length(out) + 1e-300));
        }
      }
    }
  }
}

}  // namespace kiln::liquid
