#include "simulate/systems/destruction/pins.h"

#include "simulate/scene/body_keys.h"
#include "simulate/systems/destruction/keys.h"

namespace kiln::destruction {
namespace {

/// Sums triangles into the face of a pin.
class PinFace {
 public:
  void add(const Vec3d& a, const Vec3d& b, const Vec3d& c) {
    const Vec3d vector_area = cross(b - a, c - a) * 0.5;
    const double area = length(vector_area);
    if (corners_.empty()) origin_ = a;
    const Vec3d p = a - origin_;
    const Vec3d q = b - origin_;
    const Vec3d r = c - origin_;
    const Vec3d sum = p + q + r;
    area_ += area;
    vector_area_ += vector_area;
    first_moment_ += sum * (area / 3);
    moment_ = moment_ + (outer(p, p) + outer(q, q) + outer(r, r) + outer(sum, sum)) * (area / 12);
    if (area > length(largest_)) largest_ = vector_area;
    corners_.insert(corners_.end(), {to_float(a), to_float(b), to_float(c)});
  }

  std::optional<Bond> bond() const {
    if (!(area_ > 0)) return std::nullopt;
    const Vec3d center = first_moment_ / area_;
    // Faces on opposite sides of a chunk have no mean direction.
    const bool has_direction = length(vector_area_) > 1e-3 * area_;
    return Bond{.area = area_,
                .normal = normalized(has_direction ? vector_area_ : largest_),
                .centroid = origin_ + center,
                .second_moment = moment_ - outer(center, center) * area_,
                .outline = corners_};
  }

 private:
  Vec3d origin_{};
  double area_ = 0;
  Vec3d vector_area_{};
  Vec3d largest_{};
  Vec3d first_moment_{};
  Mat3d moment_{};
  std::vector<Vec3f> corners_;
};

}  // namespace

PinRegion::PinRegion(const SampledEntry& body, const Posed& body_pose, const Vec3d& shift)
    : pose(body_pose), scale(body[keys_of<BodyKeys>().scale]) {
  const SampledEntry pin = body[added_keys<BreakingBodyKeys>().pin];
  box = {pin[keys_of<PinKeys>().min] + shift, pin[keys_of<PinKeys>().max] + shift};
}

// The slack covers float32 vertices on a side of the box.
bool PinRegion::holds(const Vec3f& vertex) const {
  const Vec3d local = scaled(to_double(vertex), scale);
  const Vec3d point = transform(pose, local);
  return contains(inflated(box, 1e-6 * max_component(abs(local))), {point, point});
}

std::optional<Bond> find_pin(const Chunk& chunk, const PinRegion& region) {
  if (!chunk.support) return std::nullopt;
  const Mesh& mesh = chunk.mesh;
  PinFace face;
  for (std::size_t t = 0; t < mesh.triangles.size(); ++t) {
    if (chunk.interior[t] != 0) continue;
    const Vec3f& a = mesh.vertices[mesh.triangles[t][0]];
    const Vec3f& b = mesh.vertices[mesh.triangles[t][1]];
    const Vec3f& c = mesh.vertices[mesh.triangles[t][2]];
    if (region.holds(a) && region.holds(b) && region.holds(c)) {
      face.add(to_double(a), to_double(b), to_double(c));
    }
  }
  return face.bond();
}

std::span<const Chunk> chunks_to_pin(const Asset& asset, Chunk& whole) {
  if (!asset.chunks.empty()) return asset.chunks;
  whole = {.support = true, .mesh = asset.mesh};
  whole.interior.resize(asset.mesh.triangles.size());
  return {&whole, 1};
}

}  // namespace kiln::destruction
