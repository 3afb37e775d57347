// What a subcommand tells its user: summaries and warnings on standard error, and the JSON report.
#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <ranges>
#include <string>
#include <string_view>

#include "core/error.h"
#include "core/matrix.h"
#include "core/wording.h"

namespace kiln {

/// A JSON value, made from a number, text, vector, matrix or any range of those.
/// A number that is not finite becomes null, and bytes that are not UTF-8 become U+FFFD.
class Json {
 public:
  Json();  ///< null
  Json(bool value);
  Json(std::int64_t value);
  Json(std::uint64_t value);
  Json(float value);
  Json(double value);
  Json(std::string_view text);
  Json(const std::string& text) : Json(std::string_view(text)) {}
  Json(const char* text) : Json(std::string_view(text)) {}
  template <std::integral T>
  Json(T value)
      : Json(std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>{value}) {}
  template <class T>
  Json(const Vec3<T>& v) : Json(array().push(v.x).push(v.y).push(v.z)) {}
  template <class T>
  Json(const Mat3<T>& m) : Json(array().push(m.x).push(m.y).push(m.z)) {}
  template <std::ranges::range Items>
    requires(!std::convertible_to<Items, std::string_view>)
  Json(const Items& items) : Json(array()) {
    for (const auto& item : items) push(item);
  }

  Json(const Json& other);
  Json& operator=(const Json& other);
  ~Json();

  static Json array();
  static Json object();

  Json& push(const Json& item);

  /// Sets the member at a dotted path such as "mesh.volume". Members keep the order they came in.
  Json& set(std::string_view path, const Json& value);

  /// Sets one member, whose name may hold dots.
  Json& set_member(const std::string& name, const Json& value);

  std::string text() const;

 private:
  std::unique_ptr<nlohmann::ordered_json> value_;
};

/// Use it from one thread at a time.
class Report {
 public:
  void set(std::string_view path, const Json& value) { values_.set(path, value); }

  /// Prints a warning now, and adds it to `warnings`.
  void warn(const std::string& text);
  void warn(const Location& where, const std::string& cause, const std::string& remedy = "");

  std::size_t warning_count() const { return warning_count_; }

  /// The whole report, ending in a newline.
  std::string text() const;

 private:
  Json values_ = Json::object();
  Json warnings_ = Json::array();
  std::size_t warning_count_ = 0;
};

/// Prints a line of summary or progress on standard error.
void print_summary(std::string_view line);

}  // namespace kiln
