// Written by scripts/refresh-hashes. After a release, a new hash needs a new physics_revision.
#pragma once

#include <array>
#include <cstdint>

namespace kiln {

/// In the order of golden_scenes.
inline constexpr std::array known_hashes{
    std::uint64_t{0xd77a289d4c8cc663},  // shapes
    std::uint64_t{0xfb80899c95ee26e4},  // shapes_tgs
    std::uint64_t{0x2765799f721af843},  // machines
    std::uint64_t{0xe7a3e8f3bd26bb9d},  // machines_tgs
    std::uint64_t{0xaeaf707b7ae1b445},  // control
    std::uint64_t{0x443b9362877b2bd7},  // meshes
    std::uint64_t{0x06280869afb4d254},  // shatter
    std::uint64_t{0xca5142144cd9f9a0},  // collapse
    std::uint64_t{0x384a9ebf32a75328},  // cuts
    std::uint64_t{0x06b2d5bef1422e73},  // travellers
    std::uint64_t{0x0887bdcc48501924},  // heap
    std::uint64_t{0x03ea5c2b6bc2f28e},  // robots
    std::uint64_t{0x839cd07e0401fc63},  // robots_tgs
    std::uint64_t{0x760a709ee0a5490b},  // cloths
    std::uint64_t{0xeec93856d42f9438},  // matter
    std::uint64_t{0xf45acf692e6e1a1c},  // elastic
    std::uint64_t{0xe80f8eccb71e12af},  // liquid
    std::uint64_t{0xef35bf07b7532f6c},  // wet
};

}  // namespace kiln
