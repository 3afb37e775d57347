// The dense frontal matrix of one supernode, and the kernels on it.
//
// Its lower triangle lies in strips of twelve rows, each column by column. The pivots' columns are
// the *panel*, which becomes part of the factor. The others are the *update* for the parent.
#pragma once

#include <cstddef>

namespace kiln::elastic {

inline constexpr int strip_rows = 12;

struct Front {
  int pivots, rows;  ///< Both are multiples of 3.
  double* panel;     ///< Its diagonal holds reciprocals, once it is factored.
  double* update;    ///< It begins with the strip that holds row `pivots`.
};

struct FrontKernels {
  /// Returns false at a pivot that is not positive.
  bool (*factor_panel)(const Front& front);
  /// Sets one strip of the update to -L L^T.
  void (*update_strip)(const Front& front, int strip);
  /// Both substitutions work in place on a value for each row, padded with zeros to whole strips.
  void (*forward)(const Front& front, double* values);
  /// `sums` is scratch, with four items for each pivot.
  void (*backward)(const Front& front, double* values, double* sums);
};

/// Each width gives the same bits: see wide_kernels.h.
template <int Lanes>
const FrontKernels& front_kernels();

}  // namespace kiln::elastic
