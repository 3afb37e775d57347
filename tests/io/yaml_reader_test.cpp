#include "io/text/yaml_reader.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace kiln {
namespace {

std::string yaml_refusal(const std::string& text, const YamlLimits& limits = {}) {
  try {
    read_yaml(text, "a.yaml", limits);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

std::string utf16_bytes(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8);
  }
  return bytes;
}

TEST(Yaml, ReadsFilesAsEditorsSaveThem) {
  const std::string variants[] = {"a: 1\nb: é\n",
                                  "\ufeffa: 1\r\nb: é\r\n",
                                  "a: 1\rb: é",
                                  "a:\t1 \t# note\nb: 'é'\n---\n",
                                  "a:\u00a01\nb: é\n...\n",
                                  utf16_bytes(u"\ufeffa: 1\r\nb: é", false),
                                  utf16_bytes(u"\ufeffa: 1\r\nb: é", true)};
  for (const std::string& text : variants) {
    const Value tree = read_yaml(text, "a.yaml");
    ASSERT_EQ(tree.members().size(), 2) << text;
    EXPECT_EQ(tree.find("a")->text(), "1");
    EXPECT_EQ(tree.find("b")->text(), "é");
    EXPECT_EQ(tree.find("b")->where().line, 2);
  }
}

TEST(Yaml, OwnKeysWinOverMergedOnes) {
  const Value tree =
      read_yaml("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}", "");
  const Value& merged = *tree.find("c");
  ASSERT_EQ(merged.members().size(), 3);
  EXPECT_EQ(merged.find("x")->text() + merged.find("y")->text() + merged.find("z")->text(), "312");
}

TEST(Yaml, RefusalsNameTheLineAndTheCause) {
  const std::pair<std::string, const char*> cases[] = {
      {"a: 1\nb: 2\na: 3", "a.yaml:3:1: error: duplicate key 'a', first given on line 1"},
      {"a:\n\tb: 1", "a.yaml:2:1: error: this line is indented with a tab"},
      {"a: 1\n---\nb: 2", "a.yaml:3:1: error: there is more here"},
      {"{a: 1} junk", "there is more here"},
      {"a: [1, 2\nb: 3", "not valid YAML"},
      {"a: \"open\nb: 2\n", "a.yaml:1: error: a quote is never closed"},
      {"a: \"C:\\meshes\\cow.obj\"", "single quotes"},
      {"a: 1\nb: caf\xe9", "a.yaml:2: error: this is not UTF-8"},
      {"a: &a [*a]", "inside its own anchor"},
      {"a: {<<: 1}", "merges only maps"},
      {",", "error"},
      {std::string(5000, '['), "nested more than 64"}};
  for (const auto& [text, message] : cases)
    EXPECT_THAT(yaml_refusal(text), testing::HasSubstr(message));
  EXPECT_THAT(yaml_refusal("a: 12345", {.bytes = 4}), testing::HasSubstr("larger than"));
  EXPECT_THAT(yaml_refusal("[[[[[[", {.values = 4}),
              testing::StartsWith("a.yaml: error: the file holds more"));
}

TEST(Yaml, AliasesCountAtTheirExpandedSize) {
  std::string bomb = "- &a [1, 1, 1, 1]\n";
  for (char name = 'b'; name <= 'z'; ++name) {
    const std::string alias{'*', static_cast<char>(name - 1), ','};
    bomb.append("- &")
        .append(1, name)
        .append(" [")
        .append(alias)
        .append(alias)
        .append(alias)
        .append("]\n");
  }
  EXPECT_THAT(yaml_refusal(bomb), testing::HasSubstr("once its aliases are expanded"));
}

TEST(Yaml, AnyTextSurvivesAsAScalar) {
  for (const char* text :
       {"plain/1", "", "null", "~", "a: b", "*x", "\"\\", "é #", "a\nb", "<<", "-"}) {
    EXPECT_EQ(read_yaml("[" + yaml_scalar(text) + "]", "").items()[0].text(), text);
  }
}

}  // namespace
}  // namespace kiln
