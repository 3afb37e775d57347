#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string_view>

namespace kiln {

/// The parts of a step that are timed.
enum class Stage : std::uint8_t {
  forces,
  broad_phase,
  narrow_phase,
  islands,
  solve,
  continuous,
  impacts,
  commit,
  sense
};

inline constexpr std::array<std::string_view, 9> stage_names{
    "forces",     "broad_phase", "narrow_phase", "islands", "solve",
    "continuous", "impacts",     "commit",       "sense"};

/// Wall time in each Stage, summed over worlds [ns]. A world adds its own when it ends. A GPU runs
/// a step as one graph, so its worlds add nothing.
using StageTimes = std::array<std::atomic<std::int64_t>, stage_names.size()>;

}  // namespace kiln
