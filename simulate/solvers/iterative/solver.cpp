#include "simulate/solvers/iterative/solver.h"
#include "simulate/solvers/iterative/arrays.h"

namespace kiln::iterative {

namespace {

class IterativeModule final : public ModuleOf<View, Arrays> {
 public:
  explicit IterativeModule(const Model& model) : least_substeps_(model.solver.least_substeps) {}

  void set_up(Parts& arrays, Storage& /*storage*/) override {
    arrays.get<Arrays>().least_effort =
        max(static_cast<float>(least_substeps_), Effort::least_substeps);
  }

 private:
  std::int32_t least_substeps_;
};

}  // namespace

std::unique_ptr<Module> make_module(const Model& model) {
  return std::make_unique<IterativeModule>(model);
}

}  // namespace kiln::iterative
