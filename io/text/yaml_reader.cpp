// yaml-cpp's own tree accepts repeated keys and ignores merge keys, so this builds ours from its
// events.
#include "io/text/yaml_reader.h"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <array>
#include <map>
#include <sstream>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "io/text/unicode.h"

namespace kiln {
namespace {

/// A value with the size that it has once its aliases are expanded.
struct SizedValue {
  Value value;
  std::size_t count = 1;
  std::size_t depth = 0;
};

/// Members of the map itself win over merged ones, and an earlier merged map over a later one.
std::vector<Member> with_merges_resolved(std::vector<Member> members) {
  const auto merge = std::ranges::find(members, "<<", &Member::key);
  if (merge == members.end()) return members;
  const Value sources = merge->value;
  const auto position = members.erase(merge);
  std::unordered_set<std::string> taken;
  for (const Member& member : members) taken.insert(member.key);
  std::vector<Member> merged;
  for (const Value& source : sources.is_list() ? sources.items() : std::span(&sources, 1)) {
    if (!source.is_map()) {
      throw InputError(source.where(), "'<<' merges only maps", "write '<<: *anchor'");
    }
    for (const Member& member : source.members()) {
      if (taken.insert(member.key).second) merged.push_back(member);
    }
  }
  members.insert(position, merged.begin(), merged.end());
  return members;
}

void check_unique_keys(const std::vector<Member>& members) {
  std::unordered_map<std::string_view, const Member*> seen;
  for (const Member& member : members) {
    const auto [first, is_new] = seen.emplace(member.key, &member);
    if (is_new) continue;
    throw InputError(member.mark.location(),
                     fmt::format("duplicate key '{}', first given on line {}", member.key,
                                 first->second->mark.line),
                     member.key == "<<" ? "merge several maps with one key: '<<: [*first, *second]'"
                                        : "remove or rename one of them");
  }
}

/// The key that reads a value decides its type, so a tag that says no more than that is harmless.
void check_yaml_tag(std::string_view tag, const Mark& mark) {
  constexpr std::string_view standard = "tag:yaml.org,2002:";
  constexpr std::array harmless{"str", "int", "float", "bool",        "null",
                                "seq", "map", "merge", "python/tuple"};
  if (tag.empty() || tag == "?" || tag == "!") return;
  const bool is_standard = tag.starts_with(standard);
  if (is_standard) tag.remove_prefix(standard.size());
  if (is_standard && std::ranges::count(harmless, tag) > 0) return;
  throw InputError(
      mark.location(),
      fmt::format("the YAML tag '{}{}' has no meaning here", is_standard ? "!!" : "", tag),
      "write the value itself, with no tag; an angle may be written as '90 deg'");
}

class TreeBuilder final : public YAML::EventHandler {
 public:
  TreeBuilder(const std::string& file, const YamlLimits& limits)
      : file_(std::make_shared<const std::string>(file)), limits_(limits) {}

  const Value& root() const { return root_; }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    // The parser places an empty value at whatever follows it.
    const bool follows_key = !open_.empty() && open_.back().has_key;
    add_new({Value::null(follows_key ? open_.back().members.back().mark : marked(mark))}, anchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    check_yaml_tag(tag, marked(mark));
    add_new({Value::scalar(text, marked(mark))}, anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) {
      throw InputError(marked(mark).location(), "this alias is inside its own anchor", "");
    }
    count_values(found->second.count, found->second.depth, marked(mark));
    add(found->second);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    check_yaml_tag(tag, marked(mark));
    begin(false, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    check_yaml_tag(tag, marked(mark));
    begin(true, mark, anchor);
  }
  void OnSequenceEnd() override { end(); }
  void OnMapEnd() override { end(); }

 private:
  struct Container {
    bool is_map = false;
    Mark mark;
    YAML::anchor_t anchor = 0;
    std::size_t count = 1;
    std::size_t depth = 1;
    std::vector<Value> items;
    std::vector<Member> members;
    bool has_key = false;  ///< The last member waits for its value.
  };

  Mark marked(const YAML::Mark& mark) const { return {file_, mark.line + 1, mark.column + 1}; }

  void count_values(std::size_t count, std::size_t depth, const Mark& mark) {
    total_ += count;
    if (total_ > limits_.values) limits_.refuse_values(mark.location());
    if (open_.size() + depth > limits_.depth) limits_.refuse_depth(mark.location());
  }

  void begin(bool is_map, const YAML::Mark& mark, YAML::anchor_t anchor) {
    count_values(1, 1, marked(mark));
    open_.push_back({.is_map = is_map, .mark = marked(mark), .anchor = anchor});
  }

  void end() {
    Container done = std::move(open_.back());
    open_.pop_back();
    check_unique_keys(done.members);
    done.items.shrink_to_fit();
    done.members.shrink_to_fit();
    const SizedValue sized{
        done.is_map ? Value::map(with_merges_resolved(std::move(done.members)), done.mark)
                    : Value::list(std::move(done.items), done.mark),
        done.count, done.depth};
    if (done.anchor != YAML::NullAnchor) anchors_[done.anchor] = sized;
    add(sized);
  }

  void add_new(SizedValue sized, YAML::anchor_t anchor) {
    // Each alias copies its text, so a long one weighs more.
    sized.count += sized.value.text().size() / 64;
    count_values(sized.count, 0, sized.value.mark());
    if (anchor != YAML::NullAnchor) anchors_[anchor] = sized;
    add(sized);
  }

  void add(const SizedValue& sized) {
    const Value& value = sized.value;
    if (open_.empty()) {
      if (!root_.is_null() || ++documents_ > 2) {
        if (value.is_null() && ++documents_ < 4) return;  // A closing "---".
        throw InputError(value.where(), "there is more here after the end of the first document",
                         "keep one scene in a file, and check the indentation");
      }
      root_ = value;
      return;
    }
    Container& parent = open_.back();
    parent.count += sized.count;
    parent.depth = std::max(parent.depth, sized.depth + 1);
    if (!parent.is_map) {
      parent.items.push_back(value);
    } else if (parent.has_key) {
      parent.members.back().value = value;
      parent.has_key = false;
    } else if (value.is_scalar()) {
      parent.members.push_back({value.text(), value.mark(), {}});
      parent.has_key = true;
    } else {
      throw InputError(value.where(), "a key must be a name",
                       "check for a stray comma, colon or bracket");
    }
  }

  std::shared_ptr<const std::string> file_;
  YamlLimits limits_;
  std::vector<Container> open_;
  std::map<YAML::anchor_t, SizedValue> anchors_;
  std::size_t total_ = 0;
  int documents_ = 0;  ///< Bounds the endless empty ones that the parser finds in a stray comma.
  Value root_;
};

/// The number of the first line up to `last_line` that passes the test, or 0.
int first_line_where(std::string_view text, int last_line, bool (*test)(std::string_view)) {
  for (int line = 1; line <= last_line && !text.empty(); ++line) {
    const std::string_view row = text.substr(0, text.find('\n'));
    if (test(row.substr(0, row.find('#')))) return line;
    text.remove_prefix(std::min(row.size() + 1, text.size()));
  }
  return 0;
}

bool is_indented_with_tab(std::string_view row) {
  const std::size_t content = row.find_first_not_of(" \t");
  return content != std::string_view::npos && row.find('\t') < content;
}

bool has_lone_quote(std::string_view row) {
  return std::ranges::count(row, '"') == 1 || std::ranges::count(row, '\'') == 1;
}

/// The parser notices a tab or an open quote late, and does not name it.
[[noreturn]] void refuse_syntax(const YAML::Exception& error, std::string_view text,
                                const std::string& file) {
  if (const int line = first_line_where(text, error.mark.line + 1, is_indented_with_tab)) {
    throw InputError({file, line, 1}, "this line is indented with a tab, which YAML does not allow",
                     "indent with spaces");
  }
  if (error.msg == YAML::ErrorMsg::DOC_IN_SCALAR) {
    throw InputError({file, first_line_where(text, error.mark.line, has_lone_quote)},
                     "a quote is never closed", "close it, or remove it");
  }
  if (error.msg.starts_with(YAML::ErrorMsg::UNKNOWN_ANCHOR)) {
    throw InputError({file, error.mark.line + 1, error.mark.column + 1},
                     "no anchor of this name comes before it",
                     "mark a value above with '&name'; put a pattern that starts with * in quotes");
  }
  const bool escape =
      error.msg.find("escape") != std::string::npos || error.msg.find("hex") != std::string::npos;
  throw InputError(
      {file, error.mark.line + 1, error.mark.column + 1}, "not valid YAML: " + error.msg,
      escape ? "put a path with backslashes in single quotes, or use forward slashes"
             : "check the indentation, brackets and colons here and on the line before");
}

}  // namespace

Value read_yaml(std::string_view text, const std::string& file, const YamlLimits& limits) {
  limits.check_size(text, file);
  const std::string clean = to_clean_text(text, file);
  limits.check_ahead(clean, file);
  // With a line after it, a quote that is never closed is an error and not the rest of the file.
  std::istringstream stream(clean + "\n...\n");
  TreeBuilder builder(file, limits);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    refuse_syntax(error, clean, file);
  }
  return builder.root();
}

std::string yaml_scalar(std::string_view text) {
  const auto is_letter = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
  };
  const auto is_plain = [&](char c) { return is_letter(c) || (c >= '-' && c <= '9'); };
  const bool means_null = text == "null" || text == "Null" || text == "NULL";
  if (!text.empty() && is_letter(text[0]) && std::ranges::all_of(text, is_plain) && !means_null) {
    return std::string(text);
  }
  std::string quoted = "\"";
  for (const char c : text) {
    const auto code = static_cast<unsigned char>(c);
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += code < ' ' || code == 0x7f ? fmt::format("\\x{:02x}", code) : std::string(1, c);
  }
  return quoted + '"';
}

}  // namespace kiln
