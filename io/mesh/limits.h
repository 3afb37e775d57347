// The largest mesh files that are read. docs/limits.md states these.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kiln {

inline constexpr std::int64_t max_mesh_file_bytes = std::int64_t{1} << 30;
inline constexpr std::int64_t max_mesh_triangles = 20'000'000;
inline constexpr std::int64_t max_mesh_vertices = 20'000'000;
inline constexpr std::int64_t max_concave_polygon_corners = 10'000;
inline constexpr std::int64_t max_mesh_materials = 10'000;
inline constexpr std::int64_t max_gpu_instances = 100'000;
inline constexpr std::int64_t max_placed_nodes = 1'000'000;  ///< Of glTF and 3MF.
inline constexpr int max_gltf_nesting = 100;
inline constexpr std::int64_t max_texture_bytes = std::int64_t{512} << 20;  ///< All together.

[[noreturn]] void throw_past_limit(const std::string& path, std::int64_t limit,
                                   std::string_view things);

inline void check_mesh_limit(const std::string& path, std::int64_t count, std::int64_t limit,
                             std::string_view things) {
  if (count > limit) throw_past_limit(path, limit, things);
}

}  // namespace kiln
