// Gathers any number of contact points into a few manifolds, in fixed memory.
#pragma once

#include "simulate/geometry/candidates.h"

namespace kiln::collide {

/// Points with about one normal.
class ContactCluster {
 public:
  Vec3f normal;  ///< The normal of the deepest point.
  bool visible;  ///< No triangle hides all of its surface from the shape's centre.

  KILN_INLINE void start(const Vec3f& first_normal) {
    normal = first_normal;
    visible = false;
    deepest_ = far_away;
    count_ = 0;
  }

  KILN_INLINE float deepest() const { return deepest_; }

  KILN_INLINE void add(const ManifoldPoint& point, float slop) {
    if (count_ == capacity) thin_out(slop);
    points_[count_++] = point;
    deepest_ = min(deepest_, point.separation);
  }

  KILN_INLINE void absorb(const ContactCluster& other, float slop) {
    for (int i = 0; i < other.count_; ++i) add(other.points_[i], slop);
  }

  KILN_INLINE void fill(float slop, Manifold& manifold) const {
    manifold.normal = normal;
    choose_points(points_, count_, /*uneven=*/true, slop, manifold);
  }

 private:
  static constexpr int capacity = 28;

  /// Keeps the best manifold so far, and the outermost points in eight directions, which include
  /// every corner of a rectangle.
  KILN_ROUTINE void thin_out(float slop) {
    Manifold best;
    fill(slop, best);
    const Vec3f u = perpendicular(normal);
    const Vec3f v = cross(normal, u);
    // Off the axes, so that the edges of aligned shapes do not tie with their corners.
    const Vec3f spokes[4] = {u * 0.92F + v * 0.38F, u * 0.38F + v * 0.92F, v * 0.92F - u * 0.38F,
                             v * 0.38F - u * 0.92F};
    std::uint32_t outermost = 0;
    for (int d = 0; d < 8; ++d) {
      const Vec3f spoke = d < 4 ? spokes[d] : -spokes[d - 4];
      int farthest = 0;
      float reach = -far_away;
      for (int i = 0; i < count_; ++i) {
        const float along = dot(spoke, points_[i].position) - 0.25F * points_[i].separation;
        farthest = along > reach ? i : farthest;
        reach = max(along, reach);
      }
      outermost |= 1U << farthest;
    }
    count_ = 0;
    for (int i = 0; i < capacity; ++i) {
      if ((outermost >> i & 1) != 0) points_[count_++] = points_[i];
    }
    for (int i = 0; i < best.count; ++i) points_[count_++] = best.points[i];
  }

  ManifoldPoint points_[capacity];
  int count_;
  float deepest_;
};

class ContactClusters {
 public:
  KILN_INLINE explicit ContactClusters(float slop) : slop_(slop) {}

  /// Adds at least one point. Returns their cluster, which is valid until the next call.
  KILN_ROUTINE ContactCluster& add(const Vec3f& normal, const Candidates& candidates) {
    constexpr float same_normal = 0.99985F;  // 1 degree.
    if (count_ == capacity) evict_one();
    int best = count_;
    float best_alignment = same_normal;
    for (int c = 0; c < count_; ++c) {
      const float alignment = dot(clusters_[c].normal, normal);
      best = alignment > best_alignment ? c : best;
      best_alignment = max(alignment, best_alignment);
    }
    ContactCluster& cluster = clusters_[best];
    if (best == count_) clusters_[count_++].start(normal);
    if (candidates.deepest < cluster.deepest() - 0.01F * slop_) cluster.normal = normal;
    for (int i = 0; i < candidates.count; ++i) cluster.add(candidates.points[i], slop_);
    return cluster;
  }

  /// The least separation of the visible clusters.
  KILN_INLINE float deepest() const {
    float least = far_away;
    for (int c = 0; c < count_; ++c) {
      if (clusters_[c].visible) least = min(least, clusters_[c].deepest());
    }
    return least;
  }

  /// Returns the number of manifolds. Hidden clusters give none.
  KILN_ROUTINE int finish(Manifold (&out)[max_mesh_manifolds]) {
    for (int c = count_ - 1; c >= 0; --c) {
      if (!clusters_[c].visible) remove(c);
    }
    while (count_ > max_mesh_manifolds) evict_one();
    for (int c = 0; c < count_; ++c) clusters_[c].fill(slop_, out[c]);
    return count_;
  }

 private:
  static constexpr int capacity = 2 * max_mesh_manifolds;

  KILN_INLINE void remove(int index) { clusters_[index] = clusters_[--count_]; }

  /// Removes a hidden cluster, or else the one that adds least: far, and close in normal to a
  /// deeper one. That one takes over its points if they are within 25 degrees.
  KILN_ROUTINE void evict_one() {
    for (int c = 0; c < count_; ++c) {
      if (!clusters_[c].visible) return remove(c);
    }
    const float least = deepest();
    int evicted = 0;
    int merge_target = 1;
    float least_worth = far_away;
    for (int i = 0; i < count_; ++i) {
      for (int j = 0; j < i; ++j) {
        const int shallower = clusters_[i].deepest() < clusters_[j].deepest() ? j : i;
        const float worth = (1 - dot(clusters_[i].normal, clusters_[j].normal)) /
                            (clusters_[shallower].deepest() - least + 10 * slop_);
        if (!(worth < least_worth)) continue;
        least_worth = worth;
        evicted = shallower;
        merge_target = i + j - shallower;
      }
    }
    if (dot(clusters_[evicted].normal, clusters_[merge_target].normal) > 0.9F) {
      clusters_[merge_target].absorb(clusters_[evicted], slop_);
    }
    remove(evicted);
  }

  ContactCluster clusters_[capacity];
  int count_ = 0;
  float slop_;
};

}  // namespace kiln::collide
