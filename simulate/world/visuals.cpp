#include "simulate/world/visuals.h"

#include "simulate/articulation/visuals.h"
#include "simulate/character/visuals.h"
#include "simulate/deformable/visuals.h"
#include "simulate/destruction/visuals.h"
#include "simulate/rigid/visuals.h"
#include "simulate/vehicle/visuals.h"

namespace kiln {

Visuals collect_visuals(const StoredEpisode& episode) {
  Visuals visuals;
  add_rigid_visuals(episode, visuals);
  // The order of the rest does not matter.
  add_articulation_visuals(episode, visuals);
  add_character_visuals(episode, visuals);
  add_deformable_visuals(episode, visuals);
  add_destruction_visuals(episode, visuals);
  add_vehicle_visuals(episode, visuals);
  visuals.assign_ids();
  return visuals;
}

}  // namespace kiln
