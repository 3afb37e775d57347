#include "fracture/fracture.h"

#include <algorithm>
#include <iterator>

#include "cook/lists.h"
#include "cook/solid_pieces.h"
#include "core/threads.h"
#include "fracture/bond_edits.h"
#include "fracture/bonds.h"
#include "fracture/checks.h"
#include "fracture/chunk_hulls.h"
#include "fracture/crumbs.h"
#include "fracture/join.h"
#include "fracture/layout.h"
#include "fracture/support.h"
#include "fracture/touch.h"
#include "fracture/unweld.h"

namespace kiln {
namespace {

Chunk chunk_of(const Piece& piece, std::int32_t parent, std::int32_t depth) {
  Chunk chunk{.parent = parent,
              .depth = depth,
              .volume = piece.mass.volume,
              .centroid = piece.mass.center,
              .inertia = piece.mass.inertia,
              .mesh = {narrowed(piece.solid.mesh.vertices), piece.solid.mesh.triangles}};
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
  HierarchyBuilder(const Mesh& mesh, const FractureOptions& options,
                   std::vector<std::string>& warnings)
      : options_(options), warnings_(warnings) {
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
      cells[i] = lay_out_cells(level_[i].solid.mesh, options_, depth_, chunk, warnings_);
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
    if (bodies_.size() > 1) bond_bodies(asset, first_leaf);
  }

 private:
  [[nodiscard]] std::int32_t first_of_level() const {
    return static_cast<std::int32_t>(chunks_.size() - level_.size());
  }

  /// Where two bodies overlap, the bond is the buried surface of the smaller.
  void bond_bodies(Asset& asset, std::int32_t first_leaf) const {
    std::vector<std::pair<double, std::int32_t>> by_volume;
    by_volume.reserve(bodies_.size());
    for (const Piece& body : bodies_) by_volume.emplace_back(body.mass.volume, body.body);
    std::ranges::sort(by_volume);
    std::vector<std::int32_t> rank(bodies_.size());
    for (std::int32_t i = 0; i < std::ssize(rank); ++i) rank[by_volume[i].second] = i;
    std::vector<PartChunk> leaves;
    leaves.reserve(level_.size());
    for (std::int32_t i = 0; i < std::ssize(level_); ++i) {
      leaves.push_back({first_leaf + i, rank[level_[i].body]});
    }
    const double rounding = 1e-4 * max_component(bounds_of(asset.mesh).size());
    if (!bonds_where_parts_touch(asset.chunks, leaves, -rounding).empty()) {
      warnings_.emplace_back(
          "parts of the mesh intersect, so chunks overlap and their volumes count the overlap "
          "twice; cook with --solidify to unite the parts");
    }
    std::ranges::move(
        bonds_where_parts_touch(asset.chunks, leaves, options_.gap.value_or(rounding)),
        std::back_inserter(asset.bonds));
    asset.bonds = merge_bonds(std::move(asset.bonds));
  }

  [[nodiscard]] std::vector<Piece> bodies_as_pieces() const {
    std::vector<Piece> pieces = bodies_;
    std::erase_if(pieces, [](const Piece& piece) { return piece.mass.volume <= 0; });
    for (Piece& piece : pieces) piece.may_overlap = true;
    return pieces;
  }

  [[nodiscard]] std::vector<Piece> children_of(std::size_t index, const Division& division) const {
    const Piece& parent = level_[index];
    if (depth_ == 0 && options_.pattern == FracturePattern::pieces) {
      std::vector<Piece> pieces = bodies_as_pieces();
      return pieces.empty() ? std::vector{parent} : std::move(pieces);
    }
    // Separate bodies may overlap, and cutting them apart keeps their faces from being confused.
    std::vector<Piece> pieces = cut_by_cells(
        depth_ == 0 ? std::span(bodies_) : std::span(&parent, 1), division, tolerance_);
    if (pieces.empty()) return {parent};  // Too small to tell from rounding once cut.
    const double mean_volume = parent.mass.volume / static_cast<double>(division.cells.size());
    pieces = merge_regions(std::move(pieces), cuts_, tolerance_);
    return merge_crumbs(std::move(pieces), mean_volume, cuts_, tolerance_);
  }

  const FractureOptions& options_;
  std::vector<std::string>& warnings_;
  double tolerance_ = 0;
  std::int32_t depth_ = 0;
  std::vector<Piece> bodies_;
  std::vector<Piece> level_;
  std::vector<Chunk> chunks_;
  CutTable cuts_;
};

void cut_into_chunks(Asset& asset, const FractureOptions& options,
                     std::vector<std::string>& warnings) {
  unweld_parts(asset);
  check_fracturable(asset.mesh, options.pattern);
  HierarchyBuilder builder(asset.mesh, options, warnings);
  for (int level = 0; level < level_count(options); ++level) builder.add_level();
  builder.finish(asset);
  warn_of_mesh(asset.mesh, builder.bodies(), options.pattern, warnings);
}

}  // namespace

FractureResult fracture(Asset asset, const FractureOptions& options) {
  check_fracture_options(options);
  std::vector<std::string> warnings;
  const bool asks_for_edits = options.support.is_given() || options.bonds;
  if (options.asks_for_cuts || !asks_for_edits || asset.chunks.empty()) {
    cut_into_chunks(asset, options, warnings);
  }
  raise_support(asset, options.support);
  if (options.bonds) replace_bonds(asset, *options.bonds);
  warn_of_loose_groups(asset, options.bonds.has_value(), warnings);
  return {std::move(asset), std::move(warnings)};
}

}  // namespace kiln
