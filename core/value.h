// The tree that a scene file is parsed into, before any key has a meaning.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"

namespace kiln {

/// A Location that shares its file name, since a large scene has a million of them.
struct Mark {
  std::shared_ptr<const std::string> file;
  int line = 0;
  int column = 0;

  Location location() const { return {file ? *file : std::string(), line, column}; }
};

struct Member;

/// Immutable, and cheap to copy: copies share their children.
class Value {
 public:
  enum class Kind : std::uint8_t { null, scalar, list, map };

  Value() = default;
  static Value null(Mark mark);
  static Value scalar(std::string text, Mark mark = {});
  static Value list(std::vector<Value> items, Mark mark = {});
  /// The members keep their order.
  static Value map(std::vector<Member> members, Mark mark = {});

  Kind kind() const { return kind_; }
  bool is_null() const { return kind_ == Kind::null; }
  bool is_scalar() const { return kind_ == Kind::scalar; }
  bool is_list() const { return kind_ == Kind::list; }
  bool is_map() const { return kind_ == Kind::map; }
  const Mark& mark() const { return mark_; }
  Location where() const { return mark_.location(); }

  // Each of these is empty for the other kinds.
  const std::string& text() const { return text_; }
  std::span<const Value> items() const;
  std::span<const Member> members() const;

  /// The value of a map's member, or null.
  const Value* find(std::string_view key) const;
  /// A map with that member replaced or appended.
  Value with(const Member& member) const;

 private:
  Kind kind_ = Kind::null;
  Mark mark_;
  std::string text_;
  std::shared_ptr<const void> children_;  ///< A vector of Value or of Member.
};

struct Member {
  std::string key;
  Mark mark;  ///< Where the key stands in its file.
  Value value;
};

}  // namespace kiln
