#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>

#include "cli/command.h"
#include "cli/examples.h"
#include "cli/help_text.h"
#include "cli/outputs.h"
#include "io/file/file.h"

namespace kiln {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view default_example = "starter";
constexpr std::size_t example_column = 18;

struct PlannedFile {
  fs::path path;
  std::string_view text;
  bool is_there = false;
};

/// Whether the same file is there already. Throws if anything else is in its way.
bool is_written_already(const PlannedFile& file) {
  const std::string remedy = "nothing was written; name another folder with -o, or move this away";
  std::error_code error;
  const auto is_taken = [&](const fs::path& path) {
    return fs::exists(fs::symlink_status(path, error));
  };
  fs::path folder;
  for (const fs::path& part : file.path.parent_path()) {
    folder /= part;
    if (is_taken(folder) && !fs::is_directory(folder, error))
      throw InputError({folder.string()}, "the example needs a folder of this name", remedy);
  }
  if (!is_taken(file.path)) return false;
  if (fs::file_size(file.path, error) == file.text.size() &&
      Input(fs::absolute(file.path).string()).bytes() == file.text)
    return true;
  throw InputError({file.path.string()}, "this exists, and differs from the example's file",
                   remedy);
}

void write_planned_file(const PlannedFile& file) {
  const fs::path folder = file.path.parent_path();
  std::error_code error;
  if (!folder.empty()) fs::create_directories(folder, error);
  if (error) throw_file_error(folder.string(), "create", error.value());
  write_text(file.path.string(), file.text);
}

/// A word that a shell reads back as it is.
std::string shell_word(const std::string& text) {
  if (text.find_first_of(" \t'\"\\$`&|;<>()*?[]{}#~!") == std::string::npos) return text;
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

void print_next_steps(const Example& example, const fs::path& scene) {
  const std::string usual_name = example.name + ".yaml";
  std::vector<std::string> commands = example.commands;
  if (commands.empty())
    commands = {"kiln simulate " + usual_name + " -o run.h5", "kiln render run.h5 -o run.png"};
  print_summary("To run it:");
  if (scene.has_parent_path()) print_summary("  cd " + shell_word(scene.parent_path().string()));
  for (std::string& command : commands) {
    if (const std::size_t at = command.find(usual_name); at != std::string::npos)
      command.replace(at, usual_name.size(), shell_word(scene.filename().string()));
    print_summary("  " + command);
  }
}

class InitCommand final : public Command {
  void declare(Options& options) override {
    options.summary = "Write an example scene to start from, and the files that it needs";
    options.example = "kiln init -o first.yaml\nkiln init --list\nkiln init quadruped -o walk/";
    std::vector<std::pair<std::string, const Example*>> choices;
    for (const Example& example : built_in_examples()) {
      choices.emplace_back(example.name, &example);
      if (example.name == default_example) example_ = &example;
    }
    options.choice("EXAMPLE", example_, choices, "One of those in --list (default: starter)").kind =
        Option::Kind::positional;
    options.output(
        output_path_,
        "The scene, or a folder for it; its other files go beside it, and nothing is "
        "ever replaced (default: EXAMPLE.yaml on a terminal, otherwise standard output)");
    options.flag("--list", list_, "List the examples instead");
  }

  ExitCode run(Report& report) override {
    if (list_) return list_examples(report);
    const fs::path scene = scene_path();
    std::vector<PlannedFile> files;
    if (!scene.empty()) files.push_back({scene, example_->scene});
    for (const ExampleFile& file : example_->side_files) {
      files.push_back({scene.parent_path() / file.path, file.text});
      refuse_to_replace(files.back().path.string(), scene.string(),
                        "the example needs this name for another of its files");
    }
    for (PlannedFile& file : files) file.is_there = is_written_already(file);

    std::vector<std::string> paths;
    for (const PlannedFile& file : files) {
      if (!file.is_there) write_planned_file(file);
      paths.push_back(file.path.string());
      print_summary(paths.back() + (file.is_there ? ": already there" : ": written"));
    }
    report.set("example", example_->name);
    report.set("files", paths);
    // The scene comes last, since the next command of a pipeline then looks for its files.
    if (scene.empty()) {
      print_text(example_->scene);
    } else {
      print_next_steps(*example_, scene);
    }
    return ExitCode::done;
  }

  /// Empty for standard output.
  fs::path scene_path() const {
    const std::string name = example_->name + ".yaml";
    if (output_path_.empty() && isatty(STDOUT_FILENO) != 0) return name;
    if (is_standard_output(output_path_)) return {};
    std::error_code error;
    const bool is_folder = output_path_.ends_with('/') || fs::is_directory(output_path_, error);
    fs::path path = is_folder ? fs::path(output_path_) / name : fs::path(output_path_);
    return path.parent_path() == "." && is_folder ? path.filename() : path;
  }

  ExitCode list_examples(Report& report) const {
    if (!is_standard_output(output_path_))
      throw InputError({}, "--list writes no file", "leave out -o");
    std::string text;
    Json entries = Json::array();
    for (const Example& example : built_in_examples()) {
      text += help_row(example.name, example.summary, example_column);
      entries.push(Json::object().set("name", example.name).set("summary", example.summary));
    }
    print_text(text);
    report.set("examples", entries);
    return ExitCode::done;
  }

  const Example* example_ = nullptr;
  std::string output_path_;
  bool list_ = false;
};

const CommandEntry init_entry("init", make_command<InitCommand>);

}  // namespace
}  // namespace kiln
