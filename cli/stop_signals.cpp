#include "cli/stop_signals.h"

#include <unistd.h>

namespace kiln {
namespace {

constexpr unsigned seconds_to_stop = 8;

std::atomic<std::atomic<bool>*> stop_request = nullptr;
std::atomic<int> first_stop_signal = 0;

void exit_without_waiting(int /*alarm*/) { _exit(128 + first_stop_signal); }

// Launchers often send a signal twice, so a second one changes nothing.
void request_stop(int signal_number) {
  int none = 0;
  if (!first_stop_signal.compare_exchange_strong(none, signal_number)) return;
  if (std::atomic<bool>* stop = stop_request) *stop = true;
  std::signal(SIGALRM, exit_without_waiting);
  alarm(seconds_to_stop);
}

}  // namespace

StopOnSignals::StopOnSignals(std::atomic<bool>& stop) {
  stop_request = &stop;
  for (std::size_t index = 0; index < stopping_signals.size(); ++index) {
    previous_[index] = std::signal(stopping_signals[index], request_stop);
    if (previous_[index] == SIG_IGN) std::signal(stopping_signals[index], SIG_IGN);
  }
}

StopOnSignals::~StopOnSignals() {
  stop_request = nullptr;
  if (caught() != 0) return;
  for (std::size_t index = 0; index < stopping_signals.size(); ++index) {
    std::signal(stopping_signals[index], previous_[index]);
  }
}

int StopOnSignals::caught() { return first_stop_signal; }

}  // namespace kiln
