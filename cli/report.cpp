#include "cli/report.h"

#include <fmt/core.h>

#include <charconv>
#include <cstdio>
#include <nlohmann/json.hpp>

namespace kiln {
namespace {

/// The double that prints as the float does: 0.1, not 0.10000000149011612.
double widened_by_digits(float value) {
  const std::string digits = fmt::format("{}", value);
  double wide = value;
  std::from_chars(digits.data(), digits.data() + digits.size(), wide);
  return wide;
}

}  // namespace

Json::Json() : value_(std::make_unique<nlohmann::ordered_json>()) {}
Json::Json(bool value) : Json() { *value_ = value; }
Json::Json(std::int64_t value) : Json() { *value_ = value; }
Json::Json(std::uint64_t value) : Json() { *value_ = value; }
Json::Json(float value) : Json(widened_by_digits(value)) {}
Json::Json(double value) : Json() { *value_ = value; }
Json::Json(std::string_view text) : Json() { *value_ = std::string(text); }
Json::Json(const Json& other) : Json() { *value_ = *other.value_; }
Json::~Json() = default;

Json& Json::operator=(const Json& other) {
  if (this != &other) *value_ = *other.value_;
  return *this;
}

Json Json::array() {
  Json json;
  *json.value_ = nlohmann::ordered_json::array();
  return json;
}

Json Json::object() {
  Json json;
  *json.value_ = nlohmann::ordered_json::object();
  return json;
}

Json& Json::push(const Json& item) {
  value_->push_back(*item.value_);
  return *this;
}

Json& Json::set(std::string_view path, const Json& value) {
  nlohmann::ordered_json* parent = value_.get();
  for (auto dot = path.find('.'); dot != std::string_view::npos; dot = path.find('.')) {
    parent = &(*parent)[std::string(path.substr(0, dot))];
    path.remove_prefix(dot + 1);
  }
  (*parent)[std::string(path)] = *value.value_;
  return *this;
}

Json& Json::set_member(const std::string& name, const Json& value) {
  (*value_)[name] = *value.value_;
  return *this;
}

std::string Json::text() const {
  return value_->dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

void Report::warn(const std::string& text) { warn({}, text); }

void Report::warn(const Location& where, const std::string& cause, const std::string& remedy) {
  const std::string prefix = where.file.empty() ? "" : location_text(where) + ": ";
  print_summary(fmt::format("{}: warning: {}", location_text(where), cause) +
                (remedy.empty() ? "" : "\n  fix: " + remedy));
  ++warning_count_;
  warnings_.push(prefix + cause + (remedy.empty() ? "" : "; " + remedy));
}

std::string Report::text() const { return Json(values_).set("warnings", warnings_).text() + "\n"; }

void print_summary(std::string_view line) {
  // One write, so that the lines of a pipeline's commands do not mix.
  const std::string text = std::string(line) + "\n";
  std::fwrite(text.data(), 1, text.size(), stderr);
}

}  // namespace kiln
