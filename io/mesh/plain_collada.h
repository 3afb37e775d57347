// Assimp 5.2 refuses or misreads many valid DAE files.
#pragma once

#include <string>
#include <string_view>

#include "cook/soup.h"

namespace kiln {

/// The same DAE with one scene, no comments, no space around a value, and a usable unit and up
/// axis. Adds to the warnings of `soup`.
std::string plain_collada(std::string_view text, Soup& soup);

}  // namespace kiln
