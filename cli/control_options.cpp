#include "cli/control_options.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace kiln {
namespace {

void require_matching_controller(const PreparedRun& run, bool is_given) {
  const Controls& controls = run.model.controls;
  if (controls.has_controller == is_given) return;
  if (is_given) {
    throw InputError({run.scene.file}, "the scene leaves nothing to --controller",
                     "add an action that has an 'input' and no other source, or 'control.observe'");
  }
  const auto action = std::ranges::find(controls.actions, ActionType::controller, &Action::type);
  if (action == controls.actions.end()) {
    throw InputError(controls.observe.front().where, "there is no controller to observe this",
                     "add --controller CMD, or remove control.observe");
  }
  throw InputError(
      action->where, fmt::format("action '{}' comes from a controller", action->name),
      "add --controller CMD, or give the action 'keyframes', 'uniform', 'normal' or 'file'");
}

}  // namespace

void declare_controller_options(Options& options, ControllerOptions& controller) {
  options.custom("--controller", "CMD",
                 "A shell command that takes the scene's actions, over a pipe",
                 [&controller](const Argument& given) {
                   if (given.text.empty()) given.refuse("a command, such as 'python3 policy.py'");
                   controller.command = given.text;
                 });
  options.value("--controller-timeout", "SECONDS", controller.timeout,
                "How long to wait for each of its answers (default: 30)",
                {.low = 0.001, .high = 1e9});
}

void start_controller(const PreparedRun& run, const ControllerOptions& controller,
                      LiveDecider& decider) {
  require_matching_controller(run, !controller.command.empty());
  decider.start_controller(controller);
}

void tell_what_was_compared(const RunHeader& stored,
                            const std::optional<IdentifiedController>& given, Report& report) {
  if (!stored.controller) return;
  if (!given) {
    print_summary("  its controller was not compared, since none is given");
    return;
  }
  const std::string remedy = "if it has changed, leave out --resume";
  if (given->compared.empty()) {
    report.warn({}, "no file of the controller was found, so only its command was compared",
                remedy + "; name its script or weights in --controller to have them compared");
  } else {
    print_summary(fmt::format(
        "  the controller has the same command and the same {}; no other file was compared",
        fmt::join(given->compared, ", ")));
  }
  for (const std::string& folder : given->passed_over)
    report.warn({folder}, "this folder of the controller's is too large to compare", remedy);
}

}  // namespace kiln
