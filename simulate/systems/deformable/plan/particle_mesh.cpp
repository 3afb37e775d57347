// Where particles start: on a lattice within a mesh, or layer by layer at an emitter.
#include <fmt/core.h>

#include <cmath>

#include "cook/mass.h"
#include "cook/triangle_tree.h"
#include "simulate/systems/deformable/plan/particle_keys.h"
#include "simulate/systems/deformable/plan/rest_mesh.h"

namespace kiln::deformable {
namespace {

void check_particle_count(double count, double most) {
  if (count <= most) return;
  throw InputError({}, fmt::format("it would take about {:.2g} particles", count),
                   "raise its spacing; a scene can have 2 million");
}

/// The lattice is centred, and keeps half a spacing from each side of the bounding box.
void fill_with_particles(RestMesh& rest_mesh, const Mesh& mesh) {
  require_volume(mesh);
  const double spacing = rest_mesh.feature_size;
  const Boundsf bounds = bounds_of(mesh);
  const Vec3d size = to_double(bounds.high) - to_double(bounds.low);
  Vec3d counts{};
  for (int axis = 0; axis < 3; ++axis)
    counts[axis] = max(std::floor(size[axis] / spacing + 1e-3), 1.0);
  check_particle_count(mass_properties(mesh).volume / (spacing * spacing * spacing), 2.2e6);
  check_particle_count(counts.x * counts.y * counts.z, 1e8);
  const Vec3d first = to_double(bounds.low) + (size - (counts - Vec3d{1, 1, 1}) * spacing) * 0.5;
  const TriangleTree surface(mesh);
  for (int z = 0; z < counts.z; ++z) {
    for (int y = 0; y < counts.y; ++y) {
      for (int x = 0; x < counts.x; ++x) {
        const Vec3d place = first + to_double(Vec3<int>{x, y, z}) * spacing;
        if (surface.winding_number(place) > 0.5) rest_mesh.nodes.push_back(to_float(place));
      }
    }
  }
  if (rest_mesh.nodes.empty())
    throw InputError({}, "no particle fits inside it", "lower its spacing");
}

void line_up_at_emitter(RestMesh& rest_mesh, const SampledEntry& emitter) {
  const auto& keys = keys_of<EmitterKeys>();
  const double spacing = rest_mesh.feature_size;
  const double radius = emitter[keys.radius] / spacing;
  const double interval = spacing / emitter[keys.speed];
  const double layers = max(std::floor(emitter[keys.duration] / interval + 0.5), 1.0);
  check_particle_count(layers * max(pi * radius * radius, 1.0), 2.2e6);
  const auto reach = static_cast<int>(radius);
  for (int layer = 0; layer < layers; ++layer) {
    for (int y = -reach; y <= reach; ++y) {
      for (int x = -reach; x <= reach; ++x) {
        if (x * x + y * y > radius * radius) continue;
        rest_mesh.nodes.push_back(to_float(Vec3d{x * spacing, y * spacing, 0}));
        rest_mesh.births.push_back(emitter[keys.start] + layer * interval);
      }
    }
  }
}

}  // namespace

RestMesh particle_rest_mesh(const SampledEntry& particles, const Asset* asset) {
  const auto& keys = keys_of<ParticleKeys>();
  const double spacing = particles[keys.spacing];
  RestMesh rest_mesh{
      .method = particles.option<int>(keys.type) == 0 ? Method::fluid : Method::granular,
      .feature_size = spacing};
  if ((asset != nullptr || particles.has(keys.shape)) == particles.has(keys.emitter)) {
    throw InputError({}, "it needs exactly one of 'shape', 'asset' and 'emitter'",
                     "for example, 'shape: {type: box, size: 1}'");
  }
  if (particles.has(keys.emitter)) {
    line_up_at_emitter(rest_mesh, particles[keys.emitter]);
  } else {
    fill_with_particles(rest_mesh,
                        asset != nullptr ? asset->mesh : filled_shape_mesh(particles[keys.shape]));
  }
  rest_mesh.measures.assign(rest_mesh.nodes.size(), spacing * spacing * spacing);
  return rest_mesh;
}

}  // namespace kiln::deformable
