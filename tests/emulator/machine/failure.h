#pragma once

#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>

namespace kiln::emulator {

inline constexpr int failure_status = 70;

/// Ends the process, so that no caller can mistake a finding for an error that it handles.
template <class... Arguments>
[[noreturn, gnu::cold, gnu::noinline]] void fail(fmt::format_string<Arguments...> format,
                                                 Arguments&&... arguments) {
  const std::string text = fmt::format(format, std::forward<Arguments>(arguments)...);
  std::fprintf(stderr, "GPU emulator: %s\n", text.c_str());
  std::fflush(nullptr);
  std::_Exit(failure_status);
}

}  // namespace kiln::emulator
