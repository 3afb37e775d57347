#pragma once

#include <vector>

#include "io/playback/render_scene.h"
#include "simulate/scene/visuals.h"

namespace kiln {

/// A rigid visual with its parts made into meshes, all in the body's frame.
struct RecordedBody : RigidVisual {
  RenderScene surfaces;
  std::vector<RenderInstance> colliders;  ///< Empty unless they were asked for.
};

/// Static bodies are grey. Each other takes the next colour of the palette, for its parts with
/// none.
std::vector<RecordedBody> recorded_bodies(const Visuals& visuals, bool with_colliders);

}  // namespace kiln
