// Gathers any number of contact points into a few manifolds, in fixed memory.
#pragma once

#include "simulate/collide/clip.h"

namespace kiln::collide {

/// Points with about one normal. It keeps the deepest, and the outermost in eight directions, which
/// include every corner of a rectangle.
class ContactCluster {
 public:
  Vec3f normal;  ///< That of the deepest point.
  bool visible;  ///< Some of its surface is in sight of the shape's centre.

  KILN_INLINE void start(const Vec3f& first_normal) {
    normal = first_normal;
    visible = false;
    u_ = perpendicular(normal);
    v_ = cross(normal, u_);
    points_[directions].separation = far_away;
    for (float& reach : reaches_) reach = -far_away;
  }

  KILN_INLINE float deepest() const { return points_[directions].separation; }

  KILN_HOST_DEVICE void add(const ManifoldPoint& point) {
    if (point.separation < deepest()) points_[directions] = point;
    // Turned off the axes, so that the edges of aligned shapes do not tie with their corners.
    const float x = dot(u_, point.position);
    const float y = dot(v_, point.position);
    const float along[4] = {0.92F * x + 0.38F * y, 0.38F * x + 0.92F * y, 0.92F * y - 0.38F * x,
                            0.38F * y - 0.92F * x};
    for (int d = 0; d < directions; ++d) {
      const float reach = (d < 4 ? along[d] : -along[d - 4]) - 0.25F * point.separation;
      if (!(reach > reaches_[d])) continue;
      reaches_[d] = reach;
      points_[d] = point;
    }
  }

  KILN_INLINE void absorb(const ContactCluster& other) {
    for (const ManifoldPoint& point : other.points_) add(point);
  }

  KILN_INLINE void fill(float slop, Manifold& manifold) const {
    manifold.normal = normal;
    reduce_points(points_, directions + 1, slop, manifold);
  }

 private:
  static constexpr int directions = 8;
  Vec3f u_, v_;
  ManifoldPoint points_[directions + 1];
  float reaches_[directions];
};

class ContactClusters {
 public:
  KILN_INLINE explicit ContactClusters(float slop) : slop_(slop) {}

  /// Adds at least one point. Returns their cluster, which is valid until the next call.
  KILN_HOST_DEVICE ContactCluster& add(const Vec3f& normal, const Candidates& candidates) {
    constexpr float same_normal = 0.9986F;  // 3 degrees.
    if (count_ == capacity) shed_one();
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
    for (int i = 0; i < candidates.count; ++i) cluster.add(candidates.points[i]);
    return cluster;
  }

  /// Returns the number of manifolds. Hidden clusters give none.
  KILN_HOST_DEVICE int finish(Manifold (&out)[max_mesh_manifolds]) {
    for (int c = count_ - 1; c >= 0; --c) {
      if (!clusters_[c].visible) remove(c);
    }
    while (count_ > max_mesh_manifolds) shed_one();
    for (int c = 0; c < count_; ++c) clusters_[c].fill(slop_, out[c]);
    return count_;
  }

 private:
  static constexpr int capacity = 3 * max_mesh_manifolds;

  KILN_INLINE void remove(int index) { clusters_[index] = clusters_[--count_]; }

  /// Removes a hidden cluster, or else the one that adds least: far, and close in normal to a
  /// deeper one. That one takes over its points if they are within 25 degrees.
  KILN_HOST_DEVICE void shed_one() {
    float deepest = far_away;
    for (int c = 0; c < count_; ++c) {
      if (!clusters_[c].visible) return remove(c);
      deepest = min(deepest, clusters_[c].deepest());
    }
    int victim = 0;
    int heir = 1;
    float least_worth = far_away;
    for (int i = 0; i < count_; ++i) {
      for (int j = 0; j < i; ++j) {
        const int shallower = clusters_[i].deepest() < clusters_[j].deepest() ? j : i;
        const float worth = (1 - dot(clusters_[i].normal, clusters_[j].normal)) /
                            (clusters_[shallower].deepest() - deepest + 10 * slop_);
        if (!(worth < least_worth)) continue;
        least_worth = worth;
        victim = shallower;
        heir = i + j - shallower;
      }
    }
    if (dot(clusters_[victim].normal, clusters_[heir].normal) > 0.9F) {
      clusters_[heir].absorb(clusters_[victim]);
    }
    remove(victim);
  }

  ContactCluster clusters_[capacity];
  int count_ = 0;
  float slop_;
};

}  // namespace kiln::collide
