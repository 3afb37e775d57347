#include "core/threads.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <atomic>
#include <exception>
#include <memory>
#include <mutex>

namespace kiln {
namespace {

struct ThreadPool {
  explicit ThreadPool(int count)
      : threads(count),
        limit(tbb::global_control::max_allowed_parallelism, static_cast<std::size_t>(count)),
        arena(count) {}

  int threads;
  tbb::global_control limit;
  tbb::task_arena arena;
};

std::unique_ptr<ThreadPool>& thread_pool() {
  static auto pool = std::make_unique<ThreadPool>(available_cores());
  return pool;
}

thread_local bool keeps_loops = false;

}  // namespace

int available_cores() { return tbb::info::default_concurrency(); }

void set_thread_count(int threads) {
  thread_pool().reset();  // While two limits exist, the lower one holds.
  thread_pool() = std::make_unique<ThreadPool>(threads);
}

int thread_count() { return thread_pool()->threads; }

void keep_loops_on_this_thread() { keeps_loops = true; }

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body) {
  if (thread_count() == 1 || count == 1 || keeps_loops) {
    for (std::size_t index = 0; index < count; ++index) body(index);
    return;
  }
  std::atomic<std::size_t> first_failed = count;
  std::exception_ptr failure;
  std::mutex failure_mutex;
  const auto guarded = [&](std::size_t index) {
    if (index > first_failed.load(std::memory_order_relaxed)) return;
    try {
      body(index);
    } catch (...) {
      const std::lock_guard lock(failure_mutex);
      if (index < first_failed) {
        first_failed = index;
        failure = std::current_exception();
      }
    }
  };
  thread_pool()->arena.execute([&] { tbb::parallel_for(std::size_t{0}, count, guarded); });
  if (failure) std::rethrow_exception(failure);
}

void run_with_helpers(int helpers, const std::function<void()>& leader,
                      const std::function<void(int)>& helper) {
  const auto lead = [&] {
    tbb::task_group group;
    for (int index = 1; index <= helpers; ++index) group.run([&helper, index] { helper(index); });
    group.run_and_wait(leader);
  };
  // While it waits for its helpers, a leader must not take up the long work of another.
  thread_pool()->arena.execute([&] { tbb::this_task_arena::isolate(lead); });
}

}  // namespace kiln
