// Judges a run from its poses and the exact shapes, by the same tests for every engine.
#pragma once

#include <string>
#include <vector>

#include "tests/bench/rigid/engine.h"

namespace kiln::bench {

struct Figure {
  std::string label;
  double value = 0;
};

class Quality {
 public:
  explicit Quality(const Model& model) : model_(model) {}

  /// Whether the figures of this episode depend on every step, and not only on the last.
  bool watches_steps(const Params& params) const;
  void observe_step(const Params& params, const std::vector<BodyState>& bodies, double time);
  void observe_end(const Params& params, const std::vector<BodyState>& bodies);

  /// Those that mean something for the scene.
  std::vector<Figure> figures() const;

 private:
  struct Tally {
    void add(double value);
    double mean() const { return count > 0 ? sum / count : 0; }

    double largest = 0;
    double sum = 0;
    double count = 0;
  };

  void observe_penetration(const Params& params, const std::vector<BodyState>& bodies);
  /// The body that starts alone above all others, as on a stack, or -1.
  static int top_body(const Params& params);

  const Model& model_;
  Tally penetration_;
  Tally separation_;
  Tally last_separation_;
  Tally height_;
  double energy_ = 0;
  double mass_ = 0;
  double escaped_ = -1;  ///< Stays negative without walls.
  std::vector<Vec3d> top_moves_;
  double fall_time_ = 0;
};

}  // namespace kiln::bench
