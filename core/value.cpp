#include "core/value.h"

#include <algorithm>
#include <utility>

namespace kiln {

Value Value::null(Mark mark) {
  Value value;
  value.mark_ = std::move(mark);
  return value;
}

Value Value::scalar(std::string text, Mark mark) {
  Value value = null(std::move(mark));
  value.kind_ = Kind::scalar;
  value.text_ = std::move(text);
  return value;
}

Value Value::list(std::vector<Value> items, Mark mark) {
  Value value = null(std::move(mark));
  value.kind_ = Kind::list;
  value.children_ = std::make_shared<const std::vector<Value>>(std::move(items));
  return value;
}

Value Value::map(std::vector<Member> members, Mark mark) {
  Value value = null(std::move(mark));
  value.kind_ = Kind::map;
  value.children_ = std::make_shared<const std::vector<Member>>(std::move(members));
  return value;
}

std::span<const Value> Value::items() const {
  if (!is_list()) return {};
  return *static_cast<const std::vector<Value>*>(children_.get());
}

std::span<const Member> Value::members() const {
  if (!is_map()) return {};
  return *static_cast<const std::vector<Member>*>(children_.get());
}

const Value* Value::find(std::string_view key) const {
  for (const Member& member : members()) {
    if (member.key == key) return &member.value;
  }
  return nullptr;
}

Value Value::with(const Member& member) const {
  std::vector<Member> changed(members().begin(), members().end());
  const auto existing = std::ranges::find(changed, member.key, &Member::key);
  if (existing == changed.end()) {
    changed.push_back(member);
  } else {
    existing->value = member.value;
  }
  return map(std::move(changed), mark_.file ? mark_ : member.mark);
}

}  // namespace kiln
