#include "fracture/fracture.h"

#include "core/threads.h"
#include "fracture/bonds.h"
#include "fracture/checks.h"
#include "fracture/chunk_hulls.h"
#include "fracture/crumbs.h"
#include "fracture/layout.h"
#include "fracture/support.h"

namespace kiln {
namespace {

Chunk chunk_of(const Piece& piece, std::int32_t parent, std::int32_t depth) {
  Chunk chunk{.parent = parent,
              .depth = depth,
              .volume = piece.mass.volume,
              .centroid = piece.mass.center,
              .inertia = piece.mass.inertia,
              .mesh = {.triangles = piece.solid.mesh.triangles}};
  chunk.mesh.vertices.reserve(piece.solid.mesh.vertices.size());
  for (const Vec3d& v : piece.solid.mesh.vertices) chunk.mesh.vertices.push_back(to_float(v));
  chunk.interior.reserve(piece.solid.faces.size());
  chunk.source_triangle.reserve(piece.solid.faces.size());
  for (const std::int32_t face : piece.solid.faces) {
    chunk.interior.push_back(face < 0 ? 1 : 0);
    chunk.source_triangle.push_back(max(face, -1));
  }
  return chunk;
}

/// Grows the hierarchy a level at a time. The newest level is always the last chunks.
class HierarchyBuilder {
 public:
  HierarchyBuilder(const Mesh& mesh, const FractureOptions& options) : options_(options) {
    Piece& whole = level_.emplace_back(Piece{.solid = solid_of(mesh)});
    whole.mass = mass_properties(whole.solid.mesh);
    tolerance_ = cut_tolerance(bounds_of(whole.solid.mesh), whole.mass);
    chunks_.push_back(chunk_of(whole, -1, 0));
    for (Solid& solid : separate_pieces(whole.solid, tolerance_)) {
      const MassProperties mass = mass_properties(solid.mesh);
      bodies_.push_back({std::move(solid), mass, static_cast<std::int32_t>(bodies_.size())});
    }
  }

  [[nodiscard]] std::size_t bodies() const { return bodies_.size(); }

  void add_level() {
    const std::int32_t first_parent = first_of_level();
    std::vector<std::vector<Cell>> cells(level_.size());
    parallel_for(level_.size(), [&](std::size_t i) {
      const auto chunk = first_parent + static_cast<std::int32_t>(i);
      cells[i] = lay_out_cells(level_[i].solid.mesh, options_, depth_, chunk);
    });
    std::vector<Division> divisions;
    divisions.reserve(cells.size());
    for (std::vector<Cell>& of_parent : cells) divisions.push_back(cuts_.add(std::move(of_parent)));

    std::vector<std::vector<Piece>> children(level_.size());
    parallel_for(level_.size(), [&](std::size_t i) { children[i] = children_of(i, divisions[i]); });
    level_.clear();
    ++depth_;
    for (std::int32_t i = 0; i < std::ssize(children); ++i) {
      for (Piece& child : children[i]) {
        chunks_.push_back(chunk_of(child, first_parent + i, depth_));
        level_.push_back(std::move(child));
      }
    }
  }

  void finish(Asset& asset) {
    const std::int32_t first_leaf = first_of_level();
    asset.bonds = bonds_of(find_interfaces(level_, cuts_, tolerance_), first_leaf);
    std::vector<std::vector<Hull>> hulls = chunk_hulls(level_, tolerance_);
    for (std::size_t i = 0; i < level_.size(); ++i) {
      chunks_[first_leaf + i].support = true;
      chunks_[first_leaf + i].hulls = std::move(hulls[i]);
    }
    asset.chunks = std::move(chunks_);
  }

 private:
  [[nodiscard]] std::int32_t first_of_level() const {
    return static_cast<std::int32_t>(chunks_.size() - level_.size());
  }

  [[nodiscard]] std::vector<Piece> children_of(std::size_t index, const Division& division) const {
    const Piece& parent = level_[index];
    // Separate bodies may overlap, and cutting them apart keeps their faces from being confused.
    std::vector<Piece> pieces = cut_by_cells(
        depth_ == 0 ? std::span(bodies_) : std::span(&parent, 1), division, tolerance_);
    if (pieces.empty()) return {parent};  // Too small to tell from rounding once cut.
    const double mean_volume = parent.mass.volume / static_cast<double>(division.cells.size());
    return merge_crumbs(std::move(pieces), mean_volume, cuts_, tolerance_);
  }

  const FractureOptions& options_;
  double tolerance_ = 0;
  std::int32_t depth_ = 0;
  std::vector<Piece> bodies_;
  std::vector<Piece> level_;
  std::vector<Chunk> chunks_;
  CutTable cuts_;
};

}  // namespace

FractureResult fracture(Asset asset, const FractureOptions& options) {
  check_fracture_options(options);
  check_fracturable(asset.mesh);
  HierarchyBuilder builder(asset.mesh, options);
  for (int level = 0; level < level_count(options); ++level) builder.add_level();
  builder.finish(asset);
  raise_support(asset, options.support);
  std::vector<std::string> warnings = fracture_warnings(asset, builder.bodies());
  return {std::move(asset), std::move(warnings)};
}

}  // namespace kiln
