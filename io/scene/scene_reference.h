// Descriptions of the scene format, made from the declarations of its keys.
#pragma once

#include <string>

#include "simulate/schema/key.h"

namespace kiln {

/// A JSON Schema (draft 7), for editors. It accepts every scene that kiln does with those types
/// added.
std::string scene_schema(AddedTypes added_types = {});

/// The page docs/scene-reference.md.
std::string scene_reference();

}  // namespace kiln
