// What the fuzzer found. Some of it shows only under the sanitizers.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/error.h"
#include "tests/fuzz/targets.h"
#include "tests/simulate/simulation.h"

namespace kiln {
namespace {

void expect_refused(const FuzzTarget& target, const std::string& input, const std::string& cause) {
  EXPECT_THAT([&] { target.read(input); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr(cause)))
      << input;
}

TEST(Findings, AProbeWithEndlessBoundsStaysInTheTree) {
  Simulation run(R"(
bodies:
  ground: {type: static, shape: plane}
  car: {shape: {type: box, size: 1}, position: [0, 0, 3e38]}
vehicles:
  car: {wheels: {only: {position: [0, 0, -0.5]}}})");
  run.step();
  EXPECT_THAT(run.world().fault(0), testing::Optional(testing::HasSubstr("'car'")));
}

TEST(Findings, AGltfIndexIsAWholeNumber) {
  for (const char* member : {R"("scene": 1e30)", R"("nodes": [{"mesh": 0.5}])"})
    expect_refused(mesh_target, R"({"asset": {}, )" + std::string(member) + "}", "an index");
}

}  // namespace
}  // namespace kiln
