#pragma once

#include <map>
#include <memory>
#include <optional>

#include "simulate/world/backend.h"
#include "simulate/world/modules.h"

namespace kiln {

/// A world's modules, with their two sets of arrays and the backend that they run on.
class WorldArrays final : public ModuleHost {
 public:
  WorldArrays(const Model& model, const WorldOptions& options);

  const Modules& modules() const { return modules_; }
  BackendDevice& backend() { return backend_; }
  const Storage& device() const { return device_; }
  const Contacts& engine() const { return device_.engine(); }
  std::int32_t counter(Counter name) { return download_item(memory(), engine().counters, name); }

  /// Each of these replaces all that an env holds but its contacts.
  void start(int env, const Params& params);
  void stop(int env);
  std::vector<std::byte> save(int env);
  void restore(int env, std::span<const std::byte> state);

  void reserve_contacts(std::int32_t contacts);
  void reserve_direct_contacts(std::int32_t contacts);
  /// Only within BackendDevice::hold_threads().
  void request_in_step(Module& module, std::int32_t request);
  /// Gives the stages the hulls that have been added to spare_hulls().
  void publish_hulls();
  /// Call it when a step or a program has moved bodies.
  void note_change(bool stepped);

  DeviceMemory& memory() override { return backend_.memory(); }
  const void* view(const void* device, std::size_t bytes) override;
  void request(Module& module, std::int32_t request) override;
  void resize_arrays() override;
  void publish_contact_impulses() override;
  const Colliders& colliders_for_queries(int env) override;
  void edit_env(int env, const std::function<void()>& change) override;
  GeometryStore& spare_hulls(int env) override;
  std::int32_t first_spare_hull(int env) const override;

  /// The numbers of a GPU's graphs. Those of requests follow.
  enum Graph : std::uint8_t {
    begin_graph,
    begin_and_sort_graph,
    edited_graph,
    solve_graph,
    widen_graph,
    solve_again_graph,
    solve_grown_graph,
    finish_graph,
    first_request
  };
  /// Each schedule of iterative islands has its own.
  static int attempt_graph(std::int32_t schedule) { return -1 - schedule; }

 private:
  void bind();

  const Model& model_;
  Modules modules_;
  BackendDevice backend_;
  std::unique_ptr<HostDevice> host_;
  Storage device_;
  Storage episode_;
  std::map<int, GeometryStore> spare_hulls_;  ///< By env.
  GeometryStore all_hulls_;                   ///< The model's, and then those of each env.
  bool has_new_hulls_ = false;
  bool has_impulses_ = false;
  std::vector<std::vector<std::int32_t>> contact_slots_;  ///< By env.
  std::optional<std::int64_t> slots_listed_at_;  ///< The backend's runs() while those hold.
  Colliders queried_{};
  int bvh_env_ = -1;  ///< The env whose colliders the episode's tree was last sorted for.
  bool is_bvh_fresh_ = false;
  std::int64_t refits_ = 0;
};

}  // namespace kiln
