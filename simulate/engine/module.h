// One part of a running world: the engine, the solver or a system. It owns its arrays, stages and
// channels.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "simulate/engine/channel_writer.h"
#include "simulate/engine/measures.h"
#include "simulate/engine/model.h"
#include "simulate/engine/phase.h"
#include "simulate/engine/storage.h"
#include "simulate/engine/view.h"

namespace kiln {

/// A build without nvcc has no definition of what stands behind `if constexpr` on this.
#ifdef KILN_HAS_CUDA
inline constexpr bool is_built_with_cuda = true;
#else
inline constexpr bool is_built_with_cuda = false;
#endif

/// What a world does for its modules, between steps.
class ModuleHost {
 public:
  virtual DeviceMemory& memory() = 0;
  /// Where the host may read some of the device's memory, until stages next run.
  virtual const void* view(const void* device, std::size_t bytes) = 0;
  /// Gives one module Phase::request.
  virtual void request(Module& module, std::int32_t request) = 0;
  /// Lists the arrays again, after a module changed a size. Scratch that grows loses its items.
  virtual void resize_arrays() = 0;
  /// Makes sure that Contacts::contact_impulses holds the latest step's.
  virtual void publish_contact_impulses() = 0;
  /// One env as it is now, in the host's memory, for scene queries.
  virtual const Colliders& colliders_for_queries(int env) = 0;
  /// Changes one env between stages: `change` finds it in the episode's arrays.
  virtual void edit_env(int env, const std::function<void()>& change) = 0;
  /// The hulls of an env's spare colliders, which Module::edit() and restore() may add to. Hull i
  /// is the geometry `first_spare_hull(env) + i`, from the next stage on.
  virtual GeometryStore& spare_hulls(int env) = 0;
  virtual std::int32_t first_spare_hull(int env) const = 0;

 protected:
  ~ModuleHost() = default;
};

/// A world has two sets of arrays: the device's, for all envs, and the host's for one *episode*, on
/// its way into or out of an env.
class Module {
 public:
  virtual ~Module() = default;

  /// Sets the module's sizes and constants in one set of arrays. It is called once for each set.
  virtual void set_up(Parts& /*arrays*/, Storage& /*storage*/) {}
  /// Lists the module's own arrays in one set.
  virtual void list_arrays(Parts& arrays, ArrayList& list) = 0;
  /// Comes after each change to where arrays lie.
  virtual void bind(ModuleHost& host, const Parts& device, const Parts& episode) = 0;

  /// Fills the episode's arrays with step 0, which is about to go into env `env`. They come
  /// cleared.
  virtual void start(int /*env*/, const Params& /*params*/) {}
  /// Comes once all modules have started, and may use scene queries: see Features.
  virtual void settle() {}
  /// Repeats on the episode's sampled arrays the edits that a restored state has had. Returns false
  /// if it cannot.
  virtual bool restore(int /*env*/) { return true; }
  /// Whether a restored episode is one that no stage can index out of range.
  virtual bool is_sound() const { return true; }

  virtual void run(const Stages& stages, const PhaseCall& call) = 0;
  /// Comes after the broad phase, if a stage has set Counter::edits.
  virtual void edit() {}
  /// Whether the system's rows can follow the clock of an iterative island.
  virtual bool follows_any_clock() const { return false; }

  /// Channels of the group `bodies`, which come before all others.
  virtual void body_channels(ChannelWriter& /*channels*/) const {}
  /// Declares the module's channels. Their values come from what fetch() last fetched.
  virtual void channels(ChannelWriter& /*channels*/) const {}
  /// Adds lists of names and tables of indices.
  virtual void labels(Layout& /*layout*/) const {}
  /// Fetches the events of all envs in the latest step, once.
  virtual void collect_events() {}
  /// Gets ready for channels() of one cadence. For events, `env` is -1 if it has none.
  virtual void fetch(int /*env*/, Cadence /*cadence*/) {}

  virtual void measure(int /*env*/, Measures& /*measures*/) {}
  /// Why an episode is invalid, if Env::fault is one of the module's codes.
  virtual std::optional<std::string> describe_fault(int /*index*/, const Env& /*env*/) const {
    return {};
  }

  /// The device's array of states that programs read and write under this name, if the module has
  /// one. It is filled with the present states if `exports`.
  virtual std::optional<std::span<std::byte>> exchange(std::string_view /*name*/,
                                                       bool /*exports*/) {
    return {};
  }
  /// Takes the states from that array. Throws InputError, and changes nothing, if it cannot.
  virtual void import_exchange() {}
};

/// Makes a copy of the arrays show what an Attempt says.
inline void enter_attempt(Bodies& w, const Attempt& attempt) {
  w.settings = attempt.settings;
  w.bodies.data = w.trial_bodies.data;
  Features& features = w.sizes.features;
  features.reads_impulses = features.reads_impulses || features.reports_contacts;
  if (attempt.method == IslandMethod::iterative) features.articulated = false;
}

/// A module whose kernels see a `View`, and whose `Own` arrays have `list(sizes, list)`. Its stages
/// are the `run_phase` of the view's namespace.
template <class View, class Own, bool RunsOnGpu = true>
class ModuleOf : public Module {
 public:
  void list_arrays(Parts& arrays, ArrayList& list) override {
    if constexpr (std::is_same_v<Own, Contacts>) {
      arrays.get<Contacts>().list(list);
    } else {
      arrays.get<Own>().list(arrays.get<Contacts>().sizes, list);
    }
  }

  void bind(ModuleHost& host, const Parts& device, const Parts& episode) override {
    host_ = &host;
    device_ = View(device);
    frame_ = episode_ = View(episode);
  }

  void run(const Stages& stages, const PhaseCall& call) final {
    if (stages.attempt == nullptr) return run_on(device_, stages, call);
    View view = device_;
    if constexpr (std::is_base_of_v<Bodies, View>) enter_attempt(view, *stages.attempt);
    run_on(view, stages, call);
  }

 protected:
  /// Points these members of `frame_` at one env's items.
  template <class... Members>
  void fetch_arrays(int env, Members... members) {
    (fetch_items(env, members, {0, (episode_.*members).size}), ...);
  }
  /// Only the `wanted` items are sure to be the env's.
  template <class Member>
  void fetch_items(int env, Member member, Range wanted) {
    if (wanted.count == 0) return;
    using Item = std::remove_pointer_t<decltype((device_.*member).data)>;
    const Item* own = (device_.*member).data + std::ptrdiff_t{env} * (episode_.*member).size;
    const void* seen =
        host_->view(own + wanted.first, static_cast<std::size_t>(wanted.count) * sizeof(Item));
    (frame_.*member).data = const_cast<Item*>(static_cast<const Item*>(seen)) - wanted.first;
  }

  ModuleHost* host_ = nullptr;
  View device_{};
  View episode_{};
  View frame_{};  ///< One env, to read only. fetch_arrays() says which members are up to date.

 private:
  static void run_on(const View& view, const Stages& stages, const PhaseCall& call) {
    if (stages.gpu == nullptr) {
      HostExecutor<View> executor(*stages.host, view, stages.options);
      run_phase(executor, call, stages);
    } else if constexpr (is_built_with_cuda && RunsOnGpu) {
      CudaExecutor<View> executor(*stages.gpu, view, stages.options);
      run_phase(executor, call, stages);
    }
  }
};

/// Fills a sampled array. Throws std::logic_error unless its size is what the model says.
template <class T>
void copy_params(const std::vector<T>& sampled, Span<T> array) {
  if (std::ssize(sampled) != array.size)
    throw std::logic_error("the episode does not fit the model");
  std::ranges::copy(sampled, array.begin());
}

template <class T>
std::span<std::byte> bytes_of(Span<T> array) {
  return std::as_writable_bytes(std::span(array.data, static_cast<std::size_t>(array.size)));
}

}  // namespace kiln
