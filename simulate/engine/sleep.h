#pragma once

namespace kiln {

/// A body is at rest while something holds it and no point of it is faster than this [m/s].
inline constexpr float resting_speed = 0.02F;
/// The resting speed of a body that only joints hold. A pendulum is slow as it turns back [m/s].
inline constexpr float jointed_resting_speed = 0.002F;
inline constexpr float time_to_sleep = 0.5F;  ///< [s]

}  // namespace kiln
