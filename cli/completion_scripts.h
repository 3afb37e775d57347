// Shell completion, made from the commands' declarations. What a value may be is read from its
// name in --help: FILE is a path, and lower-case words or digits between bars are choices.
#pragma once

#include <string>

namespace kiln {

std::string bash_completion();
std::string zsh_completion();
std::string fish_completion();

}  // namespace kiln
