#include "cook/hull_estimate.h"

#include <algorithm>

#include "cook/hull_subset.h"

namespace kiln {

void HullEstimate::add(std::span<const Vec3d> points) {
  if (points.empty()) return;
  const std::size_t first = faces_.empty() ? 0 : points_.size();
  points_.insert(points_.end(), points.begin(), points.end());
  next_outside_.resize(points_.size());
  if (faces_.empty() && !start()) return;
  for (std::size_t p = first; p < points_.size(); ++p) assign(static_cast<std::int32_t>(p), 0);
  // A true hull has fewer faces than this; the limit stops one that rounding has tangled.
  while (faces_.size() <= 2 * points_.size()) {
    const Face& face = *std::ranges::max_element(faces_, {}, &Face::farthest);
    if (face.outside < 0) break;
    insert(face.outside);
  }
}

std::vector<Vec3d> HullEstimate::vertices() const {
  std::vector<bool> is_used(points_.size(), false);
  for (const Face& face : faces_) {
    for (const std::int32_t corner : face.corners) is_used[corner] = true;
  }
  std::vector<Vec3d> result;
  for (std::size_t p = 0; p < points_.size(); ++p) {
    if (is_used[p]) result.push_back(points_[p]);
  }
  return result;
}

bool HullEstimate::start() {
  auto [a, b, c, d] = spanning_points(points_);
  const Vec3d normal = cross(points_[b] - points_[a], points_[c] - points_[a]);
  const double six_volumes = dot(normal, points_[d] - points_[a]);
  if (length(normal) <= 1e-3 * slack_ * length(points_[b] - points_[a]) ||
      abs(six_volumes) <= 1e-3 * slack_ * length(normal)) {
    return false;
  }
  if (six_volumes > 0) std::swap(b, c);
  six_volumes_ = abs(six_volumes);
  add_face(a, b, c);
  add_face(b, a, d);
  add_face(c, b, d);
  add_face(a, c, d);
  return true;
}

void HullEstimate::add_face(std::int32_t a, std::int32_t b, std::int32_t c) {
  const Vec3d area = cross(points_[b] - points_[a], points_[c] - points_[a]);
  const double twice_area = length(area);
  const Vec3d normal = twice_area > 0 ? area * (1 / twice_area) : area;
  planes_.push_back({normal, dot(normal, points_[a])});
  faces_.push_back({{a, b, c}, twice_area});
}

void HullEstimate::assign(std::int32_t point, std::size_t first_face) {
  const Vec3d position = points_[point];
  for (std::size_t f = first_face; f < planes_.size(); ++f) {
    const double height = dot(planes_[f].normal, position) - planes_[f].offset;
    if (height <= slack_) continue;
    Face& face = faces_[f];
    std::int32_t& link = height > face.farthest ? face.outside : next_outside_[face.outside];
    next_outside_[point] = link;
    link = point;
    face.farthest = max(face.farthest, height);
    return;
  }
}

void HullEstimate::insert(std::int32_t point) {
  const Vec3d position = points_[point];
  removed_.clear();
  for (std::size_t f = planes_.size(); f-- > 0;) {
    const double height = dot(planes_[f].normal, position) - planes_[f].offset;
    if (height <= 1e-6 * slack_) continue;
    six_volumes_ += height * faces_[f].twice_area;
    removed_.push_back(faces_[f]);
    faces_[f] = faces_.back();
    planes_[f] = planes_.back();
    faces_.pop_back();
    planes_.pop_back();
  }
  const auto is_inner = [&](std::int32_t from, std::int32_t to) {
    bool found = false;
    for (const Face& face : removed_) {
      const auto [a, b, c] = face.corners;
      found = found || (a == to && b == from) || (b == to && c == from) || (c == to && a == from);
    }
    return found;
  };
  const std::size_t first_new = faces_.size();
  for (const Face& face : removed_) {
    const auto [a, b, c] = face.corners;
    if (!is_inner(a, b)) add_face(a, b, point);
    if (!is_inner(b, c)) add_face(b, c, point);
    if (!is_inner(c, a)) add_face(c, a, point);
  }
  for (const Face& face : removed_) {
    for (std::int32_t p = face.outside; p >= 0;) {
      const std::int32_t next = next_outside_[p];
      if (p != point) assign(p, first_new);
      p = next;
    }
  }
}

double estimate_hull_volume(std::span<const Vec3d> points, double slack) {
  HullEstimate hull(slack);
  hull.add(points);
  return hull.volume();
}

}  // namespace kiln
