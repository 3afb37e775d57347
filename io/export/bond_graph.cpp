#include "io/export/bond_graph.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace kiln {
namespace {

std::string listed_coordinates(const Vec3d& v) { return fmt::format("{}, {}, {}", v.x, v.y, v.z); }

nlohmann::ordered_json json_coordinates(const Vec3d& v) { return {v.x, v.y, v.z}; }

/// Each item of a list has a line of its own, so that deleting a line removes a bond.
std::string with_an_item_a_line(const nlohmann::ordered_json& document) {
  std::vector<std::string> members;
  for (const auto& [key, value] : document.items()) {
    std::vector<std::string> items;
    for (const auto& item : value) items.push_back(item.dump());
    members.push_back(nlohmann::ordered_json(key).dump() + ": " +
                      (value.is_array() ? fmt::format("[\n    {}\n  ]", fmt::join(items, ",\n    "))
                                        : value.dump()));
  }
  return fmt::format("{{\n  {}\n}}\n", fmt::join(members, ",\n  "));
}

}  // namespace

std::string encode_bonds_json(const Asset& asset) {
  auto chunks = nlohmann::ordered_json::array();
  for (const Chunk& chunk : asset.chunks) {
    chunks.push_back({{"id", chunks.size()},
                      {"parent", chunk.parent},
                      {"depth", chunk.depth},
                      {"support", chunk.support},
                      {"volume", chunk.volume},
                      {"centroid", json_coordinates(chunk.centroid)}});
  }
  auto bonds = nlohmann::ordered_json::array();
  for (const Bond& bond : asset.bonds) {
    bonds.push_back({{"chunks", bond.chunks},
                     {"area", bond.area},
                     {"normal", json_coordinates(bond.normal)},
                     {"centroid", json_coordinates(bond.centroid)}});
  }
  return with_an_item_a_line({{"format", "kiln.bonds"},
                              {"format_version", 1},
                              {"chunks", std::move(chunks)},
                              {"bonds", std::move(bonds)}});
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
