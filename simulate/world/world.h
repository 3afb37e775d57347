#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "simulate/engine/channel.h"
#include "simulate/engine/measures.h"
#include "simulate/engine/model.h"
#include "simulate/world/stage_times.h"

namespace kiln {

/// Raised whenever a golden hash changes.
inline constexpr int physics_revision = 3;

enum class Backend : std::uint8_t { cpu, check, cuda };

/// How a world runs. None of this changes a result.
struct WorldOptions {
  Backend backend = Backend::cpu;
  int envs = 1;
  int threads = 1;  ///< Threads for each stage. With 1, the world stays on the calling thread.
  int lanes = 0;    ///< 1, 4 or 8; 0 takes the widest that the CPU has.
  int device = 0;   ///< Which of the visible GPUs.
  StageTimes* times = nullptr;  ///< If set, it must outlive the world.
  /// If set, it is told a hash of the state after each stage, which is slow. Only the CPU's
  /// backends know a stage's name.
  std::function<void(std::int64_t step, std::string_view stage, std::uint64_t state)> trace;
  int worlds_on_gpu = 1;  ///< That step at the same time, and so share its multiprocessors.
  /// If set, the caller uses CUDA too: work is queued on this cudaStream_t, and the thread's
  /// current device is put back after each call.
  std::optional<void*> stream;
};

class DirectAccess;

/// Envs that step together, each running one episode or idle. One thread calls it at a time.
class World {
 public:
  virtual ~World() = default;

  /// Starts an episode at step 0, clearing all that the env held.
  virtual void start(int env, const Params& params) = 0;
  /// Leaves the env idle.
  virtual void stop(int env) = 0;
  /// Sets some of Model::inputs, from `first` on. They must be finite, and hold until set again.
  virtual void write_inputs(int env, std::int32_t first, std::span<const float> values) = 0;
  /// Advances every running env by the model's dt.
  virtual void step() = 0;
  /// The same as `read` and then step(), but a GPU does both at once. `read` may call only
  /// fault(), read_frame() and read_events().
  virtual void read_and_step(const std::function<void()>& read) {
    read();
    step();
  }

  /// Why the episode is invalid, naming the body and step. Such an env steps no further, and
  /// its frame holds no NaN.
  virtual std::optional<std::string> fault(int env) = 0;
  virtual Measures measure(int env) = 0;
  virtual Accuracy accuracy(int /*env*/) { return {}; }
  virtual Residuals residuals(int /*env*/) { return {}; }

  // Each of these three replaces the channels of its cadence, and leaves the others alone.
  virtual void read_episode(int env, ChannelData& data) = 0;
  virtual void read_frame(int env, ChannelData& data) = 0;
  /// What happened in the latest step alone.
  virtual void read_events(int env, ChannelData& data) = 0;

  /// Everything that a step carries over. The bytes are the same on every backend.
  virtual std::vector<std::byte> save(int env) = 0;
  /// Continues from save(), in any env of any world of the same model, after start() with the
  /// same Params. Throws InputError if the bytes do not fit.
  virtual void restore(int env, std::span<const std::byte> state) = 0;

  /// Null unless make_world() made it.
  virtual DirectAccess* direct_access() { return nullptr; }
};

/// The channels that worlds of this model fill.
Layout world_layout(const Model& model);

/// Why worlds cannot be made on that GPU, or nothing if they can.
std::optional<std::string> why_no_gpu(int device);

/// A plug-in's code is the host's, and is called within sub-steps, so a GPU gives way to the CPU.
inline Backend usable_backend(const Model& model, Backend wanted) {
  return wanted == Backend::cuda && model.features.host_only ? Backend::cpu : wanted;
}

/// The model must outlive the world. Throws MachineError for a backend or width that is not here.
std::unique_ptr<World> make_world(const Model& model, const WorldOptions& options);

}  // namespace kiln
