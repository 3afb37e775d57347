#include <fmt/format.h>

#include "cli/command.h"
#include "io/scene/plugin_file.h"
#include "io/text/yaml_reader.h"
#include "simulate/geometry/custom_shape_check.h"
#include "simulate/scene/scene_plugins.h"
#include "simulate/scene/shape_keys.h"
#include "simulate/schema/read_entry.h"

namespace kiln {
namespace {

Json describe_plugin_type(const PluginType& type) {
  const std::string_view kind =
      split_words(keys_of<PluginTypeKeys>().kind.key->words)[static_cast<int>(type.kind())];
  print_summary(fmt::format("{} {}: {}", kind, type.title(), type.doc()));
  Json keys = Json::array();
  for (const Key& key : type.keys()) {
    std::vector<std::string> notes{std::string(key.unit), key.limits.text()};
    if (key.required) notes.emplace_back("required");
    if (!key.fallback.empty()) notes.push_back(fmt::format("default {}", key.fallback));
    std::erase(notes, "");
    print_summary(fmt::format("  {}{}: {}", key.name,
                              notes.empty() ? "" : fmt::format(" ({})", fmt::join(notes, ", ")),
                              key.doc));
    keys.push(key.name);
  }
  return Json::object().set("name", type.title()).set("kind", kind).set("keys", keys);
}

class PluginCommand final : public Command {
  void declare(Options& options) override {
    options.summary = "List the types that a plug-in adds, and check its shapes";
    options.example =
        "kiln plugin pipe.so --check '{type: pipe, inner_radius: 0.4, radius: 0.5, length: 2}'";
    options.input("FILE", path_, "A plug-in's shared library, whose code is run");
    options.repeated("--check", "SHAPE", shapes_,
                     "Test that the functions of this shape, in YAML, agree; exit 1 if not");
  }

  ExitCode run(Report& report) override {
    if (path_.empty() || path_ == "-") throw InputError({}, "no plug-in is named", "give its file");
    const api::Plugin plugin = load_plugin_file(path_);
    const ScenePlugins added({plugin}, {});
    print_summary(fmt::format("{}: plug-in '{}', version {}", path_, plugin.name, plugin.version));
    Json types = Json::array();
    for (const AddedType* type : added.types()) {
      types.push(describe_plugin_type(*static_cast<const PluginType*>(type)));
    }
    report.set("name", plugin.name);
    report.set("version", plugin.version);
    report.set("types", types);

    Json checks = Json::array();
    bool all_agree = true;
    for (const std::string& text : shapes_) {
      const std::vector<std::string> findings = check(added, text);
      print_summary(fmt::format(
          "{}: {}", text, findings.empty() ? "its functions agree" : "its functions disagree"));
      for (const std::string& finding : findings) print_summary("  " + finding);
      checks.push(Json::object().set("shape", text).set("findings", findings));
      all_agree = all_agree && findings.empty();
    }
    report.set("checks", checks);
    return all_agree ? ExitCode::done : ExitCode::check_failed;
  }

  static std::vector<std::string> check(const ScenePlugins& added, const std::string& text) {
    const Entry shape =
        read_entry(keys_of<ShapeKeys>(), read_yaml(text, "--check"), added.types(), "shape");
    if (shape.added_type != nullptr) return check_custom_shape(*make_custom_shape(shape));
    throw InputError({"--check"}, "this shape is built in", "name one that the plug-in adds");
  }

  std::string path_;
  std::vector<std::string> shapes_;
};

const CommandEntry plugin_entry("plugin", make_command<PluginCommand>);

}  // namespace
}  // namespace kiln
