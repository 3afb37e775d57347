#include "io/recording.h"
#include "io/scene_file.h"

namespace kiln {

Scene stored_scene(const Recording& recording, const std::vector<std::string>& sets,
                   const std::vector<api::Plugin>& plugins) {
  std::vector<SceneAsset> assets = recording.header().assets;
  std::erase_if(assets, [](const SceneAsset& entry) { return !entry.asset; });
  return parse_stored_scene(recording.header().scene_text, recording.name() + ":/scene/text",
                            assets, sets, plugins);
}

}  // namespace kiln
