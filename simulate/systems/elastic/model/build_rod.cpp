// A rod's segments and their frames, from its material.
#include "simulate/engine/keyframes.h"
#include "simulate/systems/elastic/model/build.h"

namespace kiln::elastic {
namespace {

/// The least rotation from one unit vector to another.
Quatd shortest_arc(const Vec3d& from, const Vec3d& to) {
  const bool is_opposite = dot(from, to) < -1 + 1e-12;
  const Vec3d axis = is_opposite ? perpendicular(from) : cross(from, to);
  return normalized(Quatd{axis.x, axis.y, axis.z, is_opposite ? 0 : 1 + dot(from, to)});
}

/// Frames with no twist: Bishop 1975, "There is More than One Way to Frame a Curve".
std::vector<Quatd> transported_frames(std::span<const Vec3d> vertices, Quatd frame) {
  std::vector<Quatd> frames;
  for (std::size_t i = 1; i < vertices.size(); ++i) {
    const Vec3d side = vertices[i] - vertices[i - 1];
    if (length_squared(side) > 0)
      frame = normalized(shortest_arc(rotate(frame, {0, 0, 1}), normalized(side)) * frame);
    frames.push_back(frame);
  }
  return frames;
}

void apply_twist(const Given& given, Deformable& out) {
  const NumberKey key = keys_of<deformable::RodKeys>().twist;
  const double twist = given.own[key];
  if (twist == 0) return;
  if (abs(twist) >= static_cast<double>(out.rod.bends.size()) * pi / 2) {
    throw InputError(given.own.where(key), "the rod twists by over a quarter turn in each segment",
                     "give it more segments");
  }
  double angle = 0;
  auto bend = out.rod.bends.begin();
  for (std::int32_t segment = 0; segment + 1 < out.nodes; ++segment) {
    Quatd& frame = out.first_orientations[segment];
    frame = frame * from_rotation_vector({0, 0, angle});
    if (bend == out.rod.bends.end() || bend->segment != segment) continue;
    angle += twist / static_cast<double>(out.rod.bends.size());
    ++bend;
  }
}

}  // namespace

void build_rod(const Given& given, const std::vector<bool>& held, Deformable& out) {
  // A rope's fibres slide past each other, so it bends far more easily than it stretches [Pa].
  constexpr double rope_stretch_modulus = 1e9;
  constexpr double rope_bending_modulus = 1e6;
  const auto& keys = keys_of<deformable::RodKeys>();
  const auto& material = keys_of<MaterialKeys>();
  const auto young_or = [&](double otherwise) {
    return given.material.has(material.young) ? given.material[material.young] : otherwise;
  };
  const double square = given.own[keys.radius] * given.own[keys.radius];
  const double bending = given.own.has(keys.bending)
                             ? given.own[keys.bending]
                             : young_or(rope_bending_modulus) * pi * square * square / 4;
  Rod& rod = out.rod;
  rod.radius = given.own[keys.radius];
  rod.axial_stiffness = young_or(rope_stretch_modulus) * pi * square;
  rod.bending_stiffness = {bending, bending, bending / (1 + given.material[material.poisson])};

  const std::vector<Quatd> rest = transported_frames(out.rest, Quatd::identity());
  out.first_orientations = transported_frames(
      out.first_positions, keys.matter.pose.read(given.own).orientation * rest[0]);
  for (std::int32_t i = 0; i + 1 < out.nodes; ++i)
    rod.lengths.push_back(length(out.rest[i + 1] - out.rest[i]));
  // Each segment would be tested for contact against thousands of its neighbours.
  if (std::ranges::max(rod.lengths) < 0.02 * rod.radius && out.nodes > 100) {
    throw InputError(given.own.where(keys.radius),
                     "the rod's segments are under a fiftieth of its radius",
                     "give it fewer segments");
  }
  for (std::int32_t i = 0; i + 2 < out.nodes; ++i) {
    if (held[i + 1]) continue;
    rod.bends.push_back(
        {i, (rod.lengths[i] + rod.lengths[i + 1]) / 2,
         given.own[keys.straight] ? Vec3d{} : rotation_vector(conjugate(rest[i]) * rest[i + 1])});
  }
  apply_twist(given, out);

  // A segment's inertia is that about its axis, in every direction, so it needs no gyroscopic term.
  out.rest = out.surface->rest;
  const double line_density = out.mass / (given.mesh.measure() * out.scale);
  for (std::int32_t i = 0; i + 1 < out.nodes; ++i) {
    out.masses.push_back(line_density * rod.lengths[i] * square / 2);
    out.pinned.push_back(0);
    out.rest.push_back((out.rest[i] + out.rest[i + 1]) / 2);
    out.first_positions.emplace_back();
    out.first_velocities.push_back(given.own[keys.matter.angular_velocity]);
  }
}

}  // namespace kiln::elastic
