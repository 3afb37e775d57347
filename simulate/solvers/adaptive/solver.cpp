#include <fmt/core.h>

#include "simulate/solvers/adaptive/arrays.h"
#include "simulate/solvers/adaptive/solver.h"

namespace kiln::adaptive {

namespace {

class AdaptiveModule final : public ModuleOf<View, Arrays> {
 public:
  explicit AdaptiveModule(const Model& model) : model_(model) {}

  void set_up(Parts& arrays, Storage& /*storage*/) override {
    Arrays& w = arrays.get<Arrays>();
    w.least_substeps = model_.solver.least_substeps;
    w.least_sweeps = model_.solver.iterations;
    w.keeps_impulses = model_.features.reads_impulses || model_.features.reports_contacts;
  }

  std::optional<std::string> describe_fault(int index, const Env& env) const override {
    if (env.fault != beyond_tolerance) return {};
    constexpr std::int64_t column_mask = (1 << 28) - 1;
    const std::int64_t miss = -download_item(host_->memory(), device_.misses, index);
    const std::int64_t other = (miss & column_mask) - 1;
    const std::string bodies =
        fmt::format("'{}' and {}", model_.body_names.at(miss >> 28 & column_mask),
                    other < 0 ? "the world" : "'" + model_.body_names.at(other) + "'");
    if (miss >> 56 == gained_energy) {
      return fmt::format("the island of '{}' gains energy at step {}", model_.body_names.at(other),
                         env.step);
    }
    if (miss >> 56 == missed_joint_gap)
      return fmt::format("the joint of {} is open beyond solver.tolerance at step {}", bodies,
                         env.step);
    return fmt::format("{} overlap beyond solver.tolerance at step {}", bodies, env.step);
  }

 private:
  const Model& model_;
};

/// To the engine and the systems, a step is one sub-step.
StepSettings adaptive_settings(const Model& model) {
  return {.dt = model.dt,
          .h = static_cast<float>(model.dt),
          .substeps = 1,
          .restitution_threshold = model.solver.restitution_threshold,
          .sleep = model.solver.sleep,
          .tolerance = model.solver.tolerance};
}

std::unique_ptr<Module> make_adaptive_module(const Model& model) {
  return std::make_unique<AdaptiveModule>(model);
}

}  // namespace

const Solver solver{adaptive_settings, make_adaptive_module};

}  // namespace kiln::adaptive
