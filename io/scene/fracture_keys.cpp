#include "io/scene/fracture_keys.h"

#include <algorithm>

#include "io/fracture/files.h"
#include "io/scene/scene_assets.h"
#include "simulate/scene/asset_keys.h"

namespace kiln {

FractureOptions read_fracture_keys(const SampledEntry& entry, const std::string& folder) {
  const auto& keys = keys_of<FractureKeys>();
  const std::vector<int> slices = entry[keys.slices];
  FractureOptions options{.pattern = entry.option<FracturePattern>(keys.pattern),
                          .chunks = entry[keys.chunks],
                          .slices = {slices[0], slices[1], slices[2]},
                          .seed = entry[keys.seed],
                          .clusters = static_cast<int>(entry[keys.clusters]),
                          .stretch = entry[keys.stretch]};
  const auto pair = [&](PairKey key) {
    return std::array{entry.component(key, 0), entry.component(key, 1)};
  };
  const auto path = [&](TextKey key) { return in_folder(folder, entry[key]); };
  if (entry.has(keys.impact)) options.impact = entry[keys.impact];
  if (entry.has(keys.radius)) options.radius = entry[keys.radius];
  if (entry.has(keys.sites)) options.sites = entry.points(keys.sites);
  if (entry.has(keys.sites_file)) options.sites = read_sites(path(keys.sites_file));
  if (entry.has(keys.jitter)) options.jitter = entry[keys.jitter];
  if (entry.has(keys.brick)) options.brick = pair(keys.brick);
  if (entry.has(keys.cutout)) options.cutout = read_drawing(path(keys.cutout));
  if (entry.has(keys.tile)) options.tile = pair(keys.tile);
  if (entry.has(keys.noise)) options.noise = entry[keys.noise];
  if (entry.has(keys.noise_size)) options.noise_size = entry[keys.noise_size];
  if (entry.has(keys.gap)) options.gap = entry[keys.gap];
  if (entry.has(keys.support_depth)) options.support.depth = entry[keys.support_depth];
  if (entry.has(keys.support)) options.support.chunks = entry[keys.support];
  if (entry.has(keys.bonds)) options.bonds = read_bonds(path(keys.bonds));
  options.asks_for_cuts = std::ranges::any_of(entry.entry().settings, [&](const Setting& given) {
    return given.key != keys.support_depth.key && given.key != keys.support.key &&
           given.key != keys.bonds.key;
  });
  return options;
}

}  // namespace kiln
