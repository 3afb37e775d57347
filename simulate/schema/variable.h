#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/random.h"
#include "simulate/schema/key.h"

namespace kiln {

enum class Distribution : std::uint8_t { uniform, log_uniform, normal, choice, rotation };

/// The scene's word for each Distribution but the last.
inline constexpr std::array<std::string_view, 4> distribution_names{"uniform", "log_uniform",
                                                                    "normal", "choice"};

/// A random variable, which each episode samples.
struct Variable {
  Distribution distribution = Distribution::uniform;
  /// The two bounds; the mean and deviation; or one number for each alternative of a choice.
  std::vector<double> parameters;
  const Key* key = nullptr;
  std::string path;       ///< From the body, joint or other named thing that holds it.
  std::int32_t slot = 0;  ///< Among that thing's samples.

  /// How many samples it fills.
  int width() const { return distribution == Distribution::rotation ? 4 : 1; }
};

/// Box and Muller 1958.
double standard_normal(RandomStream& random);

/// Writes width() samples. A choice gives its index, and a rotation x y z w. A normal
/// distribution is truncated to the limits of its key.
void sample_variable(const Variable& variable, RandomStream random, std::span<double> samples);

}  // namespace kiln
