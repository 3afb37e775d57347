// What stands behind the public classes, where more than one of them needs it.
#pragma once

#include <kiln/primitive.h>
#include <kiln/scene.h>

#include "simulate/engine/channel.h"
#include "simulate/scene/episode.h"

namespace kiln {

struct api::Asset::Data {
  kiln::Asset asset;
  std::vector<std::string> warnings;
};

struct api::Scene::Data {
  explicit Data(kiln::Scene loaded);

  kiln::Scene scene;
  SceneModel built;
  Layout layout;
  std::uint64_t digest = 0;  ///< Of the scene's text, which covers its assets.
};

/// Throws InputError for a length that a scene could not give.
Shape primitive_shape(const api::Primitive& primitive);

}  // namespace kiln
