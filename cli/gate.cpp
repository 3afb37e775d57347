#include "cli/gate.h"

#include <algorithm>
#include <limits>

namespace kiln {

void Gate::declare(Options& options) {
  options
      .custom("--tolerance", "[CHANNEL=]T",
              "Allow this absolute difference, overall or in one channel or group; CHANNEL=ignore "
              "allows any (default: compare bit by bit)",
              [this](const Argument& given) {
                for (const Argument& part : given.split(',')) read_tolerance(part);
              })
      .repeats = true;
  options.extra_output("--junit", junit_path_, "Write the result as JUnit XML, for a CI server");
}

void Gate::read_tolerance(const Argument& given) {
  const std::vector<Argument> sides = given.split('=');
  if (sides.size() == 1) {
    given.read(tolerances_.overall, Limits::at_least(0));
    return;
  }
  if (sides.size() != 2) given.refuse("a number, or a channel and a number, such as velocity=1e-3");
  double tolerance = std::numeric_limits<double>::infinity();
  if (sides[1].text != "ignore") sides[1].read(tolerance, Limits::at_least(0));
  tolerances_.by_channel.push_back({sides[0].text, tolerance});
}

void Gate::open(const Command& command, const std::vector<std::string>& other_files) {
  if (junit_path_.empty()) return;
  for (const std::string& path : other_files) {
    if (!is_same_file(path, junit_path_)) continue;
    throw InputError({junit_path_}, "the JUnit file would replace a recording",
                     "give --junit a file of its own");
  }
  command.guard_output(junit_path_, OutputKind::junit);
  junit_.emplace(junit_path_, Output::Content::text);
}

void Gate::add(const Verdict& verdict) {
  const Comparison& comparison = verdict.comparison;
  const std::string text = verdict_text(verdict, tolerances_.bitwise());
  print_summary(text);
  cases_.push_back(
      {verdict.name, comparison.equal() ? JunitCase::Result::passed : JunitCase::Result::failure,
       comparison.equal() ? "" : difference_text(*comparison.first), text, verdict.seconds});
  Json entry = Json::object().set("name", verdict.name);
  describe_verdict(verdict, entry);
  runs_.push(entry);
  if (!headline_ || (headline_->comparison.equal() && !comparison.equal())) headline_ = verdict;
}

void Gate::add_error(const std::string& name, const Error& error) {
  print_summary(error.what());
  cases_.push_back({name, JunitCase::Result::error, error.cause, error.what()});
  runs_.push(Json::object().set("name", name).set("equal", false).set("error", error.cause));
}

ExitCode Gate::finish(const std::string& command, Report& report) {
  const auto any = [&](JunitCase::Result result) {
    return std::ranges::count(cases_, result, &JunitCase::result) > 0;
  };
  describe_verdict(headline_.value_or(Verdict{}), report);
  report.set("equal", !any(JunitCase::Result::error) && !any(JunitCase::Result::failure));
  report.set("runs", runs_);
  if (junit_) {
    junit_->write(junit_xml("kiln." + command, cases_));
    junit_->commit();
  }
  if (any(JunitCase::Result::error)) return ExitCode::bad_input;
  return any(JunitCase::Result::failure) ? ExitCode::check_failed : ExitCode::done;
}

}  // namespace kiln
