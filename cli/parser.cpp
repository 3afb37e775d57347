// The only file that includes CLI11, which is slow to compile.
#include "cli/parser.h"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "core/error.h"

namespace kiln {
namespace {

CLI::Option* add_to_parser(CLI::App& app, const Option& option) {
  if (option.kind == Option::Kind::flag) {
    return app.add_flag(option.name)->disable_flag_override();
  }
  // Of an option that takes one value the last wins, so that a script can override its defaults.
  CLI::Option* added = app.add_option(option.name)->required(option.required);
  if (option.kind == Option::Kind::positional && option.repeats) {
    added->expected(1, -1)->allow_extra_args();
  }
  return added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

}  // namespace

bool parse_arguments(const std::string& command, const Options& options,
                     const std::vector<std::string>& arguments) {
  const std::string remedy = "see kiln " + command + " --help";
  CLI::App app;
  app.allow_extras();
  std::vector<const CLI::Option*> parsed;
  for (const Option& option : options.declared()) parsed.push_back(add_to_parser(app, option));
  try {
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForHelp&) {
    return false;
  } catch (const CLI::ArgumentMismatch& error) {
    const std::string text = error.what();
    const bool lacks_value = text.ends_with("missing");
    throw InputError({}, lacks_value ? text.substr(0, text.find(':')) + " needs a value" : text,
                     remedy);
  } catch (const CLI::ParseError& error) {
    throw InputError({}, error.what(), remedy);
  }
  for (const std::string& extra : app.remaining()) {
    if (extra == "--") continue;
    const bool is_option = extra.size() > 1 && extra[0] == '-';
    throw InputError({},
                     is_option ? fmt::format("{} has no option {}", command, extra)
                               : fmt::format("\"{}\" is one argument too many", extra),
                     remedy);
  }
  for (std::size_t index = 0; index < parsed.size(); ++index) {
    const Option& option = options.declared()[index];
    const std::string name = option.name.substr(0, option.name.find(','));
    for (const std::string& text : parsed[index]->results()) option.accept({name, text});
  }
  return true;
}

}  // namespace kiln
