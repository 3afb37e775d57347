#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace kiln {

struct JunitCase {
  enum class Result : std::uint8_t { passed, failure, error };

  std::string name;
  Result result = Result::passed;
  std::string message;  ///< One line.
  std::string details;
  double seconds = 0;
};

/// The XML that CI servers read. Any bytes may be given: what XML cannot hold becomes U+FFFD.
std::string junit_xml(const std::string& suite, const std::vector<JunitCase>& cases);

}  // namespace kiln
