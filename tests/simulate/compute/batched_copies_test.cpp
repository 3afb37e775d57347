#include "simulate/compute/batched_copies.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "core/hash.h"

namespace kiln {
namespace {

class CountedCopies final : public DeviceMemory {
 public:
  void* allocate(std::size_t bytes) override { return device_->allocate(bytes); }
  void release(void* allocation) override { device_->release(allocation); }
  void upload(void* device, const void* host, std::size_t bytes) override {
    ++count;
    device_->upload(device, host, bytes);
  }
  void download(void* host, const void* device, std::size_t bytes) override {
    ++count;
    device_->download(host, device, bytes);
  }
  void copy(void* to, const void* from, std::size_t bytes) override {
    device_->copy(to, from, bytes);
  }
  void scatter(std::span<const MemoryPatch> patches, std::span<const std::byte> bytes) override {
    ++count;
    device_->scatter(patches, bytes);
  }

  int count = 0;

 private:
  std::unique_ptr<HostDevice> device_ = make_check_device();
};

class Batches : public testing::Test {
 protected:
  static constexpr std::size_t size = 3 * BatchedCopies::page_bytes;

  void TearDown() override { batched.release(buffer); }

  CountedCopies device;
  BatchedCopies batched{device};
  char* buffer = static_cast<char*>(batched.allocate(size));
};

TEST_F(Batches, ActAsPlainMemory) {
  std::string plain(size, 'a');
  batched.upload(buffer, plain.data(), size);
  std::uint64_t draws = 0;
  const auto below = [&](std::size_t limit) { return mix_bits(++draws) % limit; };
  std::size_t first = 0;
  for (int turn = 0; turn < 5000; ++turn) {
    first = below(8) == 0 ? below(size) : (first + size + below(200) - 90) % size;
    const std::size_t bytes = std::min(below(50) == 0 ? below(size) : below(100), size - first);
    std::string text(bytes, static_cast<char>(turn));
    const std::size_t action = below(20);
    if (action < 10) {
      batched.download(text.data(), buffer + first, bytes);
      ASSERT_TRUE(plain.compare(first, bytes, text) == 0) << "turn " << turn;
      continue;
    }
    plain.replace(first, bytes, text);
    if (action == 10) {
      batched.flush();
      device.upload(buffer + first, text.data(), bytes);  // As a kernel would.
    } else {
      batched.upload(buffer + first, text.data(), bytes);
    }
  }
  batched.flush();
  std::string stored(size, ' ');
  device.download(stored.data(), buffer, size);
  EXPECT_TRUE(stored == plain);
}

TEST_F(Batches, AWalkOverThousandsOfEnvsTakesAFewCopies) {
  std::string env(256, 'a');
  for (std::size_t first = 0; first < size; first += env.size()) {
    batched.download(env.data(), buffer + first, env.size());
    batched.upload(buffer + first, env.data(), env.size());
  }
  batched.flush();
  EXPECT_EQ(device.count, 6);
}

TEST_F(Batches, WritesWithGapsGoTogetherAndLeaveTheGapsAlone) {
  std::string expected(size, 'a');
  device.upload(buffer, expected.data(), size);
  for (std::size_t first = 1; first + 3 < size; first += 1001) {
    batched.upload(buffer + first, "xyz", 3);
    expected.replace(first, 3, "xyz");
  }
  batched.flush();
  EXPECT_EQ(device.count, 2);
  std::string stored(size, ' ');
  device.download(stored.data(), buffer, size);
  EXPECT_TRUE(stored == expected);
}

TEST_F(Batches, SnapshotsOutlastLaterWork) {
  char seen = 0;
  const auto read = [&] { batched.download(&seen, buffer + size - 1, 1); };
  batched.upload(buffer + size - 1, "a", 1);
  EXPECT_THROW(batched.read_snapshots(read), std::logic_error);
  batched.watch(read);
  batched.upload(buffer + size - 1, "b", 1);
  batched.take_snapshots();
  device.upload(buffer + size - 1, "c", 1);

  const int copies = device.count;
  batched.read_snapshots(read);
  EXPECT_EQ(seen, 'b');
  EXPECT_EQ(device.count, copies);
  read();
  EXPECT_EQ(seen, 'c');
}

}  // namespace
}  // namespace kiln
