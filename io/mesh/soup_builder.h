#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "cook/soup.h"

namespace kiln {

struct PolygonCorner {
  std::int32_t vertex = 0;
  std::optional<std::array<float, 2>> uv;
  std::optional<Vec3f> normal;
};

/// Collects what a reader finds, splits polygons, and keeps the surface in step.
class SoupBuilder {
 public:
  explicit SoupBuilder(std::string path) : path_(std::move(path)) {}

  const std::string& path() const { return path_; }
  Soup& soup() { return soup_; }
  std::int32_t vertex_count() const {
    return static_cast<std::int32_t>(soup_.mesh.vertices.size());
  }

  void add_vertex(const Vec3d& position);

  /// The corners name vertices that were added. One or two corners count as a point or a line.
  void add_polygon(std::span<const PolygonCorner> corners, std::int32_t material = -1);

  void ignore_points(std::int64_t count) { points_ += count; }
  void ignore_lines(std::int64_t count) { lines_ += count; }

  Soup finish() &&;

 private:
  bool splits_as_fan(std::span<const PolygonCorner> corners) const;
  void add_triangle(const PolygonCorner& a, const PolygonCorner& b, const PolygonCorner& c,
                    std::int32_t material);

  std::string path_;
  Soup soup_;
  std::int64_t points_ = 0;
  std::int64_t lines_ = 0;
};

}  // namespace kiln
