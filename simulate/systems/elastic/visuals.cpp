#include "simulate/systems/elastic/visuals.h"

#include "simulate/systems/deformable/plan/keys.h"

namespace kiln::elastic {

void add_visuals(const StoredEpisode& episode, Visuals& visuals) {
  for (DeformingVisual& visual : visuals.deforming) visual.channels.torn = visual.path() + "/torn";
  const auto& keys = keys_of<deformable::RodKeys>();
  for (const Entry& entry : episode.entries("rods")) {
    for (const StoredInstance& copy : episode.copies(entry, "rods", keys.matter.repeat)) {
      const std::string path = "rods/" + copy.name;
      visuals.add(DeformingVisual{
          .group = "rods",
          .name = copy.name,
          .channels = {.position = path + "/position", .velocity = path + "/velocity"},
          .is_smooth = true,
          .tube_radius = copy.values().single(keys.radius)});
    }
  }
}

}  // namespace kiln::elastic
