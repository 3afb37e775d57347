#pragma once

#include <gtest/gtest.h>

#include "core/vector.h"

namespace kiln {

template <class T>
testing::AssertionResult is_near(const Vec3<T>& actual, const Vec3d& expected,
                                 double tolerance = 1e-6) {
  if (length(to_double(actual) - expected) <= tolerance) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << "it is " << actual.x << ", " << actual.y << ", " << actual.z;
}

}  // namespace kiln
