#include "io/export/bond_graph.h"

#include <fmt/format.h>

namespace kiln {
namespace {

std::string listed_coordinates(const Vec3d& v) { return fmt::format("{}, {}, {}", v.x, v.y, v.z); }

}  // namespace

std::string encode_bonds_json(const Asset& asset) {
  std::string text = "{\n  \"format\": \"kiln.bonds\",\n  \"format_version\": 1,\n  \"chunks\": [";
  for (std::size_t i = 0; i < asset.chunks.size(); ++i) {
    const Chunk& chunk = asset.chunks[i];
    text += i == 0 ? "\n    " : ",\n    ";
    text += fmt::format(
        R"({{"id": {}, "parent": {}, "depth": {}, "support": {}, "volume": {}, "centroid": [{}]}})",
        i, chunk.parent, chunk.depth, chunk.support, chunk.volume,
        listed_coordinates(chunk.centroid));
  }
  text += "\n  ],\n  \"bonds\": [";
  for (const Bond& bond : asset.bonds) {
    text += &bond == asset.bonds.data() ? "\n    " : ",\n    ";
    text += fmt::format(R"({{"chunks": [{}, {}], "area": {}, "normal": [{}], "centroid": [{}]}})",
                        bond.chunks[0], bond.chunks[1], bond.area, listed_coordinates(bond.normal),
                        listed_coordinates(bond.centroid));
  }
  return text + "\n  ]\n}\n";
}

std::string encode_bonds_dot(const Asset& asset) {
  std::string text = "graph bonds {\n";
  for (std::size_t i = 0; i < asset.chunks.size(); ++i) {
    const Chunk& chunk = asset.chunks[i];
    if (!chunk.support) continue;
    text += fmt::format("  {} [volume=\"{}\", centroid=\"{}\"];\n", i, chunk.volume,
                        listed_coordinates(chunk.centroid));
  }
  for (const Bond& bond : asset.bonds) {
    text += fmt::format("  {} -- {} [area=\"{}\"];\n", bond.chunks[0], bond.chunks[1], bond.area);
  }
  return text + "}\n";
}

}  // namespace kiln
