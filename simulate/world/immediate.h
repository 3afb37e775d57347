#pragma once

#include <kiln/immediate.h>

#include <span>

namespace kiln {

/// api::solve(), by the stages of a world that has these contacts and no colliders.
/// Throws InputError, and changes nothing, for an index out of range or a state that is not finite.
void solve_immediately(std::span<api::RigidBody> bodies, std::span<api::Manifold> manifolds,
                       std::span<api::Connection> connections, const api::SolverOptions& options);

}  // namespace kiln
