// Tests the features of two surfaces against each other, on their way from the safe state to
// Newton's iterate.
//
// A pair whose way is clear is measured at the iterate. One that would cross is measured where it
// stops, and holds the safe state back: Zheng, Luo and Li, arXiv 2512.12151.
#pragma once

#include "simulate/systems/elastic/contact/proximity.h"
#include "simulate/systems/elastic/island/island.h"

namespace kiln::elastic {

/// Pairs are listed a little before they touch.
inline constexpr double listed_reach = 1.25;
/// How deep a load can press two surfaces into their rest offsets, as a share of those.
inline constexpr double contact_range = 0.1;

/// A deformable's surface, or some primitives of a collider.
struct Side {
  const Vec3d *start, *safe, *now;  ///< Of each point.
  const Member* member = nullptr;

  // Of a collider.
  std::int32_t collider = -1;
  std::int32_t mover = -1;
  const std::int32_t* names =
      nullptr;  ///< For each point, if its index is not the same in every step.
  double radius = 0;
  const Shape* convex = nullptr;  ///< Points meet this by themselves.
  Posed safe_pose{};
};

Side side_of(const Member& member, const SweptSurface& surface);

class PairSearch {
 public:
  /// `a` is a deformable.
  PairSearch(Island& island, const Side& a, const Side& b, double& safe_share);

  /// How near the two sides' features must come to be listed [m].
  double reach() const { return listed_reach * reach_ + b_.radius; }
  void test(const Primitive& of_a, bool is_a_torn, const Primitive& of_b, bool is_b_torn);
  /// Tests a point against the convex shape of side B, whose pose at the iterate is `pose`.
  void test_convex(std::int32_t point, const Posed& start_pose, const Posed& pose);

 private:
  struct Corners {
    const Side* side;
    int count;
    std::int32_t points[3];
  };

  bool are_joined(const Corners& first, const Corners& second) const;
  void test_features(const Corners& first, const Corners& second);
  double reach_between(const Corners& first, const Corners& second, const Features& pair) const;
  bool is_sunk(const Corners& own, double reach) const;
  bool find_side(const Corners& first, const Corners& second, const Features& pair,
                 Nearest& found) const;
  void add_terms(const Corners& corners, const double* weights, const Vec3d& point,
                 std::size_t first);
  void add(Proximity found, std::size_t first_term, bool acts_on_a);

  Island& island_;
  const Side &a_, &b_;
  double& safe_share_;
  bool may_block_ = true;
  double reach_;
  double edge_share_;  ///< Of that, for all but a deformable's points.
  ContactRow prototype_{};
};

}  // namespace kiln::elastic
