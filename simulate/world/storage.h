#pragma once

#include <span>
#include <vector>

#include "simulate/backend/device.h"
#include "simulate/model.h"
#include "simulate/world/array_list.h"

namespace kiln {

/// Owns the arrays of a world on one device.
class Storage {
 public:
  /// With `envs` 0, it holds just enough to build or read one episode on the host.
  /// With `zeroed`, even what no stage has written yet is the same on every backend.
  Storage(DeviceMemory& memory, const Model& model, std::int32_t envs, bool zeroed = false);
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  const Arrays& arrays() const { return arrays_; }

  /// Makes room for this many contacts. Scratch arrays that grow lose what they held.
  void reserve_contacts(std::int32_t contacts);
  void reserve_reports(std::int32_t reports);
  void reserve_exchanges(const Model& model);
  /// Gives an env the objects that plug-ins made for its episode.
  void set_plugins(std::int32_t env, const PluginDraws& draws) { plugins_.envs[env] = draws; }
  /// Gives back the memory of large arrays, whose items become unset.
  void forget_large_arrays();

  template <class T>
  void upload(Span<T> array, std::int32_t first, std::span<const std::type_identity_t<T>> items) {
    memory_.upload(array.data + first, items.data(), items.size_bytes());
  }
  template <class T>
  void download(Span<T> array, std::int32_t first, std::span<std::type_identity_t<T>> items) const {
    memory_.download(items.data(), array.data + first, items.size_bytes());
  }
  template <class T>
  std::vector<T> download(Span<T> array, std::int32_t count) const {
    std::vector<T> items(static_cast<std::size_t>(count));
    download(array, 0, items);
    return items;
  }
  template <class T>
  T get(Span<T> array, std::int32_t index) const {
    T item;
    download(array, index, {&item, 1});
    return item;
  }
  template <class T>
  void set(Span<T> array, std::int32_t index, const std::type_identity_t<T>& item) {
    upload(array, index, {&item, 1});
  }

  /// Copies one array's share of an env to or from the host's arrays for one episode.
  template <class T>
  void download_env(Span<T> Arrays::* member, std::int32_t env, const Arrays& episode) const {
    const Span<T> own = episode.*member;
    download(arrays_.*member, env * own.size, {own.begin(), own.end()});
  }
  template <class T>
  void upload_env(Span<T> Arrays::* member, std::int32_t env, const Arrays& episode) {
    const Span<T> own = episode.*member;
    upload(arrays_.*member, env * own.size, {own.begin(), own.end()});
  }

 private:
  template <class T>
  Span<T> allocate(std::int64_t count);
  template <class T>
  void fill(Span<T> array, const T& value);
  void release(void* allocation);

  DeviceMemory& memory_;
  bool zeroed_;
  std::vector<void*> allocations_;
  PluginHost plugins_;
  Arrays arrays_{};
};

}  // namespace kiln
