#include "simulate/compute/batched_copies.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <utility>

namespace kiln {

BatchedCopies::~BatchedCopies() {
  for (const auto& [start, buffer] : buffers_) host_->release(buffer.mirror);
}

void* BatchedCopies::allocate(std::size_t bytes) {
  auto* start = static_cast<std::byte*>(memory_.allocate(bytes));
  buffers_[start] = {.start = start, .size = bytes};
  return start;
}

void BatchedCopies::release(void* allocation) {
  if (const auto released = buffers_.extract(allocation)) {
    std::erase(written_, &released.mapped());
    host_->release(released.mapped().mirror);
  }
  memory_.release(allocation);
}

void BatchedCopies::upload(void* device, const void* host, std::size_t bytes) {
  if (bytes == 0) return;
  if (mode_ == Mode::snapshots) throw std::logic_error("a snapshot cannot be written to");
  Buffer& buffer = buffer_of(device, bytes);
  if (bytes >= page_bytes) {
    flush();
    return memory_.upload(device, host, bytes);
  }
  const auto first = static_cast<std::size_t>(static_cast<std::byte*>(device) - buffer.start);
  std::memcpy(mirror_of(buffer) + first, host, bytes);
  if (buffer.unsent.empty()) {
    written_.push_back(&buffer);
  } else if (Interval& last = buffer.unsent.back(); first >= last.first && first <= last.end) {
    last.end = std::max(last.end, first + bytes);
    return;
  }
  buffer.unsent.push_back({first, first + bytes});
}

void BatchedCopies::download(void* host, const void* device, std::size_t bytes) {
  if (bytes > 0) std::memcpy(host, view(device, bytes), bytes);
}

const std::byte* BatchedCopies::view(const void* device, std::size_t bytes) {
  if (bytes == 0) return nullptr;
  Buffer& buffer = buffer_of(device, bytes);
  const auto first = static_cast<std::size_t>(static_cast<const std::byte*>(device) - buffer.start);
  if (mode_ == Mode::snapshots) {
    if (!buffer.snapshot) throw std::logic_error("a frame reads memory that has no snapshot");
    return buffer.snapshot->bytes() + first;
  }
  if (mode_ == Mode::watching && !buffer.snapshot) {
    buffer.snapshot = memory_.make_snapshot(buffer.start, buffer.size);
  }
  read_pages(buffer, {first, first + bytes});
  return buffer.mirror + first;
}

void BatchedCopies::copy(void* to, const void* from, std::size_t bytes) {
  flush();
  memory_.copy(to, from, bytes);
}

void BatchedCopies::clear(void* device, std::size_t bytes) {
  flush();
  memory_.clear(device, bytes);
}

void BatchedCopies::flush() {
  send();
  ++epoch_;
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

std::byte* BatchedCopies::mirror_of(Buffer& buffer) {
  if (buffer.mirror == nullptr) {
    buffer.read_in.resize(buffer.size / page_bytes + 1);
    buffer.mirror = static_cast<std::byte*>(host_->allocate(buffer.size));
  }
  return buffer.mirror;
}

void BatchedCopies::read_pages(Buffer& buffer, Interval bytes) {
  std::byte* mirror = mirror_of(buffer);
  std::size_t page = bytes.first / page_bytes;
  const std::size_t end_page = (bytes.end - 1) / page_bytes + 1;
  while (page < end_page && buffer.read_in[page] == epoch_) ++page;
  if (page == end_page) return;
  if (!buffer.unsent.empty()) send();
  const std::size_t first = page * page_bytes;
  memory_.download(mirror + first, buffer.start + first,
                   std::min(end_page * page_bytes, buffer.size) - first);
  for (; page < end_page; ++page) buffer.read_in[page] = epoch_;
}

void BatchedCopies::send() {
  while (!written_.empty()) {
    Buffer& buffer = *written_.back();
    std::ranges::sort(buffer.unsent, {}, &Interval::first);
    Interval merged = buffer.unsent.front();
    for (const Interval next : buffer.unsent) {
      if (next.first > merged.end) add_patches(buffer, std::exchange(merged, next));
      merged.end = std::max(merged.end, next.end);
    }
    add_patches(buffer, merged);
    buffer.unsent.clear();
    written_.pop_back();
  }
  send_patches();
}

void BatchedCopies::add_patches(const Buffer& buffer, Interval bytes) {
  // One warp copies a patch.
  constexpr std::size_t most_patch_bytes = 2048;
  if (bytes.end - bytes.first >= page_bytes) {
    return memory_.upload(buffer.start + bytes.first, buffer.mirror + bytes.first,
                          bytes.end - bytes.first);
  }
  for (std::size_t first = bytes.first; first < bytes.end; first += most_patch_bytes) {
    const std::size_t size = std::min(most_patch_bytes, bytes.end - first);
    patches_.push_back({buffer.start + first, static_cast<std::uint32_t>(patch_bytes_.size()),
                        static_cast<std::uint32_t>(size)});
    patch_bytes_.insert(patch_bytes_.end(), buffer.mirror + first, buffer.mirror + first + size);
    patch_bytes_.resize((patch_bytes_.size() + 3) / 4 * 4);  // Whole words are copied faster.
  }
  if (patch_bytes_.size() >= 8 * page_bytes) send_patches();
}

void BatchedCopies::send_patches() {
  if (!patches_.empty()) memory_.scatter(patches_, patch_bytes_);
  patches_.clear();
  patch_bytes_.clear();
}

}  // namespace kiln
