#include "simulate/compute/batched_copies.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

namespace kiln {

void* BatchedCopies::allocate(std::size_t bytes) {
  auto* start = static_cast<std::byte*>(memory_.allocate(bytes));
  buffers_[start] = {start, bytes};
  return start;
}

void BatchedCopies::release(void* allocation) {
  buffers_.erase(allocation);
  memory_.release(allocation);
}

void BatchedCopies::upload(void* device, const void* host, std::size_t bytes) {
  if (bytes == 0) return;
  if (mode_ == Mode::snapshots) throw std::logic_error("a snapshot cannot be written to");
  Buffer& buffer = buffer_of(device, bytes);
  const auto first = static_cast<std::size_t>(static_cast<std::byte*>(device) - buffer.start);
  Window& read = buffer.read;
  if (first >= read.first && first + bytes <= read.end()) {
    std::memcpy(&read.bytes[first - read.first], host, bytes);
  } else if (first < read.end() && first + bytes > read.first) {
    read.bytes.clear();
  }

  Window& written = buffer.written;
  if (first < written.first || first > written.end()) send(buffer);
  if (written.bytes.empty()) written.first = first;
  written.bytes.resize(std::max(written.end(), first + bytes) - written.first);
  std::memcpy(&written.bytes[first - written.first], host, bytes);
  if (written.bytes.size() >= batch_bytes) send(buffer);
}

void BatchedCopies::download(void* host, const void* device, std::size_t bytes) {
  if (bytes == 0) return;
  Buffer& buffer = buffer_of(device, bytes);
  const auto first = static_cast<std::size_t>(static_cast<const std::byte*>(device) - buffer.start);
  if (mode_ == Mode::snapshots) {
    if (!buffer.snapshot) throw std::logic_error("a frame reads memory that has no snapshot");
    std::memcpy(host, buffer.snapshot->bytes() + first, bytes);
    return;
  }
  if (mode_ == Mode::watching && !buffer.snapshot) {
    buffer.snapshot = memory_.make_snapshot(buffer.start, buffer.size);
  }
  Window& read = buffer.read;
  if (first < read.first || first + bytes > read.end()) {
    send(buffer);
    read.first = first;
    read.bytes.resize(std::max(bytes, std::min(batch_bytes, buffer.size - first)));
    memory_.download(read.bytes.data(), device, read.bytes.size());
  }
  std::memcpy(host, &read.bytes[first - read.first], bytes);
}

void BatchedCopies::copy(void* to, const void* from, std::size_t bytes) {
  flush();
  memory_.copy(to, from, bytes);
}

void BatchedCopies::flush() {
  for (auto& [start, buffer] : buffers_) {
    send(buffer);
    buffer.read.bytes.clear();
  }
}

void BatchedCopies::watch(const std::function<void()>& reads) { call_in(Mode::watching, reads); }

void BatchedCopies::take_snapshots() {
  flush();
  for (auto& [start, buffer] : buffers_) {
    if (buffer.snapshot) buffer.snapshot->take();
  }
}

void BatchedCopies::read_snapshots(const std::function<void()>& reads) {
  call_in(Mode::snapshots, reads);
}

void BatchedCopies::call_in(Mode mode, const std::function<void()>& reads) {
  struct Restore {
    Mode& mode;
    ~Restore() { mode = Mode::plain; }
  } const restore{mode_};
  mode_ = mode;
  reads();
}

BatchedCopies::Buffer& BatchedCopies::buffer_of(const void* address, std::size_t bytes) {
  const auto after = buffers_.upper_bound(address);
  if (after != buffers_.begin()) {
    Buffer& buffer = std::prev(after)->second;
    if (static_cast<const std::byte*>(address) + bytes <= buffer.start + buffer.size) return buffer;
  }
  throw std::logic_error("a copy reaches outside device memory");
}

void BatchedCopies::send(Buffer& buffer) {
  Window& written = buffer.written;
  if (written.bytes.empty()) return;
  memory_.upload(buffer.start + written.first, written.bytes.data(), written.bytes.size());
  written.bytes.clear();
}

}  // namespace kiln
