#include "core/random.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace kiln {
namespace {

using testing::ElementsAre;

// The answers that Philox's authors publish with Random123.
TEST(Philox, GivesItsKnownAnswers) {
  EXPECT_THAT(philox({0, 0, 0, 0}, {0, 0}),
              ElementsAre(0x6627e8d5U, 0xe169c58dU, 0xbc57ac4cU, 0x9b00dbd8U));
  EXPECT_THAT(philox({~0U, ~0U, ~0U, ~0U}, {~0U, ~0U}),
              ElementsAre(0x408f276dU, 0x41c83b0eU, 0xa20bc7c6U, 0x6d5451fdU));
  EXPECT_THAT(philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, {0xa4093822, 0x299f31d0}),
              ElementsAre(0xd16cfe09U, 0x94fdccebU, 0x5001e420U, 0x24126ea1U));
}

TEST(Philox, ADrawIsAddressedBySeedEpisodeStreamAndNumber) {
  RandomStream stream(0x0000000200000001, 3, 0x0000000500000004);
  for (const std::uint32_t draw : {0U, 1U, 2U}) {
    const auto words = philox({draw, 3, 4, 5}, {1, 2});
    EXPECT_EQ(stream.bits(), (std::uint64_t{words[1]} << 32U) | words[0]);
  }
}

}  // namespace
}  // namespace kiln
