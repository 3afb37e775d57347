#include "tests/emulator/machine/grid.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "tests/emulator/machine/failure.h"

namespace kiln::emulator {
namespace {

/// A launch hangs if each of its threads has had this many turns and none has written or ended.
constexpr std::uint64_t max_turns_without_progress = 100'000;

std::uint32_t volume(const Size3& size) { return size[0] * size[1] * size[2]; }

/// The time of a new launch. Long before it would overflow, it starts again.
Time next_time(Machine& machine) {
  if (machine.time > Time{1} << 31) {
    machine.memory.clear_histories();
    machine.blocks = {};
    machine.time = 0;
  }
  return machine.time + 1;
}

void take_turn(Thread& thread) {
  thread.turn_left = turn_length;
  for (const Instruction* in = thread.next; in != nullptr;) {
    in = in->run(in, thread.registers, thread);
  }
}

const Function& running_function(const Thread& thread) {
  if (thread.returns.empty()) return *thread.grid->launch.kernel;
  return *std::bit_cast<const CallSite*>(thread.returns.back().call->immediate)->callee;
}

}  // namespace

std::string place_of(const Thread& thread, const Instruction* in) {
  const Function& function = running_function(thread);
  const char* source = function.sources[in - function.code.data()];
  const std::string_view before = function.file_text.substr(0, source - function.file_text.data());
  return fmt::format("{}:{}", function.file.substr(function.file.rfind('/') + 1),
                     1 + std::ranges::count(before, '\n'));
}

void fault(const Thread& thread, const Instruction* in, const std::string& what) {
  const std::string_view callee = thread.returns.empty() ? "" : running_function(thread).name;
  fail("{}\n  in thread {} of block {} of the kernel {}\n  at {} {}", what, thread.index,
       thread.block->index, readable_name(thread.grid->launch.kernel->name), place_of(thread, in),
       readable_name(callee));
}

Grid::Grid(Machine& on, const Launch& what, LaunchCounts& totals)
    : machine(on),
      launch(what),
      races(next_time(on), volume(what.blocks) * volume(what.threads)),
      counts(totals),
      block_count_(volume(what.blocks)),
      block_size_(volume(what.threads)) {
  if (std::uint64_t{what.blocks[0]} * what.blocks[1] * what.blocks[2] >
      max_checked_threads / block_size_) {
    fail("the kernel {} has over {} threads", readable_name(what.kernel->name),
         max_checked_threads);
  }
}

void Grid::run() {
  for (Block& block : machine.blocks) start_next_block(block);
  std::uint64_t progress = 0, turns_without_progress = 0;
  while (!starting_.empty() || !ready_.empty()) {
    if (!starting_.empty()) {
      take_turn(start_next_thread(*starting_.front()));
      continue;
    }
    Thread& thread = *ready_.front();
    ready_.pop_front();
    if (std::exchange(progress, counts.writes + threads_ended_) != counts.writes + threads_ended_) {
      turns_without_progress = 0;
    } else if (++turns_without_progress > max_turns_without_progress * (ready_.size() + 1)) {
      fault(thread, thread.next, "hang: the resident threads wait, and none writes or ends");
    }
    take_turn(thread);
  }
  check_for_deadlock();
  machine.time = races.now();
}

void Grid::start_next_block(Block& block) {
  if (blocks_started_ == block_count_) return;
  block.index = blocks_started_++;
  block.first_thread = block.index * block_size_;
  block.size = block.alive = block_size_;
  block.started = 0;
  block.has_synchronized = false;
  const std::uint32_t warps = (block_size_ + warp_size - 1) / warp_size;
  if (block.warps.size() < warps) block.warps.resize(warps);
  for (std::uint32_t warp = 0; warp < warps; ++warp) {
    const std::uint32_t lanes = std::min(warp_size, block_size_ - warp * warp_size);
    block.warps[warp].alive = ~0U >> (warp_size - lanes);
  }
  block.shared.resize(launch.kernel->shared_bytes + launch.dynamic_shared_bytes);
  if (!block.shared.empty()) {
    fill_with_poison(block.shared.data(), block.shared.size());
    block.shared_history.resize(block.shared.size() / 4 + 1);
    block.start_time = races.advance();
  }
  starting_.push_back(&block);
}

/// Most threads end in their first turn, so a launch needs the stacks of only a few.
Thread& Grid::idle_thread() {
  if (!idle_.empty()) {
    Thread& thread = *idle_.back();
    idle_.pop_back();
    return thread;
  }
  if (threads_used_ == machine.threads.size()) {
    machine.threads.push_back(std::make_unique<Thread>());
  }
  Thread& thread = *machine.threads[threads_used_++];
  const Function& kernel = *launch.kernel;
  if (thread.register_stack.size() < kernel.stack_slots) {
    thread.register_stack.resize(kernel.stack_slots);
  }
  if (thread.local_stack.size() < kernel.stack_bytes) thread.local_stack.resize(kernel.stack_bytes);
  thread.local = thread.local_stack.data();
  thread.wrote_local = true;
  thread.grid = this;
  return thread;
}

Thread& Grid::start_next_thread(Block& block) {
  Thread& thread = idle_thread();
  const Function& kernel = *launch.kernel;
  if (std::exchange(thread.wrote_local, false)) fill_with_poison(thread.local, kernel.stack_bytes);
  thread.index = block.started++;
  thread.id = block.first_thread + thread.index;
  thread.block = &block;
  thread.warp = &block.warps[thread.index / warp_size];
  thread.warp->threads[thread.lane()] = &thread;
  thread.registers = thread.register_stack.data();
  thread.registers[frame_slot] = local_window;
  thread.local_top = kernel.local_bytes;
  thread.next = kernel.code.data();
  if (block.started == block.size) starting_.pop_front();
  return thread;
}

void Grid::end(Thread& thread) {
  ++threads_ended_;
  thread.returns.clear();
  if (races.has_clocks()) thread.clocks = {};
  idle_.push_back(&thread);
  Warp& warp = *thread.warp;
  warp.alive &= ~(1U << thread.lane());
  for (std::uint32_t left = warp.waiting; left != 0; left &= (left - 1) & warp.waiting) {
    release_warp_if_complete(*warp.threads[std::countr_zero(left)]);
  }
  Block& block = *thread.block;
  if (--block.alive == 0) {
    start_next_block(block);
  } else {
    release_block_if_complete(block);
  }
}

void Grid::yield(Thread& thread, const Instruction* next) {
  thread.next = next;
  ready_.push_back(&thread);
}

void Grid::wait_for_warp(Thread& thread, const Instruction* in, std::uint32_t lanes,
                         Collective what) {
  if ((lanes >> thread.lane() & 1) == 0) {
    fault(thread, in, fmt::format("the mask {:#x} leaves out the calling lane", lanes));
  }
  thread.next = in + 1;
  thread.awaited = what;
  thread.awaited_lanes = lanes;
  thread.warp->waiting |= 1U << thread.lane();
  release_warp_if_complete(thread);
}

void Grid::release_warp_if_complete(const Thread& waiter) {
  Warp& warp = *waiter.warp;
  const std::uint32_t lanes = waiter.awaited_lanes & warp.alive;
  if ((lanes & ~warp.waiting) != 0) return;
  std::array<Thread*, warp_size> threads{};
  std::size_t count = 0;
  for (std::uint32_t left = lanes; left != 0; left &= left - 1) {
    Thread* thread = warp.threads[std::countr_zero(left)];
    if (thread->awaited != waiter.awaited || thread->awaited_lanes != waiter.awaited_lanes) return;
    threads[count++] = thread;
  }
  warp.waiting &= ~lanes;
  resume({threads.data(), count});
}

void Grid::wait_for_block(Thread& thread, const Instruction* in, Collective what) {
  Block& block = *thread.block;
  if (!block.waiting.empty() && block.waiting[0]->awaited != what) {
    fault(thread, in, "the threads of a block wait at barriers of different kinds");
  }
  thread.next = in + 1;
  thread.awaited = what;
  block.waiting.push_back(&thread);
  release_block_if_complete(block);
}

void Grid::release_block_if_complete(Block& block) {
  if (block.waiting.size() < block.alive) return;
  resume(block.waiting);
  block.waiting.clear();
}

void Grid::resume(std::span<Thread* const> threads) {
  threads[0]->awaited(threads);
  ready_.insert(ready_.end(), threads.begin(), threads.end());
}

void Grid::check_for_deadlock() const {
  for (const Block& block : machine.blocks) {
    for (const Warp& warp : block.warps) {
      if (warp.waiting == 0) continue;
      const Thread& thread = *warp.threads[std::countr_zero(warp.waiting)];
      fault(thread, thread.next - 1,
            fmt::format("deadlock: not all of the lanes {:#x} arrive", thread.awaited_lanes));
    }
  }
}

}  // namespace kiln::emulator
