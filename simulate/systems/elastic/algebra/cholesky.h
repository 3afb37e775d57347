// A multifrontal Cholesky factor: Liu 1992, "The Multifrontal Method for Sparse Matrix Solution".
// Each front takes its children's updates in a fixed order, so threads change no bit.
#pragma once

#include "simulate/compute/crew.h"
#include "simulate/systems/elastic/algebra/front.h"
#include "simulate/systems/elastic/algebra/ordering.h"

namespace kiln::elastic {

class Cholesky {
 public:
  /// Call it whenever the pattern or the ordering changes.
  void analyse(const BlockMatrix& matrix, const Ordering& ordering);
  /// Returns false unless the matrix is positive definite.
  bool factor(const BlockMatrix& matrix, const FrontKernels& kernels, const Crew& crew);
  /// Replaces the first items, one for each block, by the solution.
  void solve(std::span<Vec3d> values, const FrontKernels& kernels);

 private:
  /// Blocks count in the order of elimination.
  struct Supernode {
    Range pivots;
    Range border;  ///< In `borders_`: the later blocks that its columns reach.
    std::int32_t first_child = -1, next_sibling = -1;
    std::size_t panel = 0, update = 0;
    double work = 0;  ///< Multiplications in its subtree.
  };

  /// Where an entry of the matrix goes in its front, counted in blocks.
  struct Placement {
    std::int32_t entry, row, column;
    bool is_transposed;
  };

  void bucket_entries(const BlockMatrix& matrix, std::span<const std::int32_t> supernode_of);
  void find_borders(std::span<const std::int32_t> supernode_of);
  void schedule(std::span<const std::int32_t> roots);
  std::size_t stack_updates(std::span<const std::int32_t> roots, double most_work,
                            std::size_t base);
  Front front_of(const Supernode& node);
  void add_updates(const Supernode& node, bool to_panel);
  bool factor_front(std::int32_t index, const BlockMatrix& matrix, const FrontKernels& kernels,
                    const Crew& crew);

  std::vector<std::int32_t> blocks_, places_;  ///< The ordering, and its inverse.
  std::vector<Supernode> nodes_;
  std::vector<std::int32_t> borders_;
  std::vector<std::int32_t> parent_rows_;  ///< For each of `borders_`, in the parent's front.
  std::vector<Placement> placements_;
  std::vector<std::int32_t> placement_starts_;
  std::vector<std::int32_t> sequence_;  ///< Supernodes, each after its children.
  std::vector<Range> tasks_;  ///< In `sequence_`: independent subtrees, and then all above them.
  std::vector<double> panels_, updates_, values_, sums_;
  std::vector<Vec3d> permuted_;
};

}  // namespace kiln::elastic
