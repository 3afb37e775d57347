#include "io/junit.h"

#include <fmt/core.h>

#include <algorithm>

#include "io/xml_text.h"

namespace kiln {

std::string junit_xml(const std::string& suite, const std::vector<JunitCase>& cases) {
  const std::string totals = fmt::format(
      R"(name="{}" tests="{}" failures="{}" errors="{}")", xml_text(suite), cases.size(),
      std::ranges::count(cases, JunitCase::Result::failure, &JunitCase::result),
      std::ranges::count(cases, JunitCase::Result::error, &JunitCase::result));
  std::string xml = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite {0}>\n", totals);
  for (const JunitCase& test : cases) {
    xml += fmt::format("    <testcase classname=\"{}\" name=\"{}\" time=\"{:.3f}\">\n",
                       xml_text(suite), xml_text(test.name), test.seconds);
    if (test.result == JunitCase::Result::passed) {
      xml += fmt::format("      <system-out>{}</system-out>\n", xml_text(test.details));
    } else {
      xml += fmt::format("      <{0} message=\"{1}\">{2}</{0}>\n",
                         test.result == JunitCase::Result::error ? "error" : "failure",
                         xml_text(test.message), xml_text(test.details));
    }
    xml += "    </testcase>\n";
  }
  return xml + "  </testsuite>\n</testsuites>\n";
}

}  // namespace kiln
