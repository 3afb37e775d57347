// What a comparison of two runs found, in words and as JSON.
#pragma once

#include <string>
#include <vector>

#include "cli/report.h"
#include "simulate/run/difference.h"
#include "simulate/run/recording.h"

namespace kiln {

/// One comparison of two runs.
struct Verdict {
  std::string name;
  Comparison comparison;
  OriginDifferences origins;
  std::vector<std::string> damage;
  double seconds = 0;

  /// Takes in what a recording found wrong with itself. Throws InputError if there is some, and
  /// yet no value differs.
  void add_damage_of(const Recording& recording);
};

/// `target` is the Report, or the Json of an entry of its `runs`.
template <class Target>
void describe_verdict(const Verdict& verdict, Target& target);

std::string verdict_text(const Verdict& verdict, bool bitwise);
std::string difference_text(const Difference& difference);

}  // namespace kiln
