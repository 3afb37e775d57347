// Branches and calls, and the special registers that tell a thread where it is.
#include <algorithm>
#include <cstring>

#include "tests/emulator/machine/grid.h"
#include "tests/emulator/ptx/instructions.h"

namespace kiln::emulator {
namespace {

[[gnu::noinline]] const Instruction* end_turn(const Instruction* next, Thread& thread) {
  thread.grid->yield(thread, next);
  return nullptr;
}

[[gnu::always_inline]] inline const Instruction* branch(const Instruction* in, Slot* r,
                                                        Thread& thread) {
  const Instruction* next = in + static_cast<std::int64_t>(in->immediate);
  if (next > in) return next->run(next, r, thread);
  return --thread.turn_left > 0 ? next : end_turn(next, thread);
}

template <bool Value>
const Instruction* conditional_branch(const Instruction* in, Slot* r, Thread& thread) {
  return from_slot<bool>(r[in->a]) == Value ? branch(in, r, thread) : proceed(in, r, thread);
}

const Instruction* call(const Instruction* in, Slot* r, Thread& thread) {
  const CallSite& site = *std::bit_cast<const CallSite*>(in->immediate);
  const Function& callee = *site.callee;
  std::byte* frame = thread.local + thread.local_top;
  const std::byte* callers_frame = frame - site.caller->local_bytes;
  for (std::size_t i = 0; i < site.arguments.size(); ++i) {
    const Extent to = callee.signature.parameters[i];
    std::memcpy(frame + to.offset, callers_frame + site.arguments[i].offset, to.size);
  }
  thread.returns.push_back({in, r});
  thread.registers = r + site.caller->slots;
  thread.registers[frame_slot] = local_window + thread.local_top;
  thread.local_top += callee.local_bytes;
  return callee.code.data();
}

const Instruction* end_thread(const Instruction* /*in*/, Slot* /*r*/, Thread& thread) {
  thread.grid->end(thread);
  return nullptr;
}

const Instruction* return_to_caller(const Instruction* in, Slot* r, Thread& thread) {
  if (thread.returns.empty()) return end_thread(in, r, thread);
  const Thread::Return back = thread.returns.back();
  thread.returns.pop_back();
  const CallSite& site = *std::bit_cast<const CallSite*>(back.call->immediate);
  thread.local_top -= site.callee->local_bytes;
  std::byte* frame = thread.local + thread.local_top;
  if (site.result.size > 0) {
    std::memcpy(frame - site.caller->local_bytes + site.result.offset,
                frame + site.callee->signature.result.offset, site.result.size);
  }
  thread.registers = back.registers;
  return back.call + 1;
}

const Instruction* nanosleep(const Instruction* in, Slot* /*r*/, Thread& thread) {
  return end_turn(in + 1, thread);
}

const Instruction* trap(const Instruction* in, Slot* /*r*/, Thread& thread) {
  fault(thread, in, "it traps");
}

/// `a` and `b` hold the addresses of the handle and the value.
const Instruction* set_graph_condition(const Instruction* in, Slot* r, Thread& thread) {
  std::uint64_t handle = 0;
  std::memcpy(&handle, thread.local + (r[in->a] - local_window), sizeof handle);
  std::vector<std::uint32_t>& conditions = thread.grid->machine.conditions;
  if (handle - 1 >= conditions.size()) fault(thread, in, "it sets a condition of no graph");
  std::memcpy(&conditions[handle - 1], thread.local + (r[in->b] - local_window), 4);
  ++thread.grid->counts.writes;
  return in + 1;
}

void decode_call(Statement& statement, Decoder& decoder) {
  const Operand none;
  const std::size_t name = statement[0].is_list ? 1 : 0;
  if (statement.size() > name + 2) statement.refuse();  // It is indirect.
  const Operand& arguments = statement.size() > name + 1 ? statement[name + 1] : none;
  if (statement[name].name == "cudaGraphSetConditional" && arguments.items.size() == 2) {
    decoder.emit({set_graph_condition, 0, 0, decoder.source(arguments.items[0]),
                  decoder.source(arguments.items[1])});
    return;
  }
  const CallSite& site =
      decoder.add_call(statement[name].name, arguments, name == 1 ? statement[0] : none);
  decoder.emit({call, std::bit_cast<Slot>(&site)});
}

template <int Axis>
std::uint32_t coordinate(std::uint32_t index, const Size3& size) {
  for (int axis = 0; axis < Axis; ++axis) index /= size[axis];
  return index < size[Axis] ? index : index % size[Axis];
}

template <int Axis>
std::uint32_t thread_index(const Thread& thread) {
  return coordinate<Axis>(thread.index, thread.grid->launch.threads);
}
template <int Axis>
std::uint32_t block_index(const Thread& thread) {
  return coordinate<Axis>(thread.block->index, thread.grid->launch.blocks);
}
template <int Axis>
std::uint32_t block_size(const Thread& thread) {
  return thread.grid->launch.threads[Axis];
}
template <int Axis>
std::uint32_t grid_size(const Thread& thread) {
  return thread.grid->launch.blocks[Axis];
}
std::uint32_t lane_index(const Thread& thread) { return thread.lane(); }
template <bool Lower, bool Own, bool Higher>
std::uint32_t lane_mask(const Thread& thread) {
  const std::uint32_t own = 1U << thread.lane();
  return (Lower ? own - 1 : 0) | (Own ? own : 0) | (Higher ? ~(own | (own - 1)) : 0);
}
std::uint32_t static_shared_bytes(const Thread& thread) {
  return thread.grid->launch.kernel->shared_bytes;
}

template <std::uint32_t (*Value)(const Thread&)>
const Instruction* special(const Instruction* in, Slot* r, Thread& thread) {
  r[in->d] = Value(thread) + in->immediate;
  return proceed(in, r, thread);
}

struct SpecialRegister {
  std::string_view name;
  Handler read;
};

constexpr auto special_registers = std::to_array<SpecialRegister>({
    {"%tid.x", special<thread_index<0>>},
    {"%tid.y", special<thread_index<1>>},
    {"%tid.z", special<thread_index<2>>},
    {"%ctaid.x", special<block_index<0>>},
    {"%ctaid.y", special<block_index<1>>},
    {"%ctaid.z", special<block_index<2>>},
    {"%ntid.x", special<block_size<0>>},
    {"%ntid.y", special<block_size<1>>},
    {"%ntid.z", special<block_size<2>>},
    {"%nctaid.x", special<grid_size<0>>},
    {"%nctaid.y", special<grid_size<1>>},
    {"%nctaid.z", special<grid_size<2>>},
    {"%laneid", special<lane_index>},
    {"%lanemask_lt", special<lane_mask<true, false, false>>},
    {"%lanemask_le", special<lane_mask<true, true, false>>},
    {"%lanemask_eq", special<lane_mask<false, true, false>>},
    {"%lanemask_ge", special<lane_mask<false, true, true>>},
    {"%lanemask_gt", special<lane_mask<false, false, true>>},
});

}  // namespace

Handler branch_if(bool value) {
  return value ? conditional_branch<true> : conditional_branch<false>;
}

Handler special_register(std::string_view name) {
  const auto* const found = std::ranges::find(special_registers, name, &SpecialRegister::name);
  return found == special_registers.end() ? nullptr : found->read;
}

Handler dynamic_shared_address() { return special<static_shared_bytes>; }

Handler return_from_function() { return return_to_caller; }

bool decode_control(Statement& statement, Decoder& decoder) {
  const std::string_view name = statement.name();
  if (name == "bra" || name == "call" || name == "ret") statement.take("uni");
  if (name == "bra") {
    decoder.emit_branch({branch}, statement[0].name);
  } else if (name == "call") {
    decode_call(statement, decoder);
  } else if (name == "ret") {
    decoder.emit({return_to_caller});
  } else if (name == "exit") {
    decoder.emit({end_thread});
  } else if (name == "trap") {
    decoder.emit({trap});
  } else if (name == "nanosleep") {
    statement.take_type();
    decoder.emit({nanosleep});
  } else {
    return false;
  }
  return true;
}

}  // namespace kiln::emulator
