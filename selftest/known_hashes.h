// Written by scripts/refresh-hashes. After a release, a new hash needs a new physics_revision.
#pragma once

#include <array>
#include <cstdint>

namespace kiln {

/// In the order of golden_scenes.
inline constexpr std::array known_hashes{
    std::uint64_t{0xde7ab1c386348814},  // shapes
    std::uint64_t{0x128dd6dd3936c14f},  // machines
    std::uint64_t{0x85fd7dfcbf3e5170},  // control
    std::uint64_t{0x08781af9a3f88542},  // meshes
    std::uint64_t{0x88507462f449fb74},  // shatter
    std::uint64_t{0x66efe630de6f387d},  // collapse
    std::uint64_t{0xee3a412228a69310},  // travellers
    std::uint64_t{0xab0bb8735be4e797},  // robots
    std::uint64_t{0x1d9846796b61fe1a},  // cloths
    std::uint64_t{0x6adefdd28c45c245},  // matter
};

}  // namespace kiln
