// Runs code that a damaged file can crash, stall or make allocate without end.
#pragma once

#include <cstddef>
#include <functional>
#include <string>

namespace kiln {

struct ChildOutcome {
  enum class Ending : unsigned char { returned, crashed, too_slow };
  Ending ending = Ending::returned;
  std::string result;
};

/// Runs `work` in a forked copy of this process, and hands back what it returns. The child starts
/// with 3 s of CPU time and 768 MiB, beyond which allocation fails.
ChildOutcome run_in_child_process(const std::function<std::string()>& work);

/// In the child: adds the time and memory that reading this much input may take.
void allow_child_input(std::size_t bytes);

/// In the child, after an allocation failed: if the limit was the machine's and not that allowance,
/// it ends the child, and run_in_child_process() throws std::bad_alloc.
void leave_if_machine_lacks_memory();

}  // namespace kiln
