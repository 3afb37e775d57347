#pragma once

#include "core/matrix.h"

namespace kiln {

/// The eigenvectors of a symmetric matrix whose trace is positive, as rows, by Jacobi's rotations.
inline Mat3d principal_axes(Mat3d matrix) {
  Mat3d axes = Mat3d::identity();
  for (int step = 0; step < 12; ++step) {
    const int p = step % 3;
    const int q = (step + 1) % 3;
    if (abs(matrix[p][q]) <= 1e-6 * trace(matrix)) continue;
    const double ratio = (matrix[q][q] - matrix[p][p]) / (2 * matrix[p][q]);
    const double tangent = (ratio < 0 ? -1 : 1) / (abs(ratio) + sqrt(ratio * ratio + 1));
    Mat3d turn = Mat3d::identity();
    turn[p][p] = turn[q][q] = 1 / sqrt(tangent * tangent + 1);
    turn[q][p] = tangent * turn[p][p];
    turn[p][q] = -turn[q][p];
    matrix = turn * matrix * transposed(turn);
    axes = turn * axes;
  }
  return axes;
}

}  // namespace kiln
