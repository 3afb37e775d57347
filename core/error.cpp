#include "core/error.h"

#include <utility>

#include "core/wording.h"

namespace kiln {
namespace {

std::string error_text(const Location& where, const std::string& cause, const std::string& remedy) {
  std::string text = location_text(where) + ": error: " + cause;
  if (!remedy.empty()) text += "\n  fix: " + remedy;
  return text;
}

}  // namespace

Error::Error(Location at, std::string why, std::string fix)
    : std::runtime_error(error_text(at, why, fix)),
      where(std::move(at)),
      cause(std::move(why)),
      remedy(std::move(fix)) {}

}  // namespace kiln
