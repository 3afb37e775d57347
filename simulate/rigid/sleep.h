#pragma once

namespace kiln {

/// A body is at rest while something holds it and no point of it is faster than this [m/s].
inline constexpr float resting_speed = 0.02F;
/// Likewise for one that only joints hold. A pendulum is slow near its turning point [m/s].
inline constexpr float hanging_speed = 0.002F;
inline constexpr float time_to_sleep = 0.5F;  ///< [s]

}  // namespace kiln
