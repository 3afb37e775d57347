#include "cli/command.h"
#include "cli/outputs.h"
#include "cli/plugin_option.h"
#include "io/scene/scene_reference.h"
#include "simulate/scene/scene_plugins.h"

namespace kiln {
namespace {

class SchemaCommand final : public Command {
  void declare(Options& options) override {
    options.summary = "Print the JSON Schema of scene files, for editors";
    options.example = "kiln schema -o scene.schema.json";
    options.output(output_path_, "The file to write (default: standard output)");
    options.flag("--markdown", markdown_, "Write a reference of every key instead");
    plugins_.declare(options);
  }

  ExitCode run(Report& /*report*/) override {
    const ScenePlugins added(plugins_.load(), {});
    guard_output(output_path_, OutputKind::schema);
    write_text(output_path_, markdown_ ? scene_reference() : scene_schema(added.types()));
    return ExitCode::done;
  }

  std::string output_path_;
  PluginOption plugins_;
  bool markdown_ = false;
};

const CommandEntry schema_entry("schema", make_command<SchemaCommand>);

}  // namespace
}  // namespace kiln
