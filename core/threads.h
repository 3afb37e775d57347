#pragma once

#include <cstddef>
#include <functional>

namespace kiln {

/// The cores that this process may use.
int available_cores();

/// Sets how many threads parallel loops use from now on. It may exceed the cores.
void set_thread_count(int threads);
int thread_count();

/// Calls `body(i)` for each i in [0, count), in any order and on any thread.
/// If calls throw, the exception of the lowest index is rethrown, whatever the thread count.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body);

/// From now on, this thread's parallel loops stay on it. A thread that the bodies of a parallel
/// loop wait for must call this, since they may hold every thread of the pool.
void keep_loops_on_this_thread();

/// Runs `leader` on this thread while up to `helpers` other threads run `helper(1)`, `helper(2)`...
/// A helper may start late, or only after the leader returns, so the leader must never wait for
/// one.
void run_with_helpers(int helpers, const std::function<void()>& leader,
                      const std::function<void(int)>& helper);

}  // namespace kiln
