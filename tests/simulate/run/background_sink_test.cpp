#include "simulate/run/background_sink.h"

#include <gtest/gtest.h>

#include <atomic>

#include "core/threads.h"

namespace kiln {
namespace {

TEST(BackgroundSink, ATargetWithAParallelLoopNeedsNoThreadThatWaitsForIt) {
  struct LoopingSink final : Sink {
    void accept(Segment /*segment*/) override {
      parallel_for(8, [&](std::size_t /*index*/) { ++items; });
    }
    std::atomic<int> items = 0;
  } target;
  BackgroundSink sink(target);
  parallel_for(256, [&](std::size_t /*index*/) {
    sink.accept({});
    sink.flush();
  });
  EXPECT_EQ(target.items, 8 * 256);
}

}  // namespace
}  // namespace kiln
