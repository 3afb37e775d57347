// Written by scripts/refresh-hashes. After a release, a new hash needs a new physics_revision.
#pragma once

#include <array>
#include <cstdint>

namespace kiln {

/// In the order of golden_scenes.
inline constexpr std::array known_hashes{
    std::uint64_t{0xd962edf847e6e70b},  // shapes
    std::uint64_t{0x22d7b1f49a530147},  // shapes_tgs
    std::uint64_t{0x36346063b21bcd11},  // machines
    std::uint64_t{0xdcf47c158d9eb431},  // machines_tgs
    std::uint64_t{0x0d7460c4bc7ef01c},  // control
    std::uint64_t{0x07ec552bc709ad5b},  // meshes
    std::uint64_t{0xdb69265d8ce2d9c3},  // shatter
    std::uint64_t{0xc1bdde9f5ed74c2a},  // collapse
    std::uint64_t{0xb0ac789ac727b352},  // travellers
    std::uint64_t{0x1080054056cbc890},  // robots
    std::uint64_t{0xe4a03a0d02240c40},  // robots_tgs
    std::uint64_t{0x5a5b7c719d712a94},  // cloths
    std::uint64_t{0x4676a376e1153e19},  // matter
};

}  // namespace kiln
