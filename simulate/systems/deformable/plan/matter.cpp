#include "simulate/systems/deformable/plan/matter.h"

#include <fmt/core.h>

#include "simulate/scene/bodies.h"

namespace kiln::deformable {
namespace {

void pin_nodes(const SampledEntry& own, const DeformablePlan& plan, PlacedNodes& placed) {
  const Method method = plan.rest_mesh->method;
  const auto& keys = keys_of<ClothKeys>();
  std::vector<std::uint8_t>& nodes = placed.pinned;
  for (const int vertex : own.has(keys.pin) ? own[keys.pin] : std::vector<int>{}) {
    if (vertex >= std::ssize(nodes)) {
      throw InputError(own.where(keys.pin),
                       fmt::format("cloth '{}' has no vertex {}", plan.name, vertex),
                       fmt::format("its vertices count from 0 to {}", nodes.size() - 1));
    }
    nodes[vertex] = 1;
  }
  const SectionKey key = is_cloth(method) ? keys.pin_box : keys_of<SoftBodyKeys>().pin;
  if (!own.has(key)) return;
  const Boundsd box = inflated(read_region(own[key]), 1e-4 * plan.rest_mesh->feature_size);
  Boundsd all = Boundsd::empty();
  bool found = false;
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    const Vec3d place = placed.positions[node] - plan.shift;
    all = merged(all, place);
    if (!contains(box, {place, place})) continue;
    nodes[node] = 1;
    found = true;
  }
  if (found) return;
  throw InputError(
      own.where(key),
      fmt::format("no vertex of {} starts in its pin", deformable_label(method, plan.name)),
      fmt::format("the box is in the world frame, where it spans [{:.4g}, {:.4g}, {:.4g}] to "
                  "[{:.4g}, {:.4g}, {:.4g}]",
                  all.low.x, all.low.y, all.low.z, all.high.x, all.high.y, all.high.z));
}

}  // namespace

PlacedNodes place_nodes(const EpisodeDraft& draft, const DeformablePlan& plan) {
  const RestMesh& mesh = *plan.rest_mesh;
  const MatterKeys& keys = matter_keys(mesh.method);
  const SampledEntry own = draft.sampled(plan);
  const Posed pose = keys.pose.read(own);
  const Vec3d stretch = is_particles(mesh.method) ? Vec3d{1, 1, 1}
                                                  : own[elastic_keys(mesh.method).prestretch] *
                                                        own[elastic_keys(mesh.method).scale];
  const Vec3d velocity = own[keys.velocity];
  const Vec3d spin = own[keys.angular_velocity];
  const double density = node_density(own, material_of(draft, own, keys.material), mesh);
  PlacedNodes placed{.pinned = std::vector<std::uint8_t>(mesh.nodes.size())};
  for (std::int32_t node = 0; node < std::ssize(mesh.nodes); ++node) {
    const Vec3d arm = rotate(pose.orientation, scaled(mesh.at(node), stretch));
    const double mass = density * mesh.measures[node];
    if (!(mass > 1e-18 && mass < 1e18)) {
      throw InputError(own.where(),
                       fmt::format("{} has a node of {:g} kg, which cannot be simulated",
                                   deformable_label(mesh.method, plan.name), mass),
                       "check its size and density: lengths are in metres");
    }
    placed.positions.push_back(pose.position + plan.shift + arm);
    placed.velocities.push_back(velocity + cross(spin, arm));
    placed.masses.push_back(mass);
  }
  if (mesh.method < Method::rod) pin_nodes(own, plan, placed);
  return placed;
}

double node_density(const SampledEntry& own, const SampledEntry& material, const RestMesh& mesh) {
  const double density = material[keys_of<MaterialKeys>().density];
  if (is_particles(mesh.method)) return density;
  const ElasticKeys& keys = elastic_keys(mesh.method);
  if (own.has(keys.mass)) return own[keys.mass] / mesh.measure();
  const double scale = own[keys.scale];
  if (is_cloth(mesh.method)) return density * own[keys_of<ClothKeys>().thickness] * scale * scale;
  if (mesh.method != Method::rod) return density * scale * scale * scale;
  const double radius = own[keys_of<RodKeys>().radius];
  return density * pi * radius * radius * scale;
}

double rest_offset_of(const SampledEntry& own, const RestMesh& mesh) {
  const NumberKey key = matter_keys(mesh.method).rest_offset;
  if (own.has(key)) return own[key];
  if (mesh.method == Method::rod) return own[keys_of<RodKeys>().radius];
  if (is_particles(mesh.method)) return 0.5 * mesh.feature_size;
  return (is_cloth(mesh.method) ? 0.15 : 0.1) *
         (mesh.feature_size * own[elastic_keys(mesh.method).scale]);
}

double cloth_bending(const SampledEntry& cloth, const SampledEntry& material) {
  constexpr double usual_length = 0.02;  // Peirce's bending length [m].
  const auto& keys = keys_of<ClothKeys>();
  const auto& made_of = keys_of<MaterialKeys>();
  if (cloth.has(keys.bending)) return cloth[keys.bending];
  const double thickness = cloth[keys.thickness];
  if (!material.has(made_of.young))
    return material[made_of.density] * thickness * 9.81 * usual_length * usual_length *
           usual_length;
  const double poisson = material[made_of.poisson];
  return thickness * material[made_of.young] * thickness * thickness /
         (12 * (1 - poisson * poisson));
}

SolidModuli solid_moduli(const SampledEntry& material) {
  const auto& keys = keys_of<MaterialKeys>();
  if (material[keys.poisson] < 0) {
    throw InputError(material.where(keys.poisson), "a soft body cannot have a negative poisson",
                     "use 0 to 0.5");
  }
  return {material.has(keys.young) ? material[keys.young] : default_young, material[keys.poisson]};
}

}  // namespace kiln::deformable
