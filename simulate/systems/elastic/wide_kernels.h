// The kernels of algebra/front.h, for the instruction set of KILN_LANES floats.
//
// Vectors run along rows, so each entry takes its products in the order of the pivots, whatever the
// width of the registers. A sum down a column always has four parts.
#pragma once

#include <cstring>

#include "simulate/systems/elastic/algebra/front.h"

namespace kiln::elastic {

template <int Lanes>
struct DoubleRegister {
  using Type __attribute__((vector_size(16), aligned(8), may_alias)) = double;
};
template <>
struct DoubleRegister<8> {
  using Type __attribute__((vector_size(32), aligned(8), may_alias)) = double;
};

/// A template, so that no function of one instruction set stands in for another's.
template <int Lanes>
struct DenseKernels {
  using Vector = typename DoubleRegister<Lanes>::Type;
  using Index = std::ptrdiff_t;
  static constexpr int width = sizeof(Vector) / sizeof(double);
  static constexpr int in_column = strip_rows / width;

  static int strips(int rows) { return (rows + strip_rows - 1) / strip_rows; }
  static int lesser(int a, int b) { return a < b ? a : b; }
  static double* at(const Front& front, int row, int column) {
    return front.panel + (Index{row / strip_rows} * front.pivots + column) * strip_rows +
           row % strip_rows;
  }
  static Vector* vectors(double* column) { return reinterpret_cast<Vector*>(column); }

  /// out (-)= strip x three^T, for three columns of `out` and the first `depth` of the others.
  template <bool Accumulates>
  [[gnu::always_inline]] static void subtract_tile(double* strip, const double* three, int depth,
                                                   double* out) {
    for (int first = 0; first < in_column; first += 3) {
      const Vector* own = vectors(strip) + first;
      const double* other = three;
      Vector sums[9] = {};
      for (int p = 0; p < depth; ++p, own += in_column, other += strip_rows) {
        const Vector rows[3] = {own[0], own[1], own[2]};
#pragma GCC unroll 9
        for (int k = 0; k < 9; ++k) sums[k] += rows[k % 3] * other[k / 3];
      }
#pragma GCC unroll 9
      for (int k = 0; k < 9; ++k) {
        Vector* target = vectors(out) + (k / 3 * in_column + first + k % 3);
        *target = Accumulates ? *target - sums[k] : -sums[k];
      }
    }
  }

  /// The factor of a diagonal block, with reciprocals on its diagonal.
  struct Pivot {
    double xx, yx, zx, yy, zy, zz;
  };

  static bool factor_pivot(const double* block, Pivot& pivot) {
    if (!(block[0] > 0)) return false;
    pivot.xx = 1 / __builtin_sqrt(block[0]);
    pivot.yx = block[1] * pivot.xx;
    pivot.zx = block[2] * pivot.xx;
    const double second = block[strip_rows + 1] - pivot.yx * pivot.yx;
    if (!(second > 0)) return false;
    pivot.yy = 1 / __builtin_sqrt(second);
    pivot.zy = (block[strip_rows + 2] - pivot.zx * pivot.yx) * pivot.yy;
    const double third = block[2 * strip_rows + 2] - pivot.zx * pivot.zx - pivot.zy * pivot.zy;
    if (!(third > 0)) return false;
    pivot.zz = 1 / __builtin_sqrt(third);
    return true;
  }

  [[gnu::always_inline]] static void divide_tile(const Pivot& pivot, double* tile) {
    Vector* out = vectors(tile);
#pragma GCC unroll 6
    for (int k = 0; k < in_column; ++k) {
      const Vector x = out[k] * pivot.xx;
      const Vector y = (out[in_column + k] - x * pivot.yx) * pivot.yy;
      out[2 * in_column + k] = (out[2 * in_column + k] - x * pivot.zx - y * pivot.zy) * pivot.zz;
      out[in_column + k] = y;
      out[k] = x;
    }
  }

  /// Left-looking, by twelve columns, so that each strip is read once for all of them.
  static bool factor_panel(const Front& front) {
    for (int first = 0; first < front.pivots; first += strip_rows) {
      const int end = lesser(first + strip_rows, front.pivots);
      Pivot pivots[strip_rows / 3];
      for (int row = first; row < front.rows; row += strip_rows) {
        for (int column = first; column < end; column += 3) {
          double* tile = at(front, row, column);
          Pivot& pivot = pivots[(column - first) / 3];
          subtract_tile<true>(at(front, row, 0), at(front, column, 0), column, tile);
          if (row == first && !factor_pivot(at(front, column, column), pivot)) return false;
          divide_tile(pivot, tile);
          if (row > first) continue;
          for (int k = 0; k < 3; ++k)
            std::memset(tile + Index{k} * strip_rows, 0, sizeof(double) * (column - first + k));
          *at(front, column, column) = pivot.xx;
          *at(front, column + 1, column + 1) = pivot.yy;
          *at(front, column + 2, column + 2) = pivot.zz;
        }
      }
    }
    return true;
  }

  static void update_strip(const Front& front, int strip) {
    const int row = strip * strip_rows;
    double* out = front.update + Index{strip - front.pivots / strip_rows} *
                                     (front.rows - front.pivots) * strip_rows;
    const int end = lesser(row + strip_rows, front.rows);
    for (int column = front.pivots; column < end; column += 3, out += Index{3} * strip_rows)
      subtract_tile<false>(at(front, row, 0), at(front, column, 0), front.pivots, out);
  }

  static void forward(const Front& front, double* values) {
    for (int row = 0; row < front.rows; row += strip_rows) {
      Vector* own = vectors(values + row);
      Vector sums[in_column];
#pragma GCC unroll 6
      for (int k = 0; k < in_column; ++k) sums[k] = own[k];
      double* strip = at(front, row, 0);
      for (int p = 0; p < lesser(row, front.pivots); ++p, strip += strip_rows) {
#pragma GCC unroll 6
        for (int k = 0; k < in_column; ++k) sums[k] -= vectors(strip)[k] * values[p];
      }
#pragma GCC unroll 6
      for (int k = 0; k < in_column; ++k) own[k] = sums[k];
      for (int p = 0; p < lesser(strip_rows, front.pivots - row); ++p, strip += strip_rows) {
        const double value = values[row + p] *= strip[p];
        for (int k = p + 1; k < strip_rows; ++k) values[row + k] -= strip[k] * value;
      }
    }
  }

  static void backward(const Front& front, double* values, double* sums) {
    std::memset(sums, 0, 4 * sizeof(double) * front.pivots);
    for (int row = (strips(front.rows) - 1) * strip_rows; row >= 0; row -= strip_rows) {
      for (int p = lesser(strip_rows, front.pivots - row) - 1; p >= 0; --p) {
        const double* column = at(front, row, row + p);
        const double* sum = sums + Index{4} * (row + p);
        double value = values[row + p] - ((sum[0] + sum[1]) + (sum[2] + sum[3]));
        for (int k = strip_rows - 1; k > p; --k) value -= column[k] * values[row + k];
        values[row + p] = value * column[p];
      }
      constexpr int in_four = 4 / width;
      for (int k = 0; k < in_four; ++k) {
        const Vector* known = vectors(values + row) + k;
        const Vector own[3] = {known[0], known[in_four], known[2 * in_four]};
        const Vector* strip = vectors(at(front, row, 0)) + k;
        Vector* sum = vectors(sums) + k;
        for (int p = lesser(row, front.pivots); p > 0; --p, strip += in_column, sum += in_four)
          *sum += strip[0] * own[0] + strip[in_four] * own[1] + strip[2 * in_four] * own[2];
      }
    }
  }
};

template <int Lanes>
const FrontKernels& front_kernels() {
  using Own = DenseKernels<Lanes>;
  static constexpr FrontKernels kernels{Own::factor_panel, Own::update_strip, Own::forward,
                                        Own::backward};
  return kernels;
}

#ifdef KILN_LANES
template const FrontKernels& front_kernels<KILN_LANES>();
#endif

}  // namespace kiln::elastic
