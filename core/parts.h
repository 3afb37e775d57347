#pragma once

#include <any>
#include <forward_list>

namespace kiln {

/// At most one value of each type, so that a shared record can hold what it does not know.
class Parts {
 public:
  /// Adds a default value on first use. References stay valid for as long as this does.
  template <class T>
  T& get() {
    for (std::any& part : parts_) {
      if (T* found = std::any_cast<T>(&part)) return *found;
    }
    return parts_.emplace_front().emplace<T>();
  }

  /// A default value if there is none.
  template <class T>
  const T& get() const {
    for (const std::any& part : parts_) {
      if (const T* found = std::any_cast<T>(&part)) return *found;
    }
    static const T none{};
    return none;
  }

 private:
  std::forward_list<std::any> parts_;
};

}  // namespace kiln
