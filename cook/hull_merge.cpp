#include "cook/hull_merge.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "cook/hull_estimate.h"
#include "cook/mass.h"

namespace kiln {
namespace {

class HullMerger {
 public:
  explicit HullMerger(std::vector<ConvexHull> hulls) {
    for (ConvexHull& hull : hulls) add(std::move(hull));
    for (std::size_t i = 0; i < entries_.size(); ++i) offer_partners(i);
  }

  std::vector<ConvexHull> run(std::size_t count) {
    constexpr double free_share = 1e-4;
    for (std::size_t left = entries_.size(); left > 1;) {
      const auto [added, a, b] = *offers_.begin();
      offers_.erase(offers_.begin());
      if (entries_[a].merged || entries_[b].merged) continue;
      ConvexHull both = convex_hull(vertices_of_pair(a, b));
      const double apart = entries_[a].volume + entries_[b].volume;
      if (left <= count && hull_volume(both) > (1 + free_share) * apart) break;
      entries_[a].merged = entries_[b].merged = true;
      add(std::move(both));
      offer_partners(entries_.size() - 1);
      --left;
    }
    std::vector<ConvexHull> hulls;
    for (Entry& entry : entries_) {
      if (!entry.merged) hulls.push_back(std::move(entry.hull));
    }
    return hulls;
  }

 private:
  struct Entry {
    ConvexHull hull;
    Boundsd box;
    double volume;
    double area;
    bool merged = false;
  };

  void add(ConvexHull hull) {
    const Meshd mesh = hull_mesh(hull);
    const MassProperties mass = mass_properties(mesh);
    entries_.push_back({std::move(hull), bounds_of(mesh), mass.volume, mass.area});
  }

  [[nodiscard]] std::vector<Vec3d> vertices_of_pair(std::size_t a, std::size_t b) const {
    std::vector<Vec3d> points = entries_[a].hull.vertices;
    points.insert(points.end(), entries_[b].hull.vertices.begin(), entries_[b].hull.vertices.end());
    return points;
  }

  /// Tries the nearest hulls: by the gap between boxes, then between their centres.
  void offer_partners(std::size_t index) {
    constexpr std::size_t most_partners = 12;
    const Entry& self = entries_[index];
    std::vector<std::tuple<double, double, std::size_t>> nearest;
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      if (i == index || entries_[i].merged) continue;
      const Boundsd& box = entries_[i].box;
      const double gap = max_component(max(box.low - self.box.high, self.box.low - box.high));
      nearest.emplace_back(max(gap, 1e-3 * length(self.box.size())),
                           length_squared(box.center() - self.box.center()), i);
    }
    std::ranges::sort(nearest);
    nearest.resize(min(nearest.size(), most_partners));
    for (const auto& [gap, distance, other] : nearest) {
      const double apart = self.volume + entries_[other].volume;
      const double slack = 3e-3 * apart / (self.area + entries_[other].area);
      const std::size_t a = min(index, other);
      const std::size_t b = max(index, other);
      offers_.emplace(estimate_hull_volume(vertices_of_pair(a, b), slack) - apart, a, b);
    }
  }

  /// The volume that a merge would add, and the two entries.
  using Offer = std::tuple<double, std::size_t, std::size_t>;

  std::vector<Entry> entries_;
  std::set<Offer> offers_;
};

}  // namespace

std::vector<ConvexHull> merge_hulls(std::vector<ConvexHull> hulls, int count) {
  return HullMerger(std::move(hulls)).run(count);
}

}  // namespace kiln
