// Runs a launch: its threads take turns, each until it ends, waits or has used up its turn.
#pragma once

#include <array>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "tests/emulator/machine/memory.h"
#include "tests/emulator/machine/program.h"
#include "tests/emulator/machine/races.h"

namespace kiln::emulator {

inline constexpr std::uint32_t warp_size = 32;
inline constexpr int multiprocessors = 2;
inline constexpr int blocks_per_multiprocessor = 2;

/// A turn lasts for this many backward branches.
inline constexpr std::int32_t turn_length = 4096;

class Grid;
struct Block;
struct Warp;

/// Completes an instruction for threads that have all arrived at one of its kind.
using Collective = void (*)(std::span<Thread* const> threads);

struct Thread {
  struct Return {
    const Instruction* call;
    Slot* registers;
  };

  Slot* registers = nullptr;
  std::byte* local = nullptr;
  std::uint64_t local_top = 0;
  bool wrote_local = true;
  std::int32_t turn_left = 0;
  std::uint32_t id = 0;     ///< In the grid.
  std::uint32_t index = 0;  ///< In the block.
  Grid* grid = nullptr;
  Block* block = nullptr;
  Warp* warp = nullptr;
  const Instruction* next = nullptr;  ///< Where a stopped thread goes on.
  Collective awaited = nullptr;
  std::uint32_t awaited_lanes = 0;
  std::vector<Return> returns;
  ThreadClocks clocks;
  std::vector<Slot> register_stack;
  std::vector<std::byte> local_stack;

  std::uint32_t lane() const { return index % warp_size; }
};

struct Warp {
  std::uint32_t alive = 0, waiting = 0;
  std::uint32_t at_activemask = 0;
  std::array<Thread*, warp_size> threads{};
  Time barrier_time = 0;  ///< Of the last barrier that named every lane.
  /// From the other barriers: for each lane, the time up to which it follows each other lane.
  std::array<std::array<Time, warp_size>, warp_size> lane_times{};
};

struct Block {
  std::uint32_t index = 0, first_thread = 0, size = 0;
  std::uint32_t started = 0, alive = 0;
  Time start_time = 0, barrier_time = 0;
  bool has_synchronized = false;
  std::vector<Thread*> waiting;
  std::vector<Warp> warps;
  std::vector<std::byte> shared;
  std::vector<WordHistory> shared_history;
};

using Size3 = std::array<std::uint32_t, 3>;

struct Launch {
  const Function* kernel = nullptr;
  Size3 blocks{}, threads{};
  std::uint32_t dynamic_shared_bytes = 0;
  std::span<const std::byte> parameters;
};

/// What to do about a finding that may be harmless.
enum class Response { ignore, report, fail };

struct LaunchCounts {
  std::uint64_t writes = 0;  ///< To global or shared memory.
  std::uint64_t poison_reads = 0;
  std::uint64_t races = 0;
  std::string first_race;
};

/// What outlasts a launch.
struct Machine {
  Memory memory;
  Response to_races = Response::fail;
  Response to_poison = Response::report;
  std::vector<std::uint32_t> conditions{};  ///< Of graphs, by their handle less 1.
  Time time = 0;
  std::array<Block, std::size_t{multiprocessors} * blocks_per_multiprocessor> blocks{};
  std::vector<std::unique_ptr<Thread>> threads{};
};

class Grid {
 public:
  Grid(Machine& on, const Launch& what, LaunchCounts& totals);

  void run();

  // Each of these stops a thread, whose handler must then return null.
  void end(Thread& thread);
  void yield(Thread& thread, const Instruction* next);
  void wait_for_warp(Thread& thread, const Instruction* in, std::uint32_t lanes, Collective what);
  void wait_for_block(Thread& thread, const Instruction* in, Collective what);

  Machine& machine;
  const Launch launch;
  RaceDetector races;
  LaunchCounts& counts;  ///< Of all launches of the kernel.

 private:
  void start_next_block(Block& block);
  Thread& start_next_thread(Block& block);
  Thread& idle_thread();
  void release_warp_if_complete(const Thread& waiter);
  void release_block_if_complete(Block& block);
  void resume(std::span<Thread* const> threads);
  void check_for_deadlock() const;

  std::uint32_t block_count_, block_size_;
  std::uint32_t blocks_started_ = 0;
  std::uint64_t threads_ended_ = 0;
  std::size_t threads_used_ = 0;
  std::deque<Block*> starting_;
  std::deque<Thread*> ready_;
  std::vector<Thread*> idle_;
};

/// The file and line of an instruction that the thread is running.
std::string place_of(const Thread& thread, const Instruction* in);

/// Ends the process, naming the kernel, the thread and the line of PTX.
[[noreturn]] void fault(const Thread& thread, const Instruction* in, const std::string& what);

}  // namespace kiln::emulator
