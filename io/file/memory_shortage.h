#pragma once

namespace kiln {

/// Whether the call that has just failed did so for want of memory. A C library reports that as it
/// does a damaged file, or crashes. A damaged file that asks for too much at once does not count.
/// Safe in a signal handler.
bool failed_for_lack_of_memory() noexcept;

}  // namespace kiln
