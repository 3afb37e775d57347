// kiln_fuzz --target=NAME [--seeds=FOLDER] [libFuzzer's arguments]. scripts/fuzz runs it.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <span>

#include "core/threads.h"
#include "tests/fuzz/edits.h"
#include "tests/fuzz/mutate.h"
#include "tests/fuzz/small_run.h"
#include "tests/fuzz/targets.h"

namespace {

const kiln::FuzzTarget* chosen_target = nullptr;

}  // namespace

extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  std::string seed_folder;
  for (const std::string argument : std::span(*arguments, *count)) {
    if (argument.starts_with("--seeds=")) seed_folder = argument.substr(argument.find('=') + 1);
    for (const kiln::FuzzTarget* target : kiln::fuzz_targets()) {
      if (argument == "--target=" + std::string(target->name)) chosen_target = target;
    }
  }
  if (chosen_target == nullptr) {
    std::fputs("give --target=NAME, with a name from tests/fuzz/targets.h\n", stderr);
    std::exit(2);
  }
  kiln::set_thread_count(1);
  if (seed_folder.empty()) return 0;
  for (int number = 0; const std::string& seed : chosen_target->seeds()) {
    std::ofstream(seed_folder + "/seed" + std::to_string(number++), std::ios::binary) << seed;
    // Sound files are made on first use, which must not count against an input.
    if (seed.starts_with(kiln::edit_list_mark)) chosen_target->read(seed);
  }
  return 0;
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  constexpr std::clock_t slowest_kept = CLOCKS_PER_SEC / 4;
  constexpr int keep_out_of_corpus = -1;
  const std::clock_t start = std::clock();
  kiln::is_accepted([&] { chosen_target->read({reinterpret_cast<const char*>(data), size}); });
  return std::clock() - start > slowest_kept ? keep_out_of_corpus : 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                    unsigned seed) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  if (seed % (input.starts_with(kiln::edit_list_mark) ? 8 : 2) == 0)
    return LLVMFuzzerMutate(data, size, max_size);
  const std::string mutated = kiln::mutated_input(input, seed).substr(0, max_size);
  std::ranges::copy(mutated, data);
  return mutated.size();
}

}  // extern "C"
