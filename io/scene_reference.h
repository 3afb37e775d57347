// Descriptions of the scene format, made from the declarations of its keys.
#pragma once

#include <string>

namespace kiln {

/// A JSON Schema (draft 7), for editors. It accepts every scene that kiln does.
std::string scene_schema();

/// The page docs/scene-reference.md.
std::string scene_reference();

}  // namespace kiln
