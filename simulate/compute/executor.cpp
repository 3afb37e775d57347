#include "simulate/compute/executor.h"

namespace kiln {

std::string_view kernel_in_signature(std::string_view signature) {
  signature.remove_prefix(signature.find("Kernel = "));
  signature = signature.substr(0, signature.find_first_of(";]"));
  return signature.substr(signature.find_last_of(": &", signature.find('<')) + 1);
}

}  // namespace kiln
