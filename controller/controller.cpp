#include "controller/controller.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <limits>
#include <nlohmann/json.hpp>

#include "simulate/schema/scalar_text.h"

namespace kiln {
namespace {

using Answer = nlohmann::json;

constexpr std::string_view print_to_stderr =
    "write one line of JSON for each line read, and print all else to standard error";

std::string quoted_json(std::string_view text) {
  return Answer(text).dump(-1, ' ', false, Answer::error_handler_t::replace);
}

std::string answer_excerpt(std::string_view text) {
  constexpr std::size_t longest = 160;
  std::string excerpt(text.substr(0, longest));
  std::ranges::replace_if(excerpt, [](unsigned char c) { return c < ' ' || c == 127; }, ' ');
  return fmt::format("'{}{}'", excerpt, text.size() > longest ? "..." : "");
}

std::string how_it_ended(int status) {
  return status < 0 ? fmt::format("was killed by signal {}", -status)
                    : fmt::format("exited with code {}", status);
}

std::string step_of_episode(const DecisionRequest& request) {
  return fmt::format("step {} of episode {}", request.step, request.episode);
}

[[noreturn]] void blame_controller(const std::string& cause, std::string_view remedy) {
  throw InputError({}, "the controller " + cause, std::string(remedy));
}

/// JSON has no word for a number that is not finite. Python and printf write these, and others
/// null.
std::string with_null_for_not_finite(std::string_view text) {
  constexpr std::array<std::string_view, 8> words{"NaN", "-NaN", "Infinity", "-Infinity",
                                                  "nan", "-nan", "inf",      "-inf"};
  std::string json;
  bool is_quoted = false;
  while (!text.empty()) {
    const auto* word = std::ranges::find_if(words, [&](auto w) { return text.starts_with(w); });
    if (!is_quoted && word != words.end()) {
      json += "null";
      text.remove_prefix(word->size());
      continue;
    }
    if (text[0] == '"') is_quoted = !is_quoted;
    const std::string_view taken = text.substr(0, text[0] == '\\' ? 2 : 1);
    json += taken;
    text.remove_prefix(taken.size());
  }
  return json;
}

Answer parse_answer(const std::string& text, const std::string& about) {
  Answer answer = Answer::parse(text, nullptr, false);
  if (answer.is_discarded()) answer = Answer::parse(with_null_for_not_finite(text), nullptr, false);
  if (!answer.is_discarded()) return answer;
  blame_controller(
      fmt::format("answered {} with {}, which is not JSON", about, answer_excerpt(text)),
      print_to_stderr);
}

/// Reads the answer to one request into its decision.
class AnswerReader {
 public:
  AnswerReader(const Controls& controls, DecisionRequest& request)
      : controls_(controls), request_(request) {}

  void read(const Answer& answer) const {
    if (!answer.is_object()) refuse("is no object", R"(write {"actions": {"NAME": [0.5]}})");
    const Answer* actions = nullptr;
    for (const auto& [key, value] : answer.items()) {
      if (key == "actions") {
        actions = &value;
      } else if (key == "reward") {
        request_.decision[controls_.reward_column()] = number(value, key);
      } else if (key == "done") {
        if (!value.is_boolean()) refuse("has a 'done' that is no flag", "write true or false");
        request_.decision[controls_.done_column()] = value.get<bool>() ? 1 : 0;
      } else {
        refuse(fmt::format("has the unknown key {}", answer_excerpt(key)),
               suggest_name(key, {"actions", "reward", "done"}));
      }
    }
    if (!request_.is_last()) read_actions(actions != nullptr ? *actions : Answer::object());
  }

 private:
  void read_actions(const Answer& given) const {
    if (!given.is_object()) refuse("has 'actions' that are no object", R"(write {"NAME": [0.5]})");
    std::vector<std::string_view> names;
    for (const Action& action : controls_.actions) {
      if (action.type == ActionType::controller) names.emplace_back(action.name);
    }
    for (const auto& member : given.items()) {
      if (std::ranges::count(names, member.key()) > 0) continue;
      refuse(
          fmt::format("has the action {}, which is not its to give", answer_excerpt(member.key())),
          suggest_name(member.key(), names));
    }
    for (const Action& action : controls_.actions) {
      if (action.type != ActionType::controller) continue;
      const auto found = given.find(action.name);
      if (found == given.end()) {
        refuse(fmt::format("lacks the action '{}'", action.name), "give each under 'actions'");
      }
      read_action(action, *found);
    }
  }

  void read_action(const Action& action, const Answer& given) const {
    const std::size_t count = given.is_array() ? given.size() : 1;
    if (count != action.slots.size()) {
      refuse(fmt::format("gives '{}' a list of {}, not of {}", action.name, count, action.width()),
             "give a number for each of its inputs, which the greeting lists");
    }
    for (std::size_t i = 0; i < count; ++i) {
      request_.decision[action.first_decided + i] =
          number(given.is_array() ? given[i] : given, action.name);
    }
  }

  /// NaN, which makes the episode invalid, for what a float cannot hold.
  float number(const Answer& value, const std::string& name) const {
    if (value.is_number() && KeyLimits().admit(value.get<double>())) return value.get<float>();
    if (value.is_number() || value.is_null()) return std::numeric_limits<float>::quiet_NaN();
    refuse(fmt::format("gives '{}' what is no number", name), "write a plain number");
  }

  [[noreturn]] void refuse(const std::string& problem, std::string_view remedy) const {
    blame_controller(
        fmt::format("gave an answer to {} that {}", step_of_episode(request_), problem), remedy);
  }

  const Controls& controls_;
  DecisionRequest& request_;
};

std::string describe_controlled_actions(const Controls& controls) {
  std::vector<std::string> members;
  for (const Action& action : controls.actions) {
    if (action.type != ActionType::controller) continue;
    std::vector<std::string> paths;
    std::ranges::transform(action.paths, std::back_inserter(paths), quoted_json);
    members.push_back(fmt::format(
        R"({}: {{"inputs": [{}], "limits": {}}})", quoted_json(action.name), fmt::join(paths, ", "),
        action.is_limited ? fmt::format("[{}]", fmt::join(action.limits, ", ")) : "null"));
  }
  return fmt::format("{}", fmt::join(members, ", "));
}

}  // namespace

Controller::Controller(const RunPlan& plan, const ControllerOptions& options)
    : plan_(plan), timeout_(options.timeout), process_(options.command) {
  for (const ValuePath& value : plan.observations)
    quoted_paths_.push_back(quoted_json(value.text()));
  greet();
}

void Controller::greet() {
  const Controls& controls = plan_.physics.controls;
  std::vector<std::string> sizes;
  sizes.reserve(quoted_paths_.size());
  for (std::size_t i = 0; i < quoted_paths_.size(); ++i) {
    sizes.push_back(fmt::format("{}: {}", quoted_paths_[i], plan_.observations[i].size()));
  }
  line_ =
      fmt::format(R"({{"protocol": {}, "seed": {}, "dt": {}, "steps": {}, "decimation": {}, )"
                  R"("observations": {{{}}}, "actions": {{{}}}}})",
                  controller_protocol, controls.seed, controls.dt, plan_.steps, controls.decimation,
                  fmt::join(sizes, ", "), describe_controlled_actions(controls));
  const std::string text = exchange("the greeting", std::atomic<bool>(false));
  const Answer answer = parse_answer(text, "the greeting");
  const auto flag = answer.find("stateless");
  const bool has_flag = flag != answer.end() && flag->is_boolean();
  if (!answer.is_object() || answer.size() != (has_flag ? 1 : 0)) {
    blame_controller("answered the greeting with " + answer_excerpt(text),
                     R"(answer the first line with {}, or with {"stateless": true})");
  }
  is_stateless_ = has_flag && flag->get<bool>();
}

void Controller::write_request(const DecisionRequest& request) {
  const auto out = std::back_inserter(line_);
  fmt::format_to(out, R"({{"episode": {}, "step": {}, "time": {}, "end": {}, "observations": {{)",
                 request.episode, request.step, static_cast<double>(request.step) * plan_.dt,
                 request.end != nullptr ? quoted_json(status_name(request.end->status)) : "null");
  auto number = request.observations.begin();
  for (std::size_t i = 0; i < quoted_paths_.size(); ++i) {
    fmt::format_to(out, "{}{}: [", i > 0 ? ", " : "", quoted_paths_[i]);
    for (std::size_t k = 0; k < plan_.observations[i].size(); ++k, ++number) {
      fmt::format_to(out, "{}{}", k > 0 ? ", " : "", is_finite(*number) ? *number : 0);
    }
    line_ += ']';
  }
  line_ += "}}";
}

std::string Controller::exchange(const std::string& about, const std::atomic<bool>& stop) {
  using Outcome = LineProcess::Outcome;
  line_ += '\n';
  auto [outcome, text] = process_.exchange(line_, timeout_, stop);
  if (outcome == Outcome::answered) return std::move(text);
  if (outcome == Outcome::closed) {
    const std::optional<int> status = process_.finish(LineProcess::Seconds(1));
    blame_controller(fmt::format("{} before it answered {}",
                                 status ? how_it_ended(*status) : "closed its output", about),
                     "see what it printed above; it must answer until its input ends");
  }
  if (outcome == Outcome::late) {
    blame_controller(fmt::format("did not answer {} within {:g} s", about, timeout_.count()),
                     "end each answer with a newline and flush it, or raise --controller-timeout");
  }
  blame_controller(fmt::format("answered {} with {}: {}", about,
                               outcome == Outcome::endless ? "a line that never ends"
                                                           : "more lines than it was asked for",
                               answer_excerpt(text)),
                   print_to_stderr);
}

void Controller::decide(std::span<DecisionRequest* const> requests, const std::atomic<bool>& stop) {
  if (failure_) std::rethrow_exception(failure_);
  line_.clear();
  for (const DecisionRequest* request : requests) {
    line_ += line_.empty() ? "[" : ", ";
    write_request(*request);
  }
  line_ += ']';
  try {
    // A line is at fault as a whole, so no one of its episodes is to blame.
    const std::string about =
        requests.size() == 1 ? step_of_episode(*requests.front())
                             : fmt::format("the line of {} questions that begins with {}",
                                           requests.size(), step_of_episode(*requests.front()));
    const std::string text = exchange(about, stop);
    const Answer answers = parse_answer(text, about);
    if (!answers.is_array() || answers.size() != requests.size()) {
      blame_controller(fmt::format("answered {} with {}, which is not a list of {}", about,
                                   answer_excerpt(text), requests.size()),
                       "a line is a list of questions; answer each, in a list in the same order");
    }
    for (std::size_t i = 0; i < requests.size(); ++i) {
      AnswerReader(plan_.physics.controls, *requests[i]).read(answers[i]);
    }
  } catch (const InputError&) {
    failure_ = std::current_exception();
    throw;
  }
}

std::optional<std::string> Controller::finish() {
  const std::optional<int> status = process_.finish(timeout_);
  if (status == 0) return std::nullopt;
  if (status) return fmt::format("the controller {} after the run", how_it_ended(*status));
  return fmt::format("the controller was killed, {:g} s after its input ended", timeout_.count());
}

}  // namespace kiln
