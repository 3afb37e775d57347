#include "io/text/junit.h"

#include <fmt/core.h>
#include <tinyxml2.h>

#include <algorithm>

#include "io/text/xml_text.h"

namespace kiln {

std::string junit_xml(const std::string& suite, const std::vector<JunitCase>& cases) {
  const auto count = [&](JunitCase::Result result) -> std::int64_t {
    return std::ranges::count(cases, result, &JunitCase::result);
  };
  tinyxml2::XMLPrinter xml;
  xml.PushDeclaration(R"(xml version="1.0" encoding="UTF-8")");
  for (const char* element : {"testsuites", "testsuite"}) {
    xml.OpenElement(element);
    xml.PushAttribute("name", xml_text(suite).c_str());
    xml.PushAttribute("tests", std::uint64_t{cases.size()});
    xml.PushAttribute("failures", count(JunitCase::Result::failure));
    xml.PushAttribute("errors", count(JunitCase::Result::error));
  }
  for (const JunitCase& test : cases) {
    xml.OpenElement("testcase");
    xml.PushAttribute("classname", xml_text(suite).c_str());
    xml.PushAttribute("name", xml_text(test.name).c_str());
    xml.PushAttribute("time", fmt::format("{:.3f}", test.seconds).c_str());
    if (test.result == JunitCase::Result::passed) {
      xml.OpenElement("system-out");
    } else {
      xml.OpenElement(test.result == JunitCase::Result::error ? "error" : "failure");
      xml.PushAttribute("message", xml_text(test.message).c_str());
    }
    xml.PushText(xml_text(test.details).c_str());
    xml.CloseElement();
    xml.CloseElement();
  }
  xml.CloseElement();
  xml.CloseElement();
  return xml.CStr();
}

}  // namespace kiln
