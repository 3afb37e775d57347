// Written by scripts/refresh-hashes. After a release, a new hash needs a new physics_revision.
#pragma once

#include <array>
#include <cstdint>

namespace kiln {

/// In the order of golden_scenes.
inline constexpr std::array known_hashes{
    std::uint64_t{0x2f4e1010787caf6f},  // shapes
    std::uint64_t{0xbc4f1069b94e94e4},  // machines
    std::uint64_t{0x4b2442e45ddbc4d6},  // meshes
    std::uint64_t{0xfd65e105f8baf627},  // shatter
};

}  // namespace kiln
