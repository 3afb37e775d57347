#include "io/recording/journal_read_ahead.h"

#include <utility>

#include "core/threads.h"

namespace kiln {

JournalReadAhead::JournalReadAhead(const JournalFile& file, std::vector<Place> order)
    : file_(file), order_(std::move(order)) {
  start_reading();
}

bool JournalReadAhead::take(std::size_t turn, JournalRecord& record) {
  if (turn < next_turn_ || turn >= order_.size()) return false;
  next_turn_ = turn + 1;
  while (turn >= present_.end) {
    reading_.get();
    std::swap(present_, coming_);
    start_reading();
  }
  if (present_.found[turn - present_.first] != JournalFile::Found::record) return false;
  std::swap(record, present_.records[turn - present_.first]);
  return true;
}

void JournalReadAhead::start_reading() {
  constexpr std::uint64_t window_bytes = std::uint64_t{2} << 20;
  coming_.first = coming_.end = present_.end;
  for (std::uint64_t bytes = 0; bytes < window_bytes && coming_.end < order_.size();)
    bytes += order_[coming_.end++].size;
  coming_.records.resize(coming_.end - coming_.first);
  coming_.found.resize(coming_.records.size());
  reading_ = std::async(std::launch::async, [this] {
    parallel_for(coming_.records.size(), [this](std::size_t i) {
      coming_.found[i] = file_.read_flushed(order_[coming_.first + i].offset, coming_.records[i]);
    });
  });
}

}  // namespace kiln
