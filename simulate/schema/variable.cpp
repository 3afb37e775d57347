#include "simulate/schema/variable.h"

#include "core/elementary.h"

namespace kiln {
namespace {

double truncated_normal(double mean, double deviation, const KeyLimits& limits,
                        RandomStream& random) {
  for (int attempt = 0; attempt < 100; ++attempt) {
    const double x = mean + deviation * standard_normal(random);
    if (limits.admit(x)) return x;
  }
  // The limits are a sliver of the bell, over which it is flat.
  const double x = random.uniform(limits.low, limits.high);
  return limits.admit(x) ? x : mean;
}

/// Shoemake 1992, "Uniform Random Rotations".
void uniform_rotation(RandomStream& random, std::span<double> quaternion) {
  const double share = random.uniform();
  for (const std::size_t half : {0, 2}) {
    const double radius = sqrt(half == 0 ? 1 - share : share);
    const double angle = 2 * pi * random.uniform();
    quaternion[half] = radius * sin(angle);
    quaternion[half + 1] = radius * cos(angle);
  }
}

}  // namespace

double standard_normal(RandomStream& random) {
  const double radius = sqrt(-2 * log(1 - random.uniform()));
  return radius * cos(2 * pi * random.uniform());
}

void sample_variable(const Variable& variable, RandomStream random, std::span<double> samples) {
  const std::vector<double>& p = variable.parameters;
  switch (variable.distribution) {
    case Distribution::uniform:
      samples[0] = clamp(random.uniform(p[0], p[1]), p[0], p[1]);
      break;
    case Distribution::log_uniform:
      samples[0] = clamp(exp(random.uniform(log(p[0]), log(p[1]))), p[0], p[1]);
      break;
    case Distribution::normal:
      samples[0] = truncated_normal(p[0], p[1], variable.key->limits, random);
      break;
    case Distribution::choice:
      samples[0] = random.below(static_cast<std::uint32_t>(p.size()));
      break;
    case Distribution::rotation:
      uniform_rotation(random, samples);
      break;
  }
}

}  // namespace kiln
