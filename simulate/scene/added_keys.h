#pragma once

#include <optional>
#include <typeinfo>

#include "core/parts.h"
#include "simulate/scene/system.h"
#include "simulate/schema/key.h"

namespace kiln {

/// The keys that systems add to a section, as a member at the place where they go. A system
/// declares them in a struct whose `Host` is that section, and whose first member is a `Section&`.
class AddedKeys {
 public:
  template <class Host>
  explicit AddedKeys(Host& host) : host_(host), host_type_(typeid(Host)) {
    for (const System* system : all_systems()) system->add_keys(*this);
  }

  /// Returns the section if it is their host, and otherwise does nothing.
  template <class Keys>
  Section* add() {
    if (typeid(typename Keys::Host) != host_type_) return nullptr;
    parts_.get<std::optional<Keys>>().emplace(Keys{host_});
    return &host_;
  }

  template <class Keys>
  const Keys& get() const {
    return parts_.get<std::optional<Keys>>().value();
  }

 private:
  Section& host_;
  const std::type_info& host_type_;
  Parts parts_;
};

template <class Keys>
const Keys& added_keys() {
  static const Keys& keys = keys_of<typename Keys::Host>().added.template get<Keys>();
  return keys;
}

}  // namespace kiln
