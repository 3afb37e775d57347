// The triangles and tetrahedra that a recording stores for a deformable.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "simulate/engine/channel.h"

namespace kiln::deformable {

inline void list_mesh_tables(Layout& layout, const std::string& path,
                             const std::vector<std::array<std::int32_t, 3>>& triangles,
                             const std::vector<std::array<std::int32_t, 4>>& cells) {
  const auto list = [&](const char* name, std::size_t columns, const auto& rows) {
    if (rows.empty()) return;
    IndexTable& table =
        layout.tables.emplace_back(IndexTable{path + name, static_cast<int>(columns)});
    for (const auto& row : rows) table.indices.insert(table.indices.end(), row.begin(), row.end());
  };
  list("/triangles", 3, triangles);
  list("/cells", 4, cells);
}

}  // namespace kiln::deformable
