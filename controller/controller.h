// The program behind --controller. docs/control.md gives the protocol.
#pragma once

#include <exception>
#include <optional>
#include <string>
#include <vector>

#include "controller/line_process.h"
#include "simulate/run/decider.h"
#include "simulate/run/run_plan.h"

namespace kiln {

inline constexpr int controller_protocol = 1;

struct ControllerOptions {
  std::string command;
  double timeout = 30;  ///< For each answer [s].
};

/// If the program dies, hangs or answers nonsense, that call and all later ones throw InputError.
class Controller final : public Decider {
 public:
  /// Starts the program and greets it. The plan must outlive it.
  Controller(const RunPlan& plan, const ControllerOptions& options);

  /// Whether it said that each answer depends on that request alone.
  bool is_stateless() const { return is_stateless_; }

  void decide(std::span<DecisionRequest* const> requests, const std::atomic<bool>& stop) override;

  /// Lets the program end. Says what was wrong with how it did, if anything.
  std::optional<std::string> finish();

 private:
  void greet();
  void write_request(const DecisionRequest& request);
  /// `about` names the requests, for an error.
  std::string exchange(const std::string& about, const std::atomic<bool>& stop);

  const RunPlan& plan_;
  LineProcess::Seconds timeout_;
  LineProcess process_;
  std::vector<std::string> quoted_paths_;  ///< Of the observations, in JSON.
  std::string line_;
  bool is_stateless_ = false;
  std::exception_ptr failure_;
};

}  // namespace kiln
