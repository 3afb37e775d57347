#include "io/recording/journal_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "core/error.h"
#include "core/hash.h"
#include "io/container/container.h"
#include "simulate/run/packing.h"

namespace kiln {
namespace {

constexpr std::size_t most_waiting_bytes = std::size_t{64} * 1024;

struct RecordPrefix {
  JournalRecord::Kind kind;
  std::uint64_t head_size;
  std::uint64_t body_size;
  std::uint64_t content_hash;
  /// The hash of the fields above. It tells a damaged size from a record that was cut short.
  std::uint64_t prefix_hash;
};

std::uint64_t hash_record_prefix(const RecordPrefix& prefix) {
  return hash_bytes(&prefix, offsetof(RecordPrefix, prefix_hash));
}

std::uint64_t hash_record_content(std::span<const std::byte> head,
                                  std::span<const std::byte> body) {
  return hash_bytes(body.data(), body.size(), hash_bytes(head.data(), head.size()));
}

}  // namespace

const std::uint64_t JournalFile::first_record = journal_signature.size() + sizeof(std::int64_t);

JournalFile::JournalFile(const std::string& path, std::string name, Access access)
    : name_(std::move(name)),
      descriptor_(open(path.c_str(),
                       (access == Access::read ? O_RDONLY : O_RDWR | O_CREAT) | O_CLOEXEC,
                       DEFFILEMODE)) {
  if (descriptor_ < 0) throw_file_error(name_, access == Access::read ? "read" : "write", errno);
  try {
    if (access == Access::write) claim_for_writing();
    const off_t end = lseek(descriptor_, 0, SEEK_END);
    if (end < 0) throw_file_error(name_, "read", errno);
    size_ = static_cast<std::uint64_t>(end);
    std::string start(std::min<std::uint64_t>(size_, journal_signature.size()), '\0');
    read_bytes(0, std::as_writable_bytes(std::span(start)));
    if (!journal_signature.starts_with(start)) {
      throw InputError({name_}, "the run's journal goes here, but this is some other file",
                       "move it away, or name another output");
    }
  } catch (...) {
    close(descriptor_);
    throw;
  }
}

JournalFile::~JournalFile() { close(descriptor_); }

void JournalFile::claim_for_writing() {
  // A file system with no locks gives another error, and then nothing can be checked.
  if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
  throw InputError({name_}, "another kiln is writing this run",
                   "wait for it, or name another output; shards need {shard} in -o");
}

void JournalFile::check_version() {
  if (size_ < first_record) return;
  std::int64_t version = 0;
  read_bytes(journal_signature.size(), std::as_writable_bytes(std::span(&version, 1)));
  require_format_version(name_, "kiln.journal", version, journal_format_version, "");
}

JournalFile::Found JournalFile::read(std::uint64_t offset, JournalRecord& record) {
  flush();
  return read_flushed(offset, record);
}

JournalFile::Found JournalFile::read_flushed(std::uint64_t offset, JournalRecord& record,
                                             bool with_body) const {
  RecordPrefix prefix{};
  if (offset + sizeof prefix > size_) return Found::end;
  read_bytes(offset, std::as_writable_bytes(std::span(&prefix, 1)));
  if (prefix.prefix_hash != hash_record_prefix(prefix)) return Found::damage;
  offset += sizeof prefix;
  const std::uint64_t left = size_ - offset;
  if (prefix.head_size > left || prefix.body_size > left - prefix.head_size) return Found::end;

  record.kind = prefix.kind;
  record.head.resize(prefix.head_size);
  record.next = offset + prefix.head_size + prefix.body_size;
  read_bytes(offset, record.head);
  if (!with_body) return Found::record;
  record.body.resize(prefix.body_size);
  read_bytes(offset + prefix.head_size, record.body);
  return prefix.content_hash == hash_record_content(record.head, record.body) ? Found::record
                                                                              : Found::damage;
}

void JournalFile::truncate(std::uint64_t offset) {
  // ext4 writes out a file that was truncated to nothing when it is closed, even a removed one.
  if (offset != size_ && ftruncate(descriptor_, static_cast<off_t>(offset)) != 0)
    throw_file_error(name_, "write", errno);
  size_ = offset;
  if (offset > 0) return;
  const auto signature = std::as_bytes(std::span(journal_signature));
  waiting_.assign(signature.begin(), signature.end());
  Packer(waiting_).put<std::int64_t>(journal_format_version);
}

std::uint64_t JournalFile::append(JournalRecord::Kind kind, std::span<const std::byte> head,
                                  std::span<const std::byte> body) {
  const std::uint64_t offset = size_ + waiting_.size();
  RecordPrefix prefix{kind, head.size(), body.size(), hash_record_content(head, body), 0};
  prefix.prefix_hash = hash_record_prefix(prefix);
  Packer(waiting_).put(prefix);
  for (const std::span<const std::byte> part : {head, body}) {
    if (waiting_.size() + part.size() > most_waiting_bytes) {
      flush();
      write_bytes(part);
    } else {
      waiting_.insert(waiting_.end(), part.begin(), part.end());
    }
  }
  return offset;
}

void JournalFile::flush() {
  write_bytes(waiting_);
  waiting_.clear();
}

void JournalFile::sync() {
  flush();
  if (fdatasync(descriptor_) != 0) throw_file_error(name_, "write", errno);
}

void JournalFile::read_bytes(std::uint64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count =
        pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) throw_file_error(name_, "read", count == 0 ? EIO : errno);
    offset += static_cast<std::uint64_t>(count);
    bytes = bytes.subspan(static_cast<std::size_t>(count));
  }
}

void JournalFile::write_bytes(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count =
        pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(size_));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw_file_error(name_, "write", errno);
    size_ += static_cast<std::uint64_t>(count);
    bytes = bytes.subspan(static_cast<std::size_t>(count));
  }
}

}  // namespace kiln
