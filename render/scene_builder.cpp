#include "render/scene_builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "io/playback/color_scale.h"

namespace kiln {
namespace {

constexpr Color uncolored_grey{0.6F, 0.6F, 0.6F};

/// A standing wall bears a thousandth of its strength, so the scale is logarithmic.
Color load_color(double share_of_strength) {
  constexpr double decades = 4;
  return heat_color(1 + std::log10(share_of_strength) / decades);
}

bool records_stress(const RecordedDeformable& deformable) {
  return deformable.stress.is_recorded();
}

}  // namespace

SceneBuilder::SceneBuilder(Recording& recording, std::int64_t row, Coloring coloring,
                           const Overlays& overlays)
    : coloring_(coloring), overlays_(overlays), episode_(recording, row, overlays.hulls) {
  check_request();
  for (const RecordedBody& body : episode_.bodies) {
    HullEdges& edges = hulls_.emplace_back();
    for (const RenderInstance& collider : body.colliders)
      std::ranges::copy(hull_edges(collider), std::back_inserter(edges));
  }
}

void SceneBuilder::check_request() const {
  const Location file{episode_.recording.name()};
  if (overlays_.contacts && !episode_.has_contacts()) {
    throw InputError(file, "contacts were not recorded",
                     "set record.contacts to true, keep them in record.channels, and run it again");
  }
  if (chunks_.has_chunks()) return;
  if (overlays_.bonds || coloring_ == Coloring::damage) {
    throw InputError(file, "the scene has no fractured body",
                     overlays_.bonds ? "leave bonds out of --overlay" : "leave out --color");
  }
  if (shows_stress() && std::ranges::none_of(episode_.deformables, records_stress)) {
    throw InputError(file, "the scene has no fractured body, and no soft body that records stress",
                     "give a soft body record: [stress], or draw something else");
  }
}

std::vector<std::string> SceneBuilder::fit_scales(std::span<const std::int64_t> frames) {
  std::vector<std::string> scales;
  if (coloring_ == Coloring::damage) scales.emplace_back("damage, none to broken");
  if (!shows_stress()) return scales;
  if (chunks_.has_chunks()) scales.emplace_back("stress / strength, 0.01% to 100% (log scale)");
  if (std::ranges::none_of(episode_.deformables, records_stress)) return scales;
  for (const std::int64_t index : frames) {
    const PosedFrame frame = episode_.read(index);
    for (const RecordedDeformable& deformable : episode_.deformables) {
      if (!records_stress(deformable)) continue;
      for (const BoundaryFace& face : deformable.cell_faces) {
        const double stress = von_mises(deformable.stress_of(frame, face.cell));
        if (is_finite(stress)) most_soft_stress_ = max(most_soft_stress_, stress);
      }
    }
  }
  scales.push_back(fmt::format("von Mises stress, 0 to {:.4g} kPa", most_soft_stress_ / 1000));
  return scales;
}

RenderScene SceneBuilder::build(std::int64_t frame_index, double region_radius) const {
  const PosedFrame frame = episode_.read(frame_index);
  RenderScene scene;
  for (std::size_t body = 0; body < frame.poses.size(); ++body) {
    if (frame.poses[body]) add_body(frame, body, scene);
  }
  for (const RecordedDeformable& deformable : episode_.deformables) {
    RenderInstance& instance =
        scene.instances.emplace_back(shows_stress() && records_stress(deformable)
                                         ? deformable.stress_mesh(frame, most_soft_stress_)
                                         : deformable.mesh(frame));
    instance.segment = deformable.id;
    if (is_grey()) instance.color = uncolored_grey;
  }
  if (overlays_.bonds || overlays_.stress) add_bonds(frame, scene);
  if (overlays_.contacts) add_contacts(frame, region_radius / 5, scene);
  return scene;
}

void SceneBuilder::add_body(const PosedFrame& frame, std::size_t body, RenderScene& scene) const {
  const RecordedBody& recorded = episode_.bodies[body];
  const Posed& pose = *frame.poses[body];
  Color heat = uncolored_grey;
  if (recorded.chunk && coloring_ == Coloring::stress)
    heat = load_color(chunks_.chunk_load(frame, *recorded.chunk));
  if (recorded.chunk && coloring_ == Coloring::damage)
    heat = heat_color(1 - chunks_.chunk_health(frame, *recorded.chunk));
  for (const RenderInstance& part : recorded.surfaces.instances) {
    RenderInstance& instance = scene.instances.emplace_back(part);
    instance.pose = pose * part.pose;
    instance.segment = recorded.id;
    if (is_grey() && !recorded.is_static) instance.color = heat;
  }
  for (const GroundPlane& ground : recorded.surfaces.grounds) {
    scene.grounds.push_back(
        {transform(pose, ground.point), rotate(pose.orientation, ground.normal), recorded.id});
  }
  add_hull_strokes(hulls_[body], pose, scene.strokes);
}

void SceneBuilder::add_bonds(const PosedFrame& frame, RenderScene& scene) const {
  for (const HalfBond& half : chunks_.half_bonds(frame)) {
    std::optional<Color> color;
    if (overlays_.stress) color = load_color(chunks_.bond_load(frame, *half.chunk, half.index));
    add_bond_strokes(half.chunk_centroid, half.face_centroid, color, scene.strokes);
  }
}

void SceneBuilder::add_contacts(const Frame& frame, double longest, RenderScene& scene) const {
  const std::vector<RecordedContact> contacts = episode_.contacts(frame);
  double most = 0;
  for (const RecordedContact& contact : contacts) most = max(most, length(contact.impulse));
  for (const auto& [position, normal, impulse] : contacts) {
    // The square root keeps light contacts visible beside heavy ones.
    const double share = most > 0 ? sqrt(length(impulse) / most) : 1;
    add_contact_strokes(position, position + normal * (longest * share), scene.strokes);
  }
}

}  // namespace kiln
