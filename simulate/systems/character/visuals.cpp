#include "simulate/systems/character/visuals.h"

#include "simulate/systems/character/keys.h"
#include "simulate/systems/character/shape.h"

namespace kiln::character {

void add_visuals(const StoredEpisode& episode, Visuals& visuals) {
  constexpr int sort_key = 20;
  const auto& keys = keys_of<CharacterKeys>();
  for (const Entry& entry : episode.entries("characters")) {
    for (const StoredInstance& copy : episode.copies(entry, "characters", keys.repeat)) {
      const SampledEntry character = copy.values();
      const auto parts = [&] { return std::vector<VisualPart>{{character_shape(character)}}; };
      visuals.add(RigidVisual{.name = copy.name,
                              .sort_key = sort_key,
                              .column = episode.column(body_pose_channels.names, copy.name),
                              .start = {character[keys.position] + copy.shift,
                                        to_double(character_orientation(character))},
                              .parts = episode.parts_if_possible(parts)});
    }
  }
}

}  // namespace kiln::character
