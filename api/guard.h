#pragma once

#include <kiln/error.h>

#include "core/error.h"

namespace kiln {

inline api::Error public_error(const Error& error, api::Error::Kind kind) {
  api::Error shown(error.what());
  shown.kind = kind;
  shown.file = error.where.file;
  shown.line = error.where.line;
  shown.cause = error.cause;
  shown.remedy = error.remedy;
  return shown;
}

/// Calls `body`, and turns kiln's own failures into the one type that callers can catch.
template <class Body>
decltype(auto) guarded(Body body) {
  try {
    return body();
  } catch (const InputError& error) {
    throw public_error(error, api::Error::Kind::input);
  } catch (const MachineError& error) {
    throw public_error(error, api::Error::Kind::machine);
  }
}

}  // namespace kiln
