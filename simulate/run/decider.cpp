#include "simulate/run/decider.h"

#include <algorithm>

namespace kiln {

std::span<const float> ReadAhead::row(std::int64_t episode, std::int64_t index) {
  constexpr std::size_t floats_in_a_window = 2048;
  Window& window = windows_[episode];
  const auto held = static_cast<std::int64_t>(window.rows.size() / width_);
  if (index < window.first || index >= window.first + held) {
    const std::size_t count = std::max<std::size_t>(1, floats_in_a_window / width_);
    window.first = index;
    window.rows.clear();
    read_(episode, index, static_cast<std::int64_t>(count), window.rows);
    if (window.rows.empty()) return {};
  }
  return std::span(window.rows)
      .subspan(static_cast<std::size_t>(index - window.first) * width_, width_);
}

}  // namespace kiln
