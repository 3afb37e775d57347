#include "tests/emulator/runtime/stream.h"

namespace kiln::emulator {

void Queue::push(Work work) {
  constexpr std::size_t max_pending = 4096;
  pending_.push_back(std::move(work));
  if (pending_.size() > max_pending) run_until(done_ + 1);
}

void Queue::run_until(std::uint64_t count) {
  while (done_ < count) {
    const Work work = std::move(pending_.front());
    pending_.pop_front();
    ++done_;
    work();
  }
}

}  // namespace kiln::emulator
