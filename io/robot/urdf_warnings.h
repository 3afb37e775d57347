#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"

namespace kiln {

/// Gathers what is doubtful in a URDF. Things with the same fault share one warning.
class UrdfWarnings {
 public:
  /// `thing` is a literal, such as "link". `name` is empty for a fault of the whole robot.
  void add(const Location& where, std::string_view thing, const std::string& name,
           const std::string& fault);
  /// Each is "FILE:LINE: links 'a', 'b': FAULT", with the line of the first.
  void append_to(std::vector<std::string>& warnings) const;

 private:
  struct Fault {
    Location where;
    std::string_view thing;
    std::string text;
    std::vector<std::string> names;
  };

  std::vector<Fault> faults_;
};

}  // namespace kiln
