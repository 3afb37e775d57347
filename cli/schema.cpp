#include "cli/command.h"
#include "cli/outputs.h"
#include "io/scene_reference.h"

namespace kiln {
namespace {

class SchemaCommand final : public Command {
  void declare(Options& options) override {
    options.summary = "Print the JSON Schema of scene files, for editors";
    options.example = "kiln schema -o scene.schema.json";
    options.output(output_path_, "The file to write (default: standard output)");
    options.flag("--markdown", markdown_, "Write a reference of every key instead");
  }

  ExitCode run(Report& /*report*/) override {
    write_text(output_path_, markdown_ ? scene_reference() : scene_schema());
    return ExitCode::done;
  }

  std::string output_path_;
  bool markdown_ = false;
};

const CommandEntry schema_entry("schema", make_command<SchemaCommand>);

}  // namespace
}  // namespace kiln
