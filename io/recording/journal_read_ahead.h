#pragma once

#include <future>
#include <vector>

#include "io/recording/journal_file.h"

namespace kiln {

/// Reads and checks records on several threads, a few megabytes before they are needed.
class JournalReadAhead {
 public:
  struct Place {
    std::uint64_t offset, size;
  };

  /// The file must be flushed, and must not change meanwhile.
  JournalReadAhead(const JournalFile& file, std::vector<Place> order);

  /// Swaps in the record at this turn of the order. Returns false if it is damaged, or if this turn
  /// or a later one has been taken.
  bool take(std::size_t turn, JournalRecord& record);

 private:
  struct Window {
    std::size_t first = 0, end = 0;
    std::vector<JournalRecord> records;
    std::vector<JournalFile::Found> found;
  };

  void start_reading();

  const JournalFile& file_;
  std::vector<Place> order_;
  std::size_t next_turn_ = 0;
  Window present_, coming_;
  std::future<void> reading_;  ///< It is last, since its destructor waits for `coming_`.
};

}  // namespace kiln
