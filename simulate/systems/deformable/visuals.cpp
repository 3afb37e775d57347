#include "simulate/systems/deformable/visuals.h"

#include "simulate/systems/deformable/plan/keys.h"
#include "simulate/systems/deformable/plan/particle_keys.h"

namespace kiln::deformable {
namespace {

DeformingVisual stored_nodes(const StoredEpisode& episode, const std::string& group,
                             const std::string& name) {
  const std::string path = group + "/" + name;
  return {.group = group,
          .name = name,
          .channels = {.position = path + "/position",
                       .velocity = path + "/velocity",
                       .alive = path + "/alive",
                       .pressure = path + "/pressure",
                       .surface = path + "/surface",
                       .stress = path + "/stress"},
          .triangles = episode.table<3>(path + "/triangles"),
          .tetrahedra = episode.table<4>(path + "/cells")};
}

/// Fluids are blue and grains sandy. Each recorded set of a type takes its next shade.
void add_particle_visuals(const StoredEpisode& episode, Visuals& visuals) {
  static constexpr std::array<std::uint8_t, 3> shades[2][3] = {
      {{70, 160, 226}, {226, 170, 40}, {60, 190, 170}},
      {{214, 180, 120}, {150, 110, 80}, {170, 170, 160}}};
  const auto& keys = keys_of<ParticleKeys>();
  std::array<std::size_t, 2> shades_used{};
  for (const Entry& entry : episode.entries("particles")) {
    for (const StoredInstance& copy : episode.copies(entry, "particles", keys.matter.repeat)) {
      DeformingVisual& visual = visuals.add(stored_nodes(episode, "particles", copy.name));
      visual.particle_radius = copy.values().single(keys.spacing) / 2;
      if (episode.channel(visual.channels.position) == nullptr) continue;
      const int type = copy.values().option<int>(keys.type);
      visual.color = shades[type][shades_used[type]++ % 3];
    }
  }
}

}  // namespace

void add_visuals(const StoredEpisode& episode, Visuals& visuals) {
  const auto add_meshes = [&](const std::string& group, SectionKey repeat, bool is_smooth) {
    for (const Entry& entry : episode.entries(group)) {
      for (const StoredInstance& copy : episode.copies(entry, group, repeat))
        visuals.add(stored_nodes(episode, group, copy.name)).is_smooth = is_smooth;
    }
  };
  add_meshes("cloths", keys_of<ClothKeys>().matter.repeat, true);
  add_meshes("soft_bodies", keys_of<SoftBodyKeys>().matter.repeat, false);
  add_particle_visuals(episode, visuals);
}

}  // namespace kiln::deformable
