#include "tests/emulator/runtime/settings.h"

#include <charconv>

#include "tests/emulator/machine/failure.h"

namespace kiln::emulator {
namespace {

std::string text_setting(const char* name, const char* otherwise) {
  const char* text = std::getenv(name);
  return text == nullptr ? otherwise : text;
}

std::uint64_t number_setting(const char* name, const char* otherwise) {
  const std::string text = text_setting(name, otherwise);
  std::uint64_t number = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc() || stop != end)
    fail("{} is '{}'; it must be a whole number", name, text);
  return number;
}

bool runs_kernels() {
  const std::string text = text_setting("KILN_EMULATOR_KERNELS", "run");
  if (text == "run" || text == "skip") return text == "run";
  fail("KILN_EMULATOR_KERNELS is '{}'; it must be run or skip", text);
}

Response response_setting(const char* name, const char* otherwise) {
  const std::string text = text_setting(name, otherwise);
  if (text == "ignore") return Response::ignore;
  if (text == "report") return Response::report;
  if (text == "fail") return Response::fail;
  fail("{} is '{}'; it must be ignore, report or fail", name, text);
}

}  // namespace

Settings read_settings() {
  return {
      .ptx_folder = text_setting("KILN_EMULATOR_PTX", KILN_PTX_FOLDER),
      .report_file = text_setting("KILN_EMULATOR_REPORT", ""),
      .memory_bytes = number_setting("KILN_EMULATOR_MEMORY", "8589934592"),
      .runs_kernels = runs_kernels(),
      .to_races = response_setting("KILN_EMULATOR_RACES", "fail"),
      .to_poison = response_setting("KILN_EMULATOR_UNWRITTEN", "report"),
  };
}

}  // namespace kiln::emulator
