#include "cli/command.h"

#include <algorithm>

namespace kiln {
namespace {

std::vector<CommandEntry>& command_entries() {
  static std::vector<CommandEntry> entries;
  return entries;
}

}  // namespace

CommandEntry::CommandEntry(std::string_view command_name, Factory factory)
    : name(command_name), make(factory) {
  auto& entries = command_entries();
  entries.insert(std::ranges::upper_bound(entries, name, {}, &CommandEntry::name), *this);
}

const std::vector<CommandEntry>& CommandEntry::all() { return command_entries(); }

}  // namespace kiln
