#include "io/robot/urdf_warnings.h"

#include <fmt/format.h>

#include <algorithm>

namespace kiln {

void UrdfWarnings::add(const Location& where, std::string_view thing, const std::string& name,
                       const std::string& fault) {
  constexpr std::size_t most_faults = 1000;
  const auto same = std::ranges::find_if(
      faults_, [&](const Fault& other) { return other.thing == thing && other.text == fault; });
  if (same == faults_.end()) {
    if (faults_.size() < most_faults) faults_.push_back({where, thing, fault, {name}});
  } else if (same->names.back() != name) {
    same->names.push_back(name);
  }
}

void UrdfWarnings::append_to(std::vector<std::string>& warnings) const {
  for (const Fault& fault : faults_) {
    const std::string subject =
        fault.names[0].empty()
            ? ""
            : fmt::format("{}{} '{}': ", fault.thing, fault.names.size() > 1 ? "s" : "",
                          fmt::join(fault.names, "', '"));
    warnings.push_back(
        fmt::format("{}:{}: {}{}", fault.where.file, fault.where.line, subject, fault.text));
  }
}

}  // namespace kiln
